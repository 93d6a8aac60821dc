//! The tool that checks the set-up, as the server sees it.

use super::tool::{Nothing, reply, tools};
use crate::ops::doctor::doctor;
use crate::ops::values::Backend;

// It takes no backend, since a plugin's name would start a program.
tools! {
    /// Find out why handovers do not work: checks the terminal host, the config and each installed agent, and changes
    /// nothing. Each check that is not `ok` has its remedy in `hint`.
    check_setup: Reads => async |app, Nothing {}| reply(&doctor(app, &Backend::default()).await?, true);
}
