//! Opening a window: in which session, and without moving anyone's focus.

use handover_display_core::{Created, Error, ErrorKind, Result, SurfaceSpec, random_token};

use crate::client::{Client, literal};
use crate::pane::Pane;

/// The session for tabs that have no other to go to.
const OWN_SESSION: &str = "handover";
/// Another opener may make the session, or close its last window, between our look and our command.
const ATTEMPTS: usize = 4;

/// Every pane of the server; none if no server is running.
pub(crate) async fn list_panes(client: &Client) -> Result<Vec<Pane>> {
    match client.output(&["list-panes", "-a", "-F", Pane::FORMAT]).await {
        Ok(lines) => Ok(lines.lines().filter_map(Pane::parse).collect()),
        Err(error) if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Gone) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// The pane that the caller's variables name, unless they are left from an earlier server.
pub(crate) fn callers_pane<'a>(client: &Client, panes: &'a [Pane]) -> Option<&'a Pane> {
    let nominee = client.nominee()?;
    let is_named = |pane: &&Pane| {
        pane.identity.pane_id == nominee.pane_id && pane.identity.server_pid.to_string() == nominee.server_pid
    };
    // A window can be linked into several sessions.
    panes.iter().filter(is_named).max_by_key(|pane| (pane.is_watched, pane.session_activity))
}

pub(crate) async fn create(client: &Client, spec: &SurfaceSpec) -> Result<Created> {
    let mut attempt = 1;
    loop {
        match try_create(client, spec).await {
            Err(error)
                if attempt < ATTEMPTS
                    && matches!(error.kind(), ErrorKind::Conflict | ErrorKind::Gone | ErrorKind::Unavailable) =>
            {
                attempt += 1;
            }
            result => return result,
        }
    }
}

async fn try_create(client: &Client, spec: &SurfaceSpec) -> Result<Created> {
    let panes = list_panes(client).await?;
    let callers = callers_pane(client, &panes);
    // tmux stores these characters of a session's name in this way.
    let name = spec.workspace.as_deref().unwrap_or(OWN_SESSION).replace([':', '.'], "_");
    let named = panes.iter().find(|pane| pane.session_id == name || pane.session_name == name.replace('\\', r"\\"));
    let watched = panes.iter().filter(|pane| pane.is_watched).max_by_key(|pane| pane.session_activity);
    let session = if spec.workspace.is_some() { named } else { callers.or(watched).or(named) };

    let (title, cwd, new_name) = (literal(&spec.title), literal(&spec.cwd.to_string_lossy()), literal(&name));
    let last_window = session.map(|pane| format!("{}:{{end}}", pane.session_id));
    let mut open = match &last_window {
        Some(last_window) => vec!["new-window", "-a", "-t", last_window],
        None => vec!["new-session", "-s", &new_name],
    };
    // `env` marks the pane for the commands below, and keeps a lone word from going through a shell.
    let mark = format!("HANDOVER_DISPLAY_PANE={}", random_token()?);
    open.extend(["-d", "-P", "-F", Pane::FORMAT, "-n", &title, "-c", &cwd, "--", "/usr/bin/env", &mark]);
    open.extend(spec.command.iter().map(String::as_str));

    // In the same command as the open, so that it holds even if we are killed. A new session becomes
    // the default target, while a background window does not.
    let (target, keep_session) = match &last_window {
        Some(last_window) => (vec!["-t", last_window], ""),
        None => (Vec::new(), " ; set-option destroy-unattached off"),
    };
    let quoted_target = last_window.as_ref().map(|last_window| format!("-t '{last_window}'")).unwrap_or_default();
    let is_marked = format!("#{{m:*{mark}*,#{{pane_start_command}}}}");
    let settings = format!("set-option -p {quoted_target} remain-on-exit off{keep_session}");
    let configure = [&["if-shell", "-F"], target.as_slice(), &[&is_marked, &settings]].concat();

    let reply = client.run(&[&open, &configure], b"").await?;
    let Some(pane) = reply.stdout.lines().find_map(Pane::parse) else {
        return Err(reply.failure.unwrap_or_else(|| {
            Error::new(ErrorKind::Protocol, "tmux named no new pane").with_host_words(&reply.stdout)
        }));
    };
    let is_in_view = pane.is_watched && callers.is_some_and(|callers| callers.session_id == pane.session_id);
    let attach = (!is_in_view).then(|| client.attach_command(&pane.identity.pane_id));
    Ok(Created::new(pane.identity.surface(client.server()), attach))
}
