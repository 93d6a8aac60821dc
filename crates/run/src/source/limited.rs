//! A source that is at its usage limit, and would take its task up again after the reset, beside its successor.

use std::time::{Duration, SystemTime};

use handover_agents::Kind;
use handover_agents::limit::{Hold, moved_notice};
use handover_agents::sessions::Session;
use handover_roster::{Agent, Delivery, Follower, Message, Repository, State};
use handover_sys::process::ProcessId;
use handover_sys::text::printable_line;
use handover_sys::token::short_digest;
use handover_sys::{Error, ErrorKind, Result, Vars};

use crate::directory::Run;
use crate::site::Site;
use crate::state::{Limit, Moved};
use crate::{LaunchOptions, Outcome, Report, TargetReport, TargetState, files};

/// The longest that a report waits for the source's records to show the notice.
const NOTICE_TIMEOUT: Duration = Duration::from_secs(15);

/// The limit that `session` is at, by the roster's look at its agent or else by its transcript.
pub(crate) async fn limit_of(kind: &str, session: &str, seen: Option<&Agent>, vars: &Vars) -> Option<Limit> {
    let (agent, session, vars) = (kind.to_owned(), session.to_owned(), vars.clone());
    let process = seen.and_then(|seen| ProcessId::of(seen.pid));
    let shown = seen.filter(|seen| seen.state == State::Limited).map(|seen| (seen.since, seen.resets_at));
    let read = move || {
        let stored = Session::of_agent(&agent, &session, &vars);
        let (met_at, resets_at) = match shown {
            Some((since, resets_at)) => (since.unwrap_or_else(SystemTime::now), resets_at),
            None => (stored.as_ref()?.stopped_at_limit()?, None),
        };
        let progress = stored.and_then(|stored| stored.progress().ok()).unwrap_or_default();
        Some(Limit { agent, session, process, met_at, resets_at, progress })
    };
    tokio::task::spawn_blocking(read).await.ok()?
}

/// Keeps a limited source from going on by itself. This comes before the launch, which the caller may not outlive.
/// Returns the risk if that is not done.
pub(crate) async fn hold_if_limited(site: &Site, run: &Run, options: &LaunchOptions) -> Option<String> {
    let (vars, hop) = (site.context.vars(), run.offer.chain.last());
    let (kind, session) = hop.and_then(|hop| hop.agent.as_ref().zip(hop.session_id.as_ref()))?;
    // Long after a handover, a limit of its source is about other work.
    let is_new = !run.target_names().any(|name| run.has_answered(name)) && Moved::by(run, vars).is_none();
    if !is_new || executors(run).is_empty() {
        return None;
    }
    let source = site.roster().follow_session(session).await.ok().flatten();
    let limit = limit_of(kind, session, source.as_ref().map(Follower::last_seen), vars).await?;
    let directory = || Session::of_agent(kind, session, vars)?.directory.clone();
    let held = match options.is_confined && !Repository::of(&site.context).holds(directory().as_deref()) {
        true => Err(Error::new(ErrorKind::Refused, "its session is not of this repository, so it is left alone")),
        false => Hold::place(session, &went(run), vars).and_then(|()| Moved::new(limit).save(run, vars)),
    };
    held.err().map(|error| format!("the source may go on by itself after its usage limit: {error}"))
}

/// Once a launch has ended: tells a limited source where its work went, or gives that back if nobody took it.
pub(crate) async fn settle_limited(site: &Site, run: &Run, report: &mut Report) {
    let targets: Vec<_> = executors(run).into_iter().filter_map(|name| report.validation.targets.get(name)).collect();
    let is_out = |target: &&TargetReport| {
        target.state != TargetState::Unknown && (target.state.has_failed() || target.activity == Some(State::Limited))
    };
    if targets.iter().any(|target| target.markers.ready) || report.outcome == Outcome::Launched {
        if !report.source_closed
            && let Some(risk) = tell_limited(site, run).await
        {
            report.risks.push(risk);
            // The caller has the report in any case, and `status` finds the risk again.
            let _ = report.save();
        }
    } else if targets.iter().all(is_out) {
        report.risks.extend(Moved::undo(run, site.context.vars()).err().map(|error| error.with_remedy()));
    }
}

/// Tells a limited source that is still open where its work went, once. Returns what is left as a risk.
pub(crate) async fn tell_limited(site: &Site, run: &Run) -> Option<String> {
    let vars = site.context.vars();
    let mut moved = Moved::by(run, vars).filter(|moved| moved.risk.is_none())?;
    let mut source = site.roster().follow_session(&moved.limit.session).await.ok()??;
    let kind = Kind::named(&moved.limit.agent);
    let told = match would_wake(source.last_seen(), &moved.limit, kind) {
        true => "was not told where the work went, as its limit has reset and a message would start a turn".to_owned(),
        false => send_notice(&mut source, run).await.unwrap_or_else(|error| {
            format!("may not know where the work went ({})", site.redactor().text(error.message()))
        }),
    };
    let prospect = match kind.filter(|kind| kind.goes_on_within().is_some()).map(Kind::hooks) {
        Some(Some(_)) => "; after the reset it goes on by itself, unless the hooks of `install --hooks` run in it",
        Some(None) => "; after the reset it goes on by itself, unless Esc ends its turn",
        None => "",
    };
    let name = source.last_seen().name.clone();
    moved.risk = Some(format!("the source, {name}, met its usage limit and is still open. It {told}{prospect}"));
    // Without the record, a later launch finds the message by its id.
    let _ = moved.save(run, vars);
    moved.risk
}

/// Whether a message would give the model a turn that it does not otherwise get, with the old task still unanswered.
fn would_wake(source: &Agent, limit: &Limit, kind: Option<Kind>) -> bool {
    let grace = kind.and_then(Kind::goes_on_within).unwrap_or_default();
    match source.resets_at.or(limit.resets_at) {
        Some(reset) => reset.elapsed().is_ok_and(|since| since >= grace),
        None => source.state == State::Idle,
    }
}

async fn send_notice(source: &mut Follower, run: &Run) -> Result<String> {
    let mut message = Message::new(moved_notice(&went(run)));
    message.id = Some(format!("moved-{}", short_digest(&run.offer.token, 16)));
    message.timeout = NOTICE_TIMEOUT;
    let told = source.tell(&message).await?;
    match told.setback {
        None => Ok("was told where the work went".to_owned()),
        Some(_) if told.delivery == Some(Delivery::Held) => {
            Ok("asks you before it takes the message that says where the work went".to_owned())
        }
        Some(setback) => Err(setback.error),
    }
}

/// A reviewer takes no work away.
fn executors(run: &Run) -> Vec<&str> {
    run.offer.targets.iter().filter(|target| target.executes()).map(|target| target.name.as_str()).collect()
}

fn went(run: &Run) -> String {
    let (names, brief) = (executors(run).join(" and "), run.brief_path());
    let brief = printable_line(files::path_text(&brief).unwrap_or_default());
    format!("At its usage limit, this session's work was handed over to {names}, with the brief {brief}.")
}
