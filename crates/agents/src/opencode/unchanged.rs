//! Opening the database so that none of its files changes.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

/// An ordinary reader makes the log and its index if they are missing, and marks its place in that index.
pub(super) fn open(path: &Path) -> rusqlite::Result<Connection> {
    let has = |ending: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        Path::new(&name).exists()
    };
    let mut address = "file:".to_owned();
    for &byte in path.as_os_str().as_bytes() {
        let _ = if byte == b'/' { address.write_char('/') } else { write!(address, "%{byte:02x}") };
    }
    address += if has("-wal") && has("-shm") { "?readonly_shm=1" } else { "?immutable=1" };
    Connection::open_with_flags(address, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
}
