//! Closing the source: last, and only on evidence.

use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Finding, Health, HungUp, Poll, Result, Surface, Tab};

use super::identify::{tab_digest, why_unproven};
use super::occupant::why_occupied;
use crate::directory::{Logged, Run};
use crate::observer::{Depth, Observer, Presence, Receiver};
use crate::site::Site;
use crate::state::{Record, RunState, Source};
use crate::status::inspect;
use crate::{Event, Outcome, Report, attention};

const GONE_TIMEOUT: Duration = Duration::from_secs(10);

/// One attempt to close a run's source.
pub(crate) struct Closing<'a> {
    pub(crate) site: &'a Site,
    pub(crate) run: &'a Run,
    pub(crate) record: Record,
    pub(crate) delay: Duration,
    /// Holds back unless the user can switch from the source to a receiver.
    pub(crate) needs_receiver_beside: bool,
    /// The tab that the caller says the source is.
    pub(crate) named: Option<&'a str>,
}

fn left_open<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Refused, reason))
}

impl Closing<'_> {
    /// Closes the source if everything allows it, and writes what happened into `report` and `report.json`.
    pub(crate) async fn close(mut self, report: &mut Report) {
        let mut hung_up = None;
        let result = self.try_close(report, &mut hung_up).await;
        let (workspace, surface) = self.logged_place();
        report.source_closed = result.is_ok();
        match result {
            Ok(reason) => {
                self.run.log(Logged::SourceCloseComplete { workspace, surface });
                report.source_close_reason = reason.to_owned();
                report.next.take_if(|_| report.outcome == Outcome::Complete);
            }
            Err(error) => {
                let reason = error.with_remedy();
                self.run.log(Logged::SourceCloseFailed { workspace, surface, reason: &reason });
                if let Ok(mut now) = inspect(self.site, self.run).await {
                    let earlier: Vec<_> =
                        report.risks.iter().filter(|risk| !now.risks.contains(risk)).cloned().collect();
                    now.risks.extend(earlier);
                    *report = now;
                }
                if report.validation.complete {
                    report.outcome = Outcome::SourceLeftOpen;
                    report.next = Some(self.site.voice.command_line("close-current", self.run, &["--execute"]));
                }
                (report.source_closed, report.source_close_reason) = (false, reason);
            }
        }
        let _ = report.save();
        // Only now: Claude Code kills its tool calls as it ends, and this may be one.
        if let Some(source) = hung_up
            && let Err(error) = source.end().await
        {
            self.site.voice.tell(Event::Warning(error.with_remedy()));
        }
    }

    /// The error says why the source stays open.
    async fn try_close(&mut self, report: &mut Report, hung_up: &mut Option<HungUp>) -> Result<&'static str> {
        let state = RunState::of(&self.site.context, self.run)?;
        let (source, is_own) = self.permitted_tab().await?;
        if source.health().await? == Health::Gone {
            return match source.host().resolve(source.surface().id()).await {
                Ok(_) if !self.record.source_close_sent => left_open("the source's id now names another terminal"),
                _ => Ok("the source was closed already"),
            };
        }
        let successor = self.check_evidence(&state, &source, is_own).await?;
        self.site.voice.tell(Event::SourceCloseScheduled(self.delay));
        // The pause that the caller asked for. Nothing is assumed from it: all is checked again.
        tokio::time::sleep(self.delay).await;
        self.permitted_tab().await?;
        if source.health().await? == Health::Gone {
            return left_open("the source is no longer the same terminal");
        }
        // The user's keys must not reach a new agent unless they were going to the source.
        let has_focus = source.has_focus().await == Ok(true);
        let can_follow = has_focus && source.host().info().capabilities.focus;
        // Before the last check, so that a slow host puts no time between that and the close.
        if let Some((name, tab)) = successor.filter(|_| !can_follow)
            && tab.has_focus().await != Ok(true)
        {
            attention::notify(&tab, &format!("{name} has taken over the work"), &self.site.redactor()).await;
        }
        let successor = self.check_evidence(&state, &source, is_own).await?.filter(|_| can_follow);

        report.source_close_reason = "the source was being closed when this report was saved".to_owned();
        report.save()?;
        if self.record.source.surface().is_none() {
            self.record.source = Source::Named { surface: source.surface().clone(), foreground: None };
        }
        self.record.source_close_sent = true;
        state.save(&self.record)?;
        let (workspace, surface) = self.logged_place();
        self.run.log(Logged::SourceCloseRequested { workspace, surface });
        if let Some((_, successor)) = successor {
            // A courtesy, which not every host can do.
            let _ = successor.focus().await;
        }
        self.site.voice.tell(Event::ClosingSource);
        *hung_up = Some(source.hang_up().await?);
        let poll = Poll::within(GONE_TIMEOUT);
        loop {
            match source.health().await {
                Ok(Health::Gone) => return Ok("every target was ready"),
                // An error too: the hang-up of our own tab also ends a host's client that we are starting just then.
                _ if poll.again().await => {}
                health => return health.and(left_open("the host accepted the close, but the tab is still there")),
            }
        }
    }

    /// The source's tab if this caller may close it, and whether the caller is in it.
    async fn permitted_tab(&self) -> Result<(Tab, bool)> {
        let findings = self.site.probe().await;
        let own = findings.iter().find_map(Finding::own_tab);
        let named = match self.named {
            Some(id) => Some(self.site.find_tab(&findings, id).await?.surface().clone()),
            None => None,
        };
        let surface = match (&self.record.source, own) {
            (Source::Proven { surface, .. } | Source::Named { surface, .. }, _) => surface,
            (Source::Unproven { .. }, Some(own)) if self.is_offered_from(own, named.as_ref()) => own,
            (Source::Unproven { reason }, Some(_)) => {
                return left_open(format!("{reason}, and nothing shows that the caller's tab is the source"));
            }
            (Source::Unproven { .. }, None) => return left_open(why_unproven(&self.site.context, &findings)),
        };
        if named.is_some_and(|named| named != *surface) {
            return left_open("--surface names another tab than the source");
        }
        Ok((self.site.tab(surface).await?, own == Some(surface)))
    }

    /// Whether the offer, or else the caller's flag, says that the source is the caller's own tab.
    fn is_offered_from(&self, own: &Surface, named: Option<&Surface>) -> bool {
        let offered = &self.run.offer.source;
        if !offered.tab_digest.is_empty() {
            return offered.tab_digest == tab_digest(&self.site.context);
        }
        // A short id, such as tmux's, could be guessed by a repository that ships a run.
        let is_full_id = offered.cmux_surface.len() >= 32;
        if is_full_id { offered.cmux_surface.eq_ignore_ascii_case(own.id()) } else { named == Some(own) }
    }

    /// Checks the run, its receivers and who is in the source, and returns a target that the user can switch to.
    async fn check_evidence(&self, state: &RunState, source: &Tab, is_own: bool) -> Result<Option<(String, Tab)>> {
        if self.record.source_holds_other_session {
            return left_open("the brief is of another session than that of the agent in the source's tab");
        }
        let run = self.run.reloaded()?;
        let observer = Observer::new(self.site, Some(state), Some(&run));
        let mut beside = None;
        // Hosts are asked first. The second round asks only the process table, so it is quick and leaves no gap.
        for depth in [Depth::Tab, Depth::Process] {
            for name in run.target_names() {
                let seen = observer.look(&self.record.target(name), depth).await;
                let surface = seen.receiver.as_ref().and_then(Receiver::surface);
                if surface == Some(source.surface()) {
                    return left_open(format!("that tab is the receiver {name}"));
                }
                if !seen.standing.lets_the_source_close() && seen.standing.presence != Presence::NotLaunched {
                    let has_ended = seen.standing.presence == Presence::Ended;
                    let verdict = if has_ended { "is no longer running" } else { "cannot be counted on" };
                    let why = seen.why_not_at_work().unwrap_or_default();
                    return left_open(format!("the receiver {name} {verdict}: {why}"));
                }
                if let Some(surface) = surface.filter(|_| depth == Depth::Tab && beside.is_none())
                    && source.is_beside(surface).await?
                {
                    beside = seen.receiver.map(|receiver| (name.to_owned(), receiver));
                }
            }
        }
        if let Some(error) = run.validate().errors.first() {
            return left_open(format!("the run is not complete: {error}"));
        }
        if self.needs_receiver_beside && beside.is_none() {
            return left_open("no receiver is in the source's session, so closing it would leave nothing in view");
        }
        match why_occupied(self.site, &self.record.source, source, is_own).await {
            Some(reason) => left_open(reason),
            None => Ok(beside.and_then(|(name, receiver)| Some((name, receiver.tab?.ok()?)))),
        }
    }

    fn logged_place(&self) -> (&str, &str) {
        let offered = &self.run.offer.source;
        (&offered.cmux_workspace, self.record.source.surface().map_or(&offered.cmux_surface, Surface::id))
    }
}

pub(crate) async fn close(site: &Site, run: &Run, delay: Duration, id: Option<&str>) -> Result<Report> {
    let mut report = inspect(site, run).await?;
    if report.validation.complete {
        let record = Record::of(&site.context, run);
        Closing { site, run, record, delay, needs_receiver_beside: false, named: id }.close(&mut report).await;
    }
    Ok(report)
}
