//! What a server sends: protobuf messages, each after its length.

use prost::Message;

/// A message from the server. Those of other kinds have neither part.
#[derive(Message)]
pub(crate) struct Reply {
    #[prost(message, tag = "5")]
    pub(crate) output: Option<Lines>,
    #[prost(message, tag = "6")]
    pub(crate) complaint: Option<Lines>,
}

#[derive(Message)]
pub(crate) struct Lines {
    #[prost(string, repeated, tag = "1")]
    pub(crate) lines: Vec<String>,
}

impl Reply {
    /// Every message, up to the first that is cut short or malformed.
    pub(crate) fn all_in(mut bytes: &[u8]) -> Vec<Self> {
        let next = || {
            let (length, rest) = bytes.split_first_chunk()?;
            let message;
            (message, bytes) = rest.split_at_checked(u32::from_le_bytes(*length).try_into().ok()?)?;
            Self::decode(message).ok()
        };
        std::iter::from_fn(next).collect()
    }
}
