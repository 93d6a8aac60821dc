//! A log has every byte, and its writer ends with the tab.

use std::fs;

use handover_display_core::{ErrorKind, ReadOptions};

use crate::bench::{Bench, Checked, Stop, require, require_equal, require_error};

/// Prints nothing until the file `$0` exists, and then more than a screen holds.
const PRINTER: &str = r#"command -p stty raw -echo; until [ -e "$0" ]; do command -p sleep 0.02; done
i=0; while [ $i -lt 300 ]; do i=$((i + 1)); printf '\033[2m%s\033[0m\377\r\n' $i; done; printf end; exec /bin/cat"#;

pub(super) async fn log(bench: &Bench) -> Checked {
    if !bench.claims().log {
        return Err(Stop::Skip("`log` is not claimed".to_owned()));
    }
    let (go, file) = (bench.scratch().join("go"), bench.scratch().join("-a 'b\" #{pid} ##[#(:) %H $(:) 한\n;"));
    fs::write(&file, "earlier\n")?;
    let command = ["/bin/sh", "-c", PRINTER, &go.to_string_lossy()].map(str::to_owned).into();
    let surface = bench.create("handover-check", command).await?;
    let writer = bench.backend.start_log(&surface, &file).await?;
    require_error("a second log", bench.backend.start_log(&surface, &file).await, ErrorKind::Conflict)?;

    fs::write(&go, "")?;
    let has_printed = || async {
        let screen = bench.backend.read_screen(&surface, &ReadOptions::default()).await;
        screen.is_ok_and(|screen| screen.text.ends_with("end"))
    };
    bench.wait_until("the tab's output to be read from its screen", has_printed).await?;
    require(writer.is_running(), "the log's writer ended before the tab")?;
    bench.backend.close(&surface).await?;
    bench.wait_until("the log's writer to end", || async { !writer.is_running() }).await?;

    let lines = (1..=300).flat_map(|line| [format!("\x1b[2m{line}\x1b[0m").as_bytes(), b"\xff\r\n"].concat());
    let expected: Vec<_> = b"earlier\n".iter().copied().chain(lines).chain(*b"end").collect();
    let found = fs::read(&file)?;
    require_equal("the log's length", found.len(), expected.len())?;
    require(found == expected, "the log does not hold the tab's own bytes")?;
    require_error("a log of a closed tab", bench.backend.start_log(&surface, &file).await, ErrorKind::Gone)
}
