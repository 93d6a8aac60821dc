//! The coding agents that are running: who, where and in what state, and messages to them.
//!
//! A [`Roster`] finds the user's agents from their own records, whoever started them. It runs no daemon, changes no
//! setting and types no key. What the records do not show is [`State::Unknown`].
//!
//! ```no_run
//! # use handover_display_core::{Context, Registry};
//! use handover_roster::{Message, Roster, Scope};
//! # async fn example(context: Context, registry: Registry) -> handover_display_core::Result<()> {
//! let roster = Roster::new(context, registry)?;
//! for agent in roster.agents(Scope::Repository).await? {
//!     println!("{} is {}", agent.name, agent.state);
//! }
//! let mut message = Message::new("Are the tests green?");
//! message.wait = true;
//! let told = roster.tell("codex", &message).await?;
//! println!("{:?}", told.reply);
//! # Ok(()) }
//! ```

mod agent;
mod enrolment;
mod follower;
mod judge;
mod member;
mod messages;
mod naming;
mod roll;
mod roster;
mod scope;
mod site;
mod tab;
mod watch;

pub use agent::{Agent, Evidence};
pub use enrolment::Enrolment;
pub use follower::{Follower, WaitOptions, Waited};
pub use handover_agents::launch::Config;
pub use handover_agents::live::{Fate, State};
pub use messages::{Delivery, MAX_MESSAGE_BYTES, Message, Setback, Told, Tracker};
pub use roster::Roster;
pub use scope::{Repository, Scope};
pub use watch::{Change, Watch};
