//! [`Registry`]: choosing among a program's backends, and reaching tabs on all of them.

mod asking;
mod forget;
mod list;
mod prune;
mod wait;
mod watch;

use std::process::Command;
use std::sync::Arc;

use futures_util::future::join_all;
pub use list::{TabList, TabStatus};
pub use wait::{Awaited, Until};
pub use watch::TabWatch;

use crate::factories::Factories;
use crate::surface::is_backend_name;
use crate::{
    BackendFactory, Context, Error, ErrorKind, Finding, Host, Preference, Result, ServerId, Surface, Tab, TabSpec,
    select,
};

/// Backends by name. Among equals, the one registered first is chosen.
#[derive(Clone, Default, derive_more::Debug)]
#[debug("{:?}", self.names().collect::<Vec<_>>())]
pub struct Registry {
    factories: Factories,
}

impl Registry {
    /// A registry with no backend.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a backend. A name that is taken or malformed is an error.
    pub fn with(mut self, factory: impl BackendFactory + 'static) -> Result<Self> {
        let name = factory.name();
        if !is_backend_name(name) {
            let hint = "start with a letter, and use at most 64 of a-z, 0-9, - and _";
            return Err(Error::invalid(format!("{name:?} is not a valid backend name"), hint));
        }
        if self.names().any(|known| known == name) {
            return Err(Error::new(ErrorKind::Conflict, format!("the backend {name} is registered twice")));
        }
        self.factories.registered.push(Arc::new(factory));
        Ok(self)
    }

    /// Sets where to look for a backend that is named but not registered, in place of any earlier look-up.
    ///
    /// It is asked about well-formed names alone. What it finds never takes part in selection
    /// unless it is named, and never shadows a registered backend.
    #[must_use]
    pub fn with_lookup<F: BackendFactory + 'static>(
        mut self,
        lookup: impl Fn(&str) -> Option<F> + Send + Sync + 'static,
    ) -> Self {
        self.factories.lookup = Some(Arc::new(move |name| Some(Arc::new(lookup(name)?))));
        self
    }

    /// The registered backends' names, in the order of registration.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.factories.names()
    }

    /// The [variables](BackendFactory::variables) of the registered backends.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.factories.registered.iter().flat_map(|factory| factory.variables()).copied()
    }

    /// The factory with this name: a registered one, or else one that the look-up finds.
    pub fn factory(&self, name: &str) -> Result<Arc<dyn BackendFactory>> {
        self.factories.named(name)
    }

    /// Probes every registered backend side by side, for 3 s at most. Pass the result to [`select`].
    pub async fn probe(&self, context: &Context) -> Vec<Finding> {
        self.probe_for(context, &Preference::default()).await
    }

    /// As [`probe`](Self::probe), and also the backend that `preference` names if only the look-up knows it.
    /// That one has the time of any request.
    pub async fn probe_for(&self, context: &Context, preference: &Preference) -> Vec<Finding> {
        let unregistered = preference.backend.as_deref().filter(|name| !self.factories.is_registered(name));
        let named = unregistered.and_then(|name| self.factory(name).ok());
        let factories = self.factories.registered.iter().chain(&named);
        join_all(factories.map(|factory| self.factories.probe(factory.as_ref(), context))).await
    }

    /// Selects a backend and connects to it. `HANDOVER_BACKEND` in the context names one.
    pub async fn select(&self, context: &Context) -> Result<Host> {
        self.select_for(context, &Preference::of(context)).await
    }

    /// As [`select`](Self::select), for a choice that the caller has made in another way.
    pub async fn select_for(&self, context: &Context, preference: &Preference) -> Result<Host> {
        let findings = match &preference.backend {
            Some(name) => vec![self.factories.probe(self.factory(name)?.as_ref(), context).await],
            None => self.probe(context).await,
        };
        let (name, _) = select(&findings, preference).winner?;
        self.connect(context, &name, None).await
    }

    /// Connects to a backend: to the given server, or else the one that the context points to.
    pub async fn connect(&self, context: &Context, backend: &str, server: Option<&ServerId>) -> Result<Host> {
        Host::connect(&self.factories, context, backend, server).await
    }

    /// As [`TabSpec::into_local_command`], through the wrappers of the host that the caller's terminal has them from.
    pub fn local_command(&self, context: &Context, spec: TabSpec) -> Result<Command> {
        let mut customs = self.factories.registered.iter().map(|factory| factory.customs());
        let own = customs.find(|customs| customs.wrappers.is_some_and(|folder| context.var(folder).is_some()));
        spec.following(own.unwrap_or_default(), context).into_local_command(context)
    }

    /// The tab that a handle names, on whichever backend and server made it.
    pub async fn tab(&self, context: &Context, surface: &Surface) -> Result<Tab> {
        Ok(Tab::attach(self.connect(context, surface.backend(), Some(surface.server())).await?, surface.clone()))
    }
}
