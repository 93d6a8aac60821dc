//! `doctor`: what it finds, that its remedies work, that it changes nothing and that it gives nothing away.
#![allow(clippy::unwrap_used, clippy::panic)]

mod agents;
mod hosts;
mod privacy;
mod scene;
mod settings;
