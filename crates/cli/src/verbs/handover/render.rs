//! Reports, for people.

use std::io::stdout;
use std::path::{Path, PathBuf};

use handover_run::{Ending, Outcome, Plan, Report, RoundReport, RunSummary, State, TargetReport, TargetState};
use handover_sys::text::{printable_line, shortened};

use crate::ops::prune;
use crate::verbs::output::{Colour, Exit, indented, paint, span};

/// How many characters of a receiver's words are shown. JSON has them all.
const QUOTED: usize = 300;

pub(super) fn exit_of(report: &Report) -> Exit {
    match report.outcome {
        Outcome::Complete | Outcome::Launched => Exit::Done,
        Outcome::InReview if report.board.is_some() => Exit::Done,
        Outcome::NotApproved => Exit::NotApproved,
        Outcome::SourceLeftOpen => Exit::SourceLeftOpen,
        Outcome::ArtifactOnly => Exit::ArtifactOnly,
        Outcome::Blocked => Exit::Blocked,
        _ => Exit::Failed,
    }
}

fn field(label: &str, value: impl AsRef<str>) -> String {
    format!("{:12}{}", format!("{label}:"), printable_line(value.as_ref()))
}

pub(super) fn report(report: &Report) -> String {
    let (colour, headline) = match report.outcome {
        Outcome::Complete | Outcome::NotApproved if let Some(ending) = report.reviewed.ending => headline_of(ending),
        Outcome::Complete => (Colour::Green, "Handover complete"),
        Outcome::InReview => (Colour::Yellow, "In review"),
        Outcome::Launched => (Colour::Green, "Every receiver is launched"),
        Outcome::SourceLeftOpen => (Colour::Yellow, "Handover complete, but the source stays open"),
        Outcome::ArtifactOnly => (Colour::Yellow, "The package is written, and nothing was launched"),
        Outcome::Blocked if report.validation.targets.values().any(is_blocked_by_a_limit) => {
            (Colour::Yellow, "A receiver has met its usage limit")
        }
        Outcome::Blocked => (Colour::Yellow, "A receiver is waiting on a person"),
        Outcome::Aborted => (Colour::Red, "Handover aborted"),
        _ => (Colour::Red, "Handover incomplete"),
    };
    let validation = &report.validation;
    let mut lines = vec![paint(&stdout(), colour, headline), field("Run", validation.run_dir.to_string_lossy())];
    lines.extend(report.backend.iter().map(|backend| field("Backend", backend)));
    lines.extend(validation.targets.iter().flat_map(|(name, target)| target_lines(name, target)));
    lines.extend(report.reviewed.rounds.iter().filter(|round| !round.verdicts.is_empty()).map(round_line));
    if report.chain.len() > 1 {
        let sources: Vec<_> = report.chain.iter().map(|hop| hop.agent.as_deref().unwrap_or("a shell")).collect();
        lines.push(field("Came from", sources.join(" → ")));
    }
    // Once the work is under way, a handshake that went well is old news.
    let is_of_work = !report.reviewed.rounds.is_empty() && validation.complete && report.board.is_none();
    lines.extend((validation.complete && !is_of_work).then(|| field("Validation", "every marker is valid")));
    let errors = validation.errors.iter().filter(|_| !validation.aborted);
    lines.extend(errors.map(|error| field("Validation", error)));
    let source = if report.source_closed { "closed" } else { "open" };
    let tells_of_source = !is_of_work || report.source_closed || report.outcome == Outcome::SourceLeftOpen;
    lines.extend(tells_of_source.then(|| field("Source", format!("{source} ({})", report.source_close_reason))));
    lines.extend(report.board.iter().map(|_| field("Board", "the rounds go on in a tab of their own")));
    lines.extend(validation.drift.iter().map(|drift| field("Drift", drift)));
    lines.extend(report.risks.iter().map(|risk| field("Risk", risk)));
    lines.extend(report.next.iter().map(|next| field("Next", next)));
    lines.join("\n")
}

fn headline_of(ending: Ending) -> (Colour, &'static str) {
    match ending {
        Ending::Approved => (Colour::Green, "Approved"),
        Ending::Block => (Colour::Red, "Not approved: the work is blocked until a person has decided"),
        Ending::TreeChanged => (Colour::Yellow, "Not approved: the tree is no longer the one that was reviewed"),
        Ending::SameTree => (Colour::Red, "Not approved: changes were asked twice of the same tree"),
        Ending::OutOfRounds => (Colour::Red, "Not approved: the rounds are used up"),
        _ => (Colour::Yellow, "Not approved: the findings are to be mended first"),
    }
}

fn round_line(round: &RoundReport) -> String {
    let verdicts: Vec<_> = round.verdicts.iter().map(|(name, verdict)| format!("{name}: {verdict}")).collect();
    let remark = if round.tree_changed { " (the tree changed meanwhile)" } else { "" };
    field(&format!("Round {}", round.round), verdicts.join(", ") + remark)
}

