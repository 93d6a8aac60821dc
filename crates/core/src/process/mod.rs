//! Running a host's programs, and telling processes apart.

mod proof;

pub use handover_sys::process::{Life, ProcessId, run};
pub(crate) use proof::prove_own_tab;
