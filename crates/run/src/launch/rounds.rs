//! After READY: driving a run's rounds, or leaving them to a board, which is a coordinator in a tab of its own.

use handover_agents::launch::Target;
use handover_display_core::process::Life;
use handover_display_core::{Error, ErrorKind, Host, Result, Surface, Tab, TabRecord, TabSpec};

use super::command::{environment_risk, plan_launch};
use super::host::choose_host;
use crate::directory::{Journal, Run};
use crate::rounds::{Driver, Halt, Manner};
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::{LaunchOptions, Report, attention, next, status};

/// Who sees the rounds through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attendance {
    Caller,
    /// The caller leaves them to a board.
    Leaves,
    /// The caller is that board.
    Board,
}

/// The rounds of a run that is held.
pub(super) struct Work<'a> {
    pub(super) site: &'a Site,
    pub(super) run: &'a Run,
    pub(super) record: &'a Record,
    pub(super) options: &'a LaunchOptions,
    pub(super) attendance: Attendance,
}

impl Work<'_> {
    /// `ready` is the report on the handshake, and `host` the one that was chosen for it, if any was.
    pub(super) async fn go_on(&self, ready: Report, host: Option<&Host>) -> Report {
        let Self { site, run, record, options, attendance } = *self;
        let halt = match Journal::of(run) {
            Ok(Some(journal)) if journal.rounds.ending.is_none() => match attendance {
                Attendance::Leaves => match self.open_board(host).await {
                    Ok(board) => {
                        return Report { board: Some(board), next: Some(next::wait_for_done(site, run)), ..ready };
                    }
                    Err(error) => Some(Halt::Trouble(error)),
                },
                _ => Driver::new(site, run, record, journal, self.manner()).drive().await,
            },
            Ok(_) => return ready,
            Err(error) => Some(Halt::Trouble(error)),
        };
        let mut report = status::after_work(site, run, record, halt).await;
        // Of what the handshake's report warned, this alone cannot be seen again.
        report.risks.extend(environment_risk(&site.context, options).filter(|risk| ready.risks.contains(risk)));
        if run.is_in_review() {
            report.next = Some(next::go_on(site, run, record));
        }
        if let Some(tab) = running_board(site, run).await.filter(|_| attendance == Attendance::Board) {
            let outcome = report.outcome.as_str().replace('_', " ");
            attention::notify(&tab, &format!("The review has ended: {outcome}"), &site.redactor()).await;
        }
        report
    }

    fn manner(&self) -> Manner {
        let resend = self.options.resend.iter().filter_map(|it| self.run.target_named(it).ok()).map(str::to_owned);
        let is_unattended = self.attendance == Attendance::Board;
        Manner { patience: self.options.blocked_timeout, is_unattended, resend: resend.collect() }
    }

    /// The board takes over once the caller lets go of the run.
    async fn open_board(&self, host: Option<&Host>) -> Result<Surface> {
        let Self { site, run, record, options, .. } = *self;
        let host = match host {
            Some(host) => host.clone(),
            None => {
                let nobody = Record { targets: Vec::new(), ..record.clone() };
                choose_host(site, &site.probe().await, options, &nobody, run).await?.host
            }
        };
        if !host.info().capabilities.shows_tabs {
            return Err(Error::new(ErrorKind::Unavailable, "no host that shows tabs is selected")
                .with_hint("run `launch` without --detach, and leave it running"));
        }
        let seconds = [options.timeout, options.blocked_timeout].map(|time| time.as_secs_f64().to_string());
        let own = [&site.voice.helper, "board", "--run-dir", &run.dir.to_string_lossy()].map(str::to_owned);
        let timeouts = ["--timeout", &seconds[0], "--blocked-timeout", &seconds[1]].map(str::to_owned);
        let spec = TabSpec::command(own.into_iter().chain(timeouts).chain(options.flags()));
        // It must find our state and the agents' records, and is no part of the caller's session.
        let like_a_receiver = plan_launch(site, run, &Target::named("demo"), record)?;
        let spec =
            like_a_receiver.remove.iter().fold(spec.inherit_env(&like_a_receiver.not_inherited), TabSpec::env_remove);
        let name = RunState::of(&site.context, run)?.board_name();
        let spec = spec.cwd(&record.cwd).through_shell(false).title(run.offer.title_of("board")).name(name);
        let mut board = host.open(spec.clone()).await?;
        // We hold the run, so an earlier board drives nothing, and may be on its way out.
        if !board.is_new() {
            board.close().await?;
            board = host.open(spec).await?;
        }
        Ok(board.surface().clone())
    }
}

/// The run's board, if it has one that is at work.
pub(crate) async fn running_board(site: &Site, run: &Run) -> Option<Tab> {
    let name = RunState::of(&site.context, run).ok()?.board_name();
    let tab = site.tab(&TabRecord::named(&site.context, &name).ok()??.surface).await.ok()?;
    // A program's end shows in the process table a moment before its tab has the status.
    (!tab.health().await.ok()?.has_ended() && tab.program_life() != Some(Life::Ended)).then_some(tab)
}
