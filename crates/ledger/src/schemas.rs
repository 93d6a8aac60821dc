//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] = &[
    ("stored/ledger-line", SchemaGenerator::into_root_schema_for::<crate::entry::Entry>),
    ("stored/ledger-current-run", SchemaGenerator::into_root_schema_for::<crate::entry::CurrentRun>),
    ("output/ledger-send", SchemaGenerator::into_root_schema_for::<crate::Sent>),
    ("output/ledger-list", SchemaGenerator::into_root_schema_for::<crate::Listed>),
    ("output/ledger-feedback", SchemaGenerator::into_root_schema_for::<crate::Answered>),
    ("output/ledger-error", SchemaGenerator::into_root_schema_for::<crate::Error>),
];
