//! A source closes only while its receivers are seen to run, and a receiver is started again only once it is seen
//! to have ended.

use super::*;

const CLOSE: [&str; 5] = ["--source-surface", "%0", "--close-current", "--delay", "0"];
const STATE: &str = "home/.local/state/handover-display";

/// A complete run whose source is `%0`, and which nobody has asked to close.
fn complete_run<'a>(world: &'a World, flags: &[&str]) -> Run<'a> {
    Run::of(world, &start(world, &[&["--source-surface", "%0"], flags].concat()).ok().json())
}

/// Closes the source, or is refused for `reason`.
#[track_caller]
fn assert_close(run: &Run, reason: Option<&str>) {
    let report =
        run.verb("close-current", &["--execute", "--delay", "0"]).exits(if reason.is_some() { 3 } else { 0 }).json();
    assert_has(text(&report["source_close_reason"]), reason.unwrap_or("every target was ready"));
    assert_eq!(run.world.panes().contains(&"%0".to_owned()), reason.is_some());
}

/// Lets a receiver that awaits `leave` go, and waits until its process is no more.
fn dismiss(world: &World, name: &str) {
    world.write("project/leave", "");
    let pid = world.read(format!("project/{name}.starts")).trim().parse().unwrap();
    wait_until("the agent to end", || ProcessId::of(pid).is_none());
}

/// An exit hook that lasts as long as its test's files do.
const LINGER: &str = "touch ~/hook; while [ -e $0 ]; do sleep 0.1; done";

#[test]
fn a_shell_in_its_exit_hook_does_not_stand_for_the_agent() {
    let hooks = [
        ("bash", "home/.bashrc", "trap 'linger' EXIT"),
        ("zsh", "home/.zshrc", "zshexit() { linger; }"),
        ("fish", "home/.config/fish/config.fish", "function slow --on-event fish_exit; linger; end"),
    ];
    for ((shell, file, hook), dies) in hooks.into_iter().flat_map(|hook| [(hook, true), (hook, false)]) {
        let (Some(mut world), Some(shell)) = (with_tmux(), system_tool(shell)) else { return };
        world.set("SHELL", shell);
        world.write(file, hook);
        world.script("linger", LINGER);
        world.receiver("agent", "answer; await leave");
        let run = complete_run(&world, &["--target", "agent"]);
        if dies {
            dismiss(&world, "agent");
            wait_until("the exit hook", || world.path("home/hook").exists());
        }
        assert_close(&run, dies.then_some("the receiver agent is no longer running"));
    }
}

#[test]
fn a_wrapper_that_outlives_the_agent_does_not_stand_for_it() {
    // The first ends in a shell of the user's. The second lingers, and only its agent's name tells the two apart.
    for (ending, dies) in [("exec sh -i", true), ("exec sleep 600", true), ("exec sleep 600", false)] {
        let Some(mut world) = with_tmux() else { return };
        world.receiver("inner", "answer; await leave");
        world.link("codex", world.path("bin/receiver-inner"));
        let wrapper = world.script("wrapper", &format!("codex \"$@\"; {ending}"));
        world.set("HANDOVER_AGENT_COMMAND", wrapper);
        let run = complete_run(&world, &["--target", "agent"]);
        if dies {
            dismiss(&world, "inner");
        }
        assert_close(&run, dies.then_some("its agent has ended"));
    }
}

#[test]
fn an_agent_that_left_a_shell_behind_before_answering_is_reported_and_started_again() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "[ -e fixed ] || exec sh -i; answer; exec cat");
    let report = start(&world, &["--target", "agent", "--blocked-timeout", "3"]).exits(1).json();
    assert_eq!(report["targets"]["agent"]["state"], "exited");
    world.write("project/fixed", "");
    Run::of(&world, &report).launch(&[]).ok();
    assert_eq!((world.starts("agent"), world.panes().len()), (2, 2));
}

#[test]
fn a_lost_record_is_no_evidence_that_the_receiver_runs_or_has_ended() {
    for is_lost in [true, false] {
        let Some(mut world) = with_tmux() else { return };
        world.receiver("agent", "answer; exec cat");
        let source = Shell::open(&world);
        let run = Run::of(&world, &source.run("handover-display start --json --task Fix --target agent").ok().json());
        if is_lost {
            std::fs::remove_dir_all(world.path(STATE)).unwrap();
            assert_eq!(world.cli(&["prune", "--json", "--older-than", "0"]).ok().json()["removed"], json!([]));
            run.verb("abort", &[]).refused("may still be running");
        }
        let closing =
            source.begin(&format!("handover-display close-current --run-dir {} --execute --delay 0", run.dir));
        if is_lost {
            let report = source.finish(closing).exits(3).json();
            assert_has(text(&report["source_close_reason"]), "the state directory has no record of it");
        } else {
            source.wait_until_closed();
        }
    }
}

