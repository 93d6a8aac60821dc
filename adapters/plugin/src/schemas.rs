//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] = &[
    ("plugin/request", SchemaGenerator::into_root_schema_for::<crate::wire::Message<crate::wire::Request>>),
    ("plugin/reply", SchemaGenerator::into_root_schema_for::<crate::wire::Message<crate::wire::Reply>>),
    ("plugin/result-probe", SchemaGenerator::into_root_schema_for::<crate::wire::Probed>),
    ("plugin/result-connect", SchemaGenerator::into_root_schema_for::<crate::wire::Greeting>),
    ("plugin/result-create", SchemaGenerator::into_root_schema_for::<crate::wire::Found>),
    ("plugin/result-send", SchemaGenerator::into_root_schema_for::<crate::wire::Sent>),
    ("plugin/result-read", SchemaGenerator::into_root_schema_for::<handover_display_core::Screen>),
    ("plugin/result-health", SchemaGenerator::into_root_schema_for::<handover_display_core::Health>),
    ("plugin/result-close", SchemaGenerator::into_root_schema_for::<crate::wire::CloseOutcome>),
    ("plugin/result-resolve", SchemaGenerator::into_root_schema_for::<crate::wire::Found>),
    ("plugin/result-focus", SchemaGenerator::into_root_schema_for::<crate::wire::Done>),
    ("plugin/result-session_of", SchemaGenerator::into_root_schema_for::<crate::wire::Session>),
    ("plugin/result-shares_session", SchemaGenerator::into_root_schema_for::<crate::wire::Shared>),
    ("plugin/result-has_focus", SchemaGenerator::into_root_schema_for::<crate::wire::Focused>),
    ("plugin/result-terminal_of", SchemaGenerator::into_root_schema_for::<crate::wire::TabsTerminal>),
];
