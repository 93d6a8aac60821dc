//! Parsers that are given a text.

use std::path::Path;
use std::sync::LazyLock;

use handover_agents::launch::{Config, MAX_TARGETS, Target};
use handover_brief::note::{Document, Note};
use handover_display_core::{Key, ReadOptions, Screen, Surface};
use handover_run::{Assignment, Prompt};
use handover_sys::checkup::Version;
use handover_sys::{Redactor, Vars};

static BUILT_IN: LazyLock<Config> = LazyLock::new(Config::default);

/// A byte-order mark changes nothing, and what was read can be written and read again.
pub(crate) fn note(input: &[u8]) {
    let read = |bytes: &[u8]| Some(Document::read_from(bytes, Path::new("note.md")).ok()?.note);
    let Some(note) = read(input) else { return };
    if input.first().is_some_and(u8::is_ascii) {
        assert_eq!(read(&["\u{feff}".as_bytes(), input].concat()).as_ref(), Some(&note));
    }
    Note::parse(&note.brief.to_markdown());
}

/// Handles and keys read back as they print.
pub(crate) fn handle(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(surface) = text.parse::<Surface>() {
        assert_eq!(surface.to_string().parse(), Ok(surface));
    }
    if let Ok(key) = text.parse::<Key>() {
        assert_eq!(key.to_string().parse(), Ok(key));
    }
}

/// No escape reaches a screen's text, and its styled form holds the same text.
pub(crate) fn screen(input: &[u8]) {
    let options = ReadOptions::default().with_styles();
    let Screen { text, styled, .. } = Screen::from_styled(&String::from_utf8_lossy(input), &options);
    let styled = styled.unwrap();
    assert!(!text.contains('\x1b'), "{text:?}");
    assert_eq!(Screen::from_styled(&styled, &options).text, text);
    for profile in BUILT_IN.profile_names() {
        BUILT_IN.screen_state(&Target::named(profile), &styled);
    }
}

/// A known secret is hidden whatever stands around it.
pub(crate) fn secrets(input: &[u8]) {
    const SECRET: &str = "q7Zk2m9Xw4Lp8Rt3";
    static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| Redactor::new(&Vars::new()).knowing("API_KEY", SECRET));
    let (before, after) = input.split_at(input.len() / 2);
    let text = String::from_utf8_lossy(&[before, SECRET.as_bytes(), after].concat()).into_owned();
    let words: Vec<_> = text.split(' ').map(str::to_owned).collect();
    for hidden in [REDACTOR.text(&text), REDACTOR.clean(&text), REDACTOR.words(&words).join(" ")] {
        assert!(!hidden.contains(SECRET), "{hidden:?}");
    }
}

/// Tags and plain words give a bounded number of targets, each with a name that is safe in a path.
pub(crate) fn words(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(choice) = BUILT_IN.choose_targets(&[], &text, &["tmux"], &Vars::new()) {
        assert!(choice.targets.len() <= MAX_TARGETS);
        for name in choice.targets.iter().map(Target::name) {
            assert_eq!(Path::new(name).file_name(), Some(name.as_ref()));
        }
    }
    drop((text.parse::<Assignment>(), Prompt::read(&text)));
}

/// No file's name forges a line of the status, or reaches a terminal as an escape.
pub(crate) fn git_status(input: &[u8]) {
    let snapshot = handover_brief::fuzzing::snapshot(&String::from_utf8_lossy(input));
    assert!(snapshot.status_short.lines().count() <= 51);
    let page = snapshot.to_markdown();
    assert!(!page.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{page:?}");
    assert!(!page.lines().any(|line| line.starts_with('#') || line.starts_with("Receipt")), "{page:?}");
}

/// A version reads back as it prints.
pub(crate) fn version(input: &[u8]) {
    if let Some(version) = Version::find(&String::from_utf8_lossy(input)) {
        assert_eq!(Version::find(&version.to_string()), Some(version));
    }
}
