//! The tab and the workspace that the caller's variables name.

use handover_display_core::Context;

use crate::uuid::Uuid;

pub(crate) fn callers_tab(context: &Context) -> Option<Uuid> {
    Uuid::parse(context.var("CMUX_SURFACE_ID")?)
}

/// The workspace in which the caller's tab began. The tab may have been moved since.
pub(crate) fn callers_workspace(context: &Context) -> Option<Uuid> {
    Uuid::parse(context.var("CMUX_WORKSPACE_ID")?)
}
