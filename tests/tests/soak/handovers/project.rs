//! One handover's project and its scripted agents, seen through their own files.

use std::fs;
use std::path::PathBuf;

use handover_display_tests::World;
use serde_json::Value;

use super::{Fault, HandoverPlan, Moment};
use crate::processes::{ids_in, is_alive};

const CONFIG: &str = "home/.config/handover-display/config.toml";
const ANNOUNCEMENT: &str = "wait_complete";

/// Takes its prompt as an argument or as a paste. It answers, tries again once the fault is over, and then records
/// what is typed.
const AGENT: &str = r#"echo $$ >>"$me.starts"; stty -icanon -echo
prompt=${1-}
if [ -z "$prompt" ]; then
  printf '\033[?2004hAsk me\n'; : >"$me.idle"
  until case $prompt in *'[201~'*) ;; *) false;; esac; do IFS= read -r line || exit; prompt="$prompt$line
"; done
  printf '\033[2J\033[H'; prompt=${prompt#*\[200~}; prompt=${prompt%?\[201~*}
fi
: >"$me.asked"
answer() { "$product" demo-receiver -- "$prompt" </dev/null && echo done >".omx/artifacts/run/targets/${me##*/}/result.md"; }
if [ -e "$me.silent" ] || ! answer; then
  until [ -e "${me%/*}/healed" ]; do sleep 0.2; done
  answer
fi
exec tee -a "$me.typed" >/dev/null"#;

#[derive(Clone)]
pub(super) struct Project<'a> {
    world: &'a World,
    plan: &'a HandoverPlan,
    pub(super) folder: PathBuf,
    /// Where the agents and the jobs keep their records.
    pub(super) agents: PathBuf,
    /// The first is the one that faults hit.
    pub(super) targets: Vec<String>,
}

impl<'a> Project<'a> {
    pub(super) fn new(world: &'a World, folder: PathBuf, number: usize, plan: &'a HandoverPlan) -> Self {
        let agents = world.path(format!("agents/{number}"));
        fs::create_dir_all(&agents).unwrap();
        let targets: Vec<_> = ["a", "b"][..plan.targets].iter().map(|letter| format!("r{number}{letter}")).collect();
        for target in &targets {
            let (me, product) = (agents.join(target), world.binary().display());
            let agent = world.script(target, &format!("me='{}' product='{product}'\n{AGENT}", me.display()));
            let profile = format!("[profiles.{target}]\ncommand = \"{}\"\nidle = [\"Ask me\"]\n", agent.display());
            world.write(CONFIG, world.read(CONFIG) + &profile);
        }
        if plan.fault == Fault::SilentReceiver {
            world.write(agents.join(format!("{}.silent", targets[0])), "");
        }
        Self { world, plan, folder, agents, targets }
    }

    pub(super) fn out_root(&self) -> PathBuf {
        self.folder.join(".omx/artifacts")
    }

    pub(super) fn run_dir(&self) -> PathBuf {
        self.out_root().join("run")
    }

    pub(super) fn has_logged(&self, event: &str) -> bool {
        self.world.read(self.run_dir().join("state.jsonl")).contains(event)
    }

    pub(super) fn is_announced(&self) -> bool {
        self.has_logged(ANNOUNCEMENT)
    }

    /// Whether a handover that has begun has got this far.
    pub(super) fn has_reached(&self, moment: Moment) -> bool {
        match moment {
            Moment::Beforehand | Moment::Begun => true,
            Moment::RunWritten => self.run_dir().exists(),
            Moment::AgentStarted => !self.starts(&self.targets[0]).is_empty(),
            Moment::CloseAnnounced if self.plan.closes_source => self.is_announced(),
            Moment::Answered | Moment::CloseAnnounced => self.markers().iter().any(|marker| marker.exists()),
        }
    }

    /// The file of this kind that a target's agents, or a job, write.
    pub(super) fn record(&self, writer: &str, kind: &str) -> PathBuf {
        self.agents.join(writer).with_extension(kind)
    }

    pub(super) fn starts(&self, target: &str) -> Vec<i32> {
        ids_in(self.world, self.record(target, "starts"))
    }

    pub(super) fn live_agents(&self, target: &str) -> Vec<i32> {
        let names = [self.world.path("bin").join(target), self.record(target, "typed")];
        self.starts(target).into_iter().filter(|pid| names.iter().any(|name| is_alive(*pid, name))).collect()
    }

    /// The live agents that have been given their prompt.
    pub(super) fn agents_at_work(&self) -> Vec<i32> {
        let asked = self.targets.iter().filter(|target| self.record(target, "asked").exists());
        asked.flat_map(|target| self.live_agents(target)).collect()
    }

    /// Every file that the handshake needs.
    pub(super) fn markers(&self) -> Vec<PathBuf> {
        let names = if self.plan.is_verified { &["ack", "ready"][..] } else { &["ready"] };
        let own =
            self.targets.iter().flat_map(|target| names.iter().map(move |name| format!("targets/{target}/{name}")));
        let all = own.chain(self.plan.is_verified.then(|| "source-confirmed".to_owned()));
        all.map(|name| self.run_dir().join(format!("{name}.json"))).collect()
    }

    pub(super) fn missing_marker(&self) -> Option<String> {
        let token = |path: &PathBuf| Some(serde_json::from_str::<Value>(&self.world.read(path)).ok()?["token"].take());
        let offered = token(&self.run_dir().join("handoff.json"));
        let missing = self.markers().into_iter().find(|marker| offered.is_none() || token(marker) != offered);
        missing.map(|marker| marker.display().to_string())
    }

    /// What is lacking for the source to be closed.
    pub(super) fn missing_evidence(&self) -> Option<String> {
        let without_agent = || self.targets.iter().find(|target| self.live_agents(target).is_empty());
        self.missing_marker().or_else(|| without_agent().map(|target| format!("an agent for {target}")))
    }
}
