//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] = &[
    ("output/error", SchemaGenerator::into_root_schema_for::<crate::output::Failure>),
    ("output/report", SchemaGenerator::into_root_schema_for::<handover_run::Report>),
    ("output/start-dry-run", SchemaGenerator::into_root_schema_for::<handover_run::internal::Plan>),
    ("output/status-list", SchemaGenerator::into_root_schema_for::<crate::handover::drive::Runs>),
    ("output/prune", SchemaGenerator::into_root_schema_for::<crate::handover::prune::Report>),
    ("output/init", SchemaGenerator::into_root_schema_for::<handover_run::internal::Initialised>),
    ("output/step", SchemaGenerator::into_root_schema_for::<crate::handover::steps::Step>),
    ("output/confirm-refused", SchemaGenerator::into_root_schema_for::<crate::handover::steps::NotConfirmed>),
    ("output/validate", SchemaGenerator::into_root_schema_for::<handover_run::Validation>),
    ("output/wait-result", SchemaGenerator::into_root_schema_for::<crate::handover::steps::TargetResult>),
    ("output/detect", SchemaGenerator::into_root_schema_for::<crate::tabs::hosts::Detected>),
    ("output/open", SchemaGenerator::into_root_schema_for::<crate::tabs::actions::Opened>),
    ("output/send", SchemaGenerator::into_root_schema_for::<crate::tabs::actions::Sent>),
    ("output/read", SchemaGenerator::into_root_schema_for::<handover_display_core::Screen>),
    ("output/expect", SchemaGenerator::into_root_schema_for::<crate::tabs::actions::Expected>),
    ("output/health", SchemaGenerator::into_root_schema_for::<crate::tabs::actions::TabState>),
    ("output/outcome", SchemaGenerator::into_root_schema_for::<crate::tabs::actions::Acted>),
    ("output/list", SchemaGenerator::into_root_schema_for::<crate::tabs::list::Listed>),
    ("output/resolve", SchemaGenerator::into_root_schema_for::<crate::tabs::hosts::Resolved>),
    ("output/check", SchemaGenerator::into_root_schema_for::<handover_display_conformance::Report>),
    (
        "output/note-save",
        SchemaGenerator::into_root_schema_for::<crate::notes::note::NoteReport<handover_brief::note::Saved>>,
    ),
    (
        "output/note-resume",
        SchemaGenerator::into_root_schema_for::<crate::notes::note::NoteReport<handover_brief::note::Resumed>>,
    ),
    ("output/checkpoint", SchemaGenerator::into_root_schema_for::<crate::sessions::checkpoint::Report>),
    ("output/install", SchemaGenerator::into_root_schema_for::<crate::sessions::install::Report>),
    ("output/completions", SchemaGenerator::into_root_schema_for::<crate::manual::Generated>),
];

/// Every schema of the product.
pub fn all() -> impl Iterator<Item = (&'static str, Generate)> {
    let catalogs = [
        SCHEMAS,
        handover_run::schemas::SCHEMAS,
        handover_agents::schemas::SCHEMAS,
        handover_ledger::schemas::SCHEMAS,
        handover_display_artifact::schemas::SCHEMAS,
        handover_display_plugin::schemas::SCHEMAS,
    ];
    catalogs.into_iter().flatten().copied()
}
