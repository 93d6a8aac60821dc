//! Handovers, reviews and messages on one server with one state directory, and the audit after them.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

use handover_display_tests::{Ran, Sandbox, World, world};

use crate::handovers::Handover;
use crate::hosts::Host;
use crate::messages::Conversation;
use crate::plan::Plan;
use crate::processes::{self, Stranger, soon};
use crate::reviews::Review;
use crate::tabs::UsersTab;
use crate::tally::{Counter, FAULT, Tally};
use crate::trial::Trial;

pub(crate) const STATE: &str = "home/.local/state/handover-display";
/// For bash. It stays in the hook for as long as the project has this file.
const EXIT_HOOK: &str = "trap 'while [ -e .git/slow-exit ]; do sleep 0.1; done' EXIT\n";

pub(crate) struct Batch<H> {
    // Before `world`, so that the host stops while its folders still exist.
    pub(crate) host: RwLock<H>,
    pub(crate) world: World,
    pub(crate) seed: u64,
    /// The command, or a broken wrapper around it.
    pub(crate) product: PathBuf,
    has_lost_its_tabs: AtomicBool,
    has_lost_its_state: AtomicBool,
    strangers: Mutex<Vec<Stranger>>,
    bystanders: Mutex<Vec<UsersTab>>,
    users_tabs: Mutex<Vec<String>>,
    tally: Mutex<Tally>,
}

impl<H: Host> Batch<H> {
    /// `wrapper` is shell code that runs before the command, which it knows as `$real`.
    pub(crate) fn new(seed: u64, wrapper: Option<&str>) -> Option<Self> {
        let world =
            std::env::var_os("SOAK_BINARY").map_or_else(|| world!(), |binary| World::new(Sandbox::new(), binary));
        world.write("home/.bashrc", EXIT_HOOK);
        world.init_repository();
        let host = H::start(&world)?;
        let product = wrapper.map_or(world.path("bin/handover-display"), |code| {
            world.script("broken", &format!("real='{}'\n{code}\nexec \"$real\" \"$@\"", world.binary().display()))
        });
        Some(Self {
            bystanders: Mutex::new(vec![UsersTab::open(&host, &world, "bystander")]),
            host: RwLock::new(host),
            world,
            seed,
            product,
            has_lost_its_tabs: AtomicBool::new(false),
            has_lost_its_state: AtomicBool::new(false),
            strangers: Mutex::default(),
            users_tabs: Mutex::default(),
            tally: Mutex::default(),
        })
    }

    pub(crate) fn run(self, plan: &Plan) -> Tally {
        self.go_through(self.set_up(plan));
        self.tally.into_inner().unwrap()
    }

    fn set_up<'a>(&'a self, plan: &'a Plan) -> Vec<Box<dyn Trial + 'a>> {
        let mut trials: Vec<Box<dyn Trial>> = Vec::new();
        plan.handovers.iter().for_each(|plan| trials.push(Box::new(Handover::new(self, trials.len(), plan))));
        // Every tab from here on is one that the product opens.
        self.users_tabs.lock().unwrap().extend(self.tabs().into_iter().map(|(id, _)| id));
        plan.reviews.iter().for_each(|plan| trials.push(Box::new(Review::new(self, trials.len(), plan))));
        plan.conversation.iter().for_each(|plan| trials.push(Box::new(Conversation::new(self, trials.len(), plan))));
        trials
    }

