//! All the agents that are being followed, and finding new ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use futures_util::future::join_all;
use handover_agents::census::Census;
use handover_sys::Result;

use crate::enrolment::{Enrolled, files_of_all};
use crate::member::{Depth, Member};
use crate::site::Site;

#[derive(Debug, Default)]
pub(crate) struct Roll {
    pub(crate) members: Vec<Member>,
    census: Census,
    /// The enrolments that have been taken up, each with the time of its file.
    enrolled: HashMap<PathBuf, Option<SystemTime>>,
}

impl Roll {
    /// Those that run now, with their names and sessions. No screen is read.
    pub(crate) async fn called(site: &Site) -> Result<Self> {
        let mut roll = Self::default();
        roll.call(site).await?;
        Ok(roll.named(site).await)
    }

    /// The same without the receivers' tabs, so that no host is asked and no file changes.
    pub(crate) async fn without_hosts(site: &Site) -> Result<Self> {
        let mut roll = Self::default();
        roll.add_newcomers(site)?;
        for file in files_of_all(site) {
            let written = time_of(&file);
            Enrolled::without_tab(site, file).into_iter().for_each(|enrolled| roll.take_up(enrolled, written));
        }
        Ok(roll.named(site).await)
    }

    async fn named(mut self, site: &Site) -> Self {
        join_all(self.members.iter_mut().map(|member| member.look(site, Depth::Records))).await;
        self.members.retain(|member| !member.seen.name.is_empty());
        self
    }

    /// Adds those that have started since the last call. A receiver and its agent are one member.
    pub(crate) async fn call(&mut self, site: &Site) -> Result<()> {
        site.require_sight()?;
        self.add_newcomers(site)?;
        let files = files_of_all(site);
        self.enrolled.retain(|file, _| files.binary_search(file).is_ok());
        for file in files {
            let written = time_of(&file);
            if self.enrolled.get(&file) != Some(&written)
                && let Some(enrolled) = Enrolled::load(site, file).await
            {
                self.take_up(enrolled, written);
            }
        }
        Ok(())
    }

    fn add_newcomers(&mut self, site: &Site) -> Result<()> {
        let known = self.members.len();
        for found in self.census.newcomers(site.context.vars())? {
            match self.members[..known].iter_mut().find(|member| member.awaits(&found)) {
                Some(member) => member.identify(found),
                None => self.members.push(Member::of_found(found)),
            }
        }
        Ok(())
    }

    fn take_up(&mut self, enrolled: Enrolled, written: Option<SystemTime>) {
        self.enrolled.insert(enrolled.file.clone(), written);
        let is_it = |member: &&mut Member| {
            enrolled.is(&member.process) || member.enrolled.as_ref().is_some_and(|own| own.is(&enrolled.anchor))
        };
        let Some(member) = self.members.iter_mut().find(is_it) else {
            return self.members.push(Member::of_enrolled(enrolled));
        };
        // An agent that has taken over several runs goes by its latest.
        let earlier = member.enrolled.as_ref().and_then(|own| *self.enrolled.get(&own.file)?);
        if earlier <= written {
            member.enrol(enrolled);
        }
    }
}

fn time_of(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