#[test]
fn a_target_whose_record_is_lost_is_not_started_again() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "exec cat");
    let run = Run::of(&world, &start(&world, &["--target", "agent", "--no-wait"]).ok().json());
    std::fs::remove_dir_all(world.path(STATE)).unwrap();
    for _ in 0..2 {
        let agent = run.launch(&["--target", "agent"]).exits(1).json()["targets"]["agent"].take();
        assert_eq!(agent["state"], "unknown");
        assert_has(text(&agent["reason"]), "it is not known whether it still runs");
    }
    run.verb("launch", &["--here", "--target", "agent"]).refused("may have a receiver");
    assert_eq!(run.verb("status", &["--json"]).ok().json()["targets"]["agent"]["state"], "unknown");
    assert_eq!(world.panes().len(), 2);
}

#[test]
fn an_empty_record_is_reported_alone_and_prune_clears_it() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "answer; exec cat");
    let damaged = complete_run(&world, &["--target", "agent"]);
    let files = world.sh(&format!("find '{}' -name '*.json'", world.path(STATE).join("runs").display())).ok().stdout;
    let sound = complete_run(&world, &["--target", "agent", "--new"]);
    files.lines().for_each(|file| drop(world.write(file, "")));

    assert_has(&damaged.verb("status", &["--json"]).ok().json()["risks"].to_string(), "record.json is damaged");
    assert_eq!(sound.verb("status", &["--json"]).ok().json()["risks"], json!([]));
    world.cli(&["prune"]).ok();
    assert_eq!((files.lines().count(), files.lines().filter(|file| world.path(file).exists()).count()), (2, 0));
    // The tab's own record still finds the receiver.
    damaged.launch(&["--target", "agent"]).ok();
    assert_eq!((world.starts("agent"), world.runs().len()), (2, 2));
    assert_close(&sound, None);
}

#[test]
fn an_agent_that_was_pasted_into_counts_and_its_shell_does_not() {
    for dies in [true, false] {
        let Some(world) = with_tmux() else { return };
        let agent = "echo $$ >agent.starts; stty raw -echo; echo Ask me; head -c 1 >/dev/null\n\
            handover-display demo-receiver -- \"$(cat .omx/artifacts/*/target-prompts/agent.txt)\" </dev/null\n\
            until [ -e leave ]; do sleep 0.02; done";
        world.script("agent", agent);
        world.write(
            "home/.config/handover-display/config.toml",
            "[profiles.agent]\ncommand = 'agent'\nidle = ['Ask me']",
        );
        let tab = Shell::open(&world);
        tab.type_line("agent");
        tab.wait_for_text("Ask me");
        let run = complete_run(&world, &["--into", &format!("agent={}", tab.pane)]);
        if dies {
            dismiss(&world, "agent");
        }
        assert_close(&run, dies.then_some("its agent has ended"));
    }
}

#[test]
fn an_agent_started_with_here_counts_and_its_shell_does_not() {
    for dies in [true, false] {
        let (Some(mut world), Some(bash)) = (with_tmux(), system_tool("bash")) else { return };
        world.set("SHELL", bash);
        world.write("home/.bashrc", "trap linger EXIT");
        world.script("linger", LINGER);
        world.receiver("agent", "answer; await leave");
        let run = init(&world, &["--target", "agent", "--source-surface", "%0"]);
        Shell::open(&world).type_line(&format!("handover-display launch --run-dir {} --here --target agent", run.dir));
        run.verb("wait", &[]).ok();
        if dies {
            dismiss(&world, "agent");
        }
        assert_close(&run, dies.then_some("its agent has ended"));
    }
}

#[test]
fn an_agent_started_by_hand_counts_by_its_process_and_a_script_by_its_ready_alone() {
    for (program, dies) in [("claude", true), ("claude", false), ("script", true)] {
        let Some(mut world) = with_tmux() else { return };
        world.receiver("agent", "answer; await leave");
        world.link(program, world.path("bin/receiver-agent"));
        let run = init(&world, &["--target", "agent", "--source-surface", "%0"]);
        Shell::open(&world).type_line(&format!("{program} \"$(cat {})\"", run.path("target-prompts/agent.txt")));
        run.verb("wait", &[]).ok();
        if dies {
            dismiss(&world, "agent");
        }
        let risks = run.verb("status", &["--json"]).ok().json()["risks"].to_string();
        assert_eq!(risks.contains("counts by its READY alone"), program == "script", "{risks}");
        assert_close(&run, (dies && program == "claude").then_some("its agent has ended"));
    }
}

