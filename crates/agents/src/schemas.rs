//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] = &[
    ("stored/config", SchemaGenerator::into_root_schema_for::<crate::launch::config::Document>),
    ("stored/pending-checkpoint", SchemaGenerator::into_root_schema_for::<crate::hooks::continuation::Pending>),
    ("stored/checkpoint-offer", SchemaGenerator::into_root_schema_for::<crate::hooks::continuation::Offer>),
    ("stored/context-cache", SchemaGenerator::into_root_schema_for::<crate::hooks::usage::ContextFile>),
    ("stored/rate-limits-cache", SchemaGenerator::into_root_schema_for::<crate::hooks::usage::RateLimitsFile>),
    ("stored/install-record", SchemaGenerator::into_root_schema_for::<crate::install::draft::Record>),
];
