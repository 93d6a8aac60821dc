//! Running a host's programs, and telling processes apart.

pub use handover_sys::process::{Life, ProcessId, run};

/// Whether it is certain that nothing listens on `socket`. A sandbox's refusal must be reported, not passed over.
pub async fn has_no_listener(socket: &std::path::Path) -> bool {
    use std::io::ErrorKind::{ConnectionRefused, NotFound};
    tokio::net::UnixStream::connect(socket)
        .await
        .is_err_and(|error| [NotFound, ConnectionRefused].contains(&error.kind()))
}
