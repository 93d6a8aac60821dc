//! A backend as a program: `handover-display-backend-<name>`, speaking JSON lines on stdin and stdout.
//!
//! [`PluginFactory`] runs such a program, in whatever language it is written. Given to a registry as
//! its look-up, it runs one only when that backend is named:
//!
//! ```
//! # use handover_display_core::{Context, Registry};
//! # use handover_display_plugin::PluginFactory;
//! # let context = Context::new(std::env::vars_os(), "/");
//! let registry = Registry::new().with_lookup(move |name| PluginFactory::find(&context, name));
//! ```
//!
//! [`serve`] turns any Rust backend into such a program.

mod backend;
mod factory;
mod process;
#[cfg(feature = "schema")]
#[doc(hidden)]
pub mod schemas;
mod serve;
mod wire;

pub use factory::PluginFactory;
pub use serve::serve;
