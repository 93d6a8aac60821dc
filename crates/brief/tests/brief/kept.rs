//! Replaced notes, and their clearing.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

use handover_brief::note::{Note, Notebook, Saved, notes_of, prune_replaced};
use handover_brief::{Brief, Quote};
use handover_display_testkit::Sandbox;
use handover_sys::Sweep;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

fn save_at(sandbox: &Sandbox, path: &str, brief: Brief) -> Saved {
    let vars = sandbox.vars();
    Notebook::open(&sandbox.project(), &vars).unwrap().at(Some(Path::new(path))).save(&Note::new(brief)).unwrap()
}

fn save(sandbox: &Sandbox, task: &str) -> Saved {
    save_at(sandbox, "HANDOFF.md", Brief::new(task))
}

fn prune(sandbox: &Sandbox, older_than: Duration, dry_run: bool) -> Sweep {
    let mut sweep = Sweep::new(older_than, dry_run);
    prune_replaced(&sandbox.project(), &sandbox.vars(), &mut sweep);
    sweep
}

fn make_old(path: &Path) {
    fs::File::open(path).unwrap().set_modified(SystemTime::now() - 2 * WEEK).unwrap();
}

#[test]
fn a_note_is_cleared_by_the_time_since_it_was_replaced() {
    let sandbox = Sandbox::new();
    make_old(&sandbox.write("project/HANDOFF.md", "By hand, long ago"));
    let [first, second, edited] = ["One", "Two", "Three"].map(|task| save(&sandbox, task).kept.unwrap());
    assert!(prune(&sandbox, WEEK, false).removed.is_empty());

    fs::write(&edited, "My own words").unwrap();
    let foreign = sandbox.write("project/.omx/kept-notes/mine.md", "");
    [first.as_path(), &edited, &foreign].into_iter().for_each(make_old);
    assert_eq!((prune(&sandbox, WEEK, true).removed, first.exists()), (vec![first.clone()], true));
    assert_eq!(prune(&sandbox, WEEK, false).kept[0].0, edited);
    assert_eq!([first, second, edited, foreign].map(|path| path.exists()), [false, true, true, true]);
}

#[test]
fn quoted_output_stays_while_a_note_names_it() {
    let sandbox = Sandbox::new();
    let mut brief = Brief::new("Ship");
    brief.quotes.push(Quote::new("Output of make", "what make printed"));
    let quotes = save_at(&sandbox, "../tmp/state.txt", brief).quotes_file.unwrap();
    assert!(!sandbox.read("tmp/state.txt").contains("what make printed"));
    prune(&sandbox, Duration::ZERO, false);
    assert!(sandbox.read(&quotes).contains("what make printed"));

    fs::remove_file(sandbox.path("tmp/state.txt")).unwrap();
    assert_eq!(prune(&sandbox, Duration::ZERO, false).removed.len(), 2);
    assert!(!quotes.exists());
}

#[test]
fn every_note_that_may_name_a_checkpoint_is_found() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let naming = "See .omx/checkpoints/1/checkpoint.md";
    save(&sandbox, naming);
    let replaced = save(&sandbox, "Two");
    let elsewhere = save_at(&sandbox, sandbox.path("tmp/state.txt").to_str().unwrap(), Brief::new(naming));
    let mut expected = vec![replaced.path, replaced.previous.unwrap(), replaced.kept.unwrap(), elsewhere.path];
    expected.extend(["handoff-1.md", "docs/by hand.md"].map(|name| sandbox.write(format!("project/{name}"), naming)));
    expected.sort();
    sandbox.write("project/README.md", "No note");
    assert_eq!(notes_of(&sandbox.project(), &sandbox.vars()), expected);
}

#[test]
fn a_private_note_and_its_copies_stay_private() {
    let sandbox = Sandbox::new();
    sandbox.write("project/HANDOFF.prev.md", "Public");
    fs::set_permissions(sandbox.write("project/HANDOFF.md", "Mine"), fs::Permissions::from_mode(0o600)).unwrap();
    let Saved { path, previous, kept, .. } = save(&sandbox, "One");
    let modes =
        [path, previous.unwrap(), kept.unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600; 3]);
}

#[test]
fn a_note_that_cannot_be_kept_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("project/HANDOFF.md", "By hand");
    fs::create_dir(sandbox.path("project/.omx")).unwrap();
    symlink(sandbox.path("home"), sandbox.path("project/.omx/kept-notes")).unwrap();
    let refusal = Notebook::open(&sandbox.project(), &sandbox.vars()).unwrap().save(&Note::new(Brief::new("One")));
    assert!(refusal.unwrap_err().message().contains("symbolic link"));
    assert_eq!(
        (&*sandbox.read("project/HANDOFF.md"), fs::read_dir(sandbox.path("home")).unwrap().count()),
        ("By hand", 0)
    );
}
