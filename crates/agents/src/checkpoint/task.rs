//! The Task section, and the decisions that stand beside it.

use handover_brief::markdown::{inline_code, one_line};
use handover_brief::{Brief, Quote};

use super::compose::Clean;
use super::digest::Digest;
use super::requests::{Decision, Requests};
use super::shown::Request;

/// Parts the latest request from the one that the work began with. A chain finds both again by it.
const BEGAN_WITH: &str = "\n\nThe work began with this request:\n\n";
const LATER_SAID: &str = "The user later said: ";
const BEFORE_FIRST: &str = "What the user saw before their first request: ";
const BEFORE_LATEST: &str = "What the user saw before their latest request: ";
const BEFORE_ANSWER: &str = "What the user saw before their last answer: ";

/// Gives `brief` its task, its decisions and what the requests point at.
///
/// `earlier` is the brief that the session was handed, `given` a task that replaces what was read, and `asked` a
/// request that comes after all of the session's.
pub(super) fn fill(
    brief: &mut Brief,
    digest: &Digest,
    earlier: Option<&Brief>,
    given: Option<&str>,
    asked: Option<&str>,
    clean: Clean<'_>,
) {
    let requests = &digest.requests;
    let own_opening = requests.opening.as_ref().map_or_else(|| stand_in(digest, clean), |it| stated(it, clean));
    let so_far = earlier.map_or(own_opening.as_str(), |earlier| &earlier.task);
    let (earlier_lead, opening) = so_far.split_once(BEGAN_WITH).map_or((None, so_far), |(lead, it)| (Some(lead), it));
    let is_as_read = given.or(asked).is_none();
    let latest = requests.latest.as_ref().filter(|_| is_as_read);
    // The task that was handed over stays word for word, so an answer is only added to one of this session's own.
    let answer = requests.answer.as_ref().filter(|_| is_as_read && (latest.is_some() || earlier.is_none()));

    let lead = asked.map(str::to_owned).or(latest.map(|latest| stated(latest, clean)));
    let since = answer.map(|answer| format!("\n\nSince then: {}", line(&requests.as_decision(answer), clean)));
    brief.task = match (given, lead) {
        (Some(given), _) => given.to_owned(),
        (None, Some(lead)) if lead == opening => lead + &since.unwrap_or_default(),
        (None, Some(lead)) => format!("{lead}{}{BEGAN_WITH}{opening}", since.unwrap_or_default()),
        (None, None) => format!("{so_far}{}", since.unwrap_or_default()),
    };

    brief.decisions.extend(earlier.iter().flat_map(|earlier| earlier.decisions.iter().cloned()));
    brief.decisions.extend(earlier_lead.map(|lead| format!("{LATER_SAID}{lead}")));
    let left_out = requests.decisions.left_out;
    brief.decisions.extend((left_out > 0).then(|| format!("(earlier messages from the user left out: {left_out})")));
    let in_task: Vec<_> = latest.into_iter().chain(answer).map(|message| requests.as_decision(message)).collect();
    let beside = requests.decisions.in_order().filter(|decision| !in_task.contains(decision));
    brief.decisions.extend(beside.map(|decision| line(decision, clean)));
    let parts: Vec<_> = brief.task.split(BEGAN_WITH).collect();
    brief.decisions.retain(|decision| !decision.strip_prefix(LATER_SAID).is_some_and(|words| parts.contains(&words)));
    quote_what_was_seen(brief, requests, earlier, clean);
}

fn quote_what_was_seen(brief: &mut Brief, requests: &Requests, earlier: Option<&Brief>, clean: Clean<'_>) {
    let is_still_asked = |quote: &&Quote| {
        quote.label.starts_with(BEFORE_FIRST) || quote.label.starts_with(BEFORE_LATEST) && requests.latest.is_none()
    };
    brief.quotes.extend(earlier.iter().flat_map(|earlier| &earlier.quotes).filter(is_still_asked).cloned());
    let messages =
        [(BEFORE_ANSWER, &requests.answer), (BEFORE_LATEST, &requests.latest), (BEFORE_FIRST, &requests.opening)];
    for (when, message) in messages {
        for seen in message.iter().flat_map(|message| &message.seen) {
            let label = match &seen.command {
                Some(command) => format!("{when}the output of {}", inline_code(&clean(command))),
                None => format!("{when}the agent's reply"),
            };
            brief.quotes.push(Quote::new(label, clean(&seen.text)));
        }
    }
}

/// The task of a session in which nothing was requested.
fn stand_in(digest: &Digest, clean: Clean<'_>) -> String {
    match (&digest.requests.command, &digest.requests.first_aside) {
        _ if digest.handed.is_some() => String::new(),
        _ if !digest.summary.is_empty() => "Continue the work that the earlier summary describes.".into(),
        (Some(command), _) => {
            format!("Continue the work that the user began with the command {}.", inline_code(command))
        }
        (None, aside) => clean(aside.as_deref().unwrap_or_default()),
    }
}

fn stated(request: &Request, clean: Clean<'_>) -> String {
    let words = clean(&request.words);
    match &request.question {
        Some(question) => format!("{words}\n\n(The agent had just asked: “{}”)", one_line(&clean(question))),
        None => words,
    }
}

fn line(decision: &Decision, clean: Clean<'_>) -> String {
    let asked = |question: &str| format!("Asked “{}”, the user", one_line(&clean(question)));
    match decision {
        Decision::Said { words, question: None } => format!("{LATER_SAID}{}", clean(words)),
        Decision::Said { words, question: Some(question) } => format!("{} said: {}", asked(question), clean(words)),
        Decision::Chose { question, answer } => format!("{} chose: {}", asked(question), clean(answer)),
        Decision::Declined { what, reason } => {
            let declined = format!("The user declined {}, so it did not run", inline_code(&clean(what)));
            if reason.is_empty() { declined } else { format!("{declined}. Their reason: {}", clean(reason)) }
        }
        Decision::AskedToHandOver { words } => {
            format!("The user asked for a handover, which needs no repeating: {}", clean(words))
        }
    }
}
