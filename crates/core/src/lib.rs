//! Visible terminal tabs, on whatever host the user runs.
//!
//! Callers put adapters in a [`Registry`], let it select a [`Host`], and open a [`Tab`] there.
//! Authors of backends implement [`DisplayBackend`] and [`BackendFactory`].
//!
//! ```no_run
//! # use handover_display_core::{BackendFactory, Context, Registry, TabSpec};
//! # async fn example(factory: impl BackendFactory + 'static) -> Result<(), Box<dyn std::error::Error>> {
//! let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
//! let host = Registry::new().with(factory)?.select(&context).await?;
//! let tab = host.open(TabSpec::command(["cargo", "test"])).await?;
//! # Ok(()) }
//! ```
//!
//! A host's "OK" proves nothing, so backends only display. Verifying that a program started,
//! noticing that it ended and refusing to type into what is left all happen once, in [`Tab`].

mod backend;
mod checkup;
mod context;
mod customs;
mod factories;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod input;
mod launch;
mod listing;
mod outcome;
mod placement;
mod position;
mod probe;
pub mod process;
mod registry;
mod reply;
mod select;
mod styles;
mod surface;
mod surface_spec;
mod tab;
mod terminal;
pub mod tmux;

pub use async_trait::async_trait;
pub use backend::{BackendFactory, BackendInfo, Capabilities, DisplayBackend, PasteMarkers};
pub use checkup::check_hosts;
pub use context::Context;
pub use customs::Customs;
pub use handover_sys::token::random_token;
pub use handover_sys::{Error, ErrorKind, MAX_REPLY_BYTES, Poll, Result, Sweep, shell, unless_gone};
pub use input::{Input, Key, Letter, MAX_TEXT_BYTES, Text};
pub use launch::{Ending, TabRecord, TabSpec};
pub use listing::Listing;
pub use outcome::{Closed, Delivery, Health, ReadOptions, Screen};
pub use placement::{Placement, Split};
pub use position::Position;
pub use probe::{Finding, Here, Probe};
pub use registry::{Awaited, Registry, TabList, TabStatus, TabWatch, Until};
pub use select::{Candidate, Preference, Selection, Tier, select};
pub use surface::{ServerId, Surface};
pub use surface_spec::{Created, SurfaceSpec};
pub use tab::{Asked, CloseOnDrop, Closing, Host, HungUp, Reply, Survivor, Tab};
pub use terminal::Terminal;
