//! Random words and digests.

use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result};

/// Random bytes from the system.
pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorKind::Io, format!("the system gave no random bytes: {error}")))?;
    Ok(bytes)
}

/// 24 random hex digits, for nonces, idempotency keys and temporary names.
pub fn random_token() -> Result<String> {
    random_bytes::<12>().map(hex::encode)
}

/// The SHA-256 of `content`, in hex digits.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(content))
}

/// The first `digits` of [`sha256`]. As a file's name it stands for any text, also on a disk that ignores case.
pub fn short_digest(content: impl AsRef<[u8]>, digits: usize) -> String {
    format!("{:.digits$}", sha256(content))
}

/// FNV-1a in hexadecimal. It guards against accidents only, and is in the names and seals of files that users have.
pub fn checksum(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
