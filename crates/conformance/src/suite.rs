//! Running the cases, each on a bench of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use handover_display_core::{BackendFactory, Context};

use crate::bench::{Bench, Stop};
use crate::cases::{CASES, Case};
use crate::{CaseReport, Outcome, Report};

/// A case waits for several things in turn. This bounds a backend whose calls never return.
const WAITS_IN_A_CASE: u32 = 8;

/// Runs every case on the host that `factory` finds in `context`.
///
/// It opens and closes tabs of its own. Where the backend can focus a tab, it moves the focus and
/// then gives it back to the caller's tab.
pub async fn check(factory: impl BackendFactory + 'static, context: &Context) -> Report {
    Suite::new().run(factory, context).await
}

/// The suite with options. Most callers want [`check`].
#[derive(Debug, Clone, smart_default::SmartDefault)]
#[must_use]
pub struct Suite {
    #[default(Duration::from_secs(20))]
    patience: Duration,
    only: Option<Vec<String>>,
    stop: Arc<AtomicBool>,
}

impl Suite {
    /// Every case, waiting up to 20 s for each effect.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long a case waits for an effect before it fails.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Runs the cases with these ids alone, while working on a backend.
    pub fn only(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only = Some(ids.into_iter().map(Into::into).collect());
        self
    }

    /// Starts no further case once `stop` is set. Unlike dropping the run, this leaves no tab behind.
    pub fn stop_when(mut self, stop: Arc<AtomicBool>) -> Self {
        self.stop = stop;
        self
    }

    /// Runs the cases one after another.
    pub async fn run(&self, factory: impl BackendFactory + 'static, context: &Context) -> Report {
        let factory: Arc<dyn BackendFactory> = Arc::new(factory);
        let mut cases = Vec::new();
        let is_wanted = |case: &&Case| self.only.as_ref().is_none_or(|ids| ids.iter().any(|id| id == case.id));
        for case in CASES.iter().filter(is_wanted) {
            let (outcome, reason) = match self.run_case(case, &factory, context).await {
                Ok(()) => (Outcome::Passed, None),
                Err(Stop::Skip(reason)) => (Outcome::Skipped, Some(reason)),
                Err(Stop::Fail(reason)) => (Outcome::Failed, Some(reason)),
            };
            cases.push(CaseReport { requirement: case.requirement, id: case.id, outcome, reason });
        }
        Report { backend: factory.name().to_owned(), cases }
    }

    async fn run_case(&self, case: &Case, factory: &Arc<dyn BackendFactory>, context: &Context) -> Result<(), Stop> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Stop::Skip("the run was stopped".to_owned()));
        }
        let bench = self.bounded(Bench::new(factory.clone(), context, self.patience)).await?;
        if case.needs_tabs && !bench.claims().shows_tabs {
            return Err(Stop::Skip("the backend shows no tabs".to_owned()));
        }
        let result = self.bounded((case.run)(&bench)).await;
        let tidied = self.bounded(bench.tidy()).await;
        result.and(tidied)
    }

    async fn bounded<T>(&self, work: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
        let deadline = self.patience.saturating_mul(WAITS_IN_A_CASE);
        let timed_out = |_| Err(Stop::Fail(format!("the backend did not answer within {deadline:?}")));
        tokio::time::timeout(deadline, work).await.unwrap_or_else(timed_out)
    }
}
