//! A connected backend, with the deadline and the span that every call gets.

use std::sync::Arc;

use tracing::Instrument;

use crate::factories::Factories;
use crate::{BackendInfo, Context, Customs, DisplayBackend, Error, ErrorKind, Finding, Result, ServerId, Surface};

/// One call may take several requests to the host. This bounds a backend that forgets its own deadline.
const REQUESTS_IN_A_DEADLINE: u32 = 6;

/// A connected backend, on which tabs are opened. Cheap to clone.
#[derive(Clone, derive_more::Debug)]
#[debug("Host({:?})", self.info().name)]
pub struct Host {
    pub(super) backend: Arc<dyn DisplayBackend>,
    pub(super) context: Context,
    pub(super) customs: Customs,
    /// Reaches the tab that holds a name, wherever it was opened.
    factories: Factories,
}

impl Host {
    pub(crate) async fn connect(all: &Factories, context: &Context, name: &str, id: Option<&ServerId>) -> Result<Self> {
        let factory = all.named(name)?;
        let backend = guarded(context, name, "connect", factory.connect(context, id)).await?;
        Ok(Self { backend, context: context.clone(), customs: factory.customs(), factories: all.clone() })
    }

    /// The backend's name and abilities.
    pub fn info(&self) -> &BackendInfo {
        self.backend.info()
    }

    /// The arguments with which a coding agent, such as `claude` or `codex`, reports to this host.
    pub async fn agent_arguments(&self, agent: &str) -> Result<Vec<String>> {
        self.call("agent_arguments", self.backend.agent_arguments(agent)).await
    }

    /// The host of a tab on any backend and server.
    pub(super) async fn of(&self, surface: &Surface) -> Result<Self> {
        Self::connect(&self.factories, &self.context, surface.backend(), Some(surface.server())).await
    }

    pub(super) async fn probe(&self) -> Result<Finding> {
        Ok(self.factories.probe(self.factories.named(&self.info().name)?.as_ref(), &self.context).await)
    }

    pub(super) async fn call<T>(&self, operation: &'static str, call: impl Future<Output = Result<T>>) -> Result<T> {
        guarded(&self.context, &self.info().name, operation, call).await
    }
}

/// Spans hold names and error kinds alone: text, screens and hosts' words may hold secrets.
async fn guarded<T>(
    context: &Context,
    backend: &str,
    operation: &'static str,
    call: impl Future<Output = Result<T>>,
) -> Result<T> {
    let span = tracing::debug_span!("host_call", backend, operation, error = tracing::field::Empty);
    let deadline = context.call_timeout().saturating_mul(REQUESTS_IN_A_DEADLINE);
    let result = tokio::time::timeout(deadline, call).instrument(span.clone()).await.unwrap_or_else(|_| {
        let error = Error::new(ErrorKind::Timeout, format!("no answer within {deadline:?}"))
            .with_hint("the host may be hung: check it, or restart it");
        Err(if operation == "send" { error.possibly_delivered() } else { error })
    });
    result.map_err(|error| {
        span.record("error", error.kind().to_string());
        error.during(backend, operation)
    })
}
