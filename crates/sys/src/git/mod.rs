//! Asking git, without letting a repository run a program.

mod filters;
mod repository;
mod runner;
mod work_tree;

pub use repository::Git;
pub use runner::Running;
pub use work_tree::{project_of, repository_of, work_tree_top};
