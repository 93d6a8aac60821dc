//! The manual's commands run as they are written. Each page has a world of its own, and its commands run in order.

use crate::not_run;
use crate::pages::{self, Page};
use crate::stage::Stage;

/// What went wrong with each of the page's commands, or `None` for one that ran or was checked.
fn faults_of(page: &Page) -> Vec<Option<String>> {
    let mut stage = None;
    let mut try_line = |line: &str| match not_run::check(line) {
        Some(checked) => checked,
        None => stage.get_or_insert_with(|| Stage::set_for(page)).as_mut().map_or(Ok(()), |stage| stage.run(line)),
    };
    page.commands().iter().map(|line| try_line(line).err().map(|why| format!("{}: {line}\n{why}", page.name))).collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let tried: Vec<_> = pages::all().iter().flat_map(faults_of).collect();
    assert!(tried.len() > 80, "only {} commands were found", tried.len());
    let faults: Vec<_> = tried.into_iter().flatten().collect();
    assert!(faults.is_empty(), "{}\n\nOne that cannot run here belongs in not_run.rs.", faults.join("\n\n"));
}
