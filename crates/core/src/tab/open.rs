//! The verified open: record, release, and wait for the tab's own word.

use handover_sys::files::failed;

use super::Tab;
use super::host::Host;
use super::name::{Claim, claim_name};
use super::place::{place, require_abilities};
use crate::launch::{Gate, Launch, Orders, Program, Store, TabRecord, TabSpec, missing_program};
use crate::{Error, ErrorKind, Health, Result};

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
        let replaced = match claim_name(host, &store, &spec).await? {
            Claim::Taken(tab) => return Ok(*tab),
            Claim::Free(replaced) => replaced,
        };

        let mut draft = Draft::new(&store)?;
        let code = orders.code(&draft.launch)?;
        let gate_path = draft.launch.gate_path();
        let mut gate = Gate::create(&gate_path).map_err(failed("create", &gate_path))?;
        let (tab, record) = draft.create(host, &spec, draft.launch.write_script(&host.customs)?).await?;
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
        if let Err(error) = start.await { Err(tab.abandon(error).await) } else { Ok(Self { replaced, ..tab }) }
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
        let replaced = match claim_name(host, &store, spec).await? {
            Claim::Taken(tab) => return Ok(*tab),
            Claim::Free(replaced) => replaced,
        };
        let mut draft = Draft::new(&store)?;
        let (tab, record) = draft.create(host, spec, command).await?;
        draft.save(&record)?;
        Ok(Self { replaced, ..tab })
    }

    fn created(host: &Host, launch: Option<Launch>, record: TabRecord) -> Self {
        Self { is_new: true, ..Self::new(host.clone(), record.surface.clone(), launch, Some(record)) }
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
        match self.discard().await {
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
