//! Running a host's programs, and telling processes apart.

pub use handover_sys::process::{Life, ProcessId, run};
