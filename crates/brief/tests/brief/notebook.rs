use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use handover_brief::Brief;
use handover_brief::note::{Mode, Note, Notebook, SessionRef};
use handover_display_testkit::Sandbox;
use handover_sys::ErrorKind;

fn note(task: &str) -> Note {
    let mut note = Note::new(Brief::new(task));
    note.brief.remaining_steps.push("Add a test".into());
    note.tool = "claude-code".into();
    note
}

fn with_notebook<T>(sandbox: &Sandbox, action: impl FnOnce(Notebook) -> T) -> T {
    action(Notebook::open(&sandbox.project(), &sandbox.vars()).unwrap())
}

fn save(sandbox: &Sandbox) {
    with_notebook(sandbox, |notebook| notebook.save(&note("Ship")).unwrap());
}

fn drift(sandbox: &Sandbox) -> Vec<String> {
    with_notebook(sandbox, |notebook| notebook.resume().unwrap().drift.iter().map(ToString::to_string).collect())
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    sandbox
}

fn commit_all(sandbox: &Sandbox) {
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qm", "More"]);
}

#[test]
fn the_note_its_copy_and_their_commit_are_no_drift() {
    let sandbox = repository();
    let first = sandbox.git(&["rev-parse", "--short", "HEAD"]);
    save(&sandbox);
    save(&sandbox);
    assert_eq!(drift(&sandbox), [""; 0]);
    commit_all(&sandbox);
    assert_eq!(drift(&sandbox), [""; 0]);

    sandbox.git(&["checkout", "-qb", "other"]);
    sandbox.write("project/a.txt", "two\n");
    commit_all(&sandbox);
    let now = sandbox.git(&["rev-parse", "--short", "HEAD"]);
    assert_eq!(
        drift(&sandbox),
        ["the branch was main and is now other".into(), format!("the commit was {first} and is now {now}")]
    );
}

#[test]
fn a_note_in_a_new_folder_is_no_drift_either() {
    let sandbox = repository();
    with_notebook(&sandbox, |notebook| {
        let notebook = notebook.at(Some(Path::new("./docs/state.md")));
        notebook.save(&note("One")).unwrap();
        assert_eq!(notebook.save(&note("Two")).unwrap().previous, Some(sandbox.path("project/docs/state.prev.md")));
        assert_eq!(notebook.resume().unwrap().drift, []);
    });
}

#[test]
fn only_changes_that_the_note_does_not_list_are_drift() {
    let sandbox = repository();
    for file in ["data.txt", "new/one.rs", "two words.txt", "한글.txt", "line\nbreak"] {
        sandbox.write(format!("project/{file}"), "");
    }
    save(&sandbox);
    assert_eq!(drift(&sandbox), [""; 0]);
    sandbox.write("project/a.txt", "two\n");
    sandbox.write("project/new/two.rs", "");
    assert_eq!(
        drift(&sandbox),
        ["uncommitted, and not in the note: a.txt", "uncommitted, and not in the note: new/two.rs"]
    );
}

#[test]
fn a_written_note_may_list_files_in_its_own_way() {
    let sandbox = repository();
    for file in ["a.txt", "src/b.rs", "generated/c.rs", "d.rs"] {
        sandbox.write(format!("project/{file}"), "changed");
    }
    let full = sandbox.path("project/d.rs");
    sandbox.write("project/HANDOFF.md", format!("See ./a.txt. 改了src/b.rs:12，还有 `generated/` {}", full.display()));
    assert_eq!(drift(&sandbox), [""; 0]);
}

#[test]
fn very_many_changes_keep_the_note_short_and_still_compare() {
    let sandbox = repository();
    for index in 0..1000 {
        sandbox.write(format!("project/file-{index}"), "");
    }
    save(&sandbox);
    assert!(sandbox.read("project/HANDOFF.md").len() < 3000);
    assert_eq!(drift(&sandbox), [""; 0]);
    sandbox.write("project/a.txt", "two\n");
    let drift = drift(&sandbox);
    assert!(drift.len() == 101 && drift[0].ends_with("a.txt"), "{drift:?}");
}

#[test]
fn a_detached_head_and_an_empty_repository_are_no_drift() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q"]);
    save(&sandbox);
    assert_eq!(drift(&sandbox), [""; 0]);
    commit_all(&sandbox);
    sandbox.git(&["checkout", "-q", "--detach"]);
    save(&sandbox);
    assert_eq!(drift(&sandbox), [""; 0]);
}

#[test]
fn another_tools_note_is_never_overwritten_by_a_guess() {
    let sandbox = Sandbox::new();
    let mode = |tool, has_content| with_notebook(&sandbox, |book| book.choose_mode(tool, has_content).unwrap().0);
    assert_eq!(mode("codex", true), Mode::Save);
    save(&sandbox);
    assert_eq!([mode("codex", true), mode("codex", false), mode("claude-code", false)], [Mode::Resume; 3]);
    assert_eq!(mode("claude", true), Mode::Save);
}

