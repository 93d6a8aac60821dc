use handover_agents::ScreenState;
use handover_agents::launch::{Config, Target};
use handover_display_testkit::repository;

fn state(target: &str, screen: &str) -> ScreenState {
    Config::default().screen_state(&Target::parse(target).unwrap(), screen)
}

/// A screen captured from the real agent, in an 80 by 24 pane.
fn captured(agent: &str, name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("fixtures/screens/{agent}-{name}.txt"))).unwrap()
}

#[test]
fn real_screens_are_classified_and_a_draft_is_never_idle() {
    for (target, agent) in
        [("claude", "claude"), ("codex", "codex"), ("omx", "codex"), ("opencode", "opencode"), ("omp", "omp")]
    {
        for (name, expected) in
            [("busy", ScreenState::Busy), ("idle", ScreenState::Idle), ("draft", ScreenState::Draft)]
        {
            assert_eq!(state(target, &captured(agent, name)), expected, "{target} {name}");
        }
    }
    for agent in ["claude", "codex", "opencode"] {
        assert_eq!(state(agent, &captured(agent, "dialog-approval")), ScreenState::Dialog);
    }
    for agent in ["claude", "codex"] {
        assert_eq!(state(agent, &captured(agent, "dialog-trust")), ScreenState::Dialog);
    }
}

#[test]
fn a_dialog_outranks_the_input_box_even_when_its_text_wraps() {
    let screen = format!("{}\nWould you like to run\n  the following command?", captured("codex", "idle"));
    assert_eq!(state("codex", &screen), ScreenState::Dialog);
}

#[test]
fn claude_is_busy_even_where_its_footer_is_cut_short() {
    assert_eq!(state("claude", &captured("claude", "busy").replace("esc to interrupt", "")), ScreenState::Busy);
}

#[test]
fn a_login_notice_left_on_the_screen_does_not_prevent_a_resend() {
    assert_eq!(state("claude", &format!("Not logged in\n{}", captured("claude", "idle"))), ScreenState::Idle);
}

#[test]
fn an_open_yes_or_no_question_is_a_dialog_for_any_target() {
    assert_eq!(state("mine", "Update now? [Y/n] \n\n"), ScreenState::Dialog);
    assert_eq!(state("mine", "Update now? [Y/n] n\n"), ScreenState::Unknown);
    assert_eq!(state("mine", "Ask Codex to do anything"), ScreenState::Unknown);
}

#[test]
fn only_the_input_box_itself_says_idle_and_only_words_below_it_a_dialog() {
    for (name, expected) in [
        ("empty-box", ScreenState::Idle),
        ("suggestion", ScreenState::Idle),
        ("busy-quotes-dialog", ScreenState::Busy),
        ("draft-and-idle-words", ScreenState::Draft),
    ] {
        assert_eq!(state("claude", &captured("claude", name)), expected, "{name}");
    }
    for (agent, words) in [
        ("claude", "Do you want to proceed?"),
        ("codex", "Trust this folder?"),
        ("opencode", "Permission required"),
        ("omp", "Allow tool:"),
    ] {
        let idle = captured(agent, "idle");
        assert_eq!(state(agent, &format!("  It asks: {words}\n{idle}")), ScreenState::Idle, "{agent}");
        assert_eq!(state(agent, &format!("{idle}\nme@host:~$ ")), ScreenState::Unknown, "{agent}");
    }
    let quoting = format!("  Ask Codex to do anything\n{}", captured("codex", "draft"));
    assert_eq!(state("codex", &quoting), ScreenState::Draft);
}

#[test]
fn a_suggestion_is_told_from_a_draft_by_its_style_alone() {
    let with = |text: &str| state("claude", &format!("────\n❯\u{a0}{text}\n────\n  manual mode on"));
    for (text, expected) in [
        ("\x1b[7mr\x1b[0;2mun the tests\x1b[0m", ScreenState::Idle),
        ("run the tests", ScreenState::Draft),
        ("\x1b[38;2;2;2;2mrun\x1b[38;5;2m the tests", ScreenState::Draft),
        ("/co\x1b[2mmpact\x1b[22m", ScreenState::Draft),
        ("\x1b[7mr\x1b[0m", ScreenState::Draft),
        ("\n  on the second line", ScreenState::Draft),
        ("Try \"this\" again", ScreenState::Draft),
    ] {
        assert_eq!(with(text), expected, "{text:?}");
    }
}

#[test]
fn a_users_own_texts_match_anywhere() {
    let config =
        crate::load("[profiles.claude]\ndialog = ['Done.']\n[profiles.mine]\nextends = 'codex'\nidle = ['Second']")
            .unwrap();
    assert_eq!(config.screen_state(&Target::named("claude"), &captured("claude", "empty-box")), ScreenState::Dialog);
    assert_eq!(config.screen_state(&Target::named("mine"), &captured("codex", "draft")), ScreenState::Idle);
}
