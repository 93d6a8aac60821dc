//! Where a program becomes a holder or a window's viewer.

use std::ffi::OsString;

use handover_display_core::{Context, Result, Surface};

use crate::create::HOLD;
use crate::viewer::{self, Role, WINDOW};
use crate::{NAME, holder};

/// Runs this process as a holder or a viewer if its `arguments`, the program's name first, ask for that. They do if
/// they are `hold-terminal` and a path, or `attach` and a handle of this backend. `None` means that they are your
/// program's own.
///
/// Call it first in `main`, before any thread or runtime starts, and end the process when it returns `Some`.
pub fn run_if_asked(arguments: &[OsString], context: &Context) -> Option<Result<()>> {
    let own = |handle: &OsString| handle.to_str()?.parse().ok().filter(|surface: &Surface| surface.backend() == NAME);
    let (surface, role) = match arguments.get(1..)? {
        [verb, socket] if verb == HOLD => return Some(holder::run(&socket.to_string_lossy(), context)),
        [verb, handle] if verb == "attach" => (own(handle)?, Role::ByHand),
        [verb, handle, flag] if verb == "attach" && flag == WINDOW => (own(handle)?, Role::Window),
        _ => return None,
    };
    Some(viewer::run(&surface, role, context).map(drop))
}
