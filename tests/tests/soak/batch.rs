//! Several handovers on one server with one state directory, and the audit after them.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

use handover_display_tests::{Ran, World, world};

use crate::handover::Handover;
use crate::hosts::Host;
use crate::plan::Plan;
use crate::processes::{self, soon};
use crate::tabs::UsersTab;
use crate::tally::{Counter, Tally};

const STATE: &str = "home/.local/state/handover-display";
/// After a restart, these take the ids that sources and receivers had.
const HEIRS: usize = 8;

pub(crate) struct Batch<H> {
    // Before `world`, so that the host stops while its folders still exist.
    pub(crate) host: RwLock<H>,
    pub(crate) world: World,
    pub(crate) seed: u64,
    pub(crate) has_small_disks: bool,
    /// The command, or a broken wrapper around it.
    pub(crate) product: PathBuf,
    has_lost_its_tabs: AtomicBool,
    bystanders: Mutex<Vec<UsersTab>>,
    users_tabs: Mutex<Vec<String>>,
    tally: Mutex<Tally>,
}

impl<H: Host> Batch<H> {
    /// `wrapper` is shell code that runs before the command, which it knows as `$real`.
    pub(crate) fn new(seed: u64, has_small_disks: bool, wrapper: Option<&str>) -> Option<Self> {
        let world = world!();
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
            has_small_disks,
            product,
            has_lost_its_tabs: AtomicBool::new(false),
            users_tabs: Mutex::default(),
            tally: Mutex::default(),
        })
    }

    pub(crate) fn run(self, plans: &[Plan]) -> Tally {
        let mut handovers: Vec<_> =
            plans.iter().enumerate().map(|(number, plan)| Handover::new(&self, number, plan)).collect();
        self.users_tabs.lock().unwrap().extend(self.tabs().into_iter().map(|(id, _)| id));
        // The server is only killed in the first step, so the second meets a settled host.
        for step in [Handover::begin, Handover::finish] {
            std::thread::scope(|scope| {
                handovers.iter_mut().for_each(|handover| drop(scope.spawn(move || step(handover))));
            });
            if self.host.read().unwrap().has_stopped() {
                self.saw("servers that stopped by themselves");
                self.crash_the_server();
            }
        }
        self.audit();
        handovers.iter().for_each(Handover::audit);
        drop(handovers);
        self.tally.into_inner().unwrap()
    }

    pub(crate) fn crash_the_server(&self) {
        let mut host = self.host.write().unwrap();
        self.has_lost_its_tabs.store(!H::TABS_OUTLIVE_IT, Ordering::SeqCst);
        let restored = host.crash(&self.world);
        if !H::TABS_OUTLIVE_IT {
            let count = if H::BACKEND == "tmux" { HEIRS } else { 1 };
            let heirs: Vec<_> = (0..count).map(|n| UsersTab::open(&*host, &self.world, &format!("heir{n}"))).collect();
            *self.users_tabs.lock().unwrap() = heirs.iter().map(|heir| heir.id.clone()).chain(restored).collect();
            *self.bystanders.lock().unwrap() = heirs;
        }
    }

    pub(crate) fn has_lost_its_tabs(&self) -> bool {
        self.has_lost_its_tabs.load(Ordering::SeqCst)
    }

    pub(crate) fn tabs(&self) -> Vec<(String, String)> {
        self.host.read().unwrap().tabs(&self.world)
    }

    /// Runs the product outside any tab.
    pub(crate) fn cli(&self, args: &[&str]) -> Ran {
        self.world.command(&self.product).args(args).output().unwrap().into()
    }

    pub(crate) fn count(&self, counter: Counter, detail: &str) {
        self.tally.lock().unwrap().count(counter, format!("{}, seed {}: {detail}", H::BACKEND, self.seed));
    }

    pub(crate) fn saw(&self, event: &str) {
        self.tally.lock().unwrap().saw(event);
    }

    fn audit(&self) {
        let world = &self.world;
        // Each handover pruned while others were at work, and rightly left what might be theirs.
        self.cli(&["prune"]);
        let (users_tabs, mut left) = (self.users_tabs.lock().unwrap(), Vec::new());
        // After a crash a coordinator may be the first to start the server, which then holds the user's tabs too.
        let server = self.host.read().unwrap().server_pid(world).map(|pid| format!("{pid} "));
        let is_server = |line: &String| server.as_ref().is_some_and(|pid| line.trim_start().starts_with(pid));
        let mut was_restarted = false;
        soon(|| {
            let tabs = self.tabs().into_iter().filter(|(id, _)| !users_tabs.contains(id));
            left = tabs.map(|(id, title)| format!("the tab {id} {title}")).collect();
            let running = processes::naming(world, &[STATE, "runs/", "agents/"]);
            was_restarted |= running.iter().any(is_server);
            left.extend(running.iter().filter(|line| !is_server(line)).map(|line| format!("the process {line:.200}")));
            left.is_empty()
        });
        if was_restarted {
            self.saw("servers started again by a coordinator");
        }
        let find = format!("cd ..; find runs -mindepth 2; find {STATE} -mindepth 2; find tmp project/.omx -type f");
        // The hosts keep files of their own in the temporary folder.
        let files = world.sh(&find).stdout;
        left.extend(files.lines().filter(|file| !file.starts_with("tmp/cmux")).map(|file| format!("the file {file}")));
        left.iter().for_each(|what| self.count(Counter::LeftBehind, what));

        for bystander in self.bystanders.lock().unwrap().iter() {
            if !bystander.is_open(world) {
                self.count(Counter::OtherTabTouched, &format!("the bystander {} was closed", bystander.id));
            }
            if let typed @ [_, ..] = bystander.typed(world).as_bytes() {
                self.count(Counter::OtherTabTouched, &format!("a bystander was sent {}", typed.escape_ascii()));
            }
        }
    }
}
