//! Checking the hosts: which one would be used and why, and whether the caller's tab is known.

use std::time::Duration;

use handover_sys::checkup::{Check, Outcome, without_quoted};

use crate::{Context, Error, ErrorKind, Finding, Preference, Probe, Registry, Selection, select};

const HOST: &str = "host";
const OWN_TAB: &str = "tab";
const VERSION_DEADLINE: Duration = Duration::from_secs(3);

/// The checks `host`, `tab`, and `host.NAME` for each host that is not used. It opens no tab, and starts no server.
pub async fn check_hosts(registry: &Registry, context: &Context, preference: &Preference) -> Vec<Check> {
    let findings = registry.probe_for(context, preference).await;
    let selection = select(&findings, preference);
    let chosen = selection.winner.as_ref().map(|(name, _)| name);
    let (used, unused): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| chosen == Ok(&finding.backend));
    let mut checks = Vec::from_iter(chosen.err().map(|error| no_host(error, preference)));
    for finding in used {
        let version = version_of(registry, context, &finding.backend).await;
        checks.push(of_chosen(finding, format!("{}{version}, {}", finding.backend, reason(&selection, finding))));
    }
    checks.push(of_own_tab(&findings));
    let unused = unused.into_iter().filter(|finding| finding.probe != Probe::Fallback);
    checks.extend(unused.map(|finding| of_unused(finding, &selection)));
    // What a host's message quotes is a name that the user chose, such as a session's.
    checks
        .into_iter()
        .map(|mut check| {
            check.detail = without_quoted(&check.detail, &['"']);
            check
        })
        .collect()
}

/// Its version after a space, or nothing.
async fn version_of(registry: &Registry, context: &Context, backend: &str) -> String {
    let Ok(factory) = registry.factory(backend) else { return String::new() };
    let said = tokio::time::timeout(VERSION_DEADLINE, factory.version(context)).await.ok().flatten();
    said.and_then(|said| handover_sys::checkup::Version::find(&said)).map(|it| format!(" {it}")).unwrap_or_default()
}

/// Why it won or lost, without its host's own words.
fn reason(selection: &Selection, finding: &Finding) -> String {
    let candidate = selection.candidates.iter().find(|candidate| candidate.backend == finding.backend);
    let reason = candidate.map(|candidate| candidate.reason.clone()).unwrap_or_default();
    match &finding.probe {
        Probe::Denied { error } | Probe::OnlyByName { error } | Probe::Unavailable { error } => {
            reason.replace(&error.to_string(), error.message())
        }
        _ => reason,
    }
}

fn no_host(error: &Error, preference: &Preference) -> Check {
    let mut check = Check::of_error(HOST, Outcome::Failed, error);
    if let Some(backend) = error.backend() {
        check.detail = format!("{backend} cannot be used: {}", check.detail);
    }
    if preference.backend.is_some() {
        let choice = "the choice is from --backend, HANDOVER_BACKEND or `backend` in the config";
        check.hint = check.hint.map(|hint| format!("{hint}; {choice}"));
    }
    check
}

fn of_chosen(finding: &Finding, detail: String) -> Check {
    let name = &finding.backend;
    match &finding.probe {
        Probe::Fallback => {
            Check::warning(HOST, detail, "install tmux 3.3a or later, or another host, and work inside it")
        }
        Probe::Unwatched { .. } | Probe::Startable { .. } => Check::warning(
            HOST,
            detail,
            format!("new tabs open where nobody sees them: work inside {name}, or attach to it"),
        ),
        Probe::OnlyByName { error } => {
            Check::warning(HOST, detail, error.hint().unwrap_or("nobody sees its tabs: choose another backend"))
        }
        _ => Check::ok(HOST, detail),
    }
}

fn of_own_tab(findings: &[Finding]) -> Check {
    if let Some(own) = findings.iter().find(|finding| finding.own_tab().is_some()) {
        return Check::ok(OWN_TAB, format!("this command runs in a tab of {}, and that is proven", own.backend));
    }
    let unproven = findings.iter().find_map(|finding| match (&finding.probe, &finding.proof) {
        (Probe::Attached { .. }, Err(why)) => Some((&finding.backend, why)),
        _ => None,
    });
    match unproven {
        Some((backend, why)) => Check::warning(
            OWN_TAB,
            format!("the variables name a tab of {backend}, but it is unproven, so a handover leaves it open: {why}"),
            "run this in the tab itself, with no daemon or editor between; Codex needs --no-daemon",
        ),
        None => Check::ok(OWN_TAB, "this command runs in no host's tab, so a handover closes none"),
    }
}

/// A host that is merely absent is no fault. One that hangs slows every command that chooses a host.
fn of_unused(finding: &Finding, selection: &Selection) -> Check {
    let name = format!("{HOST}.{}", finding.backend);
    match &finding.probe {
        Probe::Denied { error } => Check::of_error(name, Outcome::Warning, error),
        Probe::Unavailable { error } if error.kind() == ErrorKind::Timeout => {
            Check::of_error(name, Outcome::Warning, error)
        }
        _ => Check::ok(name, format!("not used: {}", reason(selection, finding))),
    }
}
