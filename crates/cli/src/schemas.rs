//! The JSON Schemas from which `contracts/schemas` is written.

use handover_brief::note::{Resumed, Saved};
use handover_sys::{Schemas, schemas};

use crate::{ops, verbs};

/// Every JSON Schema of the product, crate by crate.
pub const SCHEMAS: [Schemas; 7] = [
    OUTPUT,
    handover_run::SCHEMAS,
    handover_agents::SCHEMAS,
    handover_integration::SCHEMAS,
    handover_ledger::SCHEMAS,
    handover_display_artifact::SCHEMAS,
    handover_display_plugin::SCHEMAS,
];

const OUTPUT: Schemas = schemas![
    "output/error" => ops::Failure,
    "output/report" => handover_run::Report,
    "output/review" => handover_run::Review,
    "output/done" => ops::reviews::Finished,
    "output/start-dry-run" => handover_run::Plan,
    "output/status-list" => ops::handover::Runs,
    "output/prune" => ops::prune::Report,
    "output/init" => handover_run::Initialised,
    "output/step" => ops::steps::Step,
    "output/confirm-refused" => ops::steps::NotConfirmed,
    "output/validate" => handover_run::Validation,
    "output/wait-result" => ops::steps::TargetResult,
    "output/agents" => ops::agents::Agents,
    "output/agent" => handover_roster::Agent,
    "output/on-limit" => handover_run::Deed,
    "output/tell" => handover_roster::Told,
    "output/detect" => ops::hosts::Detected,
    "output/doctor" => ops::doctor::Checkup,
    "output/open" => ops::tabs::Opened,
    "output/send" => ops::tabs::Sent,
    "output/read" => handover_display_core::Screen,
    "output/expect" => ops::tabs::Expected,
    "output/health" => ops::tabs::TabState,
    "output/outcome" => ops::tabs::Acted,
    "output/list" => ops::list::Listed,
    "output/listed-tab" => ops::list::ListedTab,
    "output/wait-tab" => ops::tab_wait::Waited,
    "output/resolve" => ops::hosts::Resolved,
    "output/check" => handover_display_conformance::Report,
    "output/note-save" => ops::notes::NoteReport<Saved>,
    "output/note-resume" => ops::notes::NoteReport<Resumed>,
    "output/checkpoint" => ops::sessions::Checkpointed,
    "output/sessions" => ops::sessions::Sessions,
    "output/install" => ops::sessions::Installed,
    "output/completions" => verbs::manual::Generated,
];
