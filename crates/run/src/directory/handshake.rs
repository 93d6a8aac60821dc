//! The steps that change a run: ACK, CONFIRM, READY, dropping a target, and aborting.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_agents::running::source_session;
use handover_brief::handed::MAX_RUN_FILE_BYTES;
use handover_brief::{GitFacts, MAX_BYTES};
use handover_display_core::{Context, Error, ErrorKind, Result};
use handover_sys::files::{failed, make_folder_below, open_own, read_regular, remove_file};
use handover_sys::{Held, Lock};
use serde_json::Value;

use super::markers::{Abortion, Ack, Author, Confirmation, Ready, Statement, is_placeholder};
use super::run::{Run, TARGETS, replaced};
use super::validation::fault;
use super::{Handshake, Logged};
use crate::files;
use crate::jobs::Answerer;

/// A step holds the lock for a few small reads and one write.
const STEP_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// What a receiver says, and where it says that it is.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Answer {
    /// Its name.
    pub target: String,
    /// Its understanding of the work.
    pub summary: String,
    /// What it will do first.
    pub next_action: String,
    /// The code at the end of the brief.
    pub receipt: Option<String>,
    /// The offer that its prompt came from.
    pub offer: Option<String>,
    /// Its cmux workspace.
    pub workspace: Option<String>,
    /// Its cmux surface.
    pub surface: Option<String>,
}

impl Answer {
    /// The answer of `target`, with its two texts. A run that `start` made also needs the `receipt`.
    pub fn new(target: impl Into<String>, summary: impl Into<String>, next_action: impl Into<String>) -> Self {
        Self { target: target.into(), summary: summary.into(), next_action: next_action.into(), ..Self::default() }
    }
}

/// A marker that is now valid.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Marked {
    /// Whose it is; empty for the confirmation.
    pub target: String,
    /// Its file.
    pub path: PathBuf,
    /// Whether it was there already.
    pub reused: bool,
}

fn author(context: &Context, workspace: Option<&str>, surface: Option<&str>) -> Author {
    let or_variable = |flag: Option<&str>, name| flag.or(context.var(name)).unwrap_or_default().to_owned();
    Author {
        host: files::host_name(),
        pid: context.pid(),
        cmux_workspace: or_variable(workspace, "CMUX_WORKSPACE_ID"),
        cmux_surface: or_variable(surface, "CMUX_SURFACE_ID"),
    }
}

pub(super) fn check_text(flag: &str, text: &str, must_say_something: bool) -> Result<()> {
    if must_say_something && is_placeholder(text) {
        return Err(Error::invalid(
            format!("{flag} is blank or a placeholder"),
            "say it in your own words, in one line",
        ));
    }
    if text.len() > MAX_BYTES / 16 {
        return Err(Error::invalid(format!("{flag} is over the limit of 256 KiB"), "say it in one line"));
    }
    Ok(())
}

impl Run {
    /// As [`load`](Self::load), for a receiver whose project may have been renamed since its prompt was written.
    pub fn load_to_answer(dir: &Path, answer: &Answer, context: &Context) -> Result<Self> {
        Self::load_offered(dir, answer.offer.as_deref(), context)
    }

    pub(super) fn load_offered(dir: &Path, offer: Option<&str>, context: &Context) -> Result<Self> {
        let moved = || {
            let tails = dir.ancestors().filter_map(|above| dir.strip_prefix(above).ok()).skip(1).collect::<Vec<_>>();
            let places = context.cwd().ancestors().flat_map(|folder| tails.iter().map(move |tail| folder.join(tail)));
            places.filter_map(|place| Self::load(&place).ok()).find(|run| offer == Some(&run.offer.short_id()))
        };
        Self::load(&context.cwd().join(dir)).or_else(|error| moved().ok_or(error))
    }

    /// Records that a receiver has read the brief.
    pub async fn ack(&self, context: &Context, answer: &Answer) -> Result<Marked> {
        let statement = self.statement(context, answer, "acknowledged", true).await?;
        let target = statement.target.clone();
        let (_lock, run) = self.lock_for(&target).await?;
        let (path, ack) = (run.ack_path(&target), Ack { statement, acknowledged_at: files::now() });
        let reused = run.read_ack(&target).is_ok_and(|earlier| earlier.digest() == ack.digest());
        if !reused {
            files::write_json(&path, &ack)?;
            // Its READY followed a confirmation of other words. The other targets' still stand.
            if run.offer.handshake == Handshake::Verified {
                remove_file(&run.ready_path(&target))?;
            }
            run.log(Logged::TargetAck { target: &target });
        }
        Ok(Marked { target, path, reused })
    }

