//! Random words and short digests.

use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result};

/// 24 random hex digits, for nonces, idempotency keys and temporary names.
pub fn random_token() -> Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorKind::Io, format!("the system gave no random bytes: {error}")))?;
    Ok(hex(&bytes))
}

/// A file name that stands for any text, also on a disk that ignores case.
pub(crate) fn digest(text: &str) -> String {
    hex(&Sha256::digest(text)[..16])
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
