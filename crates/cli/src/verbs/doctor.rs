//! `doctor`: a line for each check, and the remedy below each finding.

use std::io::stdout;

use handover_display_core::Result;
use handover_sys::checkup::{Check, Outcome};

use super::console::Console;
use super::output::{Colour, Exit, paint};
use crate::ops::doctor::{Checkup, doctor};
use crate::ops::values::Backend;

pub(super) fn run(backend: &Backend, console: &Console) -> Result<Exit> {
    console.block_on(async {
        let checkup = doctor(&console.app, backend).await?;
        console.print(&checkup, || table(&checkup))?;
        Ok(Exit::done_if(checkup.count(Outcome::Failed) == 0))
    })
}

fn table(checkup: &Checkup) -> String {
    let width = checkup.checks.iter().map(|check| check.name.len()).max().unwrap_or_default();
    let row = |check: &Check| {
        let colour = match check.outcome {
            Outcome::Ok => Colour::Green,
            Outcome::Warning => Colour::Yellow,
            Outcome::Failed => Colour::Red,
        };
        let outcome = paint(&stdout(), colour, &format!("{:7}", check.outcome.to_string()));
        let fix = check.hint.as_ref().map(|hint| format!("{:7}  {:width$}  fix: {hint}\n", "", "")).unwrap_or_default();
        format!("{outcome}  {:width$}  {}\n{fix}", check.name, check.detail)
    };
    let rows: String = checkup.checks.iter().map(row).collect();
    match [Outcome::Failed, Outcome::Warning].map(|outcome| checkup.count(outcome)) {
        [0, 0] => format!("{rows}\nNothing is wrong."),
        [failed, 1] => format!("{rows}\n{failed} failed, 1 warning."),
        [failed, warnings] => format!("{rows}\n{failed} failed, {warnings} warnings."),
    }
}
