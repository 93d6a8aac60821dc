//! A profile as it is used.

use std::collections::BTreeMap;

use crate::screen::{Look, Pattern};

/// The word of a prompt form that stands for the prompt.
pub(crate) const PROMPT: &str = "{prompt}";

/// A profile with all that it extends.
#[derive(Clone, Debug)]
pub(crate) struct Resolved {
    pub(crate) command: Vec<String>,
    pub(crate) args: Vec<String>,
    pub(crate) prompt: Vec<String>,
    pub(crate) add_dir: Vec<String>,
    pub(crate) allow_rules: bool,
    pub(crate) bypasses_approvals: Option<bool>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) unset: Vec<String>,
    /// The screens of the built-in agent that it is or extends. The three lists are the user's own.
    pub(crate) look: Option<&'static Look>,
    pub(crate) dialog: Vec<Pattern>,
    pub(crate) busy: Vec<Pattern>,
    pub(crate) idle: Vec<Pattern>,
}

impl Default for Resolved {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            args: Vec::new(),
            prompt: vec![PROMPT.to_owned()],
            add_dir: Vec::new(),
            allow_rules: false,
            bypasses_approvals: None,
            env: BTreeMap::new(),
            unset: Vec::new(),
            look: None,
            dialog: Vec::new(),
            busy: Vec::new(),
            idle: Vec::new(),
        }
    }
}
