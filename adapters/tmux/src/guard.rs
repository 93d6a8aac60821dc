//! Commands that run only while a pane is still its handle's.

use handover_display_core::{ErrorKind, Result};

use crate::client::{Client, FINISH, Reply};
use crate::pane::{Identity, Pane};

/// Printed by the server before a guarded action.
pub(crate) const BEGUN: &str = "begun";

/// The pane's state now.
pub(crate) async fn inspect(client: &Client, identity: &Identity) -> Result<Pane> {
    described(identity, &client.run(&[&describe(identity, Pane::FORMAT)], b"").await?, Pane::parse).await
}

/// Runs `action` only if the pane is still the handle's.
pub(crate) async fn guarded(client: &Client, identity: &Identity, action: &str) -> Result<()> {
    let (condition, (action, otherwise)) = (identity.condition(), branches(identity, action));
    let guard = ["if-shell", "-F", "-t", &identity.pane_id, &condition, &action, &otherwise];
    let reply = client.run(&[&guard], b"").await?;
    if !has_begun(&reply) {
        return described(identity, &reply, Some).await.and_then(|_| Err(reply.why_unfinished()));
    }
    match reply.finished().map(drop).ok_or_else(|| reply.why_unfinished()) {
        // Closing the last pane ends the server, which may then not answer.
        Err(failure) if failure.kind() == ErrorKind::Unavailable => Ok(()),
        result => result,
    }
}

pub(crate) fn describe<'a>(identity: &'a Identity, format: &'a str) -> [&'a str; 5] {
    ["display-message", "-p", "-t", &identity.pane_id, format]
}

/// What `parse` makes of the line that [`describe`] printed, or else why the pane is not the handle's.
pub(crate) async fn described<'a, T>(
    identity: &Identity,
    reply: &'a Reply,
    parse: fn(&'a str) -> Option<T>,
) -> Result<T> {
    let Identity { server, root_pid, .. } = *identity;
    let Some((line, answering)) = reply.stdout.lines().find_map(|line| Some((line, Pane::server_in(line)?))) else {
        return Err(server.unreached(reply.why_unfinished(), root_pid).await);
    };
    match parse(line).filter(|_| Identity::in_line(line).as_ref() == Some(identity)) {
        Some(parsed) => Ok(parsed),
        None => Err(server.missing_from(answering, root_pid).await),
    }
}

/// The two branches of a guard: `action` between its marks, and what describes the pane in its place.
///
/// For a missing pane tmux would run `action` on the current one, so it names its own target too.
pub(crate) fn branches(identity: &Identity, action: &str) -> (String, String) {
    let marked = format!("display-message -p {BEGUN} ; {action} ; {}", FINISH.join(" "));
    (marked, format!("display-message -p -t {} '{}'", identity.pane_id, Pane::FORMAT))
}

pub(crate) fn has_begun(reply: &Reply) -> bool {
    reply.stdout.lines().any(|line| line == BEGUN)
}
