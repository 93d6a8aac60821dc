//! What the folder of one agent implements so that it can be followed while it runs.

use async_trait::async_trait;
use handover_sys::process::Process;
use handover_sys::{Result, Vars};

use super::{Address, Channel, Reading};

/// How one kind of agent is found and reached. The agents that one value follows may share what they learn.
pub(crate) trait Source: Send + Sync {
    /// Its name in JSON, and its name as a target.
    fn names(&self) -> (&'static str, &'static str);

    /// How many characters at the start of a session's id tell it from others that run at the same time.
    fn id_length(&self) -> usize;

    /// Whether a process of this name may be it. This is asked of every process.
    fn may_be(&self, process_name: &str) -> bool;

    /// The processes that its records in the caller's own home name, whether or not they still run.
    fn recorded(&self, _vars: &Vars) -> Vec<u32> {
        Vec::new()
    }

    /// Follows `process`, if it is the one that shows a session to a person: no launcher, server or tool call.
    ///
    /// `vars` are the caller's for a recorded process, and otherwise the process's own. A no is not asked again,
    /// unless the process is recorded.
    fn follow(&mut self, process: &Process, vars: &Vars) -> Option<Box<dyn Live>>;

    /// The channel to an address of this kind, whose process may have ended. `vars` are the caller's.
    fn channel(&self, address: &Address, vars: &Vars) -> Box<dyn Channel>;
}

/// One running agent.
#[async_trait]
pub trait Live: Send + Sync {
    /// Reads its records. A watch asks twice a second, so a look at records that have not changed costs only a few
    /// system calls. It ends within a second.
    async fn look(&mut self) -> Reading;

    /// Where a message goes, by the last look. The error says why none can be sent, and the remedy.
    fn address(&self) -> Result<Address>;

    /// Whether its mode alone would have it ask its user about a message. `screen` is what its tab shows, if known.
    fn would_hold(&self, _screen: Option<&str>) -> bool {
        false
    }
}
