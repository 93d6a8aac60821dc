//! Recorded records, and bad ones, in which this process stands for Claude Code.

mod fates;
mod states;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use handover_display_testkit::{Sandbox, repository};
use handover_sys::process::ProcessId;
use serde_json::{Value, json};

use super::journal::usual_path;
use super::status::Status;

const SESSION: &str = "972864fc-8d8c-4958-8f46-d77085ba820a";

/// The lines of a fixture, with its times moved to some minutes ago.
fn recorded(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(repository().join("fixtures/running/claude").join(name)).unwrap();
    let with_new_times = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record["timestamp"] = json!(jiff::Timestamp::try_from(ago(120)).unwrap().to_string());
        format!("{record}\n")
    };
    text.lines().map(with_new_times).collect()
}

fn ago(seconds: u64) -> SystemTime {
    SystemTime::now() - Duration::from_secs(seconds)
}

fn milliseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap().as_millis()
}

fn this_process() -> ProcessId {
    ProcessId::of(std::process::id()).unwrap()
}

struct Home(Sandbox);

impl Home {
    fn new() -> Self {
        let home = Self(Sandbox::new());
        home.set_status(json!({}));
        home
    }

    fn path(&self) -> PathBuf {
        self.0.path("home/.claude")
    }

    fn status_path(&self) -> PathBuf {
        Status::path(&self.path(), &this_process())
    }

    fn transcript_path(&self) -> PathBuf {
        usual_path(&self.path(), Path::new("/sandbox"), SESSION)
    }

    /// The recorded status, as this process's and a minute old, with these fields replaced.
    fn set_status(&self, fields: Value) {
        let mut status: Value = serde_json::from_str(&recorded("status.json")[0]).unwrap();
        let own = json!({
            "pid": std::process::id(), "procStart": this_process().started(),
            "startedAt": milliseconds(ago(600)), "statusUpdatedAt": milliseconds(ago(60)),
            "messagingSocketPath": self.0.path("sockets/inbox"),
        });
        for (name, value) in [own, fields].iter().flat_map(|fields| fields.as_object().unwrap()) {
            status[name] = value.clone();
        }
        self.write(&self.status_path(), status.to_string());
    }

    fn set_transcript(&self, lines: &[String]) {
        self.write(&self.transcript_path(), lines.concat());
    }

    /// As if a while ago, so that it does not pass for a write that is under way.
    fn write(&self, path: &Path, content: impl AsRef<[u8]>) {
        let written = File::options().write(true).open(self.0.write(path, content)).unwrap();
        written.set_modified(ago(30)).unwrap();
    }
}
