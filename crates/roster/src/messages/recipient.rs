//! What sending needs of the agent that is being followed.

use crate::member::Member;

pub(crate) trait Recipient {
    /// Looks at the agent.
    fn observe(&mut self) -> impl Future<Output = &Member> + Send;

    /// The agent as of the last look.
    fn member(&self) -> &Member;

    /// Whether the caller is one of its tool calls.
    fn runs_caller(&self) -> bool;
}
