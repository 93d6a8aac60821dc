//! Calls on a pane that a handle names.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Key, Poll,
    ReadOptions, Result, Screen, Surface, SurfaceSpec, async_trait, random_token,
};

use crate::client::{Client, Reply};
use crate::pane::{Identity, Pane, is_pane_id};
use crate::{NAME, create};

/// Printed by the server when a guarded action is taken.
const DONE: &str = "done";
/// A server stops listening a moment before its process ends.
const SERVER_EXIT_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Tmux {
    client: Client,
    info: BackendInfo,
}

impl Tmux {
    pub(crate) fn new(client: Client) -> Self {
        let mut capabilities = Capabilities::default();
        capabilities.scrollback = true;
        capabilities.resolve = true;
        capabilities.focus = true;
        capabilities.sessions = true;
        Self { client, info: BackendInfo::new(NAME, capabilities) }
    }

    fn identify(&self, surface: &Surface) -> Result<Identity> {
        if surface.backend() != NAME || *surface.server() != self.client.server() {
            return Err(Error::invalid(
                "the handle belongs to another server",
                "connect to the server that the handle names",
            ));
        }
        Identity::of(surface)
    }

    /// The pane's state, followed by the output of `then`, from one moment on the server.
    async fn inspect(&self, surface: &Surface, then: Option<&[&str]>) -> Result<(Pane, String)> {
        let identity = self.identify(surface)?;
        let describe = ["display-message", "-p", "-t", &identity.pane_id, Pane::FORMAT];
        let commands: Vec<_> = std::iter::once(&describe[..]).chain(then).collect();
        let reply = self.client.run(&commands, b"").await?;
        if let Some(failure) = reply.failure {
            return Err(gone_if_server_ended(failure, &identity).await);
        }
        let (first, rest) = reply.stdout.split_once('\n').unwrap_or((&reply.stdout, ""));
        let pane = Pane::parse(first).filter(|pane| pane.identity == identity).ok_or_else(Error::gone)?;
        Ok((pane, rest.to_owned()))
    }

    /// Runs `action` only if the pane is still the handle's.
    ///
    /// For a missing pane tmux would run it on the current one, so it names its own target too.
    async fn guarded(&self, identity: &Identity, action: &str) -> Result<()> {
        let action = format!("display-message -p {DONE} ; {action}");
        let reply = self
            .client
            .run(&[&["if-shell", "-F", "-t", &identity.pane_id, &identity.condition(), &action]], b"")
            .await?;
        match (was_done(&reply), reply.failure) {
            // Closing the last pane ends the server, which may then not answer.
            (true, Some(failure)) if failure.kind() == ErrorKind::Unavailable => Ok(()),
            (_, Some(failure)) => Err(gone_if_server_ended(failure, identity).await),
            (true, None) => Ok(()),
            (false, None) => Err(Error::gone()),
        }
    }

