//! Who gets the work, where and on whose account, when nobody has said.

use super::*;

const DUMP: &str = "env >receiver.env; answer; exec cat";

fn variable(world: &World, name: &str) -> Option<String> {
    world
        .read("project/receiver.env")
        .lines()
        .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

#[test]
fn a_receiver_works_on_the_callers_account_unless_told_otherwise() {
    for (flags, profile, proxy) in [(&[][..], "sandbox", None), (&["--clean-env"], "start-up", Some("server"))] {
        let Some(mut world) = with_tmux() else { return };
        world.tmux(&[
            "set-environment",
            "-g",
            "AWS_PROFILE",
            "production",
            ";",
            "set-environment",
            "-g",
            "HTTPS_PROXY",
            "server",
        ]);
        world.write("home/.profile", world.read("home/.profile") + "export AWS_PROFILE=start-up\n");
        world.write(
            "home/.config/handover-display/config.toml",
            "[profiles.agent]\ncommand = 'x'\nenv = { REGION = 'profile' }",
        );
        world.receiver("agent", DUMP);
        let callers = [
            ("AWS_PROFILE", "sandbox"),
            ("REGION", "caller"),
            ("MY_KEY", "made-up-secret"),
            ("CLAUDECODE", "1"),
            ("GIT_EDITOR", "true"),
        ];
        callers.iter().for_each(|(name, value)| world.set(name, value));
        start(&world, &[&["--target", "agent"], flags].concat()).ok();
        let got = ["AWS_PROFILE", "HTTPS_PROXY", "REGION", "CLAUDECODE", "GIT_EDITOR", "TMUX_PANE"]
            .map(|name| variable(&world, name));
        assert_eq!(
            got.each_ref().map(Option::as_deref),
            [Some(profile), proxy, Some("profile"), None, None, Some("%1")]
        );
        world.sh("grep -r made-up-secret .omx \"$HOME\" -D skip").exits(1);
    }
}

#[test]
fn with_no_target_an_installed_agent_is_chosen_and_keeps_its_approvals() {
    let Some(mut world) = with_tmux() else { return };
    let commands = |world: &World| start(world, &["--dry-run"]).ok().json()["commands"].take();
    start(&world, &[]).refused("No agent is on PATH");
    world.set("HANDOVER_MY_AGENT_COMMAND", "mine");
    assert_eq!(commands(&world), json!({"my-agent": "mine"}));
    world.script("omp", "");
    start(&world, &[]).refused("my-agent, omp");
    world.unset("HANDOVER_MY_AGENT_COMMAND");
    assert_eq!(commands(&world), json!({"omp": "omp --approval-mode=always-ask"}));
    world.script("omx", "");
    assert_eq!(commands(&world), json!({"omx": "omx --direct --xhigh"}));
    start(&world, &["--target-from", "ask Opus to review it"]).refused("cannot tell");
    assert!(world.runs().is_empty());
    world.write("home/.config/handover-display/config.toml", "default_target = 'omx'");
    assert_eq!(commands(&world), json!({"omx": "omx --direct --xhigh --madmax"}));
}

#[test]
fn init_keeps_omx_and_its_launch_leaves_approvals_on_even_with_no_record() {
    for is_recorded in [true, false] {
        let Some(world) = with_tmux() else { return };
        let run = init(&world, &[]);
        if !is_recorded {
            std::fs::remove_dir_all(world.path("home/.local")).unwrap();
        }
        world.script("omx", "exec cat");
        assert_eq!(
            run.launch(&["--target", "omx", "--no-wait"]).ok().json()["targets"]["omx"]["command"],
            "omx --direct --xhigh"
        );
    }
}

#[test]
fn a_home_of_dotfiles_is_not_the_project_and_the_brief_names_the_callers_folder() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "pwd -P >~/started-in; answer; exec cat");
    world.sh("git init -q ~ && mkdir -p ~/projects/new sub").ok();
    let brief_from = |folder: &str| {
        let report =
            world.sh(&format!("cd {folder} && handover-display start --json --task Fix --target agent")).ok().json();
        (world.read("home/started-in").trim_end().to_owned(), Run::of(&world, &report).read("handoff.md"))
    };
    let (started_in, brief) = brief_from("~/projects/new");
    assert_eq!(started_in, world.path("home/projects/new").to_str().unwrap());
    assert_has(&brief, "Not a git repository");
    let (started_in, brief) = brief_from("sub");
    assert_eq!(started_in, world.project().to_str().unwrap());
    assert_has(&brief, &format!("- Handed over from: `{started_in}/sub`\n"));
}

#[test]
fn the_brief_and_the_report_tell_of_a_merge_in_progress() {
    let world = in_repository();
    for (branch, content) in [("other", "theirs"), ("main", "ours")] {
        world.git(&["checkout", "-qB", branch, "main"]);
        world.write("project/a.txt", content);
        world.git(&["commit", "-qam", content]);
    }
    world.sh("git -c user.name=T -c user.email=t@example.invalid merge other").exits(1);
    let run = init(&world, &[]);
    for told in [run.read("handoff.md"), run.verb("status", &[]).ok().stdout] {
        assert!(told.lines().any(|line| line.contains("merge") && line.contains("a.txt")), "{told}");
    }
}
