//! One conversation: every message from a caller of its own, then each call once more, and the verdicts on them.

use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use handover_display_tests::Ran;
use handover_display_tests::hearing::texts_heard;
use handover_sys::token::short_digest;
use serde_json::Value;

use super::evidence::{Harm, Text};
use super::plan::Stage;
use super::{Caller, ConversationPlan, MessagePlan};
use crate::batch::{Batch, STATE};
use crate::demos::Demos;
use crate::hosts::Host;
use crate::tally::Counter;
use crate::trial::Trial;

/// The stages of a call are about this far apart.
const GLANCE: Duration = Duration::from_micros(300);

pub(crate) struct Conversation<'a, H> {
    demos: Demos<'a, H>,
    plan: &'a ConversationPlan,
    messages: Vec<Message<'a>>,
    is_receiver_killed: bool,
}

struct Message<'a> {
    plan: &'a MessagePlan,
    id: String,
    /// The word by which its caller names the receiver.
    address: String,
    text: Text,
    calls: Mutex<Vec<Ran>>,
}

impl<H: Host> Trial for Conversation<'_, H> {
    fn begin(&mut self) {
        let (this, is_over) = (&*self, &AtomicBool::new(false));
        self.is_receiver_killed = std::thread::scope(|scope| {
            let killer = this.plan.kill.map(|pause| scope.spawn(move || this.kill_receiver(pause, is_over)));
            // Even if one fails, so that the killer ends.
            let callers = scope.spawn(|| this.side_by_side(Self::first_calls)).join();
            is_over.store(true, Ordering::SeqCst);
            callers.unwrap();
            killer.is_some_and(|killer| killer.join().unwrap())
        });
    }

    fn carry_on(&mut self) {
        self.side_by_side(|this, message| message.finish(this.call(message)));
        self.demos.names.iter().for_each(|name| self.demos.let_it_hear(name));
        self.messages.iter().for_each(|message| self.judge(message));
        self.demos.give_up();
    }

    fn tidy(&mut self) {
        self.demos.tidy();
    }

    /// The members of the batch's reviews keep logs too.
    fn audit(&self) {
        let world = &self.demos.batch.world;
        for file in std::fs::read_dir(world.path("agents")).unwrap().flatten() {
            let Some(hearer) = file.file_name().to_str().unwrap().strip_suffix(".log").map(str::to_owned) else {
                continue;
            };
            let log = self.demos.log(&hearer);
            for message in self.messages.iter().filter(|it| self.receiver(it) != hearer && it.text.is_in(&log)) {
                self.count(Counter::StrayMessage, message, &format!("{hearer} heard it"));
            }
        }
    }
}

impl<'a, H: Host> Conversation<'a, H> {
    /// Starts the receivers, so that the messages meet the first faults of the batch.
    pub(crate) fn new(batch: &'a Batch<H>, number: usize, plan: &'a ConversationPlan) -> Self {
        let demos = Demos::new(batch, number);
        let ([first, second], backend) = (&demos.names, H::BACKEND);
        let line = format!("start --task Listen --target {first}=demo,{second}=demo --json --backend {backend}");
        let report = demos.run(&line).ok().json();
        let message = |(place, plan): (usize, &'a MessagePlan)| {
            let (id, name) = (format!("message-{place}"), &demos.names[plan.to]);
            let address = if plan.is_by_handle { report["targets"][name]["surface"].as_str().unwrap() } else { name };
            Message {
                plan,
                address: address.to_owned(),
                text: Text::new(&id, &plan.words),
                id,
                calls: Mutex::default(),
            }
        };
        let messages = plan.messages.iter().enumerate().map(message).collect();
        Self { demos, plan, messages, is_receiver_killed: false }
    }

    fn receiver(&self, message: &Message) -> &str {
        &self.demos.names[message.plan.to]
    }

