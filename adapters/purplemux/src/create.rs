//! Choosing a workspace, and opening a tab in it.

use std::path::Path;

use handover_display_core::{Created, Error, ErrorKind, Result, SurfaceSpec};

use crate::agents::Agent;
use crate::api::{Id, Routes, Workspace};
use crate::caller::callers_tab;
use crate::client::{Client, url};
use crate::identity::{Identity, server_id};
use crate::locks::Locks;

/// A terminal cuts a longer line that is typed before the shell reads, and the cut line still runs.
const MAX_TYPED_BYTES: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
/// Reads the documented route's second Enter, which would otherwise answer the program's first question.
const SWALLOW_ONE_ENTER: [&str; 4] = ["/bin/sh", "-c", r#"read -r _; exec "$@""#, "sh"];
const TERMINAL: &str = "terminal";
const NAME_A_WORKSPACE: &str = "name one by its id, with --in-workspace or HANDOVER_WORKSPACE";

/// The new tab, and the URL that shows it unless it is beside the caller's.
pub(crate) async fn create(client: &Client, routes: Routes, locks: &Locks, spec: &SurfaceSpec) -> Result<Created> {
    let line = launch_line(spec, routes)?;
    let cwd = spec.cwd.to_str().filter(|_| spec.cwd.is_dir()).ok_or_else(|| {
        let message = format!("{} is not a directory with a UTF-8 path", spec.cwd.display());
        Error::invalid(message, "open the tab in another directory")
    })?;
    let callers = callers_tab(client).await?.map(|caller| caller.tab.workspace);
    let workspace = match (spec.workspace.as_deref().or(client.context().workspace()), &callers) {
        (Some(name), _) => named(&client.workspaces().await?, name.trim())?,
        (None, Some(callers)) => callers.clone(),
        (None, None) => for_project(client, routes, locks, cwd).await?,
    };
    let port = client.settings.port()?;
    let attach = (callers.as_ref() != Some(&workspace)).then(|| url(port, "/"));

    let create_as = async |panel| match routes {
        Routes::All => client.create_tab(&workspace, &spec.title, panel, cwd, &line).await,
        Routes::Documented => client.create_shell_tab(&workspace, &spec.title, panel).await,
    };
    let panel = spec.agent.as_deref().and_then(Agent::named).map_or(TERMINAL, Agent::panel_type);
    let tab = match create_as(panel).await {
        // purplemux has made nothing: it lacks that panel, or the agent is not on its own PATH, as it may be on ours.
        Err(error) if panel != TERMINAL && matches!(error.kind(), ErrorKind::Refused | ErrorKind::InvalidInput) => {
            create_as(TERMINAL).await
        }
        created => created,
    };
    let tab = tab.map_err(explain_failed_create)?;
    let finish = async {
        if routes == Routes::Documented {
            client.paste_with_two_enters(&tab, &line).await?;
        }
        Identity::observe(client, routes, tab.clone()).await
    };
    match finish.await {
        Ok(identity) => Ok(Created::new(identity.surface(server_id(client, routes)), attach)),
        // Without a handle, nobody else could close it.
        Err(error) => Err(match client.remove_tab(&tab).await {
            Ok(_) => error,
            Err(_) => error.with_hint(format!("once purplemux answers again, close the new tab {} in it", tab.id)),
        }),
    }
}

fn launch_line(spec: &SurfaceSpec, routes: Routes) -> Result<String> {
    let mut spec = spec.clone();
    if routes == Routes::Documented {
        spec.command.splice(..0, SWALLOW_ONE_ENTER.map(str::to_owned));
    }
    let line = spec.typed_line();
    if line.len() > MAX_TYPED_BYTES || line.contains(char::is_control) {
        let message =
            format!("the launch line cannot be typed: it is over {MAX_TYPED_BYTES} bytes or holds a control character");
        return Err(Error::invalid(message, "set XDG_STATE_HOME to a short, plain path"));
    }
    Ok(line)
}

fn explain_failed_create(error: Error) -> Error {
    let words = error.host_words().unwrap_or_default().to_owned();
    if error.kind() == ErrorKind::Gone {
        let message = "the workspace or its pane was closed while the tab was being opened";
        Error::new(ErrorKind::Conflict, message).with_host_words(words).with_hint("try again").retryable()
    } else if words.contains("ENOENT") {
        error.with_hint("the workspace's directory has probably been deleted: restore it, or use another workspace")
    } else {
        error
    }
}

/// The workspace with this id, or else the only one with this name.
fn named(workspaces: &[Workspace], name: &str) -> Result<Id> {
    let mut fitting: Vec<_> = workspaces.iter().filter(|workspace| workspace.id.as_str() == name).collect();
    if fitting.is_empty() {
        fitting.extend(workspaces.iter().filter(|workspace| workspace.name == name));
    }
    only(&fitting, &format!("are named {name:?}"))?.ok_or_else(|| {
        let known = if workspaces.is_empty() { "none".to_owned() } else { list(workspaces) };
        Error::invalid(format!("purplemux has no workspace {name:?}; it has {known}"), NAME_A_WORKSPACE)
    })
}

/// The only workspace whose directory holds the project, or else a new one.
async fn for_project(client: &Client, routes: Routes, locks: &Locks, cwd: &str) -> Result<Id> {
    let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let project = real_path(Path::new(cwd));
    let holds_project = |directory: &Path| directory.is_absolute() && project.starts_with(real_path(directory));
    // Asked twice for one directory, purplemux makes two workspaces, and then both would fit.
    let _turn = locks.take(client.context(), "workspaces").await?;
    let workspaces = client.workspaces().await?;
    let fitting: Vec<_> =
        workspaces.iter().filter(|workspace| workspace.directories.iter().any(|path| holds_project(path))).collect();
    match only(&fitting, &format!("hold {cwd}"))? {
        Some(workspace) => Ok(workspace),
        None if routes == Routes::All => {
            let name = project.file_name().unwrap_or_default().to_string_lossy();
            Ok(client.create_workspace(cwd, &name).await?.id)
        }
        None => {
            Err(Error::new(ErrorKind::Refused, format!("no workspace holds {cwd}, and this server cannot add one"))
                .with_hint(format!("add one in purplemux, or {NAME_A_WORKSPACE}")))
        }
    }
}

fn only(fitting: &[&Workspace], how: &str) -> Result<Option<Id>> {
    if fitting.len() > 1 {
        let message = format!("several workspaces {how}: {}", list(fitting.iter().copied()));
        return Err(Error::new(ErrorKind::Refused, message).with_hint(NAME_A_WORKSPACE));
    }
    Ok(fitting.first().map(|workspace| workspace.id.clone()))
}

fn list<'a>(workspaces: impl IntoIterator<Item = &'a Workspace>) -> String {
    let described = workspaces.into_iter().map(|workspace| format!("{} ({:?})", workspace.id, workspace.name));
    described.collect::<Vec<_>>().join(", ")
}
