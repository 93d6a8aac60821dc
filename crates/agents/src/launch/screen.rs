//! What a target's screen shows, by its profile.

use super::{Config, Target};
use crate::screen::{Pattern, ScreenState, Unstyled, flatten};

impl Config {
    /// Classifies the visible screen of `target`'s tab. A dialog outranks busy, and busy outranks idle.
    ///
    /// Pass it with its SGR sequences where the host has them: without them, a suggestion in the input box is a draft.
    /// Pass no scrollback: a dialog that was answered long ago would still count.
    pub fn screen_state(&self, target: &Target, screen: &str) -> ScreenState {
        let screen = Unstyled::of(screen);
        // Wrappers and start-up files ask such questions in front of any agent.
        let last_line = flatten(screen.all.trim_end().lines().last().unwrap_or_default());
        if ["[y/n]", "(y/n)"].iter().any(|question| last_line.trim_end_matches([' ', ':', '?']).ends_with(question)) {
            return ScreenState::Dialog;
        }
        let Some(profile) = self.profiles.get(target.profile()) else { return ScreenState::Unknown };
        let built_in = profile.look.map_or(ScreenState::Unknown, |look| look.state(&screen));
        let lines = screen.all.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        let states = [&profile.dialog, &profile.busy, &profile.idle];
        let states = states.into_iter().zip([ScreenState::Dialog, ScreenState::Busy, ScreenState::Idle]);
        let shown = |(own, state): &(&Vec<Pattern>, _)| built_in == *state || own.iter().any(|text| text.is_on(&lines));
        states.into_iter().find(shown).map_or(built_in, |(_, state)| state)
    }

    /// Whether the profile of `target` says anything of its screens.
    pub fn knows_screens(&self, target: &Target) -> bool {
        let profile = self.profiles.get(target.profile());
        profile
            .is_some_and(|it| it.look.is_some() || [&it.dialog, &it.busy, &it.idle].iter().any(|own| !own.is_empty()))
    }

    /// Whether an idle screen of `target` shows its input box itself, and not only some words of the user's choice.
    pub fn knows_input_box(&self, target: &Target) -> bool {
        self.profiles.get(target.profile()).is_some_and(|profile| profile.look.is_some() && profile.idle.is_empty())
    }
}
