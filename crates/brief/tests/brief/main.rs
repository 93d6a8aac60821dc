//! The crate through its public interface, with real git.

#![allow(clippy::unwrap_used, clippy::panic)]

mod git;
mod git_facts;
mod kept;
mod model;
mod notebook;
mod read;
mod read_goal;
mod read_marks;
mod read_sections;
mod tree;
