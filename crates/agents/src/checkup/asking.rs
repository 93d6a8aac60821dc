//! Running an agent's program so that it changes nothing.

use std::path::Path;
use std::process::Output;
use std::time::Duration;

use handover_sys::files::failed;
use handover_sys::{Result, Vars, is_among, process, var};
use tokio::process::Command;

/// Agents that run on an interpreter take 2 to 3 s on a busy machine.
pub(super) const DEADLINE: Duration = Duration::from_secs(8);
/// What a program needs in order to start. Any other variable may hold a key, or lead it to the user's folders.
const PASSED_ON: &str = "PATH LANG LC_* LD_LIBRARY_PATH NIX_LD NIX_LD_LIBRARY_PATH";

/// Runs it in an empty home that is then removed, since even `--version` makes some agents write there.
pub(super) async fn ask(program: &Path, flag: &str, vars: &Vars) -> Result<Output> {
    let parent = Path::new(var(vars, "TMPDIR").filter(|folder| folder.starts_with('/')).unwrap_or("/tmp"));
    let home = tempfile::tempdir_in(parent).map_err(|error| {
        // The library's message adds the name that it tried.
        failed("make a temporary folder in", parent)(error.kind().into())
            .with_hint("set TMPDIR to a folder of your own")
    })?;
    let passed_on = vars.iter().filter(|(name, _)| name.to_str().is_some_and(|name| is_among(PASSED_ON, name)));
    let mut command = Command::new(program);
    command.arg(flag).env_clear().envs(passed_on).env("HOME", home.path()).env("TMPDIR", home.path());
    process::run(command.current_dir(home.path()), b"", DEADLINE).await
}
