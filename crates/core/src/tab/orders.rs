//! The shell code that the launch script is given when it is released.

use std::path::Path;
use std::process::Command;

use super::launch::{Launch, utf8};
use super::spec::{Program, TabSpec};
use crate::shell::{join, quote};
use crate::{Context, Error, Result};

/// The code for the user's shell travels in one variable, and Linux allows 128 KiB for one.
const MAX_ORDER_BYTES: usize = 120 << 10;
const INNER_CODE: &str = "HANDOVER_DISPLAY_LAUNCH";

/// Without job control Ctrl-Z freezes an agent for good, as no shell is there to resume it.
const JOB_CONTROL: &str = "trap : INT QUIT; set -m";
/// Resumes the job for as long as it stops. It recurses, because bash leaves a loop when a job stops.
const RESUME: &str = r#"_hd_resume() { _hd_status=$1; [ "$1" -gt 128 ] || return 0; case $(kill -l "$1" 2>/dev/null) in TSTP|STOP|TTIN|TTOU) jobs %+ >/dev/null 2>&1 || return 0; fg %+ >/dev/null; _hd_resume $?;; esac; }"#;

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Posix,
    /// bash and zsh, whose users often replace `cd`.
    PosixWithBuiltin,
    Fish,
}

impl Dialect {
    fn of(shell: &str) -> Option<Self> {
        match shell.rsplit('/').next()? {
            "sh" | "dash" | "ash" | "ksh" | "mksh" => Some(Self::Posix),
            "bash" | "zsh" => Some(Self::PosixWithBuiltin),
            "fish" => Some(Self::Fish),
            _ => None,
        }
    }

    fn enter(self, directory: &str) -> String {
        format!("{} cd {}", if self == Self::Posix { "command" } else { "builtin" }, quote(directory))
    }

    fn set(self, name: &str, value: &str) -> String {
        match self {
            Self::Fish => format!("set -gx {name} {}", quote(value)),
            _ => format!("export {name}={}", quote(value)),
        }
    }

    fn remove(self, name: &str) -> String {
        match self {
            // A universal variable is the user's stored setting, so it is hidden and not erased.
            Self::Fish => format!("set -gu {name}"),
            _ => format!("unset {name}"),
        }
    }

    fn keep_on_path(self, entry: &str) -> String {
        let entry = quote(entry);
        match self {
            Self::Fish => format!("contains -- {entry} $PATH; or set -gx PATH $PATH {entry}"),
            _ => format!(r#"case ":$PATH:" in *:{entry}:*) ;; *) PATH="$PATH":{entry};; esac"#),
        }
    }

    fn unless_found(self, program: &str, otherwise: &str) -> String {
        match self {
            Self::Fish => format!("if not type -q -- {}; {otherwise}; end", quote(program)),
            _ => format!("command -v -- {} >/dev/null 2>&1 || {{ {otherwise}; }}", quote(program)),
        }
    }

    fn variables(self, spec: &TabSpec) -> impl Iterator<Item = String> {
        let removals = spec.remove.iter().map(move |name| self.remove(name));
        removals.chain(spec.set.iter().map(move |(name, value)| self.set(name, value)))
    }
}

/// A spec turned into shell code, all but the paths of its launch folder.
pub(super) struct Orders<'a> {
    spec: &'a TabSpec,
    cwd: &'a str,
    /// The caller's `PATH`, unless the spec sets or removes it.
    path: Option<&'a str>,
    start: Start,
}

enum Start {
    Shell(String),
    Direct(String),
    Through { shell: String, dialect: Dialect, line: String },
}

impl<'a> Orders<'a> {
    /// Finds what can be found before a tab exists, so that a missing program costs no tab.
    pub(super) fn new(spec: &'a TabSpec, context: &'a Context) -> Result<Self> {
        let own_path = spec.set.iter().rev().find(|(name, _)| name == "PATH").map(|(_, value)| value);
        let path = context.var("PATH").filter(|_| own_path.is_none() && !spec.remove.iter().any(|name| name == "PATH"));
        let mut finder = context.clone().with_cwd(&spec.cwd);
        if let Some(own_path) = own_path {
            finder = finder.with_var("PATH", own_path);
        }
        let find = |program: &str| match finder.which(program) {
            Some(path) => utf8(&path).map(str::to_owned),
            None => Err(missing_program(program)),
        };
        let shell = context.var("SHELL").unwrap_or("/bin/sh");
        let through = |dialect, line| Ok::<_, Error>(Start::Through { shell: find(shell)?, dialect, line });
        let start = match (&spec.program, Dialect::of(shell).filter(|_| spec.through_shell)) {
            (Program::UserShell, _) => Start::Shell(find(shell)?),
            (Program::Words(words), Some(dialect)) => through(dialect, join(words))?,
            (Program::Words(words), None) => {
                Start::Direct(join(std::iter::once(&find(spec.program_name())?).chain(words.iter().skip(1))))
            }
            (Program::Line { line, args }, Some(dialect)) => {
                through(dialect, format!("{} {}", line.trim(), join(args)))?
            }
            (Program::Line { line, args }, None) => {
                Start::Direct(join(["/bin/sh", "-c", &format!("{} {}", line.trim(), join(args))]))
            }
        };
        Ok(Self { spec, cwd: utf8(&spec.cwd)?, path, start })
    }