    async fn why_refused(&self, surface: &Surface) -> Error {
        match self.inspect(surface, None).await {
            Ok((pane, _)) if pane.health.has_ended() => Error::new(ErrorKind::Refused, "the pane's program has exited")
                .with_hint("read its last screen, then close the tab"),
            Ok(_) => Error::new(ErrorKind::Refused, "input to the pane is turned off")
                .with_hint(format!("turn it on with `tmux select-pane -e -t {}`", surface.id())),
            Err(error) => error,
        }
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

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let identity = self.identify(surface)?;
        let (id, buffer) = (&identity.pane_id, format!("handover-{}", random_token()?));
        // In copy mode keys would drive the mode, and a paste would lose its markers.
        let mut steps = vec![format!("display-message -p {DONE}"), format!("copy-mode -q -t {id}")];
        let (text, key) = match input {
            Input::Text { text, submit } => (text.as_str(), submit.then_some(Key::Enter)),
            Input::Key { key } => ("", Some(*key)),
        };
        steps.extend((!text.is_empty()).then(|| format!("paste-buffer -d -p -r -b {buffer} -t {id}")));
        steps.extend(key.map(|key| press(key, id, &buffer)).transpose()?);

        // On 3.3a a paste into a dead pane crashes the server.
        let can_take_input = format!("#{{&&:{},#{{==:#{{pane_dead}}#{{pane_input_off}},00}}}}", identity.condition());
        let (deliver, discard) = (steps.join(" ; "), format!("delete-buffer -b {buffer}"));
        let guard = ["if-shell", "-F", "-t", id, &can_take_input, &deliver, &discard];
        let load = ["load-buffer", "-b", &buffer, "-"];
        let commands = if text.is_empty() { vec![&guard[..6]] } else { vec![&load[..], &guard] };

        let reply = self.client.run(&commands, text.as_bytes()).await.map_err(|error| match error.kind() {
            ErrorKind::Timeout => error.possibly_delivered(),
            _ => error,
        })?;
        match (was_done(&reply), reply.failure) {
            (true, None) => Ok(Delivery::Accepted),
            (true, Some(failure)) => Err(failure.possibly_delivered()),
            (false, Some(failure)) => Err(gone_if_server_ended(failure, &identity).await),
            (false, None) => Err(self.why_refused(surface).await),
        }
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let first_line = options.lines.map_or("0".to_owned(), |lines| format!("-{}", lines.min(i32::MAX as usize)));
        let capture = ["capture-pane", "-p", "-J", "-S", &first_line, "-t", surface.id()];
        Ok(Screen::new(&self.inspect(surface, Some(&capture)).await?.1, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        match self.inspect(surface, None).await {
            Err(error) if error.kind() == ErrorKind::Gone => Ok(Health::Gone),
            result => Ok(result?.0.health),
        }
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let identity = self.identify(surface)?;
        match self.guarded(&identity, &format!("kill-pane -t {}", identity.pane_id)).await {
            Err(error) if error.kind() == ErrorKind::Gone => Ok(Closed::AlreadyGone),
            result => result.map(|()| Closed::Closed),
        }
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        // Anything shorter matches by prefix, or means the current pane.
        if !is_pane_id(host_id) {
            return Err(Error::invalid(
                format!("{host_id:?} is not a pane id"),
                "pass an id such as %3, from `tmux list-panes -a`",
            ));
        }
        let panes = create::list_panes(&self.client).await?;
        let pane = panes.iter().find(|pane| pane.identity.pane_id == host_id);
        pane.map(|pane| pane.identity.surface(self.client.server())).ok_or_else(|| {
            Error::new(ErrorKind::Gone, format!("there is no pane {host_id}"))
                .with_hint("`tmux list-panes -a` shows the ids")
        })
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        let identity = self.identify(surface)?;
        self.guarded(&identity, &format!("select-window -t {0} ; select-pane -t {0}", identity.pane_id)).await
    }

    async fn session_of(&self, surface: &Surface) -> Result<String> {
        Ok(self.inspect(surface, None).await?.0.session_id)
    }
}

fn was_done(reply: &Reply) -> bool {
    reply.stdout.lines().any(|line| line == DONE)
}

/// The commands that press a key in this pane and in no other.
fn press(key: Key, id: &str, buffer: &str) -> Result<String> {
    let name = match key {
        // A paste is never copied to synchronised panes.
        Key::Enter => return Ok(format!(r#"set-buffer -b {buffer} "\r" ; paste-buffer -d -r -b {buffer} -t {id}"#)),
        Key::Escape => "Escape".to_owned(),
        Key::Tab => "Tab".to_owned(),
        Key::ShiftTab => "BTab".to_owned(),
        Key::Backspace => "BSpace".to_owned(),
        Key::Up => "Up".to_owned(),
        Key::Down => "Down".to_owned(),
        Key::Left => "Left".to_owned(),
        Key::Right => "Right".to_owned(),
        Key::Ctrl(letter) => format!("C-{}", letter.as_char()),
        other => return Err(Error::unsupported(&format!("the key {other}"))),
    };
    // Other keys depend on the program's modes, so tmux must encode them. It copies them to
    // synchronised panes, so this pane leaves the group for that one key.
    let (send, is_synchronised) =
        (format!("send-keys -t {id} {name}"), format!("if-shell -F -t {id} '#{{pane_synchronized}}'"));
    let set = format!("set-option -p -t {id}");
    let rejoin = format!("{set} -u synchronize-panes ; {is_synchronised} {{ }} {{ {set} synchronize-panes on }}");
    Ok(format!("{is_synchronised} {{ {set} synchronize-panes off ; {send} ; {rejoin} }} {{ {send} }}"))
}

/// A silent socket alone does not show that the pane is gone, but the end of its server does.
async fn gone_if_server_ended(failure: Error, identity: &Identity) -> Error {
    if failure.kind() != ErrorKind::Unavailable {
        return failure;
    }
    let poll = Poll::within(SERVER_EXIT_WAIT);
    while ProcessId::try_of(identity.server_pid) != Ok(None) {
        if !poll.again().await {
            return failure;
        }
    }
    Error::gone()
}
