//! Looking through the agents' folders, and the checksum that marks a file as unedited.

use std::fs;
use std::path::{Path, PathBuf};

/// What a folder holds; nothing if it cannot be read.
pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// FNV-1a in hexadecimal. It guards against accidents only, and is in the names and seals of files that users have.
pub(crate) fn checksum(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
