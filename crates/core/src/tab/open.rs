//! The verified open: record, release, and wait for the tab's own word.

use handover_sys::files::failed;

use super::Tab;
use super::host::Host;
use super::place::{place, require_abilities};
use crate::launch::{
    Gate, HANG_UP_GRACE, Launch, Orders, Program, Store, TabRecord, TabSpec, forget_hint, missing_program,
};
use crate::process::Life;
use crate::{Error, ErrorKind, Health, Poll, Result};

impl Host {
    /// Opens a tab, and returns once its own process has shown that it started as asked.
    ///
    /// On failure the tab is closed, and the error carries its last screen. If the caller is killed
    /// or drops this future, the tab either closes itself or is running and recorded.
    pub async fn open(&self, spec: TabSpec) -> Result<Tab> {
        Tab::open(self, spec).await
    }

    /// The tab with the host's own full id, whoever opened it.
    pub async fn resolve(&self, host_id: &str) -> Result<Tab> {
        if host_id.trim().is_empty() {
            return Err(Error::invalid("the id is empty", "pass the host's full id of the tab"));
        }
        Ok(Tab::attach(self.clone(), self.call("resolve", self.backend.resolve(host_id.trim())).await?))
    }
}

impl Tab {
    async fn open(host: &Host, spec: TabSpec) -> Result<Self> {
        let spec = spec.checked(&host.context)?.following(host.customs, &host.context);
        require_abilities(host, &spec)?;
        if !host.info().capabilities.shows_tabs {
            return Self::open_unshown(host, &spec).await;
        }
        let orders = Orders::new(&spec, &host.context)?;
        let store = Store::of(&host.context)?;
        let locks = store.begin(spec.name.as_deref(), spec.timeout).await?;
        if let Some(tab) = Self::adopt(host, &store, &spec).await? {
            return Ok(tab);
        }

        let mut draft = Draft::new(&store)?;
        let code = orders.code(&draft.launch, host.customs.finds_agents)?;
        let gate_path = draft.launch.gate_path();
        let mut gate = Gate::create(&gate_path).map_err(failed("create", &gate_path))?;
        let (tab, record) = draft.create(host, &spec, draft.launch.write_script(host.customs.on_wake)?).await?;
        let start = async {
            draft.save(&record)?;
            let release = async { gate.release(&code).await.map_err(failed("write", &gate_path)) };
            tokio::try_join!(release, tab.smoke_test(&spec))?;
            drop(locks);
            match tab.wait_for(spec.shell_wait, |progress| progress.running).await {
                Ok(progress) if progress.missing => Err(missing_program(spec.program_name())),
                // The program may be running by now, and must not be closed for a host's hiccup.
                Ok(_) | Err(_) => Ok(()),
            }
        };
        if let Err(error) = start.await { Err(tab.abandon(error).await) } else { Ok(tab) }
    }

    /// A backend that runs no programs is given the command itself, and there are no markers.
    async fn open_unshown(host: &Host, spec: &TabSpec) -> Result<Self> {
        let command = match &spec.program {
            Program::UserShell => vec![host.context.var("SHELL").unwrap_or("/bin/sh").to_owned()],
            given => given.words().into_iter().cloned().collect(),
        };
        let prepared = async {
            let store = Store::of(&host.context)?;
            Ok::<_, Error>((store.begin(spec.name.as_deref(), spec.timeout).await?, store))
        };
        let (_locks, store) = match prepared.await {
            Ok(prepared) => prepared,
            // In a sandbox the state directory is read-only, and only a name needs it.
            Err(_) if spec.name.is_none() => {
                let record = place(host, spec, command).await?;
                return Ok(Self::created(host, None, record));
            }
            Err(error) => return Err(error),
        };
        if let Some(tab) = Self::adopt(host, &store, spec).await? {
            return Ok(tab);
        }
        let mut draft = Draft::new(&store)?;
        let (tab, record) = draft.create(host, spec, command).await?;
        draft.save(&record)?;
        Ok(tab)
    }

    fn created(host: &Host, launch: Option<Launch>, record: TabRecord) -> Self {
        Self { is_new: true, ..Self::new(host.clone(), record.surface.clone(), launch, Some(record)) }
    }

