//! `doctor`: every crate's checks side by side, in words that are safe to make public.

use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use handover_agents::Kind;
use handover_agents::checkup::{check_agent, check_sandbox, is_installed};
use handover_agents::launch::{Config, check_config};
use handover_display_core::{Preference, Result, check_hosts};
use handover_integration::install::{check_settings, program_in_skills};
use handover_sys::checkup::{Anonymiser, Check, Outcome, check_git, check_state};
use serde::Serialize;

use super::App;
use super::values::Backend;

/// For what has no deadline of its own, such as a folder on a disk that hangs. The programs' own are shorter.
const DEADLINE: Duration = Duration::from_secs(12);

/// What `doctor` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Checkup {
    /// Several may have one name.
    pub(crate) checks: Vec<Check>,
}

impl Checkup {
    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.checks.iter().filter(|check| check.outcome == outcome).count()
    }
}

pub(crate) async fn doctor(app: &App, backend: &Backend) -> Result<Checkup> {
    let (context, registry, helper) = (&app.context, app.registry()?, app.helper().unwrap_or_default());
    let vars = context.vars();
    let (config, of_config) = check_config(vars);
    let (preference, in_workspace) = app.choose(backend, None).unwrap_or_else(|_| {
        (Preference::backend(backend.backend.clone().or(Preference::of(context).backend)), context.clone())
    });
    let agents = join_all(Kind::all().map(|agent| of_agent(app, agent, &config, &helper)));
    let (hosts, agents) = tokio::join!(check_hosts(&registry, &in_workspace, &preference), agents);

    let platform = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let program = Check::ok("program", format!("handover-display {} on {platform}", env!("CARGO_PKG_VERSION")));
    let sandbox = check_sandbox(vars);
    let is_sandboxed = sandbox.outcome != Outcome::Ok;
    let own = [program, sandbox, check_state(vars), check_git(vars)];
    let all = own.into_iter().chain(of_config).chain(hosts).chain(agents.concat());
    let all = all.map(|check| if is_sandboxed { as_seen_from_a_sandbox(check) } else { check });

    let homes: Vec<_> = Kind::all().filter_map(Kind::home_variable).collect();
    let mut names: Vec<&str> = Kind::all().flat_map(Kind::profiles).collect();
    names.extend(registry.names());
    let (anonymiser, redactor) = (Anonymiser::new(vars, context.cwd(), &homes, &names), config.redactor(vars));
    Ok(Checkup { checks: all.map(|check| check.map_text(|text| anonymiser.text(&redactor.text(text)))).collect() })
}

/// A sandbox blocks writing and sockets. The usual remedy for that, such as `chown`, would mend what is not broken.
fn as_seen_from_a_sandbox(check: Check) -> Check {
    let is_affected = check.name.split('.').any(|part| ["state", "host", "tab", "version", "records"].contains(&part));
    if check.outcome == Outcome::Ok || !is_affected {
        return check;
    }
    Check::warning(check.name, check.detail, "check again outside the sandbox, which may be the cause")
}

async fn of_agent(app: &App, agent: Kind, config: &Config, helper: &Path) -> Vec<Check> {
    let vars = app.context.vars();
    let is_there = is_installed(agent, config, vars);
    let checks = async {
        let read = move |app: &App| {
            let vars = app.context.vars();
            Ok((program_in_skills(agent, vars), check_settings(agent, vars, is_there)))
        };
        let (in_skills, settings) = app.blocking(read).await.ok()?;
        Some([check_agent(agent, config, vars, in_skills.as_deref().unwrap_or(helper)).await, settings].concat())
    };
    tokio::time::timeout(DEADLINE, checks).await.ok().flatten().unwrap_or_else(|| {
        let detail = format!("its files were not read within {} s", DEADLINE.as_secs());
        vec![Check::warning(agent.target(), detail, "check that its folder is on a disk that answers, and try again")]
    })
}
