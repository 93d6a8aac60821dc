//! The shell code that the launch script is given when it is released.

use std::process::Command;

use handover_sys::programs::without_shims;

use super::dialect::Dialect;
use super::folder::{Launch, utf8};
use super::inherit::Inherited;
use super::spec::{Program, TabSpec};
use crate::shell::{join, quote};
use crate::{Context, Error, Result};

/// The code for the user's shell travels in one variable, and Linux allows 128 KiB for one.
const MAX_ORDER_BYTES: usize = 120 << 10;
pub(crate) const INNER_CODE: &str = "HANDOVER_DISPLAY_LAUNCH";
/// For bash alone: the code that reads its start-up files, and the inner code in case they switch to fish.
const BASH_START_UP: &str = "HANDOVER_DISPLAY_LAUNCH_BASH";
const INNER_CODE_FOR_FISH: &str = "HANDOVER_DISPLAY_LAUNCH_FISH";

/// Without job control Ctrl-Z freezes an agent for good, as no shell is there to resume it.
/// With no terminal zsh fails to turn it on, and would drop the rest of our code but for the `eval`.
const JOB_CONTROL: &str = "trap : INT QUIT; eval 'set -m'";
/// Resumes the job for as long as it stops. It recurses, because bash leaves a loop when a job stops.
/// In zsh, a job that has stopped twice inside an `eval` is not the current one.
const RESUME: &str = r#"_hd_resume() { _hd_status=$1; [ "$1" -gt 128 ] || return 0; case $(kill -l "$1" 2>/dev/null) in TSTP|STOP|TTIN|TTOU) _hd_job=+; [ -z "${ZSH_VERSION-}" ] || eval '_hd_job=${(k)jobstates[(r)suspended*]}'; jobs "%$_hd_job" >/dev/null 2>&1 || return 0; fg "%$_hd_job" >/dev/null; _hd_resume $?;; esac; }"#;
/// There `fg` succeeds whatever the job's status, which only an event tells.
const RESUME_IN_FISH: &str = r"while LC_ALL=C jobs -l 2>/dev/null | string match -qr '\tstopped\t'; function _hd_ended --on-process-exit (jobs -lp)[-1]; set -g _hd_status $argv[3]; end; fg 2>/dev/null; end";
/// After the program, the script keeps its tab open or lets it close. It notes the status either way.
const HOLD: &str = r#"_hd_hold "$_hd_status""#;
const LEAVE: &str = r#"_hd_note "exited $_hd_status"; exit "$_hd_status""#;

impl TabSpec {
    /// A command that runs this spec in the caller's own terminal, in place of a new tab.
    pub fn into_local_command(self, context: &Context) -> Result<Command> {
        Ok(Orders::new(&self.checked(context)?, context)?.local_command(context))
    }

