//! What runs in a tab that we open: its spec, its shell code, its private folder and its processes. No host is asked.

mod dialect;
mod ending;
mod family;
mod folder;
mod gate;
mod inherit;
mod life;
mod log;
mod orders;
mod progress;
mod record;
mod spec;
mod store;

pub use ending::Ending;
pub(crate) use ending::Endings;
pub(crate) use family::{Family, HANG_UP_GRACE};
pub(crate) use folder::Launch;
pub(crate) use gate::Gate;
pub(crate) use log::{Log, LogFile};
pub(crate) use orders::{Orders, missing_program};
pub(crate) use progress::Progress;
pub use record::TabRecord;
pub use spec::TabSpec;
pub(crate) use spec::{Program, check_label};
pub(crate) use store::{Store, forget_hint};
