//! What 0.2.0 kept of a running agent: its name, its tab, the messages to it and its limit.

use std::io::{BufRead, BufReader};

use handover_display_tests::{World, eventually, system_tool, world};
use handover_sys::process::ProcessId;
use serde_json::{Value, json};

use super::samples::{STATE, digest, restore, restore_edited, text, value};

/// A `cat` in a tab, with the records of the sample's `demo`. It takes no message.
struct Listener {
    world: World,
    surface: String,
    process: ProcessId,
}

fn folder_name(process: &ProcessId) -> String {
    format!("{}-{}", process.pid(), process.started())
}

impl Listener {
    fn start() -> Option<Self> {
        system_tool("tmux")?;
        let world = world!();
        world.init_repository();
        let line = "echo $$ >../pid; exec cat";
        let surface = world.cli(&["open", "--backend", "tmux", "--", "sh", "-c", line]).ok().text().to_owned();
        let process = ProcessId::of(eventually("its process", || world.read("pid").trim().parse().ok())).unwrap();
        restore(&world, "0.2.0/messages/demo", &format!("{STATE}/demo/{}", folder_name(&process)));
        Some(Self { world, surface, process })
    }

    fn restore_with_its_tab(&self, name: &str, to: &str) {
        let recorded = value(&self.world, name)["surface"].take();
        restore_edited(&self.world, name, to, |text| text.replace(recorded.as_str().unwrap(), &self.surface));
    }

    fn restore_message(&self, id: &str) -> Value {
        let name = format!("0.2.0/messages/{id}.json");
        let message = value(&self.world, &name);
        let recorded: ProcessId = serde_json::from_value(message["address"]["process"].clone()).unwrap();
        let to = format!("{STATE}/roster/messages/{}/message.json", digest(id, 32));
        restore_edited(&self.world, &name, &to, |text| {
            let text = text.replace(&json!(recorded).to_string(), &json!(self.process).to_string());
            text.replace(&folder_name(&recorded), &folder_name(&self.process))
        });
        message
    }

    fn own_folder(&self) -> String {
        format!("{STATE}/roster/agents/{}", folder_name(&self.process))
    }

    fn listed(&self) -> Value {
        self.world.cli(&["agents", "--json"]).ok().json()["agents"][0].take()
    }
}

pub(super) fn a_receiver_keeps_its_name_and_each_message_its_fate() -> Option<()> {
    let listener = Listener::start()?;
    let world = &listener.world;
    listener.restore_with_its_tab("0.2.0/messages/receiver.json", &format!("{STATE}/roster/receivers/any.json"));
    restore(world, "0.2.0/messages/agent", &listener.own_folder());
    let [answered, withdrawn, queued, sending] =
        ["answered", "withdrawn", "queued", "sending"].map(|id| listener.restore_message(id));
    let listed = listener.listed();
    assert_eq!(
        json!(["name", "agent", "state", "session_id", "run_dir"].map(|key| &listed[key])),
        json!(["listener", "demo", "idle", answered["address"]["session"], world.path("project/.omx/artifacts/talk")])
    );
    // It is idle, and has not come to the latest message.
    world.cli(&["wait", "--agent", "listener", "--timeout", "0.2"]).exits(1);

    let repeat = |message: &Value| {
        let [id, text] = ["id", "text"].map(|key| message[key].as_str().unwrap());
        world.cli(&["tell", "--json", "listener", "--id", id, text])
    };
    assert_eq!(repeat(&answered).ok().json()["reply"], "demo heard: Are the tests green?");
    repeat(&withdrawn).refused("was withdrawn");
    let inbox = format!("{STATE}/demo/{}/inbox", folder_name(&listener.process));
    for (message, waiting) in [(queued, 1), (sending, 2)] {
        assert_eq!(repeat(&message).ok().json()["delivery"], "queued");
        assert_eq!(world.json_file(format!("{inbox}/{}", message["key"].as_str().unwrap())), message["text"]);
        assert_eq!(std::fs::read_dir(world.path(&inbox)).unwrap().count(), waiting);
    }
    // Without our copy of the reply, the receiver's own is read.
    let record = format!("{STATE}/roster/messages/{}/message.json", digest("answered", 32));
    let mut unanswered = world.json_file(&record);
    unanswered["stage"] = json!({"name": "sent"});
    world.write(record, unanswered.to_string());
    assert_eq!(repeat(&answered).ok().json()["reply"], "demo heard: Are the tests green?");
    Some(())
}

pub(super) fn an_agents_tab_is_remembered() -> Option<()> {
    let listener = Listener::start()?;
    let memory = format!("{}/tab.json", listener.own_folder());
    // No search would lead to this one.
    let other = listener.world.cli(&["open", "--backend", "tmux", "--", "cat"]).ok().text().to_owned();
    let listener = Listener { surface: other, ..listener };
    listener.restore_with_its_tab("0.2.0/found-tab.json", &memory);
    assert_eq!(listener.listed()["surface"], listener.surface);
    Some(())
}

pub(super) fn a_watcher_goes_on_with_a_handover_at_a_limit() -> Option<()> {
    let Listener { world, process, .. } = Listener::start()?;
    let status = text(&world, "0.2.0/messages/demo/status.json").replace("idle", "limited");
    world.write(format!("{STATE}/demo/{}/status.json", folder_name(&process)), status);
    let mut case = value(&world, "0.2.0/limits/case.json");
    case["limit"]["process"] = json!(process);
    let file = format!("{STATE}/limits/{}/case.json", digest(case["limit"]["session"].as_str().unwrap(), 32));
    world.write(&file, case.to_string());

    // By itself this watcher would only wait.
    let mut watcher = world.spawn(&["agents", "--watch", "--json", "--on-limit", "wait"]);
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let lines = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let deeds: Vec<_> = lines.filter(|line| line["on_limit"].is_string()).take(1).collect();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert_eq!(
        json!(["on_limit", "target", "session_id"].map(|key| &deeds[0][key])),
        json!(["handing_over", "other", case["limit"]["session"]])
    );
    Some(())
}
