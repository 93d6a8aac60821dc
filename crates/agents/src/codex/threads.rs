//! Which thread a running Codex has open.

use std::path::Path;

use handover_sys::process::Process;
use handover_sys::{Vars, files};

use super::transcript::FORMAT;
use crate::programs::runs;
use crate::transcript::Transcripts;
use crate::transcript::records::children;

/// The thread on which Codex holds a lock, which only Linux shows. `process` may be the launcher that npm or omx puts
/// around it. With several threads open, as for a minute after `/clear`, it is `None`.
pub(super) fn open_in(process: &Process, vars: &Vars) -> Option<String> {
    let open = children(Path::new(&format!("/proc/{}/fd", process.pid()))).filter_map(|link| link.read_link().ok());
    let locks = open.filter(|file| file.parent().is_some_and(|folder| folder.ends_with("thread-writer-locks")));
    let mut threads: Vec<_> = locks.filter_map(|lock| Some(files::name(&lock).strip_suffix(".lock")?.into())).collect();
    threads.retain(|id: &String| {
        !id.starts_with('.') && !FORMAT.with_id(vars, id).is_some_and(|thread| thread.of_subagent)
    });
    if threads.is_empty() && runs(process, &["codex", "omx"]) {
        // What an agent starts for a tool call is in a process group of its own.
        let launched = |child: &Process| child.group == process.group;
        threads.extend(process.children().into_iter().filter(launched).filter_map(|own| open_in(&own, vars)));
    }
    threads.pop().filter(|_| threads.is_empty())
}
