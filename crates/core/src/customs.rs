//! What a host does for a program that its user types, and so has to be done for one that we start.

use smart_default::SmartDefault;

/// Names and values.
type Variables = Vec<(String, String)>;

/// How a host treats the programs in its tabs. Start from the default, which is a host that only runs them.
#[derive(Debug, Clone, Copy, SmartDefault)]
#[non_exhaustive]
pub struct Customs {
    /// The variable in which each tab names a folder of wrappers. That folder goes first on `PATH`, after any
    /// start-up files.
    pub wrappers: Option<&'static str>,
    /// What those wrappers need to be told, from the names of the variables that the program is given on purpose.
    #[default(|_| Vec::new())]
    pub variables: fn(&[&str]) -> Variables,
    /// It looks for a tab's agent among the tab's processes, so an agent is started as if it had been typed.
    pub finds_agents: bool,
    /// For a host that ends an idle program, and later runs the tab's command again to resume it: the `sh` code that
    /// is run then in place of the program. Meanwhile its backend answers [`Suspended`](crate::Health::Suspended).
    pub on_wake: Option<&'static str>,
    /// For a host on which a tab can stay listed after its command has ended: `sh` code that prints `BACKEND ID` from
    /// inside the tab. A tab whose open was cut short runs it, and pruning gives that id to the backend's `resolve`.
    pub identify: Option<&'static str>,
}

impl Customs {
    /// Whether a program's end may be the host's doing, and not for good.
    pub fn suspends(&self) -> bool {
        self.on_wake.is_some()
    }
}
