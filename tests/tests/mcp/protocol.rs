//! The listing, bad arguments, and what reaches stdout.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use handover_display_tests::{PATIENCE, eventually, repository};
use serde_json::{Value, json};

use crate::client::Client;
use crate::project;

const ALWAYS: &str = "start_handover continue_handover inspect_handover answer_handover request_review \
    finish_part wait_for_done list_agents \
    wait_for_agent save_note resume_note ledger_send ledger_list ledger_feedback check_setup";
const WITH_TABS: &str =
    "open_tab send_to_tab read_tab expect_in_tab wait_for_tabs notify_tab close_tab list_tabs tell_agent";

fn names(client: &Client, is_wanted: fn(&Value) -> bool) -> String {
    let tools = client.greeting["tools"].as_array().unwrap().iter().filter(|tool| is_wanted(tool));
    tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn tab_tools_exist_only_when_allowed() {
    let world = project();
    let Some(mut plain) = Client::connect(&world, &[]) else { return };
    assert_eq!(names(&plain, |_| true), ALWAYS);
    for tool in WITH_TABS.split(' ') {
        let call = plain.begin(tool, json!({}));
        assert!(plain.end(call)["error"].as_str().unwrap().contains("--allow-tabs"), "{tool}");
    }
    assert_eq!(world.panes(), [""; 0]);

    let mut allowed = Client::connect_in("legacy", &world, &["--allow-tabs"]).unwrap();
    assert_ne!(allowed.greeting["version"], plain.greeting["version"]);
    assert_eq!(names(&allowed, |_| true), format!("{ALWAYS} {WITH_TABS}"));
    assert_eq!(
        names(&allowed, |tool| tool["annotations"]["destructiveHint"] == true),
        "start_handover continue_handover request_review open_tab send_to_tab close_tab tell_agent"
    );
    assert_eq!(allowed.ok("list_tabs", json!({})), json!({"tabs": []}));

    let page = std::fs::read_to_string(repository().join("docs/mcp.md")).unwrap();
    for tool in allowed.greeting["tools"].as_array().unwrap() {
        assert!(page.contains(&format!("| `{}` |", tool["name"].as_str().unwrap())), "docs/mcp.md lacks {tool}");
        for (name, argument) in tool["inputSchema"]["properties"].as_object().into_iter().flatten() {
            assert!(argument["description"].is_string(), "{name} of {} is not described", tool["name"]);
        }
    }
}

#[test]
fn bad_arguments_are_named_and_change_nothing() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    for (arguments, cause) in [
        (json!({"targets": ["demo"]}), "no task"),
        (json!({"task": "x", "remainig": ["y"]}), "no argument \"remainig\""),
        (json!({"task": "x", "remaining": "y"}), "`remaining`: invalid type"),
        (json!({"task": "x", "timeout": -1}), "`timeout` is not a number of seconds"),
        (json!({"task": "x", "timeout": 1e300}), "`timeout` is not a number of seconds"),
        (json!({"brief": "-"}), "no stdin"),
        (json!({"brief": "/dev/stdin"}), "not a regular file"),
        (json!({"brief": "a.txt", "from_session": "last"}), "exclude each other"),
    ] {
        client.refused("start_handover", arguments, cause);
    }
    client.refused("continue_handover", json!({"no_wait": true}), "missing field `run_dir`");
    client.refused("inspect_handover", json!({"run_dir": "nowhere"}), "there is no run");
    client.refused("save_note", json!({"task": "x", "status": "fine"}), "not a status");
    client.refused("save_note", json!({"task": "x", "path": "../elsewhere.md"}), "no argument \"path\"");
    assert_eq!(client.ok("inspect_handover", json!({"run_dir": null})), json!({"runs": []}));
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]).trim(), "");
}

