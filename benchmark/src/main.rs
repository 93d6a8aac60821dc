//! Measures the release build beside its floors and peers, and prints Markdown. `scripts/bench` runs it.

// A broken set-up or a wrong result should stop the run: it must never become a figure.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout, clippy::print_stderr)]

mod crew;
mod libtmux;
mod machine;
mod measure;
mod rows;
mod runner;
mod sink;
mod stage;
mod table;
mod transcripts;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use rows::ROWS;
use table::Table;

fn main() -> ExitCode {
    if let Some(command) = rows::detect::command() {
        return command.run();
    }
    let words: Vec<_> = std::env::args().skip(1).collect();
    match words.as_slice() {
        [role, socket] if role == runner::ROLE => runner::serve(socket),
        [role, socket] if role == sink::ROLE => sink::forward(socket),
        names => return measure_rows(names),
    }
    ExitCode::SUCCESS
}

/// Measures the named rows, or all. Exit 1 means that a target was missed.
fn measure_rows(names: &[String]) -> ExitCode {
    if !names.iter().all(|name| ROWS.iter().any(|(known, _)| known == name)) {
        eprintln!("usage: scripts/bench [ROW...]\nrows: {}", ROWS.map(|(name, _)| name).join(" "));
        return ExitCode::from(2);
    }
    let (machine, mut table) = (machine::describe(), Table::default());
    // A row that breaks must not take the figures before it along.
    let measured = panic::catch_unwind(AssertUnwindSafe(|| {
        for (name, measure) in ROWS {
            if names.is_empty() || names.iter().any(|named| named == name) {
                eprintln!("measuring {name}");
                measure(&mut table);
            }
        }
    }));
    println!("{machine}\n{table}");
    if let Err(cause) = measured {
        panic::resume_unwind(cause);
    }
    if table.has_miss() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
