//! Which agent to start, and how.