/// The head of a board.
pub(super) fn cast(report: &Report) -> String {
    let with_role = |(name, target): (_, &TargetReport)| Some(format!("{name} ({})", target.role?));
    let names: Vec<_> = report.validation.targets.iter().filter_map(with_role).collect();
    let closing = "Closing this tab stops the rounds, and `launch` goes on with them.\n";
    [field("Review", &report.validation.run_id), field("Targets", names.join(", ")), closing.to_owned()].join("\n")
}

fn is_blocked_by_a_limit(target: &TargetReport) -> bool {
    target.state == TargetState::Blocked && target.activity == Some(State::Limited)
}

fn target_lines(name: &str, target: &TargetReport) -> Vec<String> {
    let reason = target.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let mut lines = vec![field("Target", format!("{name}: {}{reason}", target.state.as_str().replace('_', " ")))];
    lines.extend(target.activity.map(|activity| field("  agent", activity.as_str())));
    lines.extend(target.summary.iter().map(|summary| field("  summary", shortened(summary, QUOTED))));
    let next_action = target.next_action.iter().filter(|_| target.done.is_none());
    lines.extend(next_action.map(|action| field("  will do", shortened(action, QUOTED))));
    lines.extend(target.done.iter().map(|done| field("  done", shortened(&done.summary, QUOTED))));
    if let Some(command) = &target.command {
        lines.push(match target.state {
            // On a line of its own, to be copied whole.
            TargetState::NotLaunched => format!("  Run this in another terminal:\n    {}", printable_line(command)),
            _ => field("  command", command),
        });
    }
    lines.extend(target.why_no_split.iter().map(|why| field("  no split", why)));
    lines.extend(target.why_unseen.iter().map(|why| field("  unseen", why)));
    lines.extend(target.attach.iter().map(|attach| field("  to see", attach)));
    lines.extend(target.screen.iter().map(|screen| indented(screen, "  | ")));
    lines
}

pub(super) fn states(report: &Report) -> String {
    let states = report.validation.targets.iter().map(|(name, target)| format!("{name}: {}", target.state.as_str()));
    let round =
        report.reviewed.rounds.last().filter(|_| report.validation.complete).map(|it| format!("round {}", it.round));
    states.chain(round).collect::<Vec<_>>().join(", ")
}

pub(super) fn plan(plan: &Plan) -> String {
    let mut lines = vec![
        "Dry run: nothing was written or launched".to_owned(),
        field("Backend", &plan.backend),
        field("Directory", plan.cwd.to_string_lossy()),
    ];
    lines.extend(
        plan.commands.iter().chain(&plan.into).map(|(target, command)| field("Target", format!("{target}: {command}"))),
    );
    lines.push(field("Source", &plan.source));
    lines.extend(plan.risks.iter().map(|risk| field("Risk", risk)));
    lines.join("\n")
}

/// The task has a line of its own, as an id takes half of a narrow terminal.
pub(super) fn runs(runs: &[RunSummary]) -> String {
    if runs.is_empty() {
        return "no runs in this project".to_owned();
    }
    let width = runs.iter().map(|run| run.run_id.len()).fold("RUN".len(), usize::max);
    let row =
        |[id, age, outcome, way]: [&str; 4]| printable_line(&format!("{id:width$}  {age:>6}  {outcome:12}  {way}"));
    let mut lines = vec![paint(&stdout(), Colour::Faint, &row(["RUN", "AGE", "OUTCOME", "FROM → TO"]))];
    for run in runs {
        let (age, outcome) = (run.age().map(span).unwrap_or_default(), run.outcome.as_str().replace('_', " "));
        let way = format!("{} → {}", run.source.as_deref().unwrap_or("shell"), run.targets.join(", "));
        let way = if run.targets.is_empty() { "" } else { &way };
        lines.extend([row([&run.run_id, &age, &outcome, way]), format!("  {}", printable_line(&run.task))]);
    }
    lines.join("\n")
}

/// Our own records in `state` are counted, as their names tell a person nothing.
pub(super) fn pruned(report: &prune::Report, dry_run: bool, state: Option<&Path>) -> String {
    let verb = if dry_run { "would remove" } else { "removed" };
    let is_record = |path: &&PathBuf| state.is_some_and(|state| path.starts_with(state));
    let (records, files): (Vec<_>, Vec<_>) = report.cleared.iter().partition(is_record);
    let records = state
        .filter(|_| !records.is_empty())
        .map(|state| format!("{verb} {} of the records in {}; --json names them", records.len(), state.display()));
    let removed =
        report.runs.removed.iter().chain(files).map(|path| format!("{verb} {}", path.display())).chain(records);
    let kept_runs = report.runs.kept.iter().map(|kept| (&kept.run_dir, &kept.reason));
    let kept = kept_runs.chain(report.left.iter().map(|left| (&left.path, &left.reason)));
    let kept = kept.map(|(path, reason)| format!("kept {}: {reason}", path.display()));
    let lines: Vec<_> = removed.chain(kept).map(|line| printable_line(&line)).collect();
    if lines.is_empty() { "nothing to remove".to_owned() } else { lines.join("\n") }
}
