//! Opening a tab, and acting on one.

mod act;
mod look;
mod open;
mod send;

pub(crate) use act::{Acted, Close, Notify, close, focus, notify};
pub(crate) use look::{Expect, Expected, Read, TabState, expect, health, read};
pub(crate) use open::{Open, Opened, open};
pub(crate) use send::{Sent, Typed, send};
