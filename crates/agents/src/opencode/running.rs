//! Finding the opencodes that run, and following each.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Result, Vars, var};

use super::channel::Prompts;
use super::plugin::{Link, Request, socket_folder};
use super::records::{View, now};
use super::{activity, command};
use crate::live::{Activity, Address, Channel, Live, Reading, Sight, Source, State};
use crate::programs::file_name;

const NAME: &str = "opencode";
/// npm's package keeps the program under the last two.
const PROGRAMS: [&str; 3] = [NAME, ".opencode", "opencode.exe"];
const PATIENCE: Duration = Duration::from_millis(900);
/// After this long, a plugin that does not listen is taken not to have been loaded.
const TIME_TO_START: Duration = Duration::from_secs(60);

pub(crate) struct Interfaces;

impl Source for Interfaces {
    fn names(&self) -> (&'static str, &'static str) {
        (NAME, NAME)
    }

    /// `ses_`, and the digits that give its millisecond.
    fn id_length(&self) -> usize {
        13
    }

    fn may_be(&self, process_name: &str) -> bool {
        PROGRAMS.contains(&process_name)
    }

    fn follow(&mut self, process: &Process, vars: &Vars) -> Option<Box<dyn Live>> {
        let words = process.arguments();
        // A launcher has its interpreter first. With that variable the program is Bun, and runs a language server.
        let is_itself = self.may_be(file_name(words.first()?)) && var(vars, "BUN_BE_BUN").is_none();
        if !(is_itself && process.tty.is_some() && command::starts_interface(&words)) {
            return None;
        }
        Some(match socket_folder(vars).filter(|_| command::loads_plugins(&words, vars)) {
            Some(folder) => Box::new(Equipped::new(process, folder)),
            None => Box::new(Unequipped),
        })
    }

    fn channel(&self, address: &Address, vars: &Vars) -> Box<dyn Channel> {
        Box::new(Prompts::new(address, vars))
    }
}

/// One that was started without our plugin, and whose server nothing else can reach.
struct Unequipped;

#[async_trait]
impl Live for Unequipped {
    async fn look(&mut self) -> Reading {
        silent(Activity::unknown("it runs without our plugin"))
    }

    fn address(&self) -> Result<Address> {
        Err(Error::new(ErrorKind::Unsupported, "this opencode runs without our plugin, so it takes no messages")
            .with_hint("type in its tab, or launch one with `start --target opencode`, without `--pure` or `--mini`"))
    }
}

fn silent(activity: Activity) -> Reading {
    Reading { activity, sight: Sight::Silent, ..Reading::default() }
}

pub(super) struct Equipped {
    process: Process,
    folder: PathBuf,
    link: Link,
    has_answered: bool,
    /// What the last look found.
    session: Result<String>,
}

impl Equipped {
    pub(super) fn new(process: &Process, folder: PathBuf) -> Self {
        let link = Link::new(&folder, &process.id);
        Self { process: process.clone(), folder, link, has_answered: false, session: Err(no_session()) }
    }

    fn is_starting(&self) -> bool {
        !self.has_answered && self.process.age().is_some_and(|age| age < TIME_TO_START)
    }
}

#[async_trait]
impl Live for Equipped {
    async fn look(&mut self) -> Reading {
        match self.link.ask::<View>(Request::Look, PATIENCE).await {
            Ok(view) => {
                let activity = activity::of(&view, now());
                let (session, cwd) = view.session.map(|session| (session.id, session.directory)).unzip();
                (self.has_answered, self.session) = (true, session.clone().ok_or_else(no_session));
                Reading { session, cwd, activity, sight: Sight::Whole }
            }
            Err(error) => {
                self.session = Err(error.clone());
                match error.kind() {
                    ErrorKind::Gone if self.is_starting() => silent(Activity::new(State::Starting)),
                    ErrorKind::Gone => silent(Activity::unknown(error.to_string())),
                    // The screen of one that hangs is as stale as anything else.
                    _ => Reading { activity: Activity::unknown(error.to_string()), ..Reading::default() },
                }
            }
        }
    }

    fn address(&self) -> Result<Address> {
        let (process, home) = (self.process.id.clone(), self.folder.clone());
        Ok(Address { agent: NAME.into(), process, session: self.session.clone()?, home })
    }
}

/// A session that we began would have to replace the home screen, with any draft on it.
fn no_session() -> Error {
    Error::new(ErrorKind::Refused, "this opencode shows no session")
        .with_hint("in its tab, submit a first prompt or choose a session with /sessions")
}
