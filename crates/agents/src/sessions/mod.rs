//! Sessions, transcripts and usage.
