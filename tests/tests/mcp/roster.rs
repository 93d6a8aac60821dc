//! The tools for running agents, on a `demo` receiver.

use serde_json::json;

use crate::client::Client;
use crate::project;

#[test]
fn an_agent_is_listed_told_and_waited_for() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    assert_eq!(client.ok("list_agents", json!({})), json!({"agents": []}));
    client.refused("tell_agent", json!({"agent": "demo", "text": "hello"}), "no running agent");

    client.ok("start_handover", json!({"task": "Fix the importer", "targets": ["demo"], "backend": "tmux"}));
    assert_eq!(client.ok("wait_for_agent", json!({"agent": "demo"}))["state"], "idle");
    assert_eq!(client.ok("list_agents", json!({"all": true}))["agents"][0]["name"], "demo");
    let told = client.ok("tell_agent", json!({"agent": "demo", "text": "/clear", "wait": true, "id": "a"}));
    assert_eq!([&told["delivery"], &told["reply"]], ["answered", "demo heard: /clear"]);

    client.refused("tell_agent", json!({"agent": "demo", "text": "another", "id": "a"}), "another text");
    client.refused("tell_agent", json!({"agent": "demo"}), "is empty");
    // A client that may not read a file must not have an agent read it out.
    client.refused("tell_agent", json!({"agent": "demo", "file": "README.md"}), "no argument \"file\"");
    let late = client.fails("wait_for_agent", json!({"agent": "demo", "until": ["limited"], "timeout": 0.1}));
    assert_eq!(late["state"], "idle");
}