#[test]
fn a_refused_save_changes_nothing() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("home/private", "mine");
    symlink(target, sandbox.path("project/HANDOFF.md")).unwrap();
    with_notebook(&sandbox, |notebook| {
        assert_eq!(notebook.save(&note("Ship")).unwrap_err().kind(), ErrorKind::InvalidInput);
        let no_step = notebook.save_session(&Note::new(Brief::new("Ship")), &SessionRef::default());
        assert_eq!(no_step.unwrap_err().message(), "a session note needs a next step");
    });
    assert_eq!(fs::read_dir(sandbox.project()).unwrap().count(), 1);
    assert_eq!(sandbox.read("home/private"), "mine");
}

#[test]
fn a_session_rewrites_its_own_note_under_a_safe_name() {
    let sandbox = repository();
    let mut session = SessionRef::default();
    session.id = "../a b".into();
    with_notebook(&sandbox, |notebook| {
        notebook.save_session(&note("One"), &session).unwrap();
        let saved = notebook.save_session(&note("Two"), &session).unwrap();
        assert_eq!((saved.path, saved.previous), (sandbox.path("project/handoff-a-b.md"), None));
        sandbox.git(&["checkout", "-qb", "other"]);
        let resumed = notebook.resume().unwrap();
        assert_eq!((&*resumed.goal, &*resumed.tool, resumed.drift.len()), ("Two", "claude-code", 1));
    });
}

#[test]
fn comparing_many_names_in_another_alphabet_costs_about_what_plain_ones_do() {
    let time = |word: &str| {
        let sandbox = repository();
        let names: Vec<_> = (0..10_000).map(|index| format!("{word}-{index}.txt")).collect();
        names.iter().for_each(|name| fs::write(sandbox.project().join(name), "").unwrap());
        // A long note, which a search for each name in turn would read again and again.
        sandbox.write("project/HANDOFF.md", format!("{}\n{}", "данные-и.txt ".repeat(100_000), names[1..].join(" ")));
        let runs = (0..2).map(|_| {
            let started = std::time::Instant::now();
            assert_eq!(drift(&sandbox), [format!("uncommitted, and not in the note: {}", names[0])]);
            started.elapsed()
        });
        runs.min().unwrap()
    };
    let (plain, cyrillic) = (time("data"), time("данные"));
    assert!(cyrillic < 10 * plain, "{cyrillic:?} against {plain:?}");
}

#[test]
fn a_name_in_another_alphabet_is_not_listed_by_being_part_of_another() {
    let sandbox = repository();
    for file in ["файл", "файл2", "说明.txt"] {
        sandbox.write(format!("project/{file}"), "");
    }
    sandbox.write("project/HANDOFF.md", "Изменён файл2. 改了说明.txt和别的");
    assert_eq!(drift(&sandbox), ["uncommitted, and not in the note: файл"]);
}

#[test]
fn a_quoted_branch_line_is_compared() {
    let sandbox = repository();
    sandbox.write("project/HANDOFF.md", "# Session Handoff\n\n> Branch: feature/paging\n\n## Goal\nShip\n");
    assert!(drift(&sandbox)[0].contains("feature/paging"));
}

#[test]
fn resuming_says_when_it_cannot_tell_the_next_steps() {
    let sandbox = repository();
    let resumed = || with_notebook(&sandbox, |notebook| notebook.resume().unwrap());
    let assert_says_so = || {
        assert!(
            resumed().brief.steps_unclear && resumed().warnings.iter().any(|warning| warning.contains("cannot tell"))
        );
        assert!(resumed().to_string().contains("Next steps:\nWe cannot tell which items are the next steps."));
    };
    let path = sandbox.write("project/HANDOFF.md", "## Goal\nShip\n## Thoughts\n- Test\n");
    assert_says_so();
    with_notebook(&sandbox, |notebook| notebook.save(&Note::read(&path).unwrap()).unwrap());
    assert_says_so();

    sandbox.write("project/HANDOFF.md", "## Goal\nShip\n## Next steps\n- [x] Test\n");
    let text = resumed().to_string();
    assert!(text.contains("Next steps:\n- (none)\n") && !text.contains("cannot tell"), "{text}");
}

#[test]
fn a_saved_step_stays_a_step_until_somebody_marks_it() {
    let sandbox = repository();
    let mut note = note("Ship");
    let look_marked = ["Draw the ✅", "~~Old~~", "None", "Do not push", "To do, as written: this", "New\n- [x] Old"];
    note.brief.remaining_steps.extend(look_marked.map(String::from));
    let path = with_notebook(&sandbox, |notebook| notebook.save(&note).unwrap()).path;
    assert_eq!(Note::read(&path).unwrap().brief.remaining_steps, note.brief.remaining_steps);

    let edited = fs::read_to_string(&path).unwrap().replace("1. Add a test", "1. Add a test ✅");
    assert_eq!(Note::parse(&edited).brief.remaining_steps, look_marked);
}