#[test]
fn stdout_holds_only_protocol_and_the_end_of_input_ends_the_server() {
    let mut world = project();
    world.set("HANDOVER_LOG", "1");
    assert_eq!(world.cli(&["mcp"]).ok().stdout, "");

    // This brief raises a warning, and the handover logs every host call.
    world.write("project/brief.md", "## Goal\nFix the importer\n");
    let errors = std::fs::File::create(world.path("stderr")).unwrap();
    let mut server =
        world.cli_command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let start =
        json!({"name": "start_handover", "arguments": {"brief": "brief.md", "targets": ["demo"], "timeout": 60}});
    let mut input = server.stdin.take();
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "this is not JSON".to_owned(),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": start}).to_string(),
    ] {
        writeln!(input.as_ref().unwrap(), "{message}").unwrap();
    }
    for line in BufReader::new(server.stdout.take().unwrap()).lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        if message["id"] == 2 {
            input = None;
            assert_eq!(message["result"]["structuredContent"]["outcome"], "complete", "{message}");
        }
    }
    assert!(input.is_none(), "the call was not answered");
    assert!(eventually("the server's exit", || server.try_wait().unwrap()).success());
    let errors = world.read("stderr");
    assert!(errors.contains("no next step") && errors.contains("host_call"), "{errors}");
}

#[test]
fn a_line_that_cannot_be_read_gets_a_parse_error_and_the_session_goes_on() {
    let world = project();
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string();
    let save = |id, task| {
        let params = format!(r#"{{"name":"save_note","arguments":{{"task":"{task}"}}}}"#);
        format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":{id}}}"#).into_bytes()
    };
    let mut server = world.cli_command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let (sender, replies) = std::sync::mpsc::channel();
    std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    for (line, id, code) in [
        (b"{".to_vec(), json!(null), json!(-32700)),
        (hello.into_bytes(), json!(1), json!(null)),
        (b"\r\nthis is not JSON".to_vec(), json!(null), json!(-32700)),
        (b"\xff\xfe".to_vec(), json!(null), json!(-32700)),
        (save(2, r"\ud83d"), json!(2), json!(-32700)),
        (save(3, r"\ud83d\ude00"), json!(3), json!(null)),
    ] {
        input.write_all(&[&line[..], b"\n"].concat()).unwrap();
        let reply: Value = serde_json::from_str(&replies.recv_timeout(PATIENCE).unwrap()).unwrap();
        assert_eq!((reply.get("id"), &reply["error"]["code"]), (Some(&id), &code), "{reply}");
    }
    drop(input);
    assert!(eventually("the server's exit", || server.try_wait().unwrap()).success());
    assert!(world.read("project/HANDOFF.md").contains('😀'));
}

#[test]
fn an_empty_text_for_an_optional_argument_is_the_same_as_none() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let note = json!({"task": "Ship", "brief": "", "from_session": "", "status": "", "remaining": "", "session": ""});
    assert_eq!(client.ok("save_note", note)["status"], "in_progress");
    assert_eq!(client.ok("resume_note", json!({"path": ""}))["goal"], "Ship");
    assert_eq!(client.ok("inspect_handover", json!({"run_dir": ""})), json!({"runs": []}));
    assert_eq!(client.fails("ledger_send", json!({"to": "", "text": "x"}))["state"], "no_recipient");
}

#[test]
fn other_calls_go_on_while_one_waits_for_git() {
    let world = project();
    let run = world.cli(&["init", "--task", "Ship", "--target", "demo"]).ok().json();
    let receipt = world.read(run["handoff_md"].as_str().unwrap());
    let receipt = receipt.lines().last().unwrap().rsplit(' ').next().unwrap().trim_matches('`');
    let [asked, gate] = ["tmp/asked", "tmp/gate"].map(|name| world.path(name));
    let git = std::fs::read_link(world.path("bin/git")).unwrap();
    let wait = format!("while [ -e {} ]; do sleep 0.05; done", gate.display());
    world.script("git", &format!("touch {}; {wait}; exec {} \"$@\"", asked.display(), git.display()));
    world.write(&gate, "");

    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let answer =
        json!({"run_dir": world.run_dir(), "target": "demo", "summary": "S", "next_action": "N", "receipt": receipt});
    let slow = client.begin("answer_handover", answer);
    eventually("git to be asked", || asked.exists().then_some(()));
    client.ok("ledger_send", json!({"to": "codex", "text": "Meanwhile"}));
    assert_eq!(client.ok("ledger_list", json!({"to": "omp"}))["handoffs"], json!([]));
    let ready = format!("{}/targets/demo/ready.json", world.run_dir());
    assert_eq!(world.read(&ready), "", "the other calls waited until git was given up");
    std::fs::remove_file(gate).unwrap();
    client.document(slow, false);
    assert_eq!(world.json_file(ready)["git"]["branch"], "main");
}