    fn go_through<'a>(&self, mut trials: Vec<Box<dyn Trial + 'a>>) {
        let steps: [fn(&mut (dyn Trial + 'a)); 3] = [Trial::begin, Trial::carry_on, Trial::tidy];
        // The server is only killed in the first step, so the second meets a settled host.
        for (number, step) in steps.into_iter().enumerate() {
            std::thread::scope(|scope| {
                trials.iter_mut().for_each(|trial| drop(scope.spawn(move || step(trial.as_mut()))));
            });
            if self.host.read().unwrap().has_stopped() {
                self.saw("servers that stopped by themselves");
                self.crash_the_server(false);
            }
            if number == 1 && self.lacks_its_socket() {
                self.host.write().unwrap().give_socket_back(&self.world);
            }
        }
        self.audit();
        trials.iter().for_each(|trial| trial.audit());
    }

    /// A checkout of its own for the trial with this number.
    pub(crate) fn copy_project(&self, number: usize) -> PathBuf {
        let (world, folder) = (&self.world, self.world.path(format!("projects/{number}")));
        ["projects", "agents"].iter().for_each(|made| std::fs::create_dir_all(world.path(made)).unwrap());
        world.run("cp", ["-R".into(), world.project(), folder.clone()]);
        folder
    }

    pub(crate) fn crash_the_server(&self, reuses_its_id: bool) {
        let mut host = self.host.write().unwrap();
        self.has_lost_its_tabs.store(!H::TABS_OUTLIVE_IT, Ordering::SeqCst);
        let (restored, old_id) =
            if reuses_its_id { host.crash_and_move(&self.world) } else { (host.crash(&self.world), None) };
        old_id.inspect(|pid| self.reuse_id(*pid));
        if !H::TABS_OUTLIVE_IT {
            let heirs: Vec<_> =
                (0..H::HEIRS).map(|n| UsersTab::open(&*host, &self.world, &format!("heir{n}"))).collect();
            *self.users_tabs.lock().unwrap() = heirs.iter().map(|heir| heir.id.clone()).chain(restored).collect();
            *self.bystanders.lock().unwrap() = heirs;
        }
    }

    /// Gives the id of a process that has ended to one that must be left alone.
    pub(crate) fn reuse_id(&self, pid: i32) {
        if let Some(stranger) = Stranger::with_id(pid) {
            self.saw("process ids reused");
            self.strangers.lock().unwrap().push(stranger);
        }
    }

    /// Runs shell code that knows the state directory as `$state`.
    pub(crate) fn spoil_the_state(&self, code: &str) {
        self.has_lost_its_state.store(true, Ordering::SeqCst);
        self.world.sh(&format!("state=../{STATE}; {code}"));
    }

    pub(crate) fn has_lost_its_state(&self) -> bool {
        self.has_lost_its_state.load(Ordering::SeqCst)
    }

    pub(crate) fn lacks_its_socket(&self) -> bool {
        self.host.read().unwrap().lacks_its_socket()
    }

    /// Closes a target's tabs as the user would, and tells whether it had any.
    pub(crate) fn close_tabs_of(&self, target: &str) -> bool {
        // One turn at the host, so that no restart gives the id to another tab in between.
        let host = self.host.read().unwrap();
        let tabs = host.tabs(&self.world).into_iter().filter(|(_, title)| title.contains(&format!("-{target}-")));
        tabs.map(|(id, _)| host.close(&self.world, &id)).count() > 0
    }

    pub(crate) fn has_lost_its_tabs(&self) -> bool {
        self.has_lost_its_tabs.load(Ordering::SeqCst)
    }

    pub(crate) fn tabs(&self) -> Vec<(String, String)> {
        self.host.read().unwrap().tabs(&self.world)
    }

    /// Runs the product outside any tab.
    pub(crate) fn cli(&self, folder: &Path, args: &[&str]) -> Ran {
        self.world.command(&self.product).current_dir(folder).args(args).output().unwrap().into()
    }

    pub(crate) fn count(&self, counter: Counter, detail: &str) {
        self.tally.lock().unwrap().count(counter, format!("{}, seed {}: {detail}", H::BACKEND, self.seed));
    }

    pub(crate) fn saw(&self, event: &str) {
        self.tally.lock().unwrap().saw(event);
    }

    pub(crate) fn saw_fault(&self, victim: &str, fault: impl Debug) {
        self.saw(&format!("{FAULT}{victim}: {fault:?}"));
    }

    fn audit(&self) {
        self.left_behind().iter().for_each(|what| self.count(Counter::LeftBehind, what));
        self.judge_bystanders();
    }

    fn left_behind(&self) -> Vec<String> {
        let world = &self.world;
        let (users_tabs, mut left) = (self.users_tabs.lock().unwrap(), Vec::new());
        // After a crash a coordinator may be the first to start the server, which then holds the user's tabs too.
        let server = self.host.read().unwrap().server_pid(world).map(|pid| format!("{pid} "));
        let is_server = |line: &String| server.as_ref().is_some_and(|pid| line.trim_start().starts_with(pid));
        let is_not_users = |line: &&str| !users_tabs.iter().any(|id| H::keeps_for(line, id));
        let mut was_restarted = false;
        soon(|| {
            let tabs = self.tabs().into_iter().filter(|(id, _)| !users_tabs.contains(id));
            left = tabs.map(|(id, title)| format!("the tab {id} {title}")).collect();
            let running = processes::naming(world, &[STATE, "projects/", "agents/", "bin/r"]);
            was_restarted |= running.iter().any(is_server);
            let running = running.iter().filter(|line| !is_server(line)).map(String::as_str).filter(is_not_users);
            left.extend(running.map(|line| format!("the process {line:.200}")));
            left.is_empty()
        });
        if was_restarted {
            self.saw("servers started again by a coordinator");
        }
        let find = format!(
            "cd ..; find projects/*/.omx/artifacts -mindepth 1 ! -name .gitignore; find tmp -type f; \
             find {STATE} -mindepth 2 ! -path '{STATE}/roster/*'; find {STATE}/roster -mindepth 2"
        );
        // The hosts keep files of their own in the temporary folder.
        let files = world.sh(&find).stdout;
        let files = files
            .lines()
            .filter(|file| !["tmp/cmux", "tmp/zellij"].iter().any(|own| file.starts_with(own)))
            .filter(is_not_users);
        left.extend(files.map(|file| format!("the file {file}")));
        left
    }

    fn judge_bystanders(&self) {
        if self.strangers.lock().unwrap().iter_mut().any(Stranger::has_ended) {
            self.count(Counter::OtherTabTouched, "a process that had the id of one that ended was killed");
        }
        for bystander in self.bystanders.lock().unwrap().iter() {
            if !bystander.is_open() {
                self.count(Counter::OtherTabTouched, &format!("the bystander {} was closed", bystander.id));
            }
            if let typed @ [_, ..] = bystander.typed(&self.world).as_bytes() {
                self.count(Counter::OtherTabTouched, &format!("a bystander was sent {}", typed.escape_ascii()));
            }
        }
    }
}
