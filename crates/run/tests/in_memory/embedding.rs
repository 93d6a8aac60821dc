//! What the command can do, an embedder can.

use handover_display_core::Tier;
use handover_run::{Config, Handover, Profile};

use super::*;

#[tokio::test]
async fn profiles_given_in_code_start_receivers_and_the_users_config_is_not_read() {
    let scene = Scene::new();
    scene.sandbox.write("home/.config/handover-display/config.toml", "not = [toml");
    let (context, registry) = (|| scene.context.clone(), || scene.registry.clone());
    assert_has(Handover::new(context(), registry(), "/bin/x").unwrap_err(), "config.toml");

    scene.sandbox.script("worker", r#"echo "$1 $MODE $(echo "$2" | head -c 19)."; exec cat"#);
    let base = Profile::new().command(["worker"]).env("MODE", "careful").prompt(["{prompt}"]);
    let config = Config::default().with_profile("base", base).unwrap();
    let config = config.with_profile("mine", Profile::new().extends("base").args(["--fast"])).unwrap();
    let handover = Handover::with_config(context(), registry(), "/bin/x", config).unwrap();
    let report = handover.start(&request(&["mine"]), &no_wait()).await.unwrap();
    let shown = |screen: &str| screen.contains("--fast careful You are taking over.");
    scene.tab(&report, "mine").await.expect(options().timeout, shown).await.unwrap();
}

#[test]
fn a_mistake_in_a_profile_is_refused_as_it_is_in_the_file() {
    for (profile, cause) in [
        (Profile::new().command(["a", "&&", "b"]), "not a shell line"),
        (Profile::new().command(["a"]).prompt(["--"]), "{prompt} once"),
        (Profile::new().extends("nobody"), "nobody"),
        (Profile::new().command(["a"]).idle(handover_run::Pattern::regex("(")), "bad regex"),
    ] {
        let error = Config::default().with_profile("mine", profile).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert_has(error, cause);
    }
}

#[tokio::test]
async fn a_plan_names_the_backend_the_commands_and_the_risks_and_changes_nothing() {
    let scene = Scene::new();
    let plan = scene.handover.plan(&request(&["a", "second=b"]), &options()).await.unwrap();
    assert_eq!((plan.backend.as_str(), plan.tier, plan.cwd), ("memory", Tier::Available, scene.sandbox.project()));
    assert_has(&plan.commands["second"], "receiver b");
    assert_has(&plan.risks[0], "several executors share one checkout");
    assert!(scene.memory.tabs().is_empty());
    assert!(!scene.sandbox.path("project/.omx").exists() && !scene.sandbox.path("home/.local").exists());
}

#[tokio::test]
async fn runs_are_listed_oldest_first_with_their_outcome() {
    let scene = Scene::new();
    let mut dirs = Vec::new();
    for id in ["z", "m", "a"] {
        let mut request = request(&["a"]);
        request.run_id = Some(id.to_owned());
        dirs.push(scene.init(&request).await);
    }
    scene.sandbox.run("touch", [Path::new("-t"), Path::new("202001010000"), &dirs[0].join("handoff.md")]);
    scene.sandbox.run("touch", [Path::new("-t"), Path::new("202101010000"), &dirs[1].join("handoff.md")]);
    scene.ready(&dirs[0], "a").await.unwrap();
    scene.handover.abort(&dirs[1]).await.unwrap();
    let listed: Vec<_> = scene.handover.runs(None).unwrap().into_iter().map(|run| (run.run_dir, run.outcome)).collect();
    let outcomes = [Outcome::Complete, Outcome::Aborted, Outcome::Incomplete];
    assert_eq!(listed, dirs.into_iter().zip(outcomes).collect::<Vec<_>>());
}
