//! Putting samples in place. Names are made here as the releases made them, and never by the product's code.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use handover_display_tests::{World, repository};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::files_under;

pub(super) const STATE: &str = "home/.local/state/handover-display";
pub(super) const MADE_UP_ROOT: &str = "/sample/root/";

thread_local! {
    /// The samples that the current test has read.
    static READ: RefCell<BTreeSet<String>> = RefCell::default();
}

/// The names of the files that are one of these samples, or in one.
fn files_of(samples: &[&str]) -> Vec<String> {
    let top = repository().join("fixtures/released");
    let files = samples.iter().map(|sample| top.join(sample));
    let files = files.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] });
    files.map(|file| file.strip_prefix(&top).unwrap().to_str().unwrap().to_owned()).collect()
}

pub(super) fn unread(samples: &[&str]) -> Vec<String> {
    READ.with_borrow(|read| files_of(samples).into_iter().filter(|file| !read.contains(file)).collect())
}

pub(super) fn other_than(samples: &[&str]) -> Vec<String> {
    let named = files_of(samples);
    files_of(&[""]).into_iter().filter(|file| !named.contains(file)).collect()
}

pub(super) fn root(world: &World) -> String {
    world.path("").to_str().unwrap().to_owned()
}

/// A sample file, with its made-up root replaced by the sandbox's.
pub(super) fn text(world: &World, name: &str) -> String {
    READ.with_borrow_mut(|read| read.insert(name.to_owned()));
    let path = repository().join("fixtures/released").join(name);
    std::fs::read_to_string(path).unwrap().replace(MADE_UP_ROOT, &root(world))
}

pub(super) fn value(world: &World, name: &str) -> Value {
    serde_json::from_str(&text(world, name)).unwrap()
}

/// Copies a sample file or folder to `to`.
pub(super) fn restore(world: &World, name: &str, to: &str) {
    restore_edited(world, name, to, |text| text);
}

/// The same, with each file's text passed through `edit`.
pub(super) fn restore_edited(world: &World, name: &str, to: &str, edit: impl Fn(String) -> String) {
    for file in files_of(&[name]) {
        world.write(format!("{to}{}", &file[name.len()..]), edit(text(world, &file)));
    }
}

/// Restores the samples `run` and `record` whose names begin with `prefix`, and returns their folders.
pub(super) fn restore_run(world: &World, prefix: &str) -> (PathBuf, PathBuf) {
    let offer = value(world, &format!("{prefix}run/handoff.json"));
    let dir = format!("{}project/.omx/artifacts/{}", root(world), offer["run_id"].as_str().unwrap());
    let state = format!("{STATE}/runs/{}", digest(&format!("{dir}\0{}", offer["token"].as_str().unwrap()), 24));
    restore(world, &format!("{prefix}run"), &dir);
    restore(world, &format!("{prefix}record"), &state);
    (dir.into(), world.path(state))
}

pub(super) fn digest(text: &str, digits: usize) -> String {
    let hex: String = Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
    hex[..digits].to_owned()
}

/// The server, the id and the proof of the sample handle of this backend.
pub(super) fn parts_of(world: &World, backend: &str) -> [String; 3] {
    let handle = text(world, &format!("0.2.0/handles/{backend}"));
    let payload = URL_SAFE_NO_PAD.decode(handle.trim().strip_prefix(&format!("hd1.{backend}.")).unwrap()).unwrap();
    serde_json::from_str(&String::from_utf8(payload).unwrap().replace(MADE_UP_ROOT, &root(world))).unwrap()
}

pub(super) fn spell(backend: &str, parts: [String; 3]) -> String {
    format!("hd1.{backend}.{}", URL_SAFE_NO_PAD.encode(json!(parts).to_string()))
}

/// Prunes at any age, and returns what that cleared apart from runs, from the sandbox's root.
pub(super) fn pruned(world: &World) -> Vec<String> {
    let report = world.cli(&["prune", "--older-than", "0", "--json"]).ok().json();
    let paths = report["cleared"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
    paths.map(|path| path.replace(&root(world), "")).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Opens a pane with the tmux command `open`, and spells its handle as the release did.
pub(super) fn handle_of(world: &World, open: &[&str], program: &[&str]) -> String {
    let format = r##"["#{socket_path}","#{pane_id}","#{pid}.#{start_time}.#{pane_pid}"]"##;
    let parts = world.tmux(&[open, &["-d", "-P", "-F", format], program].concat());
    format!("hd1.tmux.{}", URL_SAFE_NO_PAD.encode(parts))
}

/// Enters a tab's folder in the index.
pub(super) fn link_tab(world: &World, nonce: &str, name: &str, handle: &str) {
    std::fs::create_dir(world.path(format!("{STATE}/index"))).unwrap();
    for link in [format!("name-{}", digest(name, 32)), format!("surface-{}", digest(handle, 32))] {
        std::os::unix::fs::symlink(format!("../tabs/{nonce}"), world.path(format!("{STATE}/index/{link}"))).unwrap();
    }
}
