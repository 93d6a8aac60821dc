use std::path::Path;

use handover_agents::Profile;
use handover_agents::launch::{Config, Launch, LaunchRequest, Target};
use handover_sys::Error;

use crate::{load, vars};

fn launch(config: &Config, target: &str, model: &str, pairs: &[(&str, &str)]) -> Result<Launch, Error> {
    config.launch(&LaunchRequest {
        vars: &vars(pairs),
        target: &Target::parse(target)?,
        helper: Path::new("/bin/hd"),
        run_dir: Path::new("/repo/run"),
        cwd: Path::new("/repo"),
        prompt: "Go",
        model: Some(model),
        writes_result: false,
        is_our_choice: false,
    })
}

fn line(config: &Config, target: &str, pairs: &[(&str, &str)]) -> String {
    launch(config, target, "big", pairs).unwrap().command.to_line().replace('\'', "")
}

#[test]
fn each_built_in_agent_is_given_the_model_before_its_prompt() {
    let config = Config::default();
    for name in config.profile_names().filter(|name| *name != "demo") {
        let line = line(&config, name, &[]);
        assert_eq!(line.rsplit(' ').nth(2), Some("--model=big"), "{line}");
    }
    assert!(launch(&config, "demo", "big", &[]).unwrap_err().with_remedy().contains("model_args"));
}

#[test]
fn it_takes_the_place_of_a_model_in_the_profile_and_leaves_a_wrappers_own_flags() {
    let config = load(
        r#"[profiles.codex]
        command = "codex -m a --no-daemon"
        args = "--model=b --search"
        [profiles.boxed]
        extends = "codex"
        command = "python -m box""#,
    )
    .unwrap();
    let extra = [("HANDOVER_CODEX_ARGS", "--model c")];
    assert_eq!(line(&config, "codex", &extra), "codex --no-daemon --search --model=big -- Go");
    assert_eq!(line(&config, "boxed", &[]), "python -m box --search --model=big -- Go");
    assert_eq!(line(&config, "codex", &[("HANDOVER_CODEX_COMMAND", "my-codex")]), "my-codex --model=big -- Go");
    let refusal = launch(&config, "codex", "big", &[("HANDOVER_CODEX_COMMAND", "codex -m a")]).unwrap_err();
    assert!(refusal.message().contains("names a model already"), "{refusal}");
}

#[test]
fn a_users_profile_says_how_or_that_it_takes_none() {
    let own = Profile::new().command(["aider"]).model_args(["--use", "x/{model}"]);
    let config = Config::default().with_profile("own", own).unwrap();
    assert_eq!(line(&config, "own", &[]), "aider --use x/big Go");
    assert!(launch(&load("[profiles.claude]\nmodel_args = []").unwrap(), "claude", "big", &[]).is_err());
    for (key, fault) in [("model_args = '--model'", "must hold {model}"), ("args = '-m {model}'", "works only in")] {
        let error = load(format!("[profiles.claude]\n{key}")).unwrap_err();
        assert!(error.message().contains("line 2") && error.message().contains(fault), "{error}");
    }
}

#[test]
fn a_model_stays_text() {
    let config = Config::default().with_profile("omp", Profile::new().model_args(["--model", "{model}"])).unwrap();
    let model = "~/{prompt} {run_dir} $(x) yolo";
    let launched = launch(&config, "omp", model, &[("HANDOVER_OMP_ARGS", "--approval-mode=always-ask")]).unwrap();
    assert!(launched.command.to_line().ends_with(&format!(" --model '{model}' -- Go")) && !launched.bypasses_approvals);
    for model in ["", " ", "--yolo", "a\nb"] {
        assert!(launch(&config, "omp", model, &[]).unwrap_err().message().contains("cannot name a model"));
    }
}