    /// A word for `sh`: the tab's wrapper for the program if it has one, or else `installed`.
    fn wrapper_or(&self, installed: &str) -> String {
        let (name, installed) = (self.program_name(), quote(installed));
        let Some(variable) = self.customs.wrappers.filter(|_| !name.contains('/')) else { return installed };
        let wrapper = format!(r#""${{{variable}:-/dev/null}}"/{}"#, quote(name));
        format!(r#""$([ -x {wrapper} ] && printf %s {wrapper} || printf %s {installed})""#)
    }
}

/// A spec turned into shell code, all but the paths of its launch folder.
pub(crate) struct Orders<'a> {
    spec: &'a TabSpec,
    cwd: &'a str,
    /// The caller's `PATH`, unless the spec sets or removes it.
    path: Option<String>,
    /// The program is installed, perhaps where only the host's wrapper looks, so the user's shell is not asked.
    is_left_to_wrappers: bool,
    inherited: Option<Inherited<'a>>,
    start: Start,
}

type Variables = Vec<(&'static str, String)>;

enum Start {
    Shell(String),
    Direct(String),
    Through { shell: String, dialect: Dialect, line: String },
}

impl<'a> Orders<'a> {
    /// Finds what can be found before a tab exists, so that a missing program costs no tab.
    pub(crate) fn new(spec: &'a TabSpec, context: &'a Context) -> Result<Self> {
        let own_path = spec.set.iter().rev().find(|(name, _)| name == "PATH").map(|(_, value)| value);
        let is_held_back = spec.remove.iter().chain(spec.inherit_except.iter().flatten()).any(|name| name == "PATH");
        let path = context.var("PATH").filter(|_| own_path.is_none() && !is_held_back).map(without_shims);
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
        let whole = |line: &str, args| format!("{} {}", line.trim(), join(args));
        let start = match (&spec.program, Dialect::of(shell).filter(|_| spec.through_shell)) {
            (Program::UserShell, _) => Start::Shell(find(shell)?),
            (Program::Words(words), Some(dialect)) => through(dialect, join(words))?,
            (Program::Words(words), None) => {
                let program = spec.wrapper_or(&find(spec.program_name())?);
                Start::Direct(format!("{program} {}", join(words.iter().skip(1))))
            }
            (Program::Line { line, args }, Some(dialect)) => through(dialect, whole(line, args))?,
            (Program::Line { line, args }, None) => Start::Direct(join(["/bin/sh", "-c", &whole(line, args)])),
        };
        let inherited = spec.inherit_except.as_deref().map(|except| Inherited::new(context, except));
        let is_left_to_wrappers = spec.customs.wrappers.is_some() && find(spec.program_name()).is_ok();
        Ok(Self { spec, cwd: utf8(&spec.cwd)?, path, is_left_to_wrappers, inherited, start })
    }

    /// The code, ending with the line that releases the script.
    pub(crate) fn code(&self, launch: &Launch) -> Result<String> {
        let notes = Notes::to(launch, self.spec.agent.as_deref().filter(|_| self.spec.customs.finds_agents))?;
        let Notes { nonce, file, job, .. } = &notes;
        let mut lines = vec![format!("{} || _hd_hold 1", Dialect::Posix.enter(self.cwd))];
        lines.extend(self.path.iter().map(|path| Dialect::Posix.set("PATH", path)));
        lines.extend(self.variables(Dialect::Posix));
        lines.extend(self.wrappers_first(Dialect::Posix).filter(|_| !self.is_through()));
        let mut preamble = self.inherited.as_ref().map(|all| all.replace_hosts(self.is_through())).unwrap_or_default();
        let run = |marker: &str, command: String, end: &str| {
            format!("{JOB_CONTROL}\n{RESUME}\n_hd_note '{marker} {nonce}'\n{command}\n_hd_resume $?\n{end}")
        };
        let start = match &self.start {
            // tmux may drop the last output of a pane that closes by itself.
            Start::Shell(shell) if self.spec.log.is_some() => run("running", join(["_hd_shell", shell]), HOLD),
            Start::Shell(shell) if self.spec.customs.expects_shell_first => {
                format!("_hd_describe job $$ >>{file}\n_hd_note 'running {nonce}'\nexec {} -l 4<&-", quote(shell))
            }
            Start::Shell(shell) => run("running", join(["_hd_shell", shell]), LEAVE),
            Start::Direct(line) => run("running", format!("({job}; exec {line}) 4<&-"), HOLD),
            Start::Through { shell, dialect, line } => {
                lines.push(Dialect::Posix.set(INNER_CODE, &self.inner_code(*dialect, line, &notes)));
                let (variables, command) = self.user_shell_command(shell, *dialect, line, &notes);
                preamble.extend(variables.iter().map(|(name, code)| Dialect::Posix.set(name, code) + "\n"));
                run("started", format!("{command} 4<&-"), HOLD)
            }
        };
        lines.push(format!("{start}\n{nonce}\n"));
        let code = lines.join("\n");
        if code.len() > MAX_ORDER_BYTES {
            let message = format!("the command and its variables are over the limit of {} KiB", MAX_ORDER_BYTES >> 10);
            return Err(Error::invalid(message, "put long text in a file, and pass the file's path"));
        }
        Ok(preamble + &code)
    }

    /// A process that becomes the program in the caller's own terminal, with no markers.
    pub(crate) fn local_command(&self, context: &Context) -> Command {
        let mut command = Command::new("/bin/sh");
        command.env_clear().envs(context.vars()).current_dir(self.cwd);
        if let Some(inherited) = &self.inherited {
            inherited.apply_to(&mut command, self.is_through());
        }
        for name in &self.spec.remove {
            command.env_remove(name);
        }
        command.envs(self.spec.set.iter().map(|(name, value)| (name, value)));
        let code = match &self.start {
            Start::Shell(shell) => format!("unset {INNER_CODE}; exec {} -l", quote(shell)),
            Start::Direct(line) => {
                format!("unset {INNER_CODE}\n{}\nexec {line}", self.wrappers_first(Dialect::Posix).unwrap_or_default())
            }
            Start::Through { shell, dialect, line } => {
                let notes = Notes::discarded();
                let (variables, start) = self.user_shell_command(shell, *dialect, line, &notes);
                command.envs(variables);
                format!("{}; exec {start}", Dialect::Posix.set(INNER_CODE, &self.inner_code(*dialect, line, &notes)))
            }
        };
        command.env(INNER_CODE, code).args(["-c", &format!(r#"eval "${INNER_CODE}""#)]);
        command
    }

    fn is_through(&self) -> bool {
        matches!(self.start, Start::Through { .. })
    }

    fn wrappers_first(&self, dialect: Dialect) -> Option<String> {
        self.spec.customs.wrappers.map(|variable| dialect.lead_path_with(variable))
    }

    fn variables(&self, dialect: Dialect) -> impl Iterator<Item = String> {
        let removals = self.spec.remove.iter().map(move |name| dialect.remove(name));
        removals.chain(self.spec.set.iter().map(move |(name, value)| dialect.set(name, value)))
    }

    /// Runs after the start-up files, which may have changed the directory or any variable.
    fn inner_code(&self, dialect: Dialect, line: &str, notes: &Notes) -> String {
        let Notes { file, nonce, .. } = notes;
        let mut lines = vec![dialect.remove(INNER_CODE), dialect.remove(INNER_CODE_FOR_FISH)];
        // Entering it may run a hook that sets variables, as direnv's does.
        lines.push(format!("{} || exit 1", dialect.enter(self.cwd)));
        lines.extend(self.inherited.as_ref().map(|_| Inherited::restore(dialect).to_owned()));
        lines.extend(self.variables(dialect));
        let entries = self.path.as_deref().unwrap_or_default().split(':').filter(|entry| !entry.is_empty());
        lines.extend(entries.map(|entry| dialect.keep_on_path(entry)));
        if matches!(self.spec.program, Program::Words(_)) && !self.is_left_to_wrappers {
            let program = self.spec.program_name();
            let complaint = quote(&format!("{program}: command not found"));
            let give_up = format!(r"printf '%s\n' {complaint}; printf 'missing\nexited 127\n' >>{file}; exit 127");
            lines.push(dialect.unless_found(program, &give_up));
        }
        // Only now, since a host may have a wrapper for a program that is not installed.
        lines.extend(self.wrappers_first(dialect));
        lines.push(format!("echo 'running {nonce}' >>{file}"));
        match dialect {
            Dialect::Fish => lines.push(line.to_owned()),
            _ => lines.extend([
                // A logout file may clear the program's last screen.
                r#"[ -z "${ZSH_VERSION-}" ] || unsetopt rcs"#.to_owned(),
                JOB_CONTROL.to_owned(),
                RESUME.to_owned(),
                format!("_hd_command={}", quote(line)),
            ]),
        }
        lines.join("\n")
    }

    /// The interactive login shell that runs the inner code, and the further variables that it needs.
    fn user_shell_command(&self, shell: &str, dialect: Dialect, line: &str, notes: &Notes) -> (Variables, String) {
        let script = notes.script(dialect, INNER_CODE);
        if shell.rsplit('/').next() != Some("bash") {
            return (Vec::new(), join([shell, "-l", "-i", "-c", &script]));
        }
        let (posix, fish) = (quote(&script), quote(&notes.script(Dialect::Fish, INNER_CODE_FOR_FISH)));
        let start_up = format!("unset {BASH_START_UP}; _hd_for_posix={posix} _hd_for_fish={fish}\n");
        let start_up = start_up + include_str!("bash_start_up.bash");
        let script = format!("eval \"${BASH_START_UP}\"\n{script}");
        let for_fish = (INNER_CODE_FOR_FISH, self.inner_code(Dialect::Fish, line, notes));
        (vec![(BASH_START_UP, start_up), for_fish], join([shell, "--noprofile", "-l", "-i", "-c", &script]))
    }
}

/// How code in the tab reports.
struct Notes<'a> {
    nonce: &'a str,
    /// The progress file, quoted.
    file: String,
    /// The command by which a subshell notes itself as the job.
    job: String,
    /// The agent, if the host looks for it among the tab's processes.
    sought: Option<&'a str>,
}

impl<'a> Notes<'a> {
    fn to(launch: &'a Launch, sought: Option<&'a str>) -> Result<Self> {
        let job = join(["/bin/sh", utf8(&launch.script_path())?, "job"]);
        Ok(Self { nonce: launch.nonce(), file: quote(utf8(&launch.progress_path())?), job, sought })
    }

    fn discarded() -> Self {
        Self { nonce: "", file: "/dev/null".to_owned(), job: ":".to_owned(), sought: None }
    }

    /// What the user's shell runs. It notes the program's end itself, since its exit hooks may take long.
    fn script(&self, dialect: Dialect, inner_code: &str) -> String {
        let Self { file, job, .. } = self;
        let note_exit = format!(r#"echo "exited $_hd_status" 2>/dev/null >>{file}"#);
        // Such a host reads the arguments of the first process's child, which is this shell.
        let label = self.sought.map(|agent| format!(": {}; ", quote(agent))).unwrap_or_default();
        if dialect == Dialect::Fish {
            let mut run = format!(r#"eval "${inner_code}"; set _hd_status $status"#);
            if self.sought.is_some() {
                run = format!("status job-control full; {run}; {RESUME_IN_FISH}");
            }
            return format!("{label}{run}; {note_exit}; exit $_hd_status");
        }
        // The subshell makes a wrapper function and its program one job, which zsh can stop and resume. Its trap
        // waits for the program, so it lasts as long. A plain `exit` at the end would have bash read its logout file.
        let run = format!(r#"(trap : INT QUIT; trap 'exit 129' HUP; {job}; eval "$_hd_command")"#);
        // It would also put the agent out of that host's sight, and look like a prompt at which to resume it.
        let run = if self.sought.is_some() { r#"eval "$_hd_command""# } else { &run };
        format!(r#"{label}eval "${inner_code}"; {run}; _hd_resume $?; {note_exit}; (exit "$_hd_status")"#)
    }
}

pub(crate) fn missing_program(program: &str) -> Error {
    Error::invalid(format!("the program {program:?} was not found"), "install it, or give its full path")
}
