//! What one coding agent tells the next.
