//! The schemas match the types, and what the command really writes matches the schemas.

use std::cell::RefCell;

use handover_display_tests::{Ran, World, system_tool, world};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::*;

fn schema_path(name: &str) -> PathBuf {
    repository().join(format!("contracts/schemas/{name}.json"))
}

fn generated() -> Vec<(&'static str, Value)> {
    let generate = |(name, generate): (&'static str, fn(_) -> schemars::Schema)| {
        // What others write is described as we read it, and the rest as we write it.
        let is_read = name.starts_with("plugin/") || name == "stored/config";
        let settings = if is_read {
            SchemaSettings::draft2020_12().for_deserialize()
        } else {
            SchemaSettings::draft2020_12().for_serialize()
        };
        let mut schema = generate(settings.into_generator()).to_value();
        schema["title"] = json!(name);
        schema.sort_all_objects();
        (name, schema)
    };
    handover_display::SCHEMAS.concat().into_iter().map(generate).collect()
}

#[test]
fn the_schemas_are_those_of_the_types() {
    let schemas = generated();
    for (name, schema) in &schemas {
        let (path, text) = (schema_path(name), format!("{schema:#}\n"));
        if is_updating() {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(&path).is_ok_and(|kept| kept == text), "{name} is stale: run `{REGENERATE}`");
    }
    assert_eq!(files_under(&repository().join("contracts/schemas")).len(), schemas.len(), "a schema has no type");
}

/// The keys and the fixed words that a schema allows, each by its path.
fn promises(root: &Value, schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    if let Some(reference) = schema["$ref"].as_str() {
        promises(root, root.pointer(&reference[1..]).unwrap(), path, found);
    }
    found.extend(list("enum").chain(schema.get("const")).map(|word| format!("{path} may be {word}")));
    found.extend(
        list("type").chain(schema.get("type")).filter_map(Value::as_str).map(|kind| format!("{path} may be {kind}")),
    );
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        promises(root, property, &format!("{path}.{key}"), found);
    }
    for member in ["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)) {
        promises(root, member, &format!("{path}[]"), found);
    }
    list("oneOf").chain(list("anyOf")).chain(list("allOf")).for_each(|choice| promises(root, choice, path, found));
}

#[test]
fn the_released_json_keys_are_all_still_there() {
    let mut found = BTreeSet::new();
    generated().iter().for_each(|(name, schema)| promises(schema, schema, &format!("{name} "), &mut found));
    assert_promises_kept("json.txt", &found);
}

