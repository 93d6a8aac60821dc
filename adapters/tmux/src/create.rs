//! Opening a window: in which session, and without moving anyone's focus.

use handover_display_core::tmux::{Nominee, is_pane_id};
use handover_display_core::{Created, Error, ErrorKind, Result, SurfaceSpec, random_token};

use crate::client::{Client, Reply, literal, quoted};
use crate::guard::{BEGUN, has_begun};
use crate::pane::Pane;
use crate::sessions::{callers_pane, rows_if_any};

/// The session for tabs that have no other to go to.
const OWN_SESSION: &str = "handover";
/// Another opener may make the session, or close its last window, between our look and our command.
const ATTEMPTS: usize = 4;

/// What tells a new pane from any other, for the commands that follow its opening.
pub(crate) struct Mark(String);

impl Mark {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(format!("HANDOVER_DISPLAY_PANE={}", random_token()?)))
    }

    /// The marked command. `env` also keeps a lone word from going through a shell.
    pub(crate) fn on<'a>(&'a self, command: &'a [String]) -> impl Iterator<Item = &'a str> {
        ["/usr/bin/env", &self.0].into_iter().chain(command.iter().map(String::as_str))
    }

    /// A format that is true for the marked pane alone.
    pub(crate) fn condition(&self) -> String {
        format!("#{{m:*{}*,#{{pane_start_command}}}}", self.0)
    }
}

pub(crate) async fn create(client: &Client, spec: &SurfaceSpec) -> Result<Created> {
    let mut name = spec.workspace.as_deref().unwrap_or(OWN_SESSION).to_owned();
    let may_pass =
        |error: &Error| matches!(error.kind(), ErrorKind::Conflict | ErrorKind::Gone | ErrorKind::Unavailable);
    if let Some(result) =
        try_in_callers_session(client, spec).await.transpose().filter(|it| !it.as_ref().is_err_and(may_pass))
    {
        return result;
    }
    for _ in 1..ATTEMPTS {
        match try_create(client, spec, &mut name).await {
            Err(error) if may_pass(&error) => {}
            result => return result,
        }
    }
    try_create(client, spec, &mut name).await
}

/// Each version of tmux respells a session's name in its own way. When it says that the session exists, it gives
/// that spelling, which is left in `name` for the next attempt.
async fn try_create(client: &Client, spec: &SurfaceSpec, name: &mut String) -> Result<Created> {
    let panes = rows_if_any(client).await?;
    let callers = callers_pane(client, &panes);
    let named = panes.iter().find(|pane| pane.session_id == *name || pane.session_name == *name);
    let watched = panes.iter().filter(|pane| pane.is_watched).max_by_key(|pane| pane.session_activity);
    let session = if spec.workspace.is_some() { named } else { callers.or(watched).or(named) };

    let reply = open(client, spec, session.map(|pane| pane.session_id.as_str()), None).await?;
    let Some(pane) = reply.stdout.lines().find_map(Pane::parse) else {
        if let Some(existing) = reply.stderr.lines().find_map(|line| line.strip_prefix("duplicate session: ")) {
            existing.clone_into(name);
            return Err(Error::new(ErrorKind::Conflict, "that session exists already").with_host_words(existing));
        }
        return Err(reply.why_unfinished());
    };
    let is_in_view = pane.is_watched && callers.is_some_and(|callers| callers.session_id == pane.session_id);
    let attach = (!is_in_view).then(|| client.attach_command(&pane.identity.pane_id));
    Ok(Created::new(pane.identity.surface(client.server()), attach))
}

/// Nearly always the caller's pane is in the session that its variables name, and in no other. Then tmux can check that
/// as it opens the window, which saves a client. `None` if it is not so, and nothing was opened.
async fn try_in_callers_session(client: &Client, spec: &SurfaceSpec) -> Result<Option<Created>> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let is_sound = |it: &Nominee| is_number(it.session) && is_number(it.server_pid) && is_pane_id(it.pane_id);
    let nominee = client.nominee().filter(|nominee| spec.workspace.is_none() && is_sound(nominee));
    let Some(Nominee { server_pid, pane_id, session, .. }) = nominee else { return Ok(None) };
    let (session, facts) =
        (format!("${session}"), "#{pid} #{pane_id} #{session_id} #{window_linked_sessions} #{session_grouped}");
    let condition = format!("#{{==:{facts},{server_pid} {pane_id} {session} 1 0}}");
    let reply = open(client, spec, Some(&session), Some((pane_id, &condition))).await?;
    let Some(pane) = reply.stdout.lines().find_map(Pane::parse) else {
        return if has_begun(&reply) { Err(reply.why_unfinished()) } else { Ok(None) };
    };
    let attach = (!pane.is_watched).then(|| client.attach_command(&pane.identity.pane_id));
    Ok(Some(Created::new(pane.identity.surface(client.server()), attach)))
}

/// Opens the window in `session`, or else in a new one. `guard` is a pane, and a format that must be true for it.
async fn open(
    client: &Client,
    spec: &SurfaceSpec,
    session: Option<&str>,
    guard: Option<(&str, &str)>,
) -> Result<Reply> {
    let (title, cwd) = (literal(&spec.title), literal(&spec.cwd.to_string_lossy()));
    // These two would part the name in a target.
    let new_name = literal(&spec.workspace.as_deref().unwrap_or(OWN_SESSION).replace([':', '.'], "_"));
    let last_window = session.map(|id| format!("{id}:{{end}}"));
    let mut open = match &last_window {
        Some(last_window) => vec!["new-window", "-a", "-t", last_window],
        None => vec!["new-session", "-s", &new_name],
    };
    let mark = Mark::new()?;
    open.extend(["-d", "-P", "-F", Pane::FORMAT, "-n", &title, "-c", &cwd, "--"]);
    open.extend(mark.on(&spec.command));

    // In the same command as the open, so that it holds even if we are killed. A new session becomes
    // the default target, while a background window does not.
    let (target, keep_session) = match &last_window {
        Some(last_window) => (vec!["-t", last_window], ""),
        None => (Vec::new(), " ; set-option destroy-unattached off"),
    };
    let quoted_target = last_window.as_ref().map(|last_window| format!("-t '{last_window}'")).unwrap_or_default();
    let is_marked = mark.condition();
    let settings = format!("set-option -p {quoted_target} remain-on-exit off{keep_session}");
    let configure = [&["if-shell", "-F"], target.as_slice(), &[&is_marked, &settings]].concat();

    let opener = if session.is_some() { client } else { &client.as_after_login() };
    let Some((pane_id, condition)) = guard else { return opener.run(&[&open, &configure], b"").await };
    let action = format!("display-message -p {BEGUN} ; {}", open.into_iter().map(quoted).collect::<Vec<_>>().join(" "));
    opener.run(&[&["if-shell", "-F", "-t", pane_id, condition, &action], &configure], b"").await
}
