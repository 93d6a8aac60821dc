//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] = &[
    ("stored/handoff", SchemaGenerator::into_root_schema_for::<crate::directory::OfferFile>),
    (
        "stored/launch-commands",
        SchemaGenerator::into_root_schema_for::<std::collections::BTreeMap<String, crate::directory::LaunchCommand>>,
    ),
    ("stored/ack", SchemaGenerator::into_root_schema_for::<crate::directory::markers::Ack>),
    ("stored/ready", SchemaGenerator::into_root_schema_for::<crate::directory::markers::Ready>),
    ("stored/source-confirmed", SchemaGenerator::into_root_schema_for::<crate::directory::markers::Confirmation>),
    ("stored/aborted", SchemaGenerator::into_root_schema_for::<crate::directory::markers::Abortion>),
    ("stored/state-line", SchemaGenerator::into_root_schema_for::<crate::directory::LogLine>),
    ("stored/record", SchemaGenerator::into_root_schema_for::<crate::state::Record>),
    ("stored/receiver", SchemaGenerator::into_root_schema_for::<crate::state::ReceiverRecord>),
    ("stored/tab", SchemaGenerator::into_root_schema_for::<handover_display_core::TabRecord>),
];