/// Validates documents, and remembers which schemas have seen one.
struct Checker {
    schemas: Vec<(&'static str, Value)>,
    used: RefCell<BTreeSet<String>>,
}

impl Checker {
    fn fault(&self, name: &str, document: &Value) -> Option<String> {
        let schema =
            &self.schemas.iter().find(|(known, _)| *known == name).unwrap_or_else(|| panic!("no schema {name}")).1;
        let (mut compiled, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:schema", schema.clone()).unwrap();
        let index = compiler.compile("urn:schema", &mut compiled).unwrap();
        compiled.validate(document, index).err().map(|error| format!("{error:#}"))
    }

    #[track_caller]
    fn check(&self, name: &str, document: &Value) {
        assert_eq!(self.fault(name, document), None, "{name}: {document:#}");
        self.used.borrow_mut().insert(name.to_owned());
    }

    #[track_caller]
    fn output(&self, name: &str, ran: Ran) -> Value {
        let document = ran.json();
        self.check(&format!("output/{name}"), &document);
        document
    }

    /// Every JSON file that the product has stored where others read. One that no schema describes fails the test.
    fn stored(&self, world: &World) {
        let folders = ["project/.omx", "home/.cache"].map(|folder| files_under(&world.path(folder)));
        for path in
            folders.concat().iter().filter(|path| path.extension().is_some_and(|end| end == "json" || end == "jsonl"))
        {
            let (full, stem) = (path.to_str().unwrap(), path.file_stem().unwrap().to_str().unwrap());
            let by_place = STORED_BY_PLACE.iter().find(|(part, _)| full.contains(part));
            let name = by_place.map_or_else(|| format!("stored/{stem}"), |(_, name)| (*name).to_owned());
            for document in
                serde_json::Deserializer::from_str(&world.read(path)).into_iter().filter(|_| !name.is_empty())
            {
                self.check(&name, &document.unwrap());
            }
        }
    }

    fn assert_all_used(&self, prefixes: &[&str]) {
        let wanted = self
            .schemas
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        assert_eq!(
            wanted.filter(|name| !self.used.borrow().contains(*name)).collect::<Vec<_>>(),
            [""; 0],
            "never checked against real output"
        );
    }
}

/// Files that are not named after their schema. An empty name is a private record.
const STORED_BY_PLACE: &[(&str, &str)] = &[
    ("/report.json", "output/report"),
    ("/state.jsonl", "stored/state-line"),
    ("/rounds/events.json", "stored/round-events"),
    ("/rounds/tree-", ""),
    ("/rounds/", "stored/done"),
    ("/surfaces/", "stored/surface-line"),
    ("/ledger/current.json", "stored/ledger-current-run"),
    ("/ledger/", "stored/ledger-line"),
    ("/context-", "stored/context-cache"),
    ("/rate-limits.json", "stored/rate-limits-cache"),
    ("/checkpoints/tab-", ""),
];

fn checker() -> Checker {
    Checker { schemas: generated(), used: RefCell::default() }
}

/// What a watcher says of the `demo` that runs, once that one's status file shows a limit.
fn deed_at_a_limit(world: &World) -> Value {
    world.cli(&["wait", "--agent", "demo", "--until", "idle"]).ok();
    world.sh(r#"cd ~/.local/state/handover-display/demo/* && sed s/idle/limited/ status.json >new && mv new status.json"#).ok();
    let mut watcher = world.spawn(&["agents", "--watch", "--json", "--on-limit", "demo"]);
    let lines = serde_json::Deserializer::from_reader(watcher.stdout.as_mut().unwrap()).into_iter::<Value>();
    let deed = lines.flatten().find(|line| line["on_limit"].is_string());
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    deed.unwrap()
}

#[test]
fn a_wrong_document_is_refused() {
    let checker = checker();
    assert_eq!(checker.fault("output/send", &json!({"delivery": "accepted"})), None);
    assert!(checker.fault("output/send", &json!({"delivery": "lost"})).is_some());
    assert!(checker.fault("output/report", &json!({"complete": true})).is_some());
}

#[test]
fn real_output_and_stored_files_match_their_schemas() {
    let Some(_) = system_tool("tmux") else { return };
    let (mut world, checker) = (world!(), checker());
    world.init_repository();
    world.receiver("broken", "echo Sorry; exit 3");
    world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);
    let run = |line: &str| world.sh(&format!("handover-display --json {line}"));
    let output = |name: &str, line: &str| checker.output(name, run(line));

    output("detect", "detect");
    output("doctor", "doctor");
    output("open", "open --name w -- cat");
    output("send", "send w hello");
    output("expect", "expect w --pattern hello");
    output("send", "send w again --expect '(again)'");
    output("read", "read w");
    output("health", "health w");
    output("list", "list");
    output("wait-tab", "wait --tab w --timeout 0");
    checker.check("output/listed-tab", &world.sh("handover-display list --json").json()["tabs"][0]);
    output("resolve", "resolve %0");
    output("outcome", "focus w");
    output("outcome", "close w");
    output("check", "check --backend artifact");
    checker.check("output/error", &json!({"error": run("read w").exits(1).error()}));

    let dir = "--run-dir .omx/artifacts/r";
    output("start-dry-run", "start --task Fix --target demo --dry-run");
    output("report", "start --task Fix --target broken");
    output("report", "start --task Fix --target demo --backend artifact");
    output("init", "init --task Fix --run-id r --handshake verified --assign demo=reviewer:src --source-surface %0");
    checker.check("output/confirm-refused", &serde_json::from_str(&run(&format!("confirm {dir}")).stderr).unwrap());
    output("report", &format!("launch {dir}"));
    output("wait-result", &format!("wait {dir} --result demo"));
    for (name, verb) in [
        ("step", "confirm"),
        ("step", "ready --target demo"),
        ("validate", "validate"),
        ("validate", "wait"),
        ("report", "status"),
    ] {
        output(name, &format!("{verb} {dir}"));
    }
    output("agent", "wait --agent demo");
    output("tell", "tell demo --wait hello");
    assert_eq!(output("agents", "agents")["agents"][0]["name"], "demo");
    checker.check("output/on-limit", &deed_at_a_limit(&world));
    output("report", &format!("close-current {dir} --execute --delay 0"));
    checker.stored(&world);
    output("report", &format!("abort {dir} --force"));
    world.write("project/import.rs", "A change to review");
    let review = output("review", "review --by critic=demo");
    output(
        "done",
        &format!("done --run-dir {} --target critic --verdict request_changes --summary Again", review["run_dir"]),
    );
    output("report", "start --task Fix --target a=demo,b=demo --assign b=reviewer --rounds 2 --run-id loop --detach");
    output("report", "wait --run-dir .omx/artifacts/loop --done");
    output("status-list", "status");
    output("prune", "prune --dry-run");

    output("note-save", "note save --task Fix --remaining Test");
    output("note-save", "note session --task Fix --remaining Test");
    output("note-resume", "note resume --path HANDOFF.md");
    let sent = output("ledger-send", "ledger send --to codex Look");
    output("ledger-feedback", &format!("ledger feedback {} --verdict approve", sent["handoff_id"]));
    output("ledger-list", "ledger list");
    output("ledger-error", "ledger send Nobody");
    output("completions", "completions zsh");
    output("install", "install claude --hooks");
    let transcript = handover_display_tests::recorded_session(&world);
    checker.output("checkpoint", world.sh("TMUX_PANE=%9 handover-display checkpoint --json"));
    checker.output("sessions", world.cli(&["sessions", "--json"]));
    let mut event = json!({"session_id": transcript.file_stem().unwrap().to_str(), "transcript_path": transcript, "cwd": world.project()});
    event["hook_event_name"] = json!("PreCompact");
    event["context_window"] = json!({"used_percentage": 50});
    event["rate_limits"] = json!({"five_hour": {"used_percentage": 42, "resets_at": 4_000_000_000_u64}});
    world.write("project/event", event.to_string());
    world.sh("handover-display hook <event && handover-display statusline <event").ok();
    checker.stored(&world);

    let config = repository().join("fixtures/released/config.toml");
    checker.check("stored/config", &toml::from_str(&std::fs::read_to_string(config).unwrap()).unwrap());
    checker.assert_all_used(&["output/", "stored/"]);
}
