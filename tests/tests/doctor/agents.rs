//! The agents' programs, records and channels.

use std::fs;
use std::time::{Duration, Instant};

use handover_agents::checkup::tested_versions;
use handover_display_tests::{Sandbox, installed_tool, recorded_session, repository, wait_until, world};

use crate::scene::{Checks, snapshot, stand_in, tested};

#[test]
fn the_tested_versions_are_those_that_the_tests_install() {
    let script = |name| fs::read_to_string(repository().join("scripts/tools").join(name)).unwrap();
    let pinned = script("30-agents.sh") + &script("31-omp.sh");
    let packages = [
        ("claude", "claude-code-$platform"),
        ("codex", "@openai/codex"),
        ("omx", "oh-my-codex"),
        ("opencode", "opencode-$platform"),
        ("omp", "pi-coding-agent"),
    ];
    let of =
        |package: &str| pinned.split_once(&format!("{package}@")).unwrap().1.split(['"', ' ', '\n']).next().unwrap();
    assert_eq!(Vec::from_iter(tested_versions()), packages.map(|(name, package)| (name, of(package))));
}

#[test]
fn the_real_agents_are_known_and_nothing_changes() {
    // Codex writes nothing into a home below the system's temporary folder.
    let mut world = world!(Sandbox::under(env!("CARGO_TARGET_TMPDIR")));
    for name in ["node", "bun", "claude", "codex", "omx", "opencode", "omp"] {
        let Some(program) = installed_tool(name) else { return };
        world.link(name, program);
    }
    let value = world.path("home/data");
    world.set("XDG_DATA_HOME", value);
    let value = world.path("home/codex");
    world.set("CODEX_HOME", value);
    // This makes its database, and leaves it without the log that a reader would make again.
    world.set("OPENCODE_DISABLE_MODELS_FETCH", "1");
    world.run("opencode", ["db", "PRAGMA wal_checkpoint(TRUNCATE)"]);
    world.sh("cd && rm -f data/opencode/*.db-*; ls data/opencode/opencode.db").ok();
    for agent in ["claude", "codex", "opencode"] {
        world.cli(&["install", agent, "--hooks", "--mcp"]).ok();
    }
    recorded_session(&world);
    let all = || {
        (
            ["home", "project"].map(|folder| snapshot(&world.path(folder))),
            fs::read_dir(world.path("tmp")).unwrap().count(),
        )
    };
    let before = all();

    let checks = Checks::of(&world);
    // On a busy machine they miss the deadline when they start together, so each then gets its turn alone.
    let aside = |name| world.path(format!("{name}.aside"));
    tested_versions().for_each(|(name, _)| fs::rename(world.path("bin").join(name), aside(name)).unwrap());
    for (name, version) in tested_versions() {
        let is_known = |checks: &Checks| {
            checks.says(&format!("{name}.version"), "ok", &format!("{version}, which we tested")).is_some()
                && (name != "codex" || checks.says("codex.channel", "ok", "queue").is_some())
        };
        world.link(name, aside(name));
        wait_until(name, || is_known(&checks) || is_known(&Checks::of(&world)));
        fs::remove_file(world.path("bin").join(name)).unwrap();
    }
    checks.find("claude.records", "ok", "can be read");
    checks.find("opencode.records", "ok", "no session yet");
    for name in
        "claude.skills claude.hooks claude.statusline claude.mcp claude.channel codex.hooks codex.mcp opencode.mcp"
            .split(' ')
    {
        checks.are_ok(name);
    }
    let after = all();
    let changed = after
        .0
        .iter()
        .zip(&before.0)
        .flat_map(|(now, then)| now.iter().filter(|(path, is)| then.get(*path) != Some(is)));
    assert!(after == before, "{:?}", changed.map(|(path, _)| path).collect::<Vec<_>>());
}

