//! Notes and the ledger, shared with the verbs.

use serde_json::json;

use crate::client::Client;
use crate::project;

#[test]
fn a_note_is_saved_and_resumed_as_by_the_verbs() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    assert!(client.fails("resume_note", json!({}))["error"]["hint"].is_string());
    let note = json!({
        "task": "Fix the importer", "remaining": ["Add a test"], "do_not_redo": ["Regexes"], "status": "blocked",
        "tool": "codex",
    });
    let saved = client.ok("save_note", note);
    assert_eq!(saved["path"], json!(world.path("project/HANDOFF.md")));
    let text = world.read("project/HANDOFF.md");
    assert!(text.contains("Regexes") && text.contains("blocked"), "{text}");

    let resumed = client.ok("resume_note", json!({}));
    let by_verb = world.cli(&["note", "resume", "--json"]).ok().json();
    for (key, value) in
        [("goal", json!("Fix the importer")), ("tool", json!("codex")), ("next_steps", json!(["Add a test"]))]
    {
        assert_eq!((&resumed[key], &by_verb[key]), (&value, &value));
    }

    let own = client.ok("save_note", json!({"task": "Something else", "remaining": ["Look"], "session": true}));
    assert_eq!(client.ok("resume_note", json!({"path": own["path"]}))["goal"], "Something else");
    assert_eq!(world.read("project/HANDOFF.md"), text);
}

#[test]
fn the_ledger_is_shared_with_the_verb() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let message = json!({"to": "codex", "from": "claude", "action": "review", "text": "--open the importer"});
    let id = client.ok("ledger_send", message)["handoff_id"].take();
    let open = client.ok("ledger_list", json!({"open": true}));
    assert_eq!(open["handoffs"][0]["content"], "--open the importer");
    assert_eq!(open["handoffs"], world.cli(&["ledger", "list", "--open", "--json"]).ok().json()["handoffs"]);

    assert_eq!(client.fails("ledger_feedback", json!({"id": id, "verdict": "maybe"}))["ok"], false);
    client.ok("ledger_feedback", json!({"id": id, "verdict": "approve", "comments": "Fine"}));
    assert_eq!(client.ok("ledger_list", json!({"open": true}))["handoffs"], json!([]));
    assert_eq!(client.ok("ledger_list", json!({}))["handoffs"][0]["feedback"][0]["comments"], "Fine");
}
