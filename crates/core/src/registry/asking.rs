//! Asking the servers of many tabs, side by side and once each.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::Registry;
use crate::launch::{Launch, Progress};
use crate::{Context, Health, Poll, Result, Surface, Tab};

/// While the tabs' own notes do not change, their servers are asked this often.
const ASKING_INTERVAL: Duration = Duration::from_secs(1);

/// A tab, with its folder if we opened it.
pub(super) type Subject<'a> = (&'a Surface, Option<&'a Launch>);

impl Registry {
    /// Those of `surfaces` whose tabs are gone. Each server is asked once, and all side by side.
    pub async fn gone_among(&self, context: &Context, surfaces: &[Surface]) -> HashSet<Surface> {
        let subjects: Vec<_> = surfaces.iter().map(|surface| (surface, None)).collect();
        let healths = surfaces.iter().zip(self.health_of_each(context, &subjects).await);
        healths.filter(|(_, health)| *health == Ok(Health::Gone)).map(|(surface, _)| surface.clone()).collect()
    }

    /// As [`Tab::health`] of each, in their order.
    pub(super) async fn health_of_each(&self, context: &Context, subjects: &[Subject<'_>]) -> Vec<Result<Health>> {
        let mut by_server = HashMap::<_, Vec<_>>::new();
        for (at, &(surface, launch)) in subjects.iter().enumerate() {
            by_server.entry((surface.backend(), surface.server())).or_default().push((at, (surface, launch)));
        }
        let asked = by_server.into_iter().map(|((backend, server), members)| async move {
            let (places, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            let healths = match self.connect(context, backend, Some(server)).await {
                Ok(host) => {
                    let tab =
                        |(surface, launch): Subject<'_>| Tab::new(host.clone(), surface.clone(), launch.cloned(), None);
                    host.health_of_each(&members.into_iter().map(tab).collect::<Vec<_>>()).await
                }
                Err(error) => vec![Err(error); places.len()],
            };
            places.into_iter().zip(healths)
        });
        let mut healths: Vec<_> = join_all(asked).await.into_iter().flatten().collect();
        healths.sort_by_key(|(at, _)| *at);
        healths.into_iter().map(|(_, health)| health).collect()
    }
}

/// What tabs have noted, which costs no server anything.
pub(super) fn notes<'a>(launches: impl IntoIterator<Item = &'a Launch>) -> Vec<Option<Progress>> {
    launches.into_iter().map(Launch::progress).collect()
}

/// Returns when `has_news` holds, or it is time to ask the servers again. False once the poll's time is up.
pub(super) async fn until_due(poll: &Poll, mut has_news: impl FnMut() -> bool) -> bool {
    let asked = Instant::now();
    while !poll.remaining().is_zero() {
        poll.again().await;
        if has_news() || asked.elapsed() >= ASKING_INTERVAL || poll.remaining().is_zero() {
            return true;
        }
    }
    false
}
