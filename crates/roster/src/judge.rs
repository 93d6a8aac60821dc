//! From an agent's records and its screen to one state. Nothing here looks at the world.

use handover_agents::ScreenState;
use handover_agents::live::{Activity, Reading, Sight, State};
use serde::{Deserialize, Serialize};

use crate::Evidence;

/// What a screen showed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Glance {
    /// With its question, if one stands out.
    Dialog(Option<String>),
    Busy,
    InputBox,
    Unknown,
}

impl Glance {
    pub(crate) fn of(state: ScreenState, text: &str) -> Self {
        let lines = text.lines().rev().map(|line| line.trim_matches(|c: char| c.is_whitespace() || "│┃".contains(c)));
        match state {
            ScreenState::Dialog => Self::Dialog(lines.into_iter().find(|line| line.contains('?')).map(str::to_owned)),
            ScreenState::Busy => Self::Busy,
            ScreenState::Idle | ScreenState::Draft => Self::InputBox,
            _ => Self::Unknown,
        }
    }
}

/// `glance` is `None` where no screen could be read.
pub(crate) fn judge(reading: &Reading, glance: Option<&Glance>) -> (Activity, Evidence) {
    let recorded = &reading.activity;
    let by_screen = |state, detail| (Activity { detail, ..Activity::new(state) }, Evidence::Screen);
    match (reading.sight, glance) {
        (Sight::MissesApprovals, Some(Glance::Dialog(question))) => {
            let detail = recorded.detail.clone().or(question.clone());
            (Activity { state: State::Waiting, detail, ..recorded.clone() }, Evidence::Screen)
        }
        (Sight::MissesApprovals, None | Some(Glance::Unknown)) => {
            let call = recorded.detail.as_ref().map(|call| format!(": {call}")).unwrap_or_default();
            let why = format!("in a tool call or at its approval, and no screen tells which{call}");
            (Activity { since: recorded.since, ..Activity::unknown(why) }, Evidence::Agent)
        }
        // A limit outlasts the dialog in which an agent offers a way around it.
        (Sight::MissesMenus, _) if recorded.state == State::Limited => (recorded.clone(), Evidence::Agent),
        (Sight::MissesMenus | Sight::Silent, Some(Glance::Dialog(question))) => {
            by_screen(State::Waiting, question.clone())
        }
        (Sight::Silent, Some(Glance::Busy)) => by_screen(State::Working, None),
        (Sight::Silent, Some(Glance::InputBox)) => by_screen(State::Idle, None),
        (Sight::Silent, _) => (recorded.clone(), Evidence::Process),
        _ => (recorded.clone(), Evidence::Agent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(state: State, sight: Sight, glance: Option<Glance>) -> (State, Evidence) {
        let reading = Reading { activity: Activity::new(state), sight, ..Reading::default() };
        let (activity, evidence) = judge(&reading, glance.as_ref());
        (activity.state, evidence)
    }

    #[test]
    fn a_screen_counts_only_where_the_records_are_blind() {
        use {Sight::*, State::*};
        let dialog = || Some(Glance::Dialog(None));
        assert_eq!(judged(Unknown, Whole, Some(Glance::InputBox)), (Unknown, Evidence::Agent));
        assert_eq!(judged(Idle, MissesMenus, Some(Glance::Busy)), (Idle, Evidence::Agent));
        assert_eq!(judged(Idle, MissesMenus, None), (Idle, Evidence::Agent));
        assert_eq!(judged(Idle, MissesMenus, dialog()), (Waiting, Evidence::Screen));
        assert_eq!(judged(Limited, MissesMenus, dialog()), (Limited, Evidence::Agent));
        assert_eq!(judged(Working, MissesApprovals, dialog()), (Waiting, Evidence::Screen));
        assert_eq!(judged(Working, MissesApprovals, Some(Glance::Busy)), (Working, Evidence::Agent));
        assert_eq!(judged(Working, MissesApprovals, None).0, Unknown);
        assert_eq!(judged(Starting, Silent, Some(Glance::Unknown)), (Starting, Evidence::Process));
        assert_eq!(judged(Unknown, Silent, Some(Glance::InputBox)), (Idle, Evidence::Screen));
    }

    #[test]
    fn a_dialogs_question_is_the_last_on_its_screen() {
        let glance = Glance::of(ScreenState::Dialog, "> why?\n│ Trust this folder? │\n  1. Yes");
        assert_eq!(glance, Glance::Dialog(Some("Trust this folder?".into())));
    }
}
