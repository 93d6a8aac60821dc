//! The line that says where the figures were taken.

use std::process::Command;

fn shell(line: &str) -> String {
    let output = Command::new("/bin/sh").args(["-c", line]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub(crate) fn describe() -> String {
    let processor = shell(if cfg!(target_os = "macos") {
        "sysctl -n machdep.cpu.brand_string"
    } else {
        "sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1"
    });
    format!(
        "{processor}, {} cores; {}; {}; {}; {}. Load average at the start: {}.",
        std::thread::available_parallelism().unwrap(),
        shell("uname -srm"),
        shell("tmux -V"),
        shell("git --version"),
        shell("rustc --version | cut -d ' ' -f 1,2"),
        shell("LC_ALL=C uptime | sed 's/.*averages*: //; s/[, ].*//'"),
    )
}
