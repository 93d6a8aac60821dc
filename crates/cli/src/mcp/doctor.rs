//! The tool that checks the set-up, as the server sees it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{reply, tools};
use crate::ops::doctor::doctor;
use crate::ops::values::Backend;

/// It takes no backend, since a plugin's name would start a program.
#[derive(Deserialize, JsonSchema)]
struct Nothing {}

tools! {
    /// Find out why handovers do not work: checks the terminal host, the config and each installed agent, and changes
    /// nothing. Each check that is not `ok` has its remedy in `hint`.
    check_setup: Reads => async |app, _: Nothing| reply(&doctor(app, &Backend { backend: None }).await?, true);
}
