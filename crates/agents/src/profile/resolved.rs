//! A profile as it is used.

use std::collections::BTreeMap;

use crate::screen::{Look, Pattern};

/// The word of a prompt form that stands for the prompt.
pub(crate) const PROMPT: &str = "{prompt}";
/// What stands for the model in `model_args`.
pub(crate) const MODEL: &str = "{model}";

/// A profile with all that it extends.
#[derive(Clone, Debug, smart_default::SmartDefault)]
pub(crate) struct Resolved {
    pub(crate) command: Vec<String>,
    pub(crate) args: Vec<String>,
    #[default(vec![PROMPT.to_owned()])]
    pub(crate) prompt: Vec<String>,
    pub(crate) add_dir: Vec<String>,
    /// Without any, it is told as the agent that it starts is.
    pub(crate) model_args: Option<Vec<String>>,
    pub(crate) allow_rules: bool,
    pub(crate) bypasses_approvals: Option<bool>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) unset: Vec<String>,
    /// The name of the agent whose built-in profile it is or extends.
    pub(crate) agent: Option<&'static str>,
    /// The screens of the built-in agent that it is or extends. The three lists are the user's own.
    pub(crate) look: Option<&'static Look>,
    pub(crate) dialog: Vec<Pattern>,
    pub(crate) busy: Vec<Pattern>,
    pub(crate) idle: Vec<Pattern>,
}
