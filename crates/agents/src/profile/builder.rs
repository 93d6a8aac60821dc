//! A profile in code, with the keys of the config's table.

use toml::Spanned;

use super::written::{Profile, Words};
use crate::screen::Pattern;

impl Profile {
    /// No changes: to the profile of the same name if there is one, and else to one that needs a `command`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from the profile of this name.
    pub fn extends(self, name: impl Into<String>) -> Self {
        Self { extends: Some(in_code(name.into())), ..self }
    }

    /// The program and its flags.
    pub fn command(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { command: listed(words), ..self }
    }

    /// More arguments, which leave the command as it is.
    pub fn args(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { args: listed(words), ..self }
    }

    /// The last arguments, of which one holds `{prompt}`.
    pub fn prompt(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { prompt: listed(words), ..self }
    }

    /// Arguments for a run directory outside the receiver's directory.
    pub fn add_dir(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { add_dir: listed(words), ..self }
    }

    /// The arguments that name a model, of which one holds `{model}`. With none it takes no model.
    pub fn model_args(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { model_args: listed(words), ..self }
    }

    /// Whether to pass Claude Code's allow rules.
    pub fn allow_rules(self, is_wanted: bool) -> Self {
        Self { allow_rules: Some(is_wanted), ..self }
    }

    /// Whether it acts without asking, where its flags do not show that.
    pub fn bypasses_approvals(self, does: bool) -> Self {
        Self { bypasses_approvals: Some(does), ..self }
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(in_code(name.into()), value.into());
        self
    }

    /// Removes a variable.
    pub fn unset(mut self, name: impl Into<String>) -> Self {
        self.unset.push(in_code(name.into()));
        self
    }

    /// Adds what its screen shows at a dialog.
    pub fn dialog(mut self, text: impl Into<Pattern>) -> Self {
        self.dialog.push(in_code(text.into()));
        self
    }

    /// Adds what its screen shows while it works.
    pub fn busy(mut self, text: impl Into<Pattern>) -> Self {
        self.busy.push(in_code(text.into()));
        self
    }

    /// Adds what its screen shows while its input box is empty.
    pub fn idle(mut self, text: impl Into<Pattern>) -> Self {
        self.idle.push(in_code(text.into()));
        self
    }
}

/// A value that stands at no place in a file.
pub(crate) fn in_code<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

fn listed(words: impl IntoIterator<Item = impl Into<String>>) -> Option<Spanned<Words>> {
    Some(in_code(Words::List(words.into_iter().map(Into::into).collect())))
}
