//! The two skills, which end in a checksum so that a user's own or edited one is never replaced.

use handover_sys::Result;

use super::draft::{self, Draft};
use super::{NAME, Target};
use crate::files::checksum;
use crate::shell;

const SKILLS: [(&str, &str); 2] =
    [("handover", include_str!("skills/handover.md")), ("handoff", include_str!("skills/handoff.md"))];

const SEAL: &str = "\n<!-- Installed by handover-display, which leaves this file alone once it is edited: ";

fn sealed(body: &str) -> String {
    format!("{body}{SEAL}{} -->\n", checksum(body))
}

pub(super) fn install(draft: &mut Draft, target: &Target<'_>) -> Result<()> {
    // By absolute path, since Codex runs commands with a login shell's PATH.
    let helper = format!("\n{} ", shell::quote(target.helper));
    put(draft, |text| Some(sealed(&text.replace(&format!("\n{NAME} "), &helper))))
}

pub(super) fn uninstall(draft: &mut Draft) -> Result<()> {
    put(draft, |_| None)
}

fn put(draft: &mut Draft, content: impl Fn(&str) -> Option<String>) -> Result<()> {
    for (name, text) in SKILLS {
        let path = draft.home.join("skills").join(name).join("SKILL.md");
        let (before, after) = (draft::read(&path)?, content(text));
        let shown = path.display();
        match before.as_deref().map(|found| (found, found.rsplit_once(SEAL))) {
            Some((_, None)) if after.is_none() => {}
            Some((_, None)) => draft.notes.push(format!(
                "{shown} is another skill named {name}, and was kept. Move it away and run this again to get ours."
            )),
            Some((found, Some((body, _)))) if found != sealed(body) => {
                draft.notes.push(format!("{shown} has been edited, and was kept."));
            }
            _ => draft.write(&path, before, after, &format!("the {name} skill")),
        }
    }
    Ok(())
}
