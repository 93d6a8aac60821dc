//! What a receiver is started with.

use std::path::Path;

use handover_agents::Kind;
use handover_agents::launch::{Command, Launch, LaunchRequest, Target};
use handover_agents::running::is_under_shared_daemon;
use handover_display_core::{Context, Error, Result, TabSpec};

use crate::directory::{Run, prompt};
use crate::site::Site;
use crate::state::Record;
use crate::{Environment, Event, LaunchOptions, files};

pub(crate) fn plan_launch(site: &Site, run: &Run, target: &Target, record: &Record) -> Result<Launch> {
    files::path_text(&run.dir)?;
    let prompt = prompt(run, target.name(), &site.voice.helper);
    let request = LaunchRequest {
        vars: site.context.vars(),
        target,
        helper: Path::new(&site.voice.helper),
        run_dir: &run.dir,
        cwd: &record.cwd,
        prompt: &prompt,
        model: record.model_of(target.name()),
        writes_result: run.offer.targets.iter().any(|offered| offered.name == target.name() && offered.role.is_some()),
        // The offer tells it of a run that has no record, and can only make us more careful.
        is_our_choice: record.is_our_choice
            || run.offer.target_source == "default" && !site.config.is_default_target(target),
    };
    let Some(kept) = record.sessions.get(target.name()) else { return site.config.launch(&request) };
    let unknown = || Error::invalid(format!("{:.80?} is no agent that we know", kept.agent), "update this program");
    let mut launch = site.config.resume(&request, Kind::named(&kept.agent).ok_or_else(unknown)?, &kept.id)?;
    launch.bypasses_approvals |= kept.regains_bypass;
    Ok(launch)
}

/// Shows the command, and turns it into a tab's spec.
pub(super) fn announce(site: &Site, target: &str, launch: &Launch, cwd: &Path, options: &LaunchOptions) -> TabSpec {
    let (target, command) = (target.to_owned(), launch.shown.clone());
    site.voice.tell(Event::Launching { target, command, bypasses_approvals: launch.bypasses_approvals });
    let spec = match &launch.command {
        Command::Argv(words) => TabSpec::command(words),
        Command::Line { line, args } => TabSpec::shell_line(line, args),
    };
    let spec = match environment(&site.context, options) {
        Environment::Callers => spec.inherit_env(&launch.not_inherited),
        _ => spec,
    };
    let spec = launch.agent.into_iter().map(Kind::target).fold(spec, TabSpec::agent);
    let spec = launch.remove.iter().fold(spec, TabSpec::env_remove);
    launch.set.iter().fold(spec, |spec, (name, value)| spec.env(name, value)).cwd(cwd).through_shell(!options.no_shell)
}

/// Whose variables receivers really get.
fn environment(context: &Context, options: &LaunchOptions) -> Environment {
    match options.environment {
        Environment::Callers if is_under_shared_daemon(context.vars(), context.pid()) => Environment::Hidden,
        asked => asked,
    }
}

pub(crate) fn environment_risk(context: &Context, options: &LaunchOptions) -> Option<String> {
    let risk = "Codex's shared daemon or MCP server hides the caller's variables, so receivers get the host's, \
            and may work on another account";
    (environment(context, options) == Environment::Hidden).then(|| risk.to_owned())
}
