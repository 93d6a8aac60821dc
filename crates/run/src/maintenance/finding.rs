//! Which run a word names.

use std::path::{Path, PathBuf};

use handover_sys::text::printable_line;
use handover_sys::{Error, Result, files};

use super::listing::{newest_in, out_root, runs_in};
use crate::files::RUN_ID_PREFIX;
use crate::site::Site;

const LAST: &str = "last";
/// Fewer characters of a random tail could match by chance.
const SHORTEST_TAIL: usize = 3;
const MOST_LISTED: usize = 10;

pub(crate) fn find_run(site: &Site, named: &Path, asked_root: Option<&Path>) -> Result<PathBuf> {
    let as_path = site.context.cwd().join(named);
    let word = match named.to_str() {
        Some("") => return Err(Error::invalid("the name of the run is empty", "`status` lists this project's runs")),
        Some(word) if !word.contains('/') && ![".", ".."].contains(&word) => word,
        _ => return Ok(as_path),
    };
    let root = out_root(site, asked_root);
    let mut found: Vec<_> =
        [as_path, root.join(word)].into_iter().filter(|dir| dir.join("handoff.json").exists()).collect();
    if word == LAST {
        found.extend(newest_in(&root)?);
    } else if found.is_empty() {
        found.extend(runs_in(&root)?.filter(|dir| abbreviates(word, files::name(dir))));
    }
    let mut found: Vec<_> = found.into_iter().map(|dir| dir.canonicalize().unwrap_or(dir)).collect();
    found.sort();
    found.dedup();
    match found.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(none(word, &root)),
        several => Err(ambiguous(word, several)),
    }
}

/// Ids that we make all start alike, so people take their time or their random tail, which a tab's title shows.
fn abbreviates(word: &str, id: &str) -> bool {
    let (ours, tail) = (id.strip_prefix(RUN_ID_PREFIX), id.rsplit('-').next().unwrap_or(id));
    let is_of_ours = |rest: &str| rest.starts_with(word) || tail.starts_with(word) || rest.ends_with(word);
    id.starts_with(word) || tail == word || (word.len() >= SHORTEST_TAIL && ours.is_some_and(is_of_ours))
}

fn none(word: &str, root: &Path) -> Error {
    let which = if word == LAST { String::new() } else { format!(" called {:?}", format!("{word:.140}")) };
    let hint = "`status` lists this project's runs, and --out-root names another folder of runs";
    Error::invalid(format!("there is no run{which} in {}", root.display()), hint)
}

fn ambiguous(word: &str, matches: &[PathBuf]) -> Error {
    let line = |dir: &PathBuf| format!("\n  {}", printable_line(&dir.to_string_lossy()));
    let mut listed: String = matches.iter().rev().take(MOST_LISTED).map(line).collect();
    if matches.len() > MOST_LISTED {
        listed += &format!("\n  and {} more", matches.len() - MOST_LISTED);
    }
    let message = format!("{word:?} fits {} runs:{listed}", matches.len());
    Error::invalid(message, "give more of its id, the id's last part, or its directory")
}