    /// Records that a receiver has the work. In verified mode the source must have confirmed.
    pub async fn ready(&self, context: &Context, answer: &Answer) -> Result<Marked> {
        let is_fast = self.offer.handshake == Handshake::Fast;
        let statement = self.statement(context, answer, "ready", is_fast).await?;
        let target = statement.target.clone();
        let (_lock, run) = self.lock_for(&target).await?;
        let unconfirmed = |fault| {
            let message = format!("the source has not confirmed: source-confirmed.json {fault}");
            Error::new(ErrorKind::Refused, message).with_hint("run `ack` first, then `ready --wait`").retryable()
        };
        let confirmed = || run.current_confirmation(&run.read_acks()).map_err(unconfirmed);
        let saw_source_confirmed_at = if is_fast { String::new() } else { confirmed()?.confirmed_at };
        let path = run.ready_path(&target);
        files::write_json(&path, &Ready { statement, ready_at: files::now(), saw_source_confirmed_at })?;
        run.log(Logged::TargetReady { target: &target });
        Ok(Marked { target, path, reused: false })
    }

    /// Confirms the current ACKs, or returns what is wrong with them.
    pub async fn confirm(
        &self,
        context: &Context,
        workspace: Option<&str>,
        surface: Option<&str>,
    ) -> Result<Result<Marked, Vec<String>>> {
        let (_lock, run) = self.lock().await?;
        let acks = run.read_acks();
        let errors: Vec<_> =
            acks.iter().filter_map(|(target, ack)| fault(&format!("{target}: ack.json"), ack)).collect();
        if !errors.is_empty() {
            run.log(Logged::SourceConfirmFailed { errors: &errors });
            return Ok(Err(errors));
        }
        let (path, reused) = (run.confirmation_path(), run.current_confirmation(&acks).is_ok());
        if !reused {
            let valid = || acks.iter().filter_map(|(target, ack)| Some((target.to_string(), ack.as_ref().ok()?)));
            let mut confirmed_by = author(context, workspace, surface);
            if confirmed_by.cmux_surface.is_empty() {
                confirmed_by.cmux_workspace.clone_from(&run.offer.source.cmux_workspace);
                confirmed_by.cmux_surface.clone_from(&run.offer.source.cmux_surface);
            }
            let confirmation = Confirmation {
                stamp: run.stamp("confirmed"),
                // Every READY quotes this time, so confirming again keeps it.
                confirmed_at: run.read_confirmation().map_or_else(|_| files::now(), |earlier| earlier.confirmed_at),
                targets: valid().map(|(target, _)| target).collect(),
                acknowledged_at: valid().map(|(target, ack)| (target, ack.acknowledged_at.clone())).collect(),
                ack_sha256: valid().map(|(target, ack)| (target, ack.digest())).collect(),
                confirmed_by,
            };
            files::write_json(&path, &confirmation)?;
            run.log(Logged::SourceConfirmed { targets: run.target_names().collect() });
        }
        Ok(Ok(Marked { target: String::new(), path, reused }))
    }

    /// Removes what an earlier receiver said, so that its successor must answer for itself.
    pub(crate) async fn clear_markers(&self, target: &str) -> Result<()> {
        let _lock = self.lock().await?;
        remove_file(&self.ready_path(target))?;
        remove_file(&self.ack_path(target))
    }

    /// Takes targets out of the offer, so that the run can be complete without them.
    pub(crate) async fn drop_targets(&self, targets: &[&str]) -> Result<Self> {
        let (_lock, mut run) = self.lock().await?;
        if run.target_names().all(|name| targets.contains(&name)) {
            let hint = "to give up the whole run, use `abort`";
            return Err(Error::invalid("that would leave the run with no target", hint));
        }
        run.offer.dropped_targets.extend(targets.iter().map(|target| target.to_string()));
        // Edited as JSON, to keep every key that we do not read.
        let path = run.dir.join("handoff.json");
        let edit = || -> std::io::Result<Value> {
            let mut offer: serde_json::Map<_, _> = serde_json::from_str(&read_regular(&path, MAX_RUN_FILE_BYTES)?)?;
            if let Some(Value::Array(offered)) = offer.get_mut("targets") {
                offered.retain(|target| !target["name"].as_str().is_some_and(|name| targets.contains(&name)));
            }
            offer.insert("dropped_targets".to_owned(), run.offer.dropped_targets.clone().into());
            Ok(offer.into())
        };
        files::write_json(&path, &edit().map_err(failed("read", &path))?)?;
        targets.iter().for_each(|target| run.log(Logged::TargetDropped { target }));
        run.reloaded()
    }

