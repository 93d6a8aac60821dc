//! The tools of `--allow-tabs`, on real tmux.

use serde_json::json;

use crate::client::Client;
use crate::project;

#[test]
fn a_tab_is_opened_typed_into_read_and_closed() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    let program = r#"while read -r line; do echo "$GREETING <$line>"; done"#;
    let open = json!({"name": "echo", "log": "log", "env": {"GREETING": "got"}, "argv": ["sh", "-c", program]});
    let surface = client.ok("open_tab", open)["surface"].take();
    assert_eq!(client.ok("list_tabs", json!({}))["tabs"][0]["surface"], surface);

    client.ok("send_to_tab", json!({"surface": "echo", "text": "$(one) ", "no_submit": true}));
    client.ok("send_to_tab", json!({"surface": surface, "text": "two"}));
    client.ok("send_to_tab", json!({"surface": surface, "key": "enter"}));
    client.ok("expect_in_tab", json!({"surface": "echo", "pattern": "^got <>$", "timeout": 60}));
    assert!(client.ok("read_tab", json!({"surface": "echo"}))["text"].as_str().unwrap().contains("got <$(one) two>"));
    client.refused("send_to_tab", json!({"surface": "echo", "text": "a", "key": "enter"}), "exactly one");

    let ask = json!({"surface": "echo", "text": "three", "expect": "^got <(.*)>$", "timeout": 60});
    let answer = client.ok("send_to_tab", ask);
    assert_eq!((&answer["text"], &answer["groups"]), (&json!("got <three>"), &json!(["three"])));
    let ask = json!({"surface": "echo", "text": "four", "expect": "three", "timeout": 0.1});
    client.refused("send_to_tab", ask, "the input was sent");

    let never = json!({"surface": "echo", "pattern": "never", "timeout": 0.1});
    assert_eq!(client.fails("expect_in_tab", never)["error"]["kind"], "timeout");

    let call = client.begin("expect_in_tab", json!({"surface": "echo", "pattern": "never", "timeout": 600}));
    client.progress(call, "waiting for the text");
    client.cancel(call);

    assert_eq!(client.ok("close_tab", json!({"surface": "echo"}))["outcome"], "closed");
    assert!(world.read("project/log").contains("got <three>\r\n"));
    assert_eq!(client.ok("close_tab", json!({"surface": surface}))["outcome"], "already_gone");
    assert_eq!(client.ok("list_tabs", json!({}))["tabs"], json!([]));
    client.refused("open_tab", json!({"backend": "artifact"}), "shows no tabs");
}

#[test]
fn a_split_is_asked_for_and_a_tab_is_marked() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    let opened = client.ok("open_tab", json!({"name": "w", "split": "down", "argv": ["cat"]}));
    assert_eq!([&opened["placement"], &opened["why_no_split"]], ["tab", "the caller is in no tab of tmux"]);
    client.refused("open_tab", json!({"split": "left"}), "`right` or `down`");
    world.write("home/.config/handover-display/config.toml", "backend = 'artifact'");
    client.refused("open_tab", json!({}), "shows no tabs");

    assert_eq!(client.ok("notify_tab", json!({"surface": "w", "text": "Look"}))["outcome"], "notified");
    let is_flagged = || world.tmux(&["list-windows", "-a", "-F", "#{window_bell_flag}"]).contains('1');
    handover_display_tests::wait_until("the flag", is_flagged);
}

#[test]
fn a_status_is_waited_for_and_outlives_its_tab() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    let opened = client.ok("open_tab", json!({"name": "w", "argv": ["true"]}));
    assert_eq!(client.ok("wait_for_tabs", json!({"tabs": ["w"]}))["tabs"][0]["exit_code"], 0);
    assert_eq!(client.ok("open_tab", json!({"name": "w", "keep_exited": true, "argv": ["true"]}))["reused"], true);
    client.ok("close_tab", json!({"surface": "w"}));
    assert_eq!(client.ok("wait_for_tabs", json!({"tabs": [opened["surface"]]}))["tabs"][0]["name"], "w");
    client.refused("wait_for_tabs", json!({"tabs": []}), "no tab to wait for");
    client.refused("open_tab", json!({"keep_exited": true}), "needs a `name`");
}

#[test]
fn a_key_on_the_screen_of_an_error_is_hidden() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    client.ok("open_tab", json!({"name": "w", "argv": ["sh", "-c", "echo bad key glpat-0123456789abcdefghij"]}));
    let failure = client.fails("expect_in_tab", json!({"surface": "w", "pattern": "never"})).to_string();
    assert!(failure.contains("bad key") && !failure.contains("glpat-0123"), "{failure}");
}

#[test]
fn a_tab_that_we_did_not_open_is_left_alone() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    let pane = world.tmux(&["new-session", "-d", "-P", "-F", "#{pane_id}", "cat"]).trim().to_owned();
    let surface = world.cli(&["resolve", "--backend", "tmux", &pane]).ok().text().to_owned();
    for (tool, arguments) in [
        ("send_to_tab", json!({"surface": surface, "text": "hello"})),
        ("read_tab", json!({"surface": surface})),
        ("expect_in_tab", json!({"surface": surface, "pattern": ""})),
        ("notify_tab", json!({"surface": surface, "text": "hello"})),
        ("wait_for_tabs", json!({"tabs": [surface]})),
        ("close_tab", json!({"surface": surface})),
    ] {
        client.refused(tool, arguments, "not an open tab that handover-display opened");
    }
    client.refused("close_tab", json!({"surface": pane}), "neither a handle nor the name");
    assert_eq!(client.ok("list_tabs", json!({}))["tabs"], json!([]));
    assert_eq!(world.tmux(&["capture-pane", "-p", "-t", &pane]).trim(), "");
}

#[test]
fn text_reaches_a_start_up_files_question_only_by_force_and_a_name_is_not_shared() {
    let mut world = project();
    let Some(bash) = handover_display_tests::system_tool("bash") else { return };
    world.set("SHELL", bash);
    world.write("home/.bashrc", "read -r answer; echo \"answered $answer\"");
    let Some(mut client) = Client::connect(&world, &["--allow-tabs"]) else { return };
    client.ok("open_tab", json!({"name": "w", "shell": true, "argv": ["cat"]}));
    let waiting = client.begin("expect_in_tab", json!({"surface": "w", "pattern": "^answered no$", "timeout": 600}));
    client.refused("send_to_tab", json!({"surface": "w", "text": "early"}), "has not started");
    // Nothing has happened for that long, and the client still hears that the other call is alive.
    client.event(|event| event["id"] == waiting && event["progress"] == 2.0);
    client.refused("send_to_tab", json!({"surface": "w", "key": "enter", "no_submit": true}), "no_submit");
    client.ok("send_to_tab", json!({"surface": "w", "text": "no", "force": true}));
    client.document(waiting, false);

    client.refused("open_tab", json!({"name": "w", "argv": ["sh"]}), "another command");
    assert_eq!(client.ok("close_tab", json!({"surface": "w", "forget": true}))["outcome"], "closed");
    client.ok("open_tab", json!({"name": "w", "argv": ["sh"]}));
}
