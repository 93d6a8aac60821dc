//! Checking the config and the variables that change it, without showing what they hold.

use std::path::{Path, PathBuf};

use handover_sys::checkup::{Check, Outcome, without_quoted};
use handover_sys::programs;

use super::command::expand_home;
use super::variables::{commanded, setting};
use super::{Config, Error, Target, Vars};
use crate::programs::file_name;

/// The checks `config` and `targets`, and the config to go on with: the user's, or the default if that is broken.
pub fn check_config(vars: &Vars) -> (Config, Vec<Check>) {
    let path = Config::path(vars).filter(|path| path.exists());
    let (config, check) = match (Config::from_vars(vars), path) {
        (Err(error), path) => (Config::default(), mistake(&error, &path.unwrap_or_default())),
        (Ok(config), Some(path)) => (config, Check::ok("config", format!("{} is valid", path.display()))),
        (Ok(config), None) => (config, Check::ok("config", "there is no config.toml, so the defaults hold")),
    };
    let targets = config.check_targets(vars);
    (config, vec![check, targets])
}

fn mistake(error: &Error, path: &Path) -> Check {
    let mut check = Check::of_error("config", Outcome::Failed, error);
    // What the problem quotes is from the file, and may be a key.
    let place = format!("{}, ", path.display());
    if let Some(problem) = error.message().strip_prefix(&place) {
        check.detail = place + &without_quoted(problem, &['`', '"']);
    }
    check
}

impl Config {
    /// The program of the built-in profile `name`. A wrapper that the user has put in its place does not count.
    pub(crate) fn own_program(&self, name: &str, vars: &Vars) -> Option<PathBuf> {
        let of_variable = setting(vars, &Target::named(name), "COMMAND").ok().flatten().map(|setting| setting.words);
        let commands = of_variable.iter().chain(self.profiles.get(name).map(|profile| &profile.command));
        let named = commands.filter_map(|words| words.first()).filter(|program| file_name(program) == name);
        named.map(String::as_str).chain([name]).find_map(|program| find(program, vars))
    }

    fn check_targets(&self, vars: &Vars) -> Check {
        const NAME: &str = "targets";
        let all: Vec<_> = self.profile_names().map(str::to_owned).chain(commanded(vars)).collect();
        let mut settings =
            all.iter().flat_map(|name| ["COMMAND", "ARGS"].map(|end| setting(vars, &Target::named(name), end)));
        if let Some(error) = settings.find_map(Result::err) {
            return Check::of_error(NAME, Outcome::Failed, &error);
        }
        if self.default_targets.iter().any(|target| !self.knows(target, vars)) {
            return Check::failed(
                NAME,
                "`default_target` names no profile",
                "correct it in the config, or add that profile",
            );
        }
        let (installed, built_in) = (self.installed(vars), Self::default());
        let is_wanted = |name: &&str| {
            let program = |config: &Self| config.profiles.get(*name)?.command.first().cloned();
            let is_ours = program(self).is_some_and(|program| program.contains("{helper}"));
            !is_ours
                && (program(self) != program(&built_in) || self.default_targets.iter().any(|it| it.profile() == *name))
        };
        let missing: Vec<_> =
            self.profile_names().filter(is_wanted).filter(|name| !installed.iter().any(|it| it == name)).collect();
        if missing.is_empty() {
            return Check::ok(NAME, self.installed_sentence(vars));
        }
        let detail = format!("the config has {}, whose program is not found", missing.join(", "));
        Check::warning(
            NAME,
            detail,
            "install that program, or correct the profile's `command`; an alias of your shell works as it is",
        )
    }
}

fn find(program: &str, vars: &Vars) -> Option<PathBuf> {
    programs::find(expand_home(program, vars), vars, Path::new("/"))
}
