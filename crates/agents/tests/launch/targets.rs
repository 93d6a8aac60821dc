use handover_agents::launch::{Choice, Config, Target, TargetSource};
use handover_sys::Error;

use crate::vars;

fn choose(flags: &[&str], text: &str) -> Result<Choice, Error> {
    let flags: Vec<String> = flags.iter().map(ToString::to_string).collect();
    let vars = vars(&[("HANDOVER_AIDER_COMMAND", "aider")]);
    Config::default().choose_targets(&flags, text, &["cmux", "cmux-tui", "tmux"], &vars)
}

fn names(choice: &Choice) -> String {
    choice.targets.iter().map(Target::to_string).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_all(source: TargetSource, cases: &[(&str, &str)]) {
    let outcome = |text| choose(&[], text).map(|choice| (names(&choice), choice.source));
    let wrong = cases.iter().filter(|(text, expected)| outcome(text) != Ok((expected.to_string(), source)));
    let wrong: Vec<_> = wrong.map(|(text, _)| (text, outcome(text))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn flags_are_normalised_and_come_before_tags() {
    let choice = choose(&[" Claude-Code ", "코덱스,claude", "a=oh my codex"], "not claude").unwrap();
    assert_eq!((names(&choice).as_str(), &*choice.source.to_string()), ("claude codex a=omx", "cli-target"));
    let choice = choose(&["codex"], "handover:omx,codex").unwrap();
    assert_eq!((names(&choice).as_str(), &*choice.source.to_string()), ("codex omx", "explicit-tag"));
}

#[test]
fn a_name_that_is_no_slug_is_refused() {
    for name in ["", " ", "../x", "a..b", "a/b", "-a", "a.", "a b", "a=", "=b", "a=b=c", "한글", &"a".repeat(129)] {
        assert!(choose(&[name], "").unwrap_err().message().contains("cannot name a target"), "{name}");
    }
    assert!(choose(&[&"a".repeat(128)], "").is_ok());
    assert!(choose(&["a=claude", "a=codex"], "").unwrap_err().message().contains("two targets"));
}

#[test]
fn a_run_has_at_most_128_targets() {
    let list = |count| (0..count).map(|n| format!("t{n}=demo")).collect::<Vec<_>>().join(",");
    assert_eq!(choose(&[&list(128)], "").unwrap().targets.len(), 128);
    assert!(choose(&[&list(129)], "").unwrap_err().message().contains("at most 128"));
}

#[test]
fn tags_are_read_as_people_type_them() {
    assert_all(
        TargetSource::ExplicitTag,
        &[
            ("handover:omx,claude", "omx claude"),
            ("handover:omx, claude", "omx claude"),
            ("handover:omx, claude, and codex.", "omx claude codex"),
            ("HandOff : claude", "claude"),
            ("hand-over:omx+claude|codex/my-agent!", "omx claude codex my-agent"),
            ("handover:omx로 넘겨", "omx"),
            ("handover:클로드랑 코덱스로", "claude codex"),
            ("[handover:claude]", "claude"),
            ("use `handover:codex` now", "codex"),
            ("(handover:oh-my-codex)", "omx"),
            ("handover:claude code", "claude"),
            ("handover:claude-code-review", "claude-code-review"),
            ("handover:codex, fix the parser", "codex"),
            ("handover:codex, please", "codex"),
            ("handover:codex claude is out of quota", "codex"),
            ("note: handover:a=claude,b=claude handover:omx", "a=claude b=claude omx"),
            ("handover: aider", "aider"),
        ],
    );
}

#[test]
fn a_tag_that_names_a_backend_is_no_target() {
    for (text, backend, expected) in [
        ("handover:cmux", "cmux", ""),
        ("handover:cmux-tui,claude", "cmux-tui", "claude"),
        ("handover:tmux 클로드로 넘겨", "tmux", "claude"),
    ] {
        let choice = choose(&[], text).unwrap();
        assert_eq!((choice.backend.as_deref(), names(&choice).as_str()), (Some(backend), expected));
    }
    assert!(choose(&[], "handover:cmux,tmux").unwrap_err().message().contains("two backends"));
}

#[test]
fn plain_words_name_targets_in_english_and_korean() {
    assert_all(
        TargetSource::TextInferred,
        &[
            ("claude", "claude"),
            ("oh-my-codex", "omx"),
            ("Oh My Codex and Claude Code", "omx claude"),
            ("omx/claude", "omx claude"),
            ("hand over to gemini", "gemini"),
            ("Please hand the importer work off to codex, claude and omx.", "codex claude omx"),
            ("hand over to codex to fix the parser", "codex"),
            ("continue in a new codex tab", "codex"),
            ("let opencode take over", "opencode"),
            ("ask codex to review it", "codex"),
            ("hand over to claude in tmux", "claude"),
            ("hand over to demo", "demo"),
            ("hand over to aider", "aider"),
            ("update CLAUDE.md, then hand over to codex", "codex"),
            ("Claude is out of quota, move to codex", "codex"),
            ("Claude's rate limited so switch to codex", "codex"),
            ("move from claude to codex", "codex"),
            ("codex, not claude", "codex"),
            ("use codex instead of claude", "codex"),
            ("omx랑 claude", "omx claude"),
            ("클로드로 넘겨", "claude"),
            ("codex 새 탭", "codex"),
            ("파서 작업은 코덱스한테 넘겨줘", "codex"),
            ("클로드 말고 코덱스로", "codex"),
            ("클로드에서 코덱스로 옮겨줘", "codex"),
            ("클로드 한도 다 써서 코덱스로 넘겨", "codex"),
        ],
    );
}

#[test]
fn words_that_name_no_agent_leave_the_default() {
    let texts = [
        "",
        "update CLAUDE.md",
        "look in ~/.codex and .claude/skills and src/claude_client.rs",
        "handoff: fix the parser",
        "hand over to a new tab",
        "run the demo",
        "compare the prompts",
        "새 탭으로 넘겨",
        "ask another agent to review it",
        "let me see, we have tests failing",
        "have a look, I want to get the tests green",
    ];
    assert_all(TargetSource::Default, &texts.map(|text| (text, "")));
}

#[test]
fn words_that_could_mean_something_else_are_refused_with_a_tag_to_use() {
    for (text, tag) in [
        ("not claude", "handover:codex"),
        ("Claude is out of quota", "handover:codex"),
        ("don't hand over to omx", "handover:omx"),
        ("never use codex", "handover:codex"),
        ("claude or codex", "handover:claude or handover:codex"),
        ("hand over to codex or claude", "handover:codex"),
        ("fix the claude adapter", "handover:claude"),
        ("move the client to gemini", "handover:gemini"),
        ("claude wrote this, codex should review it", "handover:codex"),
        ("hand over to codex and close claude", "handover:codex"),
        ("claude, codex is out of quota", "handover:"),
        ("hand over to cursor", "handover:cursor"),
        ("hand over to cursor to fix the parser", "handover:cursor"),
        ("switch to cursor", "handover:cursor"),
        ("use cursor", "handover:cursor"),
        ("ask Opus to review it", "handover:opus"),
        ("please ask the GPT-5 model to finish", "handover:gpt-5"),
        ("let Sonnet take over", "handover:sonnet"),
        ("can you have aide review it", "handover:aide"),
        ("tell cursor to finish", "handover:cursor"),
        ("오퍼스한테 맡겨", "handover:"),
        ("cursor로 넘겨", "handover:cursor"),
        ("hand over to omx and cluade", "handover:cluade"),
        ("클로드로 넘기지 마", "handover:claude"),
        ("클로드나 코덱스로 넘겨", "handover:codex"),
        ("클로드 말고", "handover:codex"),
        ("handover: claude broke it", "handover:claude"),
        ("handover: cursor", "handover:cursor"),
        ("handover:codex, claude is out of quota", "handover:codex,claude"),
        ("handover:omx claude", "handover:omx,claude"),
        ("handover:omx, cursor", "handover:omx,cursor"),
    ] {
        let outcome = choose(&[], text);
        assert!(outcome.as_ref().is_err_and(|error| error.hint().unwrap().contains(tag)), "{text}: {outcome:?}");
    }
}

#[test]
fn no_mixture_of_words_panics() {
    let parts = ["handover:", "claude", "클로드", "로", "에서", " ", ",", "'s", "not ", "and ", ".", "é", "=", "\n"];
    let (config, vars) = (Config::default(), vars(&[]));
    for number in 0..parts.len().pow(4) {
        let text: String = (0..4).map(|place| parts[number / parts.len().pow(place) % parts.len()]).collect();
        match config.choose_targets(&[], &text, &["tmux"], &vars) {
            Ok(choice) => assert_eq!(choice.targets.is_empty(), choice.source == TargetSource::Default, "{text}"),
            Err(error) => assert!(!error.hint().unwrap().is_empty(), "{text}"),
        }
    }
}
