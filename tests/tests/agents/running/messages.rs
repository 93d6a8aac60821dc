//! What holds for every agent: each message reaches the model once and whole, and gets its own reply.

use std::process::{Child, Stdio};
use std::time::Instant;

use handover_display_agent_rig::Agent;
use handover_display_tests::Ran;
use serde_json::json;

use super::codex::{self, Daemon};
use super::opencode;
use super::stage::Stage;

/// The number of messages, and of killed calls. By default there is one for each moment but the last, which adds
/// nothing to that with a draft and can take 10 s.
const COUNT_VARIABLE: &str = "HANDOVER_TEST_MESSAGES";
/// Each would be a command, a shell line or a flag if it were typed or passed on as an argument.
const OPENINGS: [&str; 3] = ["/clear", "!touch typed", "-x"];
const MOMENTS: [fn(&Subject, usize); 5] =
    [Subject::with_a_draft, Subject::in_a_model_call, Subject::in_a_tool_call, Subject::at_an_approval, Subject::idle];
const CODEX_APPROVAL: Approval = Approval { cue: "escalate", question: codex::APPROVAL, key: "y" };

#[test]
fn claude() {
    let Some(stage) = Stage::new(&[Agent::Claude], codex::cue) else { return };
    let pane = stage.open_agent(&["claude", "--permission-mode", "default", "--allowedTools=Bash(gate *)"]);
    Subject::new(stage, pane, Approval { cue: "run", question: "Do you want to proceed?", key: "Enter" }).prove();
}

#[test]
fn codex_without_the_daemon() {
    codex_by_hand(Daemon::Without);
}

#[test]
fn codex_with_the_daemon() {
    codex_by_hand(Daemon::With);
}

fn codex_by_hand(daemon: Daemon) {
    let Some(stage) = Stage::new(&[Agent::Codex], codex::cue) else { return };
    let pane = codex::by_hand(&stage, daemon);
    if daemon == Daemon::Without {
        stage.give_way();
    }
    Subject::new(stage, pane, CODEX_APPROVAL).prove();
}

#[test]
fn omx() {
    let Some(stage) = Stage::new(&[Agent::Omx], codex::cue) else { return };
    let pane = stage.open_agent(&["omx", "--direct", "--no-daemon", "[[say hello]]"]);
    stage.wait_for_text(&pane, "heard hello");
    stage.give_way();
    Subject::new(stage, pane, CODEX_APPROVAL).prove();
}

#[test]
fn opencode() {
    let Some(stage) = Stage::new(&[Agent::Opencode], codex::cue) else { return };
    let pane = opencode::start(&stage);
    Subject::new(stage, pane, Approval { cue: "run", question: opencode::APPROVAL, key: "Enter" }).prove();
}

/// How an agent is brought to ask before `mkdir`, and how a person agrees.
struct Approval {
    cue: &'static str,
    question: &'static str,
    key: &'static str,
}

struct Subject {
    stage: Stage,
    pane: String,
    surface: String,
    approval: Approval,
}

/// About 2 kB, which no other message holds.
fn text(number: usize) -> String {
    let lines = "\t한글 \"$HOME\" `id` \\n  \n".repeat(60);
    format!("{} number {number}\n{lines}[[say {number}]]", OPENINGS[number % OPENINGS.len()])
}

