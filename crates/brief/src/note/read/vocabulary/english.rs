//! English.

use super::sense::Sense::*;
use super::sense::{Language, Topic};

#[rustfmt::skip]
pub(super) const PHRASES: Language = &[
    (Names(Topic::Goal),
        "goal, goals, project goal, task, objective, objectives, purpose, mission, request, aim, what this is, \
         what this work is, what this project is, what this is about, were building, we are building, were doing, \
         we are doing, working on, intent, project intent, what this repo is, what is this, what it is, \
         what this project is about"),
    (Names(Topic::Overview),
        "overview, project overview, about, about the project, project, project summary, description, topic, \
         project name, one liner"),
    (Names(Topic::Success),
        "success criteria, acceptance, acceptance criteria, exit criteria, definition of done, done when, success metrics"),
    (Names(Topic::Done),
        "done, completed, finished, accomplished, accomplishments, did, changes made, changed, shipped, built, \
         implemented, resolved, got done"),
    (Names(Topic::State),
        "state, status, project status, project state, progress, in progress, in flight, wip, situation, \
         where things stand, where things are, where, where we left off, where i left off, where we stand, \
         where we stopped"),
    (Names(Topic::Next),
        "next, next up, up next, coming up, action items, resume here, start here next, pick up here, pick up next, \
         where to pick up, where to resume, where to continue, do first, do these first, do this first, do now, \
         first actions, priorities, needs to happen, needs to happen next, comes next, happens next, way forward, \
         recommended actions, where to go from here, where to go next, next time, action plan, pick up from here, \
         continue from here, continue here, first action, first thing, priority tasks, recommended steps, \
         you need to do, do next, tasks for tomorrow, tomorrow, what the next agent should do, \
         what the next session should do, where to start next, where to start next time, id do next, \
         recommended order of work, planned next"),
    (Names(Topic::Later),
        "pending, follow up, follow ups, followup, followups, todo, todos, to do, to dos, left, remaining, remains, \
         outstanding, not done, not yet done, not done yet, not started, unfinished, incomplete, to be done, \
         needs to be done, needs doing, still open, still missing, open items, open tasks, open work, open todos, \
         loose ends, then, after that, not yet implemented, not implemented yet, unfinished business, open points, \
         open threads, open action items, not finished, not yet finished, yet to do, to finish, \
         remaining implementation, not completed, not yet completed, uncompleted"),
    (Names(Topic::Decisions),
        "decision, decisions, decisions made, decisions taken, design decisions, architecture decisions, \
         architectural decisions, technical decisions, user decisions, users decisions, settled decisions, \
         locked decisions, notable decisions, decision log, decided"),
    (Names(Topic::Files),
        "files, files changed, changed files, files modified, modified files, files touched, context files, \
         references, artifacts, links, resources"),
    (Names(Topic::Risks),
        "risk, risks, known issues, known bugs, known limitations, watch out, watch out for, caveats, warning, \
         warnings"),
    (Names(Topic::Questions), "questions, open questions, open issues, gotchas, pitfalls, blockers, blocked"),
    (Names(Topic::Verify), "verify, verification, how to verify, how to run, how to test"),
    (Names(Topic::DoNotRedo), "do not redo, dont redo, didnt work, did not work, failed approaches, dead ends"),
    (Names(Topic::Barred),
        "out of scope, not in scope, non goals, donts, do nots, avoid, wont do, wont fix, wontfix, will not do, \
         not doing, not planned, not needed, no longer needed, cancelled, canceled, dropped, rejected, abandoned, \
         skipped, forbidden, prohibited, off limits, never, deferred, postponed, parked, on hold, not now, \
         decided against, by design, on purpose, intentionally, deliberately"),
    (Names(Topic::Notes),
        "notes, note, constraints, hard constraints, context, background, rules, guardrails, principles, conventions, \
         preferences, tips, reminders, rationale, reason, assumptions, prerequisites, environment, tech stack, \
         commands, useful commands, time needed, time required, estimate, estimates, effort, owner, duration, \
         dependencies, related, see also, required time, approximate time, time estimate"),
    (Names(Topic::KeptSections), "other sections"),
    (Names(Topic::Quotes), "quoted data"),
    (Padding,
        "the, our, my, this, current, key, main, important, critical, relevant, immediate, recommended, suggested, \
         proposed, possible, concrete, exact, original, overall, what, whats, is, was, were, are, has, have, been, i, \
         we, you, should, so far, work, work on, session, today, recently, already, still, just, things, steps, \
         tasks, items, list, to, to do, for, top, explicitly, v, would, now, tomorrow, manual, required"),
    (Link, "for, to, after, before, when, once, if, in, on, from, by, with, as of, of, about, until"),
    (Ahead, "next, immediate, upcoming"),
    (Left, "remaining, outstanding, pending, unfinished, follow up, incomplete"),
    (Work,
        "step, steps, action, actions, task, tasks, priority, priorities, work, items, moves, todo, todos, move, \
         focus, goals, plan, milestone, phase, areas, milestones, deliverables, order, sprint, slice"),
    (Rank,
        "priority, priorities, high, higher, highest, medium, mid, low, lower, lowest, urgent, immediate, \
         immediately, now, first, then, next, after, afterwards, once, when, later, soon, short term, near term, \
         medium term, long term, longer term, optional, required, must, should, could, nice to have, stretch, future, \
         backlog, also, this week, today, tomorrow, critical, important, quick wins, in order, start here"),
    (Counter, "priority, p, phase, step, task, stage, milestone, sprint, tier, part, item, track, week"),
    (Explains,
        "expected, estimated, why, how it, example, examples, for reference, for context, keep in mind, \
         remember that"),
    (Finished, "done, completed, finished, fixed, resolved, shipped, merged, implemented, landed, closed"),
    (FinishedAlone, "complete"),
    (BeforeFinished, "already, all, now, fully, status, state, both, this is, these are, it is, all are"),
    (AfterFinished,
        "in, on, by, via, at, as of, today, yesterday, earlier, this session, last, already, and, see, commit, pr"),
    (Unfinished,
        "but, still, remaining, remains, left, pending, except, instead, not yet, partial, partially, partly, todo, \
         to do, needs, need to, next, now, then, start"),
    (BanOpening, "do not, dont, never, must not, avoid touching, no need to, we will not, we wont"),
    (BanEnding, "not to do, not to touch, not to change, to avoid, not do, out of scope, not doing, wont do"),
    (Reminder,
        "do not forget, dont forget, never forget, do not skip, dont skip, do not miss, dont miss, never ending"),
    (Nothing,
        "none, nothing, n a, none at present, none for now, none yet, none right now, none required, none remaining, \
         nothing left, nothing to do, nothing left to do, nothing remains, nothing pending, nothing further, \
         nothing outstanding, no next steps, no further steps, no further action, no further work, no remaining work, \
         no remaining tasks, no pending tasks, no open items, no action needed, no action required, all done, \
         all complete, all tasks complete, all tasks completed, everything is done, all tasks are complete, \
         all tasks are done, all work is complete, all work is done"),
    (Waiting, "needs input, need input, awaiting, waiting for, waiting on, questions, gated, blocked on, blocked by"),
    (Past,
        "history, historical, archive, archived, previous, previously, prior, earlier, old, older, past, former, \
         superseded, obsolete, outdated, stale, changelog, change log, session log, work log, last week, yesterday"),
    (Update, "update, updated, addendum, latest"),
    (Sitting, "session, round, day, iteration, update, handoff"),
    (Generic,
        "checkpoint, session, sessions, note, notes, document, doc, md, file, summary, status, state, context, \
         report, guide, prompt, brief, log, template, checklist, progress, project, agent, ai, claude, code, codex, \
         gemini, cursor, developer, dev, development, engineering, technical, build, next, new, latest, final, end, \
         of, a, an, and, from, at, as, on, continuation, resume, transfer, read, first, me, toc, date, time, last, \
         updated, update, auto, written, created, generated, author, by, version, morning, afternoon, evening, night, \
         late, eod, am, pm, utc, gmt, cet, cest, kst, jst, pst, pdt, est, edt, t, z, st, nd, rd, th, day, round, \
         part, monday, tuesday, wednesday, thursday, friday, saturday, sunday, commit, branch, owner, implementation, \
         implementer, quick start, quickstart, getting started, start, here, shift, daily, team, chat, package, \
         packet, snapshot, recap, instructions"),
    (Background,
        "summary, executive summary, tl dr, tldr, context, background, the work, big picture, focus, current focus, \
         problem, the problem, scope, one line summary, session summary, quick summary, quick context"),
    (Delivered, "shipped, merged, implemented, landed, closed"),
    (Reported,
        "is done, are done, was done, is complete, are complete, is finished, are finished, was completed, \
         has been completed, is already done"),
    (Subject, "the, this, these, it, we, i"),
    (Changed, "now, already, has been, have been"),
    (Duty, "must, should, need, needs, have to, has to"),
    (Handoff, "handoff, handoffs, hand off, handover, hand over"),
    (Condition, "if, once, when, after, in case"),
    (Request, "make sure, ensure, verify, check, confirm, wait"),
    (Governs, "a, an, the, to, as, be, not, no, when, until, shows, displays, expect"),
    (StillOpen, "pending, still open, still to do, still missing, not yet, todo"),
    (Denial, "no, was, were, not"),
    (Owner, "session, project, developer"),
    (AboutTheNote,
        "this file, this document, this note, this handoff, read this, read first, read me, updated at, last updated, \
         this is the doc, use this file, update this file, paste this, pick this up, new chat, fresh chat, \
         next instance, handoff file, handoff document"),
    (Branch, "branch, git branch, current branch, working branch, active branch"),
    (Commit, "commit, git commit, head"),
];
