//! Calls on a pane that a handle names.

use std::path::Path;

use handover_display_core::process::ProcessId;
use handover_display_core::tmux::{is_pane_id, key_name};
use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Key,
    Listing, Position, ReadOptions, Result, Screen, Split, Surface, SurfaceSpec, Terminal, async_trait, random_token,
    unless_gone,
};

use crate::client::Client;
use crate::guard::{branches, described, guarded, has_begun, inspect};
use crate::pane::{Identity, Pane};
use crate::{NAME, create, history, log, notify, sessions, split, survey};

pub(crate) struct Tmux {
    client: Client,
    info: BackendInfo,
}

impl Tmux {
    pub(crate) fn new(client: Client) -> Self {
        let mut capabilities = Capabilities::default();
        (capabilities.scrollback, capabilities.resolve, capabilities.styles) = (true, true, true);
        (capabilities.focus, capabilities.has_focus, capabilities.terminals) = (true, true, true);
        (capabilities.sessions, capabilities.linked_tabs) = (true, true);
        (capabilities.split, capabilities.notify, capabilities.log) = (true, true, true);
        Self { client, info: BackendInfo::new(NAME, capabilities) }
    }

    fn identify(&self, surface: &Surface) -> Result<Identity> {
        surface.require_server(NAME, &self.client.server())?;
        Identity::of(surface)
    }

    /// Every row of the server, once it has shown that it holds these panes.
    async fn rows_with(&self, identities: &[&Identity]) -> Result<Vec<Pane>> {
        let rows = sessions::rows(&self.client).await;
        for identity in identities {
            if !rows.iter().flatten().any(|pane| pane.identity == **identity) {
                inspect(&self.client, identity).await?;
            }
        }
        rows
    }

    /// The pane as the session that the user is in shows it.
    async fn in_use(&self, surface: &Surface) -> Result<Pane> {
        let identity = self.identify(surface)?;
        let rows = self.rows_with(&[&identity]).await?;
        sessions::in_use(rows_of(&rows, &identity), |pane| pane.is_current).cloned().ok_or_else(Error::gone)
    }
}

