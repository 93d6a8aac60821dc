//! The backends that a program knows, by name.

use std::sync::Arc;
use std::time::Duration;

use tracing::Instrument;

use crate::select::unknown_backend;
use crate::surface::is_backend_name;
use crate::{BackendFactory, Context, Error, ErrorKind, Finding, Probe, Result};

const PROBE_DEADLINE: Duration = Duration::from_secs(3);

pub(crate) type Lookup = dyn Fn(&str) -> Option<Arc<dyn BackendFactory>> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Factories {
    pub(crate) registered: Vec<Arc<dyn BackendFactory>>,
    pub(crate) lookup: Option<Arc<Lookup>>,
}

impl Factories {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.registered.iter().map(|factory| factory.name())
    }

    pub(crate) fn is_registered(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub(crate) fn named(&self, name: &str) -> Result<Arc<dyn BackendFactory>> {
        let found = self.registered.iter().find(|factory| factory.name() == name);
        let look_up = || self.lookup.as_ref().filter(|_| is_backend_name(name))?(name);
        found.cloned().or_else(look_up).ok_or_else(|| unknown_backend(name, self.names()))
    }

    pub(crate) async fn probe(&self, factory: &dyn BackendFactory, context: &Context) -> Finding {
        // One that was looked up is probed only when named, and may have an interpreter to start.
        let is_registered = self.is_registered(factory.name());
        let deadline = if is_registered { PROBE_DEADLINE } else { context.call_timeout().max(PROBE_DEADLINE) };
        let span = tracing::debug_span!("host_call", backend = factory.name(), operation = "probe");
        let answer = tokio::time::timeout(deadline, factory.probe(context)).instrument(span).await;
        let late = || Error::new(ErrorKind::Timeout, format!("no answer within {} s", deadline.as_secs()));
        let hint = "the host may be hung: check it, or restart it";
        let probe = answer.unwrap_or_else(|_| Probe::Unavailable { error: late().with_hint(hint).retryable() });
        Finding::new(factory.name(), probe, context)
    }
}
