//! Dropping the record of a tab whose host may be gone for good.

use super::Registry;
use crate::launch::{Ending, Endings, Family, Store};
use crate::process::Life;
use crate::{Closed, Closing, Context, Error, ErrorKind, Result};

impl Registry {
    /// Closes a tab of ours as far as that is possible, and drops its record and status even if its host does not
    /// answer or the record is damaged. Its program is ended first, and the record of one that runs on is kept.
    pub async fn forget(&self, context: &Context, handle_or_name: &str) -> Result<Closing> {
        let (store, endings) = (Store::of(context)?, Endings::of(context)?);
        let named = store.by_name(handle_or_name);
        let (launch, surface) = match named.filter(|launch| launch.0.exists()) {
            Some(launch) => (Some(launch.clone()), launch.record().map(|record| record.surface)),
            None => {
                let surface = self.surface_once_called(context, handle_or_name).await?;
                (store.by_surface(&surface), Some(surface))
            }
        };
        let Some(launch) = launch.filter(|launch| launch.0.exists()) else {
            let ending = surface.and_then(|surface| endings.by_surface(&surface));
            let unknown = || Error::invalid("that tab has no record to forget", "close it without --forget");
            endings.forget(&ending.ok_or_else(unknown)?)?;
            return Ok(Closing::after(Closed::AlreadyGone, Family::default()).await);
        };
        let ending = Ending::of(&launch);
        let close = async { self.tab(context, &surface?).await.ok()?.close_and_report().await.ok() };
        let closing = match close.await {
            Some(closing) => closing,
            None => Closing::after(Closed::AlreadyGone, Family::of_launch(&launch, context.pid())).await,
        };
        // Unknown alone is not enough: after a container has restarted, its old processes are unknown for good.
        let life = launch.program_life();
        if life == Some(Life::Running) || life == Some(Life::Unknown) && launch.is_gate_held() {
            return Err(Error::new(ErrorKind::Refused, "its program still runs and cannot be ended from here")
                .with_hint("run this outside the sandbox and the tab, or end the program yourself"));
        }
        store.forget(&launch);
        ending.iter().try_for_each(|ending| endings.forget(ending))?;
        Ok(closing)
    }
}
