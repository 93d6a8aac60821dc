//! The fuzz target of this crate. It panics when a promise is broken.

use crate::handle::PaneId;
use crate::listing::{Pane, Tab, Viewer};
use crate::messages::Reply;

/// A reply that is cut off gives the first of its messages and nothing else, and only a pane's own name is taken for it.
pub fn replies(input: &[u8]) {
    let said = |bytes| -> Vec<_> {
        let parts = |reply: Reply| [reply.output, reply.complaint].map(|part| part.map(|part| part.lines));
        Reply::all_in(bytes).into_iter().map(parts).collect()
    };
    assert!(said(input).starts_with(&said(&input[..input.len() / 2])));

    let text = String::from_utf8_lossy(input);
    for pane in Viewer::parse_all(&text).into_iter().flatten().filter_map(|viewer| viewer.pane) {
        assert!(text.split_whitespace().any(|word| word == pane.to_string()), "{pane}");
    }
    for pane in serde_json::from_str::<Vec<Pane>>(&text).into_iter().flatten() {
        assert_eq!(PaneId::parse_with_server(&format!("{}@1", pane.id)), Some((pane.id, Some(1))));
    }
    drop(serde_json::from_str::<Vec<Tab>>(&text));
}