#[async_trait]
impl DisplayBackend for Tmux {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        create::create(&self.client, spec).await
    }

    async fn create_split(&self, beside: &Surface, side: Split, spec: &SurfaceSpec) -> Result<Created> {
        split::split(&self.client, &self.identify(beside)?, side, spec).await
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        notify::notify(&self.client, &self.identify(surface)?, text).await
    }

    async fn start_log(&self, surface: &Surface, file: &Path) -> Result<ProcessId> {
        log::start(&self.client, &self.identify(surface)?, file).await
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let identity = self.identify(surface)?;
        let (id, buffer) = (&identity.pane_id, format!("handover-{}", random_token()?));
        // In copy mode keys would drive the mode, and a paste would lose its markers.
        let mut steps = vec![format!("copy-mode -q -t {id}")];
        let (text, key) = input.parts();
        steps.extend((!text.is_empty()).then(|| format!("paste-buffer -d -p -r -b {buffer} -t {id}")));
        steps.extend(key.map(|key| press(key, id, &buffer)));

        // On 3.3a a paste into a dead pane crashes the server.
        let can_take_input = format!("#{{&&:{},#{{==:#{{pane_dead}}#{{pane_input_off}},00}}}}", identity.condition());
        let (deliver, mut otherwise) = branches(&identity, &steps.join(" ; "));
        otherwise.extend((!text.is_empty()).then(|| format!(" ; delete-buffer -b {buffer}")));
        let guard = ["if-shell", "-F", "-t", id, &can_take_input, &deliver, &otherwise];
        let load = ["load-buffer", "-b", &buffer, "-"];
        let commands = if text.is_empty() { vec![&guard[..]] } else { vec![&load[..], &guard] };

        let reply = self.client.run(&commands, text.as_bytes()).await.map_err(|error| match error.kind() {
            ErrorKind::Timeout => error.possibly_delivered(),
            _ => error,
        })?;
        if has_begun(&reply) {
            let accepted = reply.finished().map(|_| Delivery::Accepted);
            return accepted.ok_or_else(|| reply.why_unfinished().possibly_delivered());
        }
        Err(if described(&identity, &reply, Pane::parse).await?.health.has_ended() {
            Error::new(ErrorKind::Refused, "the pane's program has exited")
                .with_hint("read its last screen, then close the tab")
        } else {
            Error::new(ErrorKind::Refused, "input to the pane is turned off")
                .with_hint(format!("turn it on with `tmux select-pane -e -t {id}`"))
        })
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        history::read(&self.client, &self.identify(surface)?, options).await
    }

    async fn position(&self, surface: &Surface) -> Result<Position> {
        history::position(&self.client, &self.identify(surface)?).await
    }

    async fn read_rows(&self, surface: &Surface, above: usize) -> Result<Screen> {
        history::read_rows(&self.client, &self.identify(surface)?, above).await
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        Ok(unless_gone(inspect(&self.client, &self.identify(surface)?).await)?.map_or(Health::Gone, |pane| pane.health))
    }

    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        let identities: Vec<_> = surfaces.iter().map(|surface| self.identify(surface).ok()).collect();
        survey::survey(&self.client, &identities).await
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let identity = self.identify(surface)?;
        let killed = guarded(&self.client, &identity, &split::close_commands(&identity)).await;
        Ok(unless_gone(killed)?.map_or(Closed::AlreadyGone, |()| Closed::Closed))
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        if !is_pane_id(host_id) {
            let hint = "pass an id such as %3, from `tmux list-panes -a`";
            return Err(Error::invalid(format!("{host_id:?} is not a pane id"), hint));
        }
        let panes = sessions::rows_if_any(&self.client).await?;
        let pane = panes.iter().find(|pane| pane.identity.pane_id == host_id);
        pane.map(|pane| pane.identity.surface(self.client.server())).ok_or_else(|| {
            Error::new(ErrorKind::Gone, format!("there is no pane {host_id}"))
                .with_hint("`tmux list-panes -a` shows the ids")
        })
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        let identity = self.identify(surface)?;
        let rows = self.rows_with(&[&identity]).await?;
        let shows_the_caller = |pane: &Pane| {
            let mut in_session = rows.iter().filter(|row| row.session_id == pane.session_id);
            in_session.any(|row| row.is_current && sessions::is_callers(&self.client, row))
        };
        let pane = sessions::in_use(rows_of(&rows, &identity), shows_the_caller).ok_or_else(Error::gone)?;
        let window = format!("{}:{}", pane.session_id, pane.window_id);
        guarded(&self.client, &identity, &format!("select-window -t '{window}' ; select-pane -t {}", identity.pane_id))
            .await
    }

    async fn session_of(&self, surface: &Surface) -> Result<String> {
        Ok(self.in_use(surface).await?.session_id)
    }

    async fn shares_session(&self, surface: &Surface, other: &Surface) -> Result<bool> {
        let (one, other) = (self.identify(surface)?, self.identify(other)?);
        let rows = self.rows_with(&[&one, &other]).await?;
        Ok(rows_of(&rows, &one).any(|one| rows_of(&rows, &other).any(|other| other.session_id == one.session_id)))
    }

    async fn has_focus(&self, surface: &Surface) -> Result<bool> {
        Ok(self.in_use(surface).await?.is_current)
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        let pane = inspect(&self.client, &self.identify(surface)?).await?;
        // A dead pane keeps the name of its device, which the system gives to the next terminal.
        Ok(if pane.health.has_ended() { Terminal::Unknown } else { Terminal::Tty(pane.tty.into()) })
    }
}

fn rows_of<'a>(rows: &'a [Pane], identity: &'a Identity) -> impl Iterator<Item = &'a Pane> {
    rows.iter().filter(move |pane| pane.identity == *identity)
}

/// The commands that press a key in this pane and in no other.
fn press(key: Key, id: &str, buffer: &str) -> String {
    if key == Key::Enter {
        // A paste is never copied to synchronised panes.
        return format!(r#"set-buffer -b {buffer} "\r" ; paste-buffer -d -r -b {buffer} -t {id}"#);
    }
    // Other keys depend on the program's modes, so tmux must encode them. It copies them to
    // synchronised panes, so this pane leaves the group for that one key.
    let (send, is_synchronised) =
        (format!("send-keys -t {id} {}", key_name(key)), format!("if-shell -F -t {id} '#{{pane_synchronized}}'"));
    let set = format!("set-option -p -t {id}");
    let rejoin = format!("{set} -u synchronize-panes ; {is_synchronised} {{ }} {{ {set} synchronize-panes on }}");
    format!("{is_synchronised} {{ {set} synchronize-panes off ; {send} ; {rejoin} }} {{ {send} }}")
}
