//! What targets need around a parser.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use handover_sys::Vars;
use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

/// A home that holds `content` at `relative`, its variables, and that file. No program is on its `PATH`.
pub(crate) fn home_with(relative: &str, content: &[u8]) -> (TempDir, Vars, PathBuf) {
    // A socket's path must be short.
    let home = tempfile::tempdir_in("/tmp").unwrap();
    let vars = Vars::from(["HOME", "PATH"].map(|name| (name.into(), home.path().into())));
    let file = home.path().join(relative);
    write(&file, content);
    (home, vars, file)
}

/// Writes a file, and the folders above it.
pub(crate) fn write(file: &Path, content: &[u8]) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
    RUNTIME.block_on(work)
}

/// Each line as JSON, and null for one that is none.
pub(crate) fn records(input: &[u8]) -> Vec<Value> {
    let record = |line| serde_json::from_str(&handover_sys::text::decode(line).0).unwrap_or_default();
    input.split(|byte| *byte == b'\n').map(record).collect()
}

/// The first text under `key`, at any depth.
pub(crate) fn text_under<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    let mut inner = members.chain(value.as_array().into_iter().flatten());
    value[key].as_str().or_else(|| inner.find_map(|inner| text_under(inner, key)))
}

/// Whether some string in `value` is `text`.
pub(crate) fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(members) => members.values().any(|member| holds(member, text)),
        other => other == text,
    }
}
