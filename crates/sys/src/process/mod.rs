//! The system's processes, and telling them apart.

#[cfg(any(target_os = "macos", test))]
mod clock;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod lsof;
#[cfg(target_os = "macos")]
mod macos;
mod model;
#[cfg(feature = "async")]
mod run;
mod table;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub use model::{Life, Process, ProcessId};
#[cfg(feature = "async")]
pub use run::run;
pub use table::{device_number, is_shell_name, terminal_path};
