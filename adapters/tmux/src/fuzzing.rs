//! The fuzz target of this crate. It panics when a promise is broken.

use handover_display_core::ServerId;

use crate::pane::{Identity, Pane};
use crate::{history, survey};

/// Every reader of a line finds the same pane in it, whose handle reads back and puts only numbers into a command.
pub fn listing(input: &[u8]) {
    for line in String::from_utf8_lossy(input).lines() {
        let identity = Identity::in_line(line);
        let others = [Pane::parse(line).map(|pane| pane.identity), survey::row(line).map(|(identity, _)| identity)];
        assert!(others.iter().all(|other| other.is_none() || *other == identity), "{line:?}");
        assert!(history::parse(line).is_none_or(|position| position.drops_by != Some(0)));
        let Some(identity) = identity else { continue };
        let surface = identity.surface(ServerId::new("/socket"));
        assert!(surface.id().bytes().chain(surface.proof().bytes()).all(|byte| b"%.0123456789".contains(&byte)));
        assert_eq!(Identity::of(&surface), Ok(identity));
    }
}
