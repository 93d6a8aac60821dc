//! The system's processes, and telling them apart.

mod id;
#[cfg(feature = "async")]
mod run;
mod table;

pub use id::{Life, ProcessId};
#[cfg(feature = "async")]
pub use run::run;
pub use table::{Process, device_number, is_shell_name, terminal_path};