    fn side_by_side(&self, act: impl Fn(&Self, &Message) + Sync) {
        std::thread::scope(|scope| self.messages.iter().for_each(|it| drop(scope.spawn(|| act(self, it)))));
    }

    fn first_calls(&self, message: &Message) {
        let batch = self.demos.batch;
        batch.saw("messages");
        std::thread::sleep(message.plan.delay);
        let mut first = self.call(message);
        match message.plan.caller {
            Caller::Alone => message.finish(first),
            Caller::Twins => {
                batch.saw("messages from two callers at once");
                [first, self.call(message)].into_iter().for_each(|call| message.finish(call));
            }
            Caller::Killed(stage, pause) => {
                while first.try_wait().unwrap().is_none() && !self.has_reached(message, stage) {
                    std::thread::sleep(GLANCE);
                }
                std::thread::sleep(pause);
                first.kill().unwrap();
                if first.wait().unwrap().code().is_none() {
                    batch.saw_fault("a message's caller, killed at", stage);
                }
                message.finish(self.call(message));
            }
        }
    }

    fn call(&self, message: &Message) -> Child {
        let seconds = if self.plan.is_calm { 60 } else { 3 };
        let mut command = self.demos.command(&format!("tell --json --id {} --timeout {seconds}", message.id));
        command.args(message.plan.waits.then_some("--wait")).args([&message.address, &message.text.whole]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn has_reached(&self, message: &Message, stage: Stage) -> bool {
        let folder = self.demos.batch.world.path(STATE).join("roster/messages").join(short_digest(&message.id, 32));
        match stage {
            Stage::Begun => true,
            Stage::Claimed => folder.exists(),
            Stage::Recorded => folder.join("message.json").exists(),
            Stage::Heard => message.text.is_in(&self.demos.log(self.receiver(message))),
        }
    }

    fn kill_receiver(&self, pause: Duration, is_over: &AtomicBool) -> bool {
        let victim = &self.demos.names[0];
        while !is_over.load(Ordering::SeqCst) && texts_heard(&self.demos.log(victim)).next().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        std::thread::sleep(pause);
        self.demos
            .kill(victim)
            .then(|| self.demos.batch.saw_fault("a conversation", format_args!("KillReceiver")))
            .is_some()
    }

    fn judge(&self, message: &Message) {
        let (batch, log) = (self.demos.batch, self.demos.log(self.receiver(message)));
        let was_killed = self.is_receiver_killed && message.plan.to == 0;
        let harm = Harm {
            to_its_receiver: was_killed || batch.has_lost_its_tabs() || batch.has_lost_its_state(),
            to_its_record: batch.has_lost_its_state(),
        };
        let calls = message.calls.lock().unwrap().clone();
        let reports: Vec<Value> = calls.iter().filter_map(|ran| serde_json::from_str(&ran.stdout).ok()).collect();
        for (counter, what) in message.text.breaches(&log, &reports, harm) {
            self.count(counter, message, what);
        }
        let is_heard = message.text.is_in(&log);
        if is_heard {
            batch.saw("heard");
        }
        if self.plan.is_calm && !harm.to_its_receiver && !(is_heard && calls.iter().all(|ran| ran.code == 0)) {
            self.count(Counter::Unfinished, message, "a call failed, or it was never heard");
        }
    }

    fn count(&self, counter: Counter, message: &Message, what: &str) {
        let Message { id, address, plan, calls, .. } = message;
        let shown = |ran: &Ran| format!("{:.600}{:.600}exit {}\n", ran.stderr, ran.stdout, ran.code);
        let calls: String = calls.lock().unwrap().iter().map(shown).collect();
        self.demos.batch.count(counter, &format!("{id} to {address}, {:?}: {what}\n{calls}", plan.caller));
    }
}

impl Message<'_> {
    fn finish(&self, call: Child) {
        let ran = call.wait_with_output().unwrap().into();
        self.calls.lock().unwrap().push(ran);
    }
}
