//! This crate's JSON Schemas, from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

type Generate = fn(SchemaGenerator) -> Schema;

/// Each schema by its file's name.
pub const SCHEMAS: &[(&str, Generate)] =
    &[("stored/surface-line", SchemaGenerator::into_root_schema_for::<crate::Entry>)];
