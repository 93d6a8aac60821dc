//! A connected backend, with the deadline and the span that every call gets.

use std::fmt;
use std::sync::Arc;

use tracing::Instrument;

use crate::{
    BackendInfo, Context, DisplayBackend, Error, ErrorKind, Registry, Result, ServerId, Surface, Tab, TabSpec,
};

/// One call may take several requests to the host. This bounds a backend that forgets its own deadline.
const REQUESTS_IN_A_DEADLINE: u32 = 6;

/// A connected backend, on which tabs are opened. Cheap to clone.
#[derive(Clone)]
pub struct Host {
    pub(crate) backend: Arc<dyn DisplayBackend>,
    pub(crate) context: Context,
    /// Reaches the tab that holds a name, wherever it was opened.
    registry: Registry,
}

impl Host {
    pub(crate) async fn connect(
        registry: &Registry,
        context: &Context,
        name: &str,
        server: Option<&ServerId>,
    ) -> Result<Self> {
        let backend = guarded(context, name, "connect", registry.factory(name)?.connect(context, server)).await?;
        Ok(Self { backend, context: context.clone(), registry: registry.clone() })
    }

    /// The backend's name and abilities.
    pub fn info(&self) -> &BackendInfo {
        self.backend.info()
    }

    /// Opens a tab, and returns once its own process has shown that it started as asked.
    ///
    /// On failure the tab is closed, and the error carries its last screen. If the caller is killed
    /// or drops this future, the tab either closes itself or is running and recorded.
    pub async fn open(&self, spec: TabSpec) -> Result<Tab> {
        Tab::open(self, spec).await
    }

    /// The tab for a handle of any backend and server.
    pub(crate) async fn tab(&self, surface: &Surface) -> Result<Tab> {
        self.registry.tab(&self.context, surface).await
    }

    /// The tab with the host's own full id, whoever opened it.
    pub async fn resolve(&self, host_id: &str) -> Result<Tab> {
        if host_id.trim().is_empty() {
            return Err(Error::invalid("the id is empty", "pass the host's full id of the tab"));
        }
        Ok(Tab::attach(self.clone(), self.call("resolve", self.backend.resolve(host_id.trim())).await?))
    }

    pub(crate) async fn call<T>(&self, operation: &'static str, call: impl Future<Output = Result<T>>) -> Result<T> {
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
        span.record("error", error.kind().as_str());
        error.during(backend, operation)
    })
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Host").field(&self.info().name).finish()
    }
}