#[test]
fn an_agent_that_is_not_installed_is_no_finding() {
    let world = world!();
    let checks = Checks::of(&world);
    assert!(!checks.has("claude.version") && !checks.has("claude.skills"), "{checks:#?}");
    checks.find(
        "program",
        "ok",
        &format!("handover-display {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS),
    );
    checks.find("targets", "ok", "No agent is on PATH");
    assert_eq!(fs::read_dir(world.path("home")).unwrap().count(), 2, "the two profiles of the shells");
}

#[test]
fn a_newer_or_broken_agent_is_named_until_the_tested_one_is_back() {
    let world = world!();
    stand_in(&world, "claude", "2.10.0 (Claude Code)");
    world.script("codex", "echo boom >&2; exit 3");
    let checks = Checks::of(&world);
    assert!(checks.find("claude.version", "warning", "2.10.0, newer than").contains(tested("claude")));
    checks.find("codex.version", "warning", "fails");

    stand_in(&world, "claude", "2.1.100");
    world.script("codex", "echo codex-cli 0.50.0");
    let checks = Checks::of(&world);
    checks.find("claude.version", "ok", "older than");
    checks.find("claude.channel", "warning", "no inbox");
    checks.find("codex.channel", "warning", "no queue");

    ["claude", "codex"].into_iter().for_each(|name| stand_in(&world, name, tested(name)));
    let checks = Checks::of(&world);
    ["claude.version", "claude.channel", "codex.version", "codex.channel"].into_iter().for_each(|it| checks.are_ok(it));
}

#[test]
fn hung_programs_share_one_deadline_and_are_ended() {
    let world = world!();
    let pids = world.path("pids");
    for name in ["claude", "codex", "opencode", "omp", "tmux"] {
        world.script(name, &format!("echo $$ >>'{}'; exec sleep 600", pids.display()));
    }
    let started = Instant::now();
    let checks = Checks::of(&world);
    assert!(started.elapsed() < Duration::from_secs(3 * 8), "{:?}", started.elapsed());
    checks.find("omp.version", "warning", "no answer in 8 s");
    checks.find("host.tmux", "warning", "no answer within 3 s");
    for pid in world.read(pids).lines() {
        let is_over =
            || world.sh(&format!("ps -o stat= -p {pid}")).text().trim().chars().next().is_none_or(|it| it == 'Z');
        wait_until("a hung program's end", is_over);
    }
    fs::remove_file(world.path("bin/tmux")).unwrap();
}

#[test]
fn a_version_managers_shim_is_not_run() {
    let mut world = world!();
    let shim = world.script("claude", &format!("touch '{}'", world.path("ran").display()));
    fs::create_dir(world.path("shims")).and_then(|()| fs::rename(shim, world.path("shims/claude"))).unwrap();
    let value = format!("{}:{}", world.path("shims").display(), world.path("bin").display());
    world.set("PATH", value);
    Checks::of(&world).find("claude.version", "ok", "version manager");
    assert!(!world.path("ran").exists());
}

#[test]
fn records_of_an_unknown_form_and_closed_channels_are_named() {
    let mut world = world!();
    ["claude", "opencode"].into_iter().for_each(|name| stand_in(&world, name, tested(name)));
    world.write("home/.claude/projects/p/1.jsonl", "{\"kind\":\"from the future\"}\n");
    let database = world.write("home/.local/share/opencode/opencode.db", "not a database");
    world.write("home/.claude/settings.json", r#"{"crossSessionInbound": "refuse"}"#);
    world.set("OPENCODE_TUI_CONFIG", "mine.json");
    let checks = Checks::of(&world);
    checks.find("claude.records", "warning", "cannot be read");
    checks.find("opencode.records", "warning", "cannot be read");
    assert!(checks.find("claude.channel", "warning", "refuse").contains("remove `crossSessionInbound`"));
    assert!(checks.find("opencode.channel", "warning", "OPENCODE_TUI_CONFIG").contains("unset it"));

    recorded_session(&world);
    fs::remove_file(database).unwrap();
    world.write("home/.claude/settings.json", "{}");
    world.unset("OPENCODE_TUI_CONFIG");
    let checks = Checks::of(&world);
    ["claude.records", "claude.channel", "opencode.records", "opencode.channel"]
        .into_iter()
        .for_each(|it| checks.are_ok(it));
}
