//! An agent's program, and how its version compares with the tested one.

use std::cmp::Ordering;
use std::path::PathBuf;

use handover_sys::checkup::{Check, Outcome, Version};
use handover_sys::{ErrorKind, Vars, files};

use super::asking::{DEADLINE, ask};
use crate::Kind;
use crate::launch::Config;

/// The program of a built-in profile.
pub(super) struct Installed {
    /// The profile's name.
    pub(super) name: &'static str,
    path: PathBuf,
    tested: Option<Version>,
}

impl Installed {
    pub(super) fn all(agent: Kind, config: &Config, vars: &Vars) -> impl Iterator<Item = Self> {
        agent.profiles().filter_map(move |name| {
            let tested = agent.about().tested.iter().find(|(program, _)| *program == name);
            let tested = tested.and_then(|(_, version)| Version::find(version));
            Some(Self { name, path: config.own_program(name, vars)?, tested })
        })
    }

    /// A version manager finds the real program through the home, and may download it.
    fn is_shim(&self) -> bool {
        self.path.parent().is_some_and(|folder| files::name(folder) == "shims")
            || self.path.canonicalize().is_ok_and(|real| files::name(&real) == "volta-shim")
    }

    /// What it prints for `flag`, if it succeeds.
    pub(super) async fn says(&self, flag: &str, vars: &Vars) -> Option<String> {
        let path = Some(&self.path).filter(|_| !self.is_shim())?;
        let output = ask(path, flag, vars).await.ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub(super) async fn version(&self, vars: &Vars) -> (Option<Version>, Check) {
        let (name, program) = (format!("{}.version", self.name), self.name);
        if self.is_shim() {
            let tested = self.tested.as_ref().map(|tested| format!("; we tested {tested}")).unwrap_or_default();
            return (None, Check::ok(name, format!("not asked, as a version manager starts it{tested}")));
        }
        let trouble = match ask(&self.path, "--version", vars).await {
            Ok(output) if !output.status.success() => format!("fails in an empty home ({})", output.status),
            Ok(output) => match Version::find(&String::from_utf8_lossy(&output.stdout)) {
                Some(version) => return (Some(version.clone()), self.compared(name, &version)),
                None => "prints no version".to_owned(),
            },
            Err(error) if error.kind() == ErrorKind::Timeout => {
                format!("gives no answer in {} s; the machine may be busy", DEADLINE.as_secs())
            }
            Err(error) if error.kind() == ErrorKind::Unavailable => {
                "cannot start: its interpreter is missing".to_owned()
            }
            Err(error) => return (None, Check::of_error(name, Outcome::Warning, &error)),
        };
        let hint = format!("run `{program} --version` yourself, and if that fails too, install {program} again");
        (None, Check::warning(name, format!("`{program} --version` {trouble}"), hint))
    }

    fn compared(&self, name: String, version: &Version) -> Check {
        let Some(tested) = &self.tested else { return Check::ok(name, format!("{version}; we tested no version")) };
        match version.cmp(tested) {
            Ordering::Equal => Check::ok(name, format!("{version}, which we tested")),
            Ordering::Less => Check::ok(name, format!("{version}, older than the {tested} that we tested")),
            Ordering::Greater => Check::warning(
                name,
                format!("{version}, newer than the {tested} that we tested"),
                format!("if something fails with it, update handover-display, or go back to {} {tested}", self.name),
            ),
        }
    }
}
