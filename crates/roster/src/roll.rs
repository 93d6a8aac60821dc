//! All the agents that are being followed, and finding new ones.

use std::collections::HashMap;
use std::path::PathBuf;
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
    /// Those that run now, with their names and sessions. No host is asked.
    pub(crate) async fn called(site: &Site) -> Result<Self> {
        let mut roll = Self::default();
        roll.call(site).await?;
        roll.look(site, Depth::Records).await;
        roll.members.retain(|member| !member.seen.name.is_empty());
        Ok(roll)
    }

    /// Adds those that have started since the last call. A receiver and its agent are one member.
    pub(crate) async fn call(&mut self, site: &Site) -> Result<()> {
        site.require_sight()?;
        for found in self.census.newcomers(site.context.vars())? {
            match self.members.iter_mut().find(|member| member.awaits(&found)) {
                Some(member) => member.identify(found),
                None => self.members.push(Member::of_found(found)),
            }
        }
        let files = files_of_all(site);
        self.enrolled.retain(|file, _| files.binary_search(file).is_ok());
        for file in files {
            let written = file.metadata().and_then(|file| file.modified()).ok();
            if self.enrolled.get(&file) == Some(&written) {
                continue;
            }
            let Some(enrolled) = Enrolled::load(site, file.clone()).await else { continue };
            self.enrolled.insert(file, written);
            self.take_up(enrolled, written);
        }
        Ok(())
    }

    fn take_up(&mut self, enrolled: Enrolled, written: Option<SystemTime>) {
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

    /// Looks at all of them side by side.
    pub(crate) async fn look(&mut self, site: &Site, depth: Depth) {
        join_all(self.members.iter_mut().map(|member| member.look(site, depth))).await;
    }
}
