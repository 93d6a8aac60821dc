//! Which tab a run was handed over from.

mod closing;
mod occupant;

pub(crate) use closing::Closing;
use std::path::Path;

use handover_display_core::{Context, ErrorKind, Finding, Probe, Result, Tab};
use handover_sys::token::short_digest;

use crate::directory::OfferedSource;
use crate::jobs::asker;
use crate::observer::foreground_of;
use crate::state::Source;
use crate::{Handover, Request, files};

/// Inside a sandbox no host answers, so these alone can tell a later caller that it is in the same tab.
const TAB_VARIABLES: [&str; 5] = ["TMUX", "TMUX_PANE", "CMUX_SURFACE_ID", "CMUX_TUI_SOCKET", "CMUX_TUI_TERMINAL_ID"];

impl Source {
    pub(crate) async fn identify(handover: &Handover, findings: &[Finding], named: Option<&str>) -> Result<Self> {
        let own = findings.iter().find_map(|finding| Some((finding.own_tab()?.clone(), finding.proof.clone().ok()?)));
        let own = own.map(|(surface, foreground)| (surface, asker(handover.context.pid()).unwrap_or(foreground)));
        let Some(id) = named.filter(|id| !id.trim().is_empty()) else {
            return Ok(own.map_or_else(
                || Self::Unproven { reason: why_unproven(&handover.context, findings) },
                |(surface, foreground)| Self::Proven { surface, foreground },
            ));
        };
        Ok(match (handover.find_tab(findings, id).await, own) {
            (Ok(tab), Some((surface, foreground))) if *tab.surface() == surface => Self::Proven { surface, foreground },
            (Ok(tab), _) => Self::Named {
                surface: tab.surface().clone(),
                foreground: foreground_of(&tab).await.map(|job| job.leader.id),
            },
            // `handover.py` takes any text here, such as a short ref that a restart gives to another tab.
            (Err(error), _) => {
                Self::Unproven { reason: format!("{id:.80?} is not the full id of a live tab: {error}") }
            }
        })
    }
}

fn why_unproven(context: &Context, findings: &[Finding]) -> String {
    let reason = findings.iter().find_map(|finding| match (&finding.probe, &finding.proof) {
        (Probe::Attached { .. }, Err(why)) => Some(format!("{}: {why}", finding.backend)),
        (Probe::Denied { error }, _) => Some(format!("{}: {error}", finding.backend)),
        _ => None,
    });
    let is_under_daemon = context.var("CODEX_THREAD_ID").is_some()
        && findings.iter().all(|finding| !matches!(finding.probe, Probe::Denied { .. }));
    let hint = if is_under_daemon {
        "; start Codex with --no-daemon, as its shared daemon hides which tab a command is from"
    } else {
        ""
    };
    format!("the source is unproven ({}){hint}", reason.as_deref().unwrap_or("the caller is in no tab of a known host"))
}

fn tab_digest(context: &Context) -> String {
    let values = TAB_VARIABLES.map(|name| context.var(name).unwrap_or_default());
    if values.concat().is_empty() { String::new() } else { short_digest(values.join("\0"), 32) }
}

impl Handover {
    /// The tab for a handle, a name, or a full id on the hosts that the caller is in or can reach.
    pub(crate) async fn find_tab(&self, findings: &[Finding], id: &str) -> Result<Tab> {
        let mut result = self.registry.find(&self.context, id).await;
        let attached = findings.iter().filter(|finding| matches!(finding.probe, Probe::Attached { .. }));
        let available = findings.iter().filter(|finding| matches!(finding.probe, Probe::Available { .. }));
        for finding in attached.chain(available) {
            if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) || id.starts_with("hd1.") {
                break;
            }
            result = self.registry.connect(&self.context, &finding.backend, None).await?.resolve(id).await;
        }
        result
    }

    /// The `source` object of `handoff.json`.
    pub(crate) fn describe_source(&self, request: &Request, cwd: &Path, holds_other_session: bool) -> OfferedSource {
        let first = |flag: &Option<String>, names: &[&str]| {
            flag.as_deref()
                .or_else(|| names.iter().find_map(|name| self.context.var(name)))
                .unwrap_or_default()
                .to_owned()
        };
        let names_another_tab =
            request.source_surface.as_deref().is_some_and(|id| Some(id) != self.context.var("CMUX_SURFACE_ID"));
        OfferedSource {
            host: files::host_name(),
            pid: self.context.pid(),
            cwd: cwd.to_string_lossy().into_owned(),
            session: first(&request.source_session, &["OMX_SESSION_ID", "CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID"]),
            cmux_workspace: first(&request.source_workspace, &["CMUX_WORKSPACE_ID"]),
            cmux_surface: first(&request.source_surface, &["CMUX_SURFACE_ID"]),
            cmux_tab: first(&None, &["CMUX_TAB_ID"]),
            caller_cwd: self.context.cwd().to_string_lossy().into_owned(),
            holds_other_session,
            tab_digest: if names_another_tab { String::new() } else { tab_digest(&self.context) },
        }
    }
}
