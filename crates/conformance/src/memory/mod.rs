//! A host inside the test's own process, with faults on demand.
//!
//! Each tab is a real program on a pseudo-terminal, and its screen is kept in memory. So the
//! verified open, exit statuses and names work as on any host, and [`Memory`] passes the suite.
//!
//! ```
//! use handover_display_conformance::memory::{Call, Fault, Memory};
//! use handover_display_core::{Context, Registry, TabSpec};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let home = tempfile::tempdir()?;
//! let context = Context::new([("PATH", "/usr/bin:/bin")], home.path()).with_var("HOME", home.path());
//! let memory = Memory::new();
//! let host = Registry::new().with(memory.clone())?.select(&context).await?;
//! let tab = host.open(TabSpec::command(["cat"])).await?;
//!
//! memory.inject(Call::Send, Fault::LoseReply);
//! assert!(tab.send_line("deploy").await.is_err_and(|error| error.may_have_arrived()));
//! assert_eq!(memory.inputs(tab.surface()).len(), 1);
//! # Ok(()) }
//! ```

mod backend;
mod fault;
mod host;
mod terminal;

pub use fault::{Call, Fault};
pub use host::Memory;
