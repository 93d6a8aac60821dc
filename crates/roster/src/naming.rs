//! Which agent a word means.

use handover_display_core::{Error, Result, Tab};
use handover_sys::process::Process;
use handover_sys::text::printable_line;

use crate::member::Member;
use crate::scope::Repository;
use crate::site::Site;

/// Fewer characters of an id could match by chance.
const SHORTEST_START: usize = 4;
/// How many agents an error lists.
const MOST_LISTED: usize = 12;

/// The place among `members` of the one that `word` means: by its name, its kind, its session or its tab.
pub(crate) async fn choose(site: &Site, members: &mut [Member], word: &str) -> Result<usize> {
    let word = word.trim();
    if let Some(place) = without_a_host(site, members, word)? {
        return Ok(place);
    }
    let hint = match site.registry.find(&site.context, word).await {
        Ok(tab) => {
            let hint = "`agents --all` lists those that are";
            let nobody = || Error::invalid("no agent that we can follow is running in that tab", hint);
            return in_tab(site, members, &tab).await.ok_or_else(nobody);
        }
        Err(error) if word.starts_with("hd1.") => return Err(error),
        Err(_) if members.is_empty() => "no agent is running; start one, by hand or with `start`".to_owned(),
        Err(_) => format!("these are running: {}", listed(members, &Vec::from_iter(0..members.len()))),
    };
    Err(Error::invalid(format!("no running agent is called {word:.80?}"), hint))
}

/// `None` if `word` is no agent's name, kind or session.
fn without_a_host(site: &Site, members: &[Member], word: &str) -> Result<Option<usize>> {
    let lower = word.to_lowercase();
    let mut repository = Repository::of(&site.context);
    let here: Vec<_> = members.iter().map(|member| repository.holds(member.seen.cwd.as_deref())).collect();
    let those = |is: &dyn Fn(&Member) -> bool| (0..members.len()).filter(|at| is(&members[*at])).collect::<Vec<_>>();
    let nearby = |all: &[usize]| all.iter().copied().filter(|at| here[*at]).collect::<Vec<_>>();

    let named = those(&|member| member.seen.name.eq_ignore_ascii_case(word));
    let of_kind = those(&|member| member.kinds().any(|kind| kind == lower));
    let by_session = those(&|member| starts_session(member, word));
    // An agent that names its own kind means another, if there is one.
    let others = |all: Vec<usize>| match all.iter().copied().filter(|at| !runs_caller(site, &members[*at])).collect() {
        others if others != [0; 0] => others,
        _ => all,
    };
    // A kind never reaches into another repository, where it would be the wrong agent.
    let distant = if of_kind.is_empty() { named.clone() } else { Vec::new() };
    let tiers = [nearby(&named), others(nearby(&of_kind)), distant, by_session];
    match tiers.into_iter().find(|matches| !matches.is_empty()).as_deref() {
        Some([only]) => Ok(Some(*only)),
        Some(several) => {
            let message = format!("{word:.80?} means several agents: {}", listed(members, several));
            Err(Error::invalid(message, "name one of those"))
        }
        None if !of_kind.is_empty() => {
            let hint = format!("name one that works elsewhere: {}", listed(members, &of_kind));
            Err(Error::invalid(format!("no {lower} is running in this repository"), hint))
        }
        None => Ok(None),
    }
}

/// The place of the agent that shows in `tab`. Of several, as after Ctrl-Z, it is the one in the foreground.
pub(crate) async fn in_tab(site: &Site, members: &mut [Member], tab: &Tab) -> Option<usize> {
    if members.is_empty() {
        return None;
    }
    let device = tab.terminal().await.ok().and_then(|terminal| terminal.device());
    let mut inside = Vec::new();
    for (at, member) in members.iter_mut().enumerate() {
        let is_inside = match device {
            Some(device) => member.process.tty == Some(device),
            None => member.tab(site).await.is_some_and(|own| own.surface() == tab.surface()),
        };
        inside.extend(is_inside.then_some(at));
    }
    let is_in_front = |at: &usize| members[*at].process.foreground == Some(members[*at].process.group);
    let at = inside.iter().copied().find(is_in_front).or(inside.first().copied())?;
    members[at].view.adopt(tab.clone());
    Some(at)
}

fn starts_session(member: &Member, word: &str) -> bool {
    let own_name = member.own_name();
    let after_kind = member.kinds().find_map(|kind| word.strip_prefix(kind)?.strip_prefix('-'));
    let starts = |start: &str| {
        let session = member.seen.session_id.as_deref().and_then(|session| session.get(..start.len()));
        start.len() >= SHORTEST_START && session.is_some_and(|session| session.eq_ignore_ascii_case(start))
    };
    own_name == word || starts(word) || after_kind.is_some_and(starts)
}

/// Whether the caller is one of this agent's tool calls or servers.
pub(crate) fn runs_caller(site: &Site, member: &Member) -> bool {
    member.found.is_some() && Process::lineage(site.context.pid()).any(|above| above.id == member.process.id)
}

fn listed(members: &[Member], places: &[usize]) -> String {
    let describe = |at: &usize| {
        let (member, own_name) = (&members[*at], members[*at].own_name());
        let receiver = if member.seen.name == own_name { String::new() } else { format!("{}, ", member.seen.name) };
        let cwd = member.seen.cwd.as_ref().map_or("an unknown folder".into(), |cwd| cwd.to_string_lossy());
        printable_line(&format!("{own_name} ({receiver}in {cwd})"))
    };
    let mut words: Vec<_> = places.iter().take(MOST_LISTED).map(describe).collect();
    words.extend((places.len() > MOST_LISTED).then(|| format!("and {} more", places.len() - MOST_LISTED)));
    words.join(", ")
}