impl Subject {
    fn new(stage: Stage, pane: String, approval: Approval) -> Self {
        stage.world.script("gate", r#"touch "$1"; while test -e "$1"; do sleep 0.1; done"#);
        Self { surface: stage.surface(&pane), stage, pane, approval }
    }

    fn prove(&self) {
        let count = std::env::var(COUNT_VARIABLE).map_or(MOMENTS.len() - 1, |count| count.parse().unwrap());
        (0..count).for_each(|number| MOMENTS[number % MOMENTS.len()](self, number));
        self.killed_calls(count..2 * count + 1);
        self.ten_callers(2 * count + 1);
        // Its turn comes after those of all the others, doubled ones included.
        let last = 2 * count + 11;
        self.in_a_model_call(last);
        let not_once = (0..=last).map(|it| (it, self.stage.times_heard(&text(it)))).filter(|(_, times)| *times != 1);
        assert_eq!(not_once.collect::<Vec<_>>(), []);
        assert!(!self.stage.world.project().join("typed").exists());
    }

    fn call(&self, number: usize, flags: &[&str]) -> Child {
        let mut command = self.stage.world.command(&self.stage.helper);
        command.args(["tell", "--json", &self.surface, "--timeout", "240", "--id", &number.to_string()]).args(flags);
        command.args(["--", &text(number)]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    #[track_caller]
    fn assert_reply(call: Child, number: usize) {
        let told = Ran::from(call.wait_with_output().unwrap()).ok().json();
        assert_eq!(json!([told["delivery"], told["reply"]]), json!(["answered", format!("heard {number}")]));
    }

    /// Sends while the agent is held up, and has the reply after `release`.
    #[track_caller]
    fn behind_a_turn(&self, number: usize, release: impl FnOnce()) {
        let told = Ran::from(self.call(number, &[]).wait_with_output().unwrap()).ok().json();
        assert_eq!((told["delivery"].as_str(), self.stage.times_heard(&text(number))), (Some("queued"), 0));
        release();
        self.idle(number);
    }

    fn idle(&self, number: usize) {
        Self::assert_reply(self.call(number, &["--wait"]), number);
        self.stage.wait_for_text(&self.pane, &format!("heard {number}"));
    }

    fn with_a_draft(&self, number: usize) {
        let (stage, draft) = (&self.stage, format!("my draft {number}."));
        stage.keys(&self.pane, &[&draft]);
        stage.wait_for_text(&self.pane, &draft);
        self.idle(number);
        stage.wait_for_text(&self.pane, &draft);
        assert_eq!(stage.times_heard(&draft), 0);
        stage.answer(&self.pane, "C-u", &draft);
    }

    fn in_a_model_call(&self, number: usize) {
        let (word, cue) = (format!("call-{number}"), format!("[[hold call-{number}]]"));
        self.stage.prompt(&self.pane, &cue);
        self.stage.wait_for_model(&cue);
        self.behind_a_turn(number, || self.stage.release(&word));
    }

    fn in_a_tool_call(&self, number: usize) {
        let file = self.stage.world.project().join(format!("tool-{number}"));
        self.stage.prompt(&self.pane, &format!("[[run gate tool-{number}]]"));
        self.stage.wait_until("the tool call", || file.exists());
        self.behind_a_turn(number, || std::fs::remove_file(file).unwrap());
    }

    fn at_an_approval(&self, number: usize) {
        let (stage, Approval { cue, question, key }) = (&self.stage, &self.approval);
        let made = stage.world.project().join(format!("approved-{number}"));
        stage.prompt(&self.pane, &format!("[[{cue} mkdir approved-{number}]]"));
        stage.wait_for_text(&self.pane, question);
        self.behind_a_turn(number, || {
            assert!(stage.screen(&self.pane).contains(question) && !made.exists());
            stage.answer(&self.pane, key, question);
        });
        assert!(made.exists());
    }

    fn ten_callers(&self, first: usize) {
        let calls: Vec<_> = (first..first + 10).map(|number| (self.call(number, &["--wait"]), number)).collect();
        calls.into_iter().for_each(|(call, number)| Self::assert_reply(call, number));
    }

    /// The first is not killed, and shows how long a call takes.
    fn killed_calls(&self, numbers: std::ops::Range<usize>) {
        let (mut random, mut whole) = (fastrand::Rng::with_seed(14), None);
        for number in numbers {
            if let Some(whole) = whole {
                let mut killed = self.call(number, &[]);
                std::thread::sleep(std::time::Duration::mul_f64(whole, random.f64()));
                killed.kill().and_then(|()| killed.wait()).unwrap();
            }
            let started = Instant::now();
            Ran::from(self.call(number, &[]).wait_with_output().unwrap()).ok();
            whole.get_or_insert(started.elapsed());
        }
    }
}