#[test]
fn a_receiver_whose_socket_was_deleted_is_not_started_again_until_it_has_ended() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "[ -e leave ] && answer; await leave");
    let run = Run::of(&world, &start(&world, &["--target", "agent", "--no-wait"]).ok().json());
    wait_until("the receiver", || world.starts("agent") == 1);
    let socket = world.tmux(&["display-message", "-p", "#{socket_path}"]);
    // Under another name the sandbox still finds the first server, to stop it.
    std::fs::rename(&socket, format!("{socket}-old")).unwrap();
    world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);

    let agent = run.launch(&["--timeout", "1"]).exits(1).json()["targets"]["agent"].take();
    assert_has(text(&agent["reason"]), "its process runs, but its tab cannot be shown");
    assert_eq!((world.starts("agent"), world.panes().len()), (1, 1));
    dismiss(&world, "agent");
    world.run("tmux", ["-S", &format!("{socket}-old"), "kill-server"]);
    run.launch(&[]).ok();
    assert_eq!(world.starts("agent"), 2);
}

#[test]
fn a_renamed_project_keeps_its_run_and_a_copy_has_none_of_it() {
    let Some(mut world) = with_tmux() else { return };
    let answer =
        "eval \"$(echo \"$prompt\" | grep ' ready ' | sed \"s/<receipt code>/$(cat go)/; s/<[^>]*>/Fix it/g\")\"";
    world.receiver("agent", &format!("until [ -e go ]; do sleep 0.02; done; {answer}; exec cat"));
    start(&world, &[&["--target", "agent", "--run-id", "run", "--no-wait"], &CLOSE[..]].concat()).ok();
    wait_until("the receiver", || world.starts("agent") == 1);
    world.sh("cd .. && cp -R project copy && mv project renamed && mkdir project").ok();
    let [copy, renamed] = ["copy", "renamed"]
        .map(|name| Run { world: &world, dir: world.path(name).join(".omx/artifacts/run").display().to_string() });

    copy.verb("abort", &["--force"]).ok();
    renamed.launch(&["--target", "agent", "--no-wait"]).ok();
    assert_eq!((world.panes().len(), world.starts("agent")), (2, 0));
    // Its prompt names the old path.
    std::fs::rename(world.write("receipt", renamed.receipt()), world.path("renamed/go")).unwrap();
    assert_eq!(renamed.launch(&["--delay", "0"]).ok().json()["source_closed"], true);
    world.tmux(&["new-window", "-d", "cat"]);
    renamed.verb("abort", &["--force"]).ok();
    assert_eq!(world.panes(), ["%2"]);
}

#[test]
fn another_projects_prune_leaves_the_record_of_a_moved_run_while_it_launches() {
    let (Some(mut world), Some(tmux)) = (with_tmux(), system_tool("tmux")) else { return };
    world.receiver("agent", "exit 1");
    let stall = "touch ~/opening; until [ -e ~/go ]; do sleep 0.02; done; exit 1";
    let _ = std::fs::remove_file(world.path("bin/tmux"));
    world.script("tmux", &format!("case $* in *new-window*) {stall};; esac; exec '{}' \"$@\"", tmux.display()));
    let starting = world.spawn(&["start", "--task", "Fix it", "--target", "agent"]);
    wait_until("the tab to be asked for", || world.path("home/opening").exists());
    world.sh("cd .. && mv project renamed && mkdir project").ok();
    let records_after_prune = || {
        world.cli(&["prune", "--older-than", "0"]).ok();
        std::fs::read_dir(world.path(STATE).join("runs")).unwrap().count()
    };
    assert_eq!(records_after_prune(), 1);
    world.write("home/go", "");
    finished(starting);
    assert_eq!(records_after_prune(), 0);
}

#[test]
fn a_retry_after_a_rename_starts_in_the_new_folder() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "pwd -P >started-in; answer; exec cat");
    init(&world, &["--target", "agent", "--run-id", "run"]);
    world.sh("cd .. && mv project renamed && mkdir project").ok();
    world.cli(&["launch", "--run-dir", "../renamed/.omx/artifacts/run"]).ok();
    assert_eq!(world.read("renamed/started-in").trim_end(), world.path("renamed").to_str().unwrap());
}

#[test]
fn from_a_sandbox_that_hides_processes_nothing_has_ended() {
    let (Some(mut world), Some(unshare)) = (with_tmux(), which_unshare()) else { return };
    world.receiver("agent", "answer; exec cat");
    let run = init(&world, &["--target", "agent"]);
    Shell::open(&world).type_line(&format!("handover-display launch --run-dir {} --here --target agent", run.dir));
    run.verb("wait", &[]).ok();
    let pruned = world.sh(&format!("{unshare} handover-display prune --json --older-than 0")).ok().json();
    assert_has(text(&pruned["kept"][0]["reason"]), "cannot be seen from here");
}

/// The words that run a command with a process table of its own.
fn which_unshare() -> Option<String> {
    let words = "/usr/bin/unshare --user --map-root-user --pid --fork --mount-proc";
    let works = in_repository().sh(&format!("{words} true")).code == 0;
    works.then(|| words.to_owned()).or_else(|| {
        handover_display_tests::skip("this system cannot give a command a process table of its own");
        None
    })
}
