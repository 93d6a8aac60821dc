//! The two skills, which end in a checksum so that a user's own or edited one is never replaced.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_sys::token::checksum;
use handover_sys::{Result, shell};

use super::draft::{Draft, real};
use super::target::{NAME, Target};

pub(super) const FOLDER: &str = "skills";
/// The marketplace serves these same files.
const SKILLS: [(&str, &str); 2] = [
    ("handover", include_str!("../../plugin/skills/handover/SKILL.md")),
    ("handoff", include_str!("../../plugin/skills/handoff/SKILL.md")),
];

const SEAL: &str = "\n<!-- Installed by handover-display, which leaves this file alone once it is edited: ";

fn sealed(body: &str) -> String {
    format!("{body}{SEAL}{} -->\n", checksum(body))
}

/// It calls `helper` by absolute path, since Codex runs commands with a login shell's PATH.
fn written(text: &str, helper: &str) -> String {
    sealed(&text.replace(&format!("\n{NAME} "), &format!("\n{} ", shell::quote(helper))))
}

pub(super) fn install(draft: &mut Draft, target: &Target<'_>) -> Result<()> {
    for (name, text) in SKILLS {
        let path = file(&draft.home, name);
        let before = draft.read(&path)?;
        match before.as_deref() {
            Some(found) if !found.contains(SEAL) => draft.notes.push(format!(
                "{} is another skill named {name}, and was kept. Move it away and run this again to get ours.",
                path.display()
            )),
            Some(found) if is_edited(found) => draft.notes.push(kept_as_edited(&path)),
            _ => {
                let after = written(text, target.helper);
                draft.write(&path, before, Some(after), &format!("the {name} skill"));
            }
        }
    }
    Ok(())
}

/// `staying` are the other agents and their folders, which a link may have given the same files.
pub(super) fn uninstall(draft: &mut Draft, staying: &[(Kind, PathBuf)]) -> Result<()> {
    'skills: for (name, _) in SKILLS {
        let path = file(&draft.home, name);
        let Some(found) = draft.read(&path)?.filter(|found| found.contains(SEAL)) else { continue };
        if is_edited(&found) {
            draft.notes.push(kept_as_edited(&path));
            continue;
        }
        for (agent, home) in staying.iter().filter(|(_, home)| real(&file(home, name)) == real(&path)) {
            if draft.is_installed_too(home)? {
                let shown = path.display();
                draft.notes.push(format!("{shown} is {agent}'s too, and stays until you uninstall that."));
                continue 'skills;
            }
        }
        // The record of the agent that made the folder may be gone.
        draft.folders.extend(path.parent().map(Path::to_owned));
        draft.write(&path, Some(found), None, &format!("the {name} skill"));
    }
    Ok(())
}

fn file(home: &Path, name: &str) -> PathBuf {
    home.join(FOLDER).join(name).join("SKILL.md")
}

fn is_edited(found: &str) -> bool {
    found.rsplit_once(SEAL).is_none_or(|(body, _)| found != sealed(body))
}

fn kept_as_edited(path: &Path) -> String {
    format!("{} has been edited, and was kept.", path.display())
}

/// Each skill's name, and its file in an agent's folder.
pub(super) fn files(home: &Path) -> impl Iterator<Item = (&'static str, PathBuf)> {
    SKILLS.into_iter().map(move |(name, _)| (name, file(home, name)))
}

/// How a file stands to what `install` would write.
pub(super) enum Standing {
    Anothers,
    Edited,
    Outdated,
    Current,
}

/// That of the text `found` of the skill `name`, which calls `helper`.
pub(super) fn standing(name: &str, found: &str, helper: &str) -> Standing {
    match found {
        _ if !found.contains(SEAL) => Standing::Anothers,
        _ if is_edited(found) => Standing::Edited,
        _ if SKILLS.iter().any(|(own, text)| *own == name && written(text, helper) == found) => Standing::Current,
        _ => Standing::Outdated,
    }
}