    /// The live tab that has the spec's name. A holder of the name whose program has ended is closed first.
    async fn adopt(host: &Host, store: &Store, spec: &TabSpec) -> Result<Option<Self>> {
        let Some((name, launch)) = spec.name.as_ref().and_then(|name| Some((name, store.by_name(name)?))) else {
            return Ok(None);
        };
        let conflict = |what: &str| Error::new(ErrorKind::Conflict, format!("the tab named {name:?} {what}"));
        let stuck = |what: &str| conflict(what).with_hint(forget_hint(name));
        let Some(record) = launch.record() else {
            if launch.may_still_run() {
                return Err(stuck("has a damaged record, and its program may still run"));
            }
            store.forget(&launch);
            return Ok(None);
        };
        let ask = async {
            let tab = Self::attach(host.of(&record.surface).await?, record.surface.clone());
            Ok::<_, Error>((tab.settle(spec.timeout).await?, tab.health().await?, tab))
        };
        let (has_started, health, tab) = ask.await.map_err(|error| {
            let remedy = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
            let forget = forget_hint(name);
            error.with_hint(format!("{remedy}if the host of the tab named {name:?} is gone for good, {forget}"))
        })?;
        if health == Health::NotDisplayed && host.info().capabilities.shows_tabs {
            return Err(stuck(&format!("was only recorded, by the backend {}", record.surface.backend())));
        }
        if has_started && !health.has_ended() {
            return match record.difference_from(spec) {
                Some(difference) => Err(conflict(&difference).with_hint("choose another name, or close that tab")),
                None => Ok(Some(tab)),
            };
        }
        // A tab that was closed a moment ago has a program that is about to end.
        let poll = Poll::within(HANG_UP_GRACE);
        while launch.may_still_run() {
            if !poll.again().await {
                return Err(stuck(match launch.program_life() {
                    Some(Life::Running) => "can no longer be shown, but its program still runs",
                    _ => "can no longer be shown, and whether its program still runs cannot be seen from here",
                }));
            }
        }
        tab.close().await?;
        Ok(None)
    }

    async fn smoke_test(&self, spec: &TabSpec) -> Result<()> {
        let progress = self.wait_for(spec.timeout, |progress| progress.started).await?;
        if progress.started {
            return Ok(());
        }
        if progress.exit_code.is_some() {
            let hint = "check that the directory exists and that the host may read it";
            return Err(Error::invalid(format!("the tab could not enter {}", spec.cwd.display()), hint));
        }
        let (cause, hint) = match self.host_health().await {
            Ok(Health::Starting) => {
                ("the host did not start the tab's terminal", "bring the host's window into view, or restart the host")
            }
            _ => (
                "the tab closed or gave no sign of starting",
                "look at its last screen: a shell start-up file may be asking a question",
            ),
        };
        Err(Error::new(ErrorKind::Timeout, format!("{cause} within {:?}", spec.timeout)).with_hint(hint).retryable())
    }

    /// Closes a tab that failed to start, and adds its last screen to the error.
    async fn abandon(&self, error: Error) -> Error {
        let error = error.with_screen(self.last_screen().await);
        match self.close().await {
            Ok(_) => error,
            Err(close) => error.with_hint(format!("its tab could not be closed ({close}); close {}", self.surface)),
        }
    }
}

/// A launch folder, which is removed unless a tab has need of it.
struct Draft<'a> {
    store: &'a Store,
    launch: Launch,
    is_needed: bool,
}

impl<'a> Draft<'a> {
    fn new(store: &'a Store) -> Result<Self> {
        Ok(Self { store, launch: store.new_launch()?, is_needed: false })
    }

    async fn create(&mut self, host: &Host, spec: &TabSpec, command: Vec<String>) -> Result<(Tab, TabRecord)> {
        let record = place(host, spec, command).await.inspect_err(|error| {
            // A host that broke down may have made the tab, whose script then notes here which one to close.
            self.is_needed = matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Timeout | ErrorKind::Protocol);
        })?;
        Ok((Tab::created(host, Some(self.launch.clone()), record.clone()), record))
    }

    fn save(&mut self, record: &TabRecord) -> Result<()> {
        self.store.save(&self.launch, record)?;
        self.is_needed = true;
        Ok(())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.is_needed {
            self.store.forget(&self.launch);
        }
    }
}