    /// After this, no marker is accepted and the run is never complete.
    pub(crate) async fn mark_aborted(&self) -> Result<()> {
        if !self.is_aborted() {
            let _lock = self.step_lock().await?;
            let path = self.abort_path();
            // An empty file says as much, and fits on a full disk.
            files::write_json(&path, &Abortion { stamp: self.stamp("aborted"), aborted_at: files::now() })
                .or_else(|error| open_own(&path).map(drop).map_err(|_| error))?;
            self.log(Logged::Aborted);
        }
        Ok(())
    }

    /// Checks an answer's target, offer and receipt, and its texts if they must show understanding.
    pub(super) fn check_answer(&self, answer: &Answer, must_understand: bool) -> Result<(&str, String)> {
        let target = self.addressee(&answer.target, answer.offer.as_deref())?;
        check_text("--summary", &answer.summary, must_understand)?;
        check_text("--next-action", &answer.next_action, must_understand)?;
        Ok((target, self.receipt(target, answer, must_understand)?))
    }

    /// The target that `written` names, if the offer that its prompt came from still stands.
    pub(super) fn addressee(&self, written: &str, offer: Option<&str>) -> Result<&str> {
        self.refuse_if_aborted()?;
        if offer.is_some_and(|offer| offer != self.offer.short_id()) {
            return Err(replaced());
        }
        self.target_named(written)
    }

    async fn statement(&self, context: &Context, answer: &Answer, status: &str, is_first: bool) -> Result<Statement> {
        let (target, receipt) = self.check_answer(answer, is_first)?;
        let caller = context.clone();
        let git = tokio::task::spawn_blocking(move || GitFacts::take(caller.cwd(), caller.vars()).snapshot);
        let answered_by = Answerer::of_caller(context);
        Ok(Statement {
            stamp: self.stamp(status),
            target: target.to_owned(),
            // Schema 1 wants the offer's directory here. Where the receiver really is shows in `git`.
            cwd: self.offer.cwd.clone(),
            git: git.await.unwrap_or_default(),
            summary: answer.summary.clone(),
            next_action: answer.next_action.clone(),
            receipt,
            answered_in: source_session(context.vars()).filter(|_| answered_by.is_none()).map(str::to_owned),
            answered_by,
            author: author(context, answer.workspace.as_deref(), answer.surface.as_deref()),
        })
    }

    /// The code given now, or with the target's first marker.
    fn receipt(&self, target: &str, answer: &Answer, is_needed: bool) -> Result<String> {
        let refuse = |message| {
            let hint =
                format!("read {} to its last line, and pass that code as --receipt", self.brief_path().display());
            Err(Error::new(ErrorKind::Refused, message).with_hint(hint))
        };
        if let Some(given) = &answer.receipt {
            let code = given.trim().trim_start_matches("Receipt:").trim().to_lowercase();
            return if self.is_receipt(&code) { Ok(code) } else { refuse("the receipt is wrong") };
        }
        let earlier = self.read_ack(target).map(|ack| ack.statement.receipt);
        match earlier.or_else(|_| self.read_ready(target).map(|ready| ready.statement.receipt)).unwrap_or_default() {
            code if code.is_empty() && is_needed && self.offer.receipt_required => refuse("this run needs a receipt"),
            code => Ok(code),
        }
    }

    pub(crate) async fn lock_for(&self, target: &str) -> Result<(Held, Self)> {
        let (lock, run) = self.lock().await?;
        // If the project has just moved, the answer must fail, and not land in a new folder at the old path.
        make_folder_below(&run.dir, &[TARGETS, run.target_named(target)?])?;
        Ok((lock, run))
    }

    /// Keeps other steps out, and returns the run as it is then.
    async fn lock(&self) -> Result<(Held, Self)> {
        let lock = self.step_lock().await?;
        let run = self.reloaded()?;
        run.refuse_if_aborted()?;
        Ok((lock, run))
    }

    pub(crate) async fn step_lock(&self) -> Result<Held> {
        let path = self.dir.join(".handshake.lock");
        let busy = || Error::new(ErrorKind::Conflict, format!("another process holds {}", path.display()));
        Lock::file(&path).wait(STEP_LOCK_TIMEOUT).await?.ok_or_else(|| busy().with_hint("try again").retryable())
    }
}