    /// The code, ending with the line that releases the script.
    pub(super) fn code(&self, launch: &Launch) -> Result<String> {
        let nonce = launch.nonce();
        let mut lines = vec![format!("{} || _hd_hold 1", Dialect::Posix.enter(self.cwd))];
        lines.extend(self.path.map(|path| Dialect::Posix.set("PATH", path)));
        lines.extend(Dialect::Posix.variables(self.spec));
        let (marker, command) = match &self.start {
            Start::Shell(shell) => ("running", format!("exec {} -l", quote(shell))),
            Start::Direct(line) => ("running", line.clone()),
            Start::Through { shell, dialect, line } => {
                lines.push(
                    Dialect::Posix.set(INNER_CODE, &self.inner_code(*dialect, line, nonce, &launch.progress_path())?),
                );
                ("started", user_shell_command(shell, *dialect))
            }
        };
        if !matches!(self.start, Start::Shell(_)) {
            lines.extend([JOB_CONTROL, RESUME].map(str::to_owned));
        }
        lines.extend([format!("_hd_note '{marker} {nonce}'"), command]);
        lines.extend(["_hd_resume $?", "_hd_hold \"$_hd_status\"", nonce, ""].map(str::to_owned));
        let code = lines.join("\n");
        if code.len() > MAX_ORDER_BYTES {
            let message = format!("the command and its variables are over the limit of {} KiB", MAX_ORDER_BYTES >> 10);
            return Err(Error::invalid(message, "put long text in a file, and pass the file's path"));
        }
        Ok(code)
    }

    /// A process that becomes the program in the caller's own terminal, with no markers.
    pub(super) fn local_command(&self, context: &Context) -> Result<Command> {
        let mut command = Command::new("/bin/sh");
        command.env_clear().envs(context.vars()).current_dir(self.cwd);
        for name in &self.spec.remove {
            command.env_remove(name);
        }
        command.envs(self.spec.set.iter().map(|(name, value)| (name, value)));
        let code = match &self.start {
            Start::Shell(shell) => format!("exec {} -l", quote(shell)),
            Start::Direct(line) => format!("unset {INNER_CODE}; exec {line}"),
            Start::Through { shell, dialect, line } => {
                let inner = self.inner_code(*dialect, line, "", Path::new("/dev/null"))?;
                format!("{}; exec {}", Dialect::Posix.set(INNER_CODE, &inner), user_shell_command(shell, *dialect))
            }
        };
        command.env(INNER_CODE, code).args(["-c", &format!(r#"eval "${INNER_CODE}""#)]);
        Ok(command)
    }

    /// Runs after the start-up files, which may have changed the directory or any variable.
    fn inner_code(&self, dialect: Dialect, line: &str, nonce: &str, progress: &Path) -> Result<String> {
        let progress = quote(utf8(progress)?);
        let mut lines = vec![dialect.remove(INNER_CODE), format!("{} || exit 1", dialect.enter(self.cwd))];
        lines.extend(dialect.variables(self.spec));
        let entries = self.path.unwrap_or_default().split(':').filter(|entry| !entry.is_empty());
        lines.extend(entries.map(|entry| dialect.keep_on_path(entry)));
        if let Program::Words(_) = self.spec.program {
            let program = self.spec.program_name();
            let complaint = quote(&format!("{program}: command not found"));
            let give_up = format!(r"printf '%s\n' {complaint}; echo missing >>{progress}; exit 127");
            lines.push(dialect.unless_found(program, &give_up));
        }
        lines.push(format!("echo 'running {nonce}' >>{progress}"));
        match dialect {
            Dialect::Fish => lines.push(line.to_owned()),
            _ => lines.extend([JOB_CONTROL.to_owned(), RESUME.to_owned(), format!("_hd_command={}", quote(line))]),
        }
        Ok(lines.join("\n"))
    }
}

/// `-ic` alone skips `.zprofile`, and `-lic` skips `.bashrc`; one after the other reads both.
fn user_shell_command(shell: &str, dialect: Dialect) -> String {
    let prepare = format!(r#"eval "${INNER_CODE}""#);
    if dialect == Dialect::Fish {
        return join([shell, "-l", "-i", "-c", &prepare]);
    }
    // The subshell makes a wrapper function and its program one job, which zsh can stop and resume.
    let interactive =
        format!(r#"{prepare}; (trap : INT QUIT; eval "$_hd_command"); _hd_resume $?; exit "$_hd_status""#);
    join([shell, "-l", "-c", &format!("exec {}", join([shell, "-i", "-c", &interactive]))])
}

pub(super) fn missing_program(program: &str) -> Error {
    Error::invalid(format!("the program {program:?} was not found"), "install it, or give its full path")
}
