//! The lists from which `contracts/schemas` is written.

use schemars::{Schema, SchemaGenerator};

/// JSON Schemas, each by its file's name.
pub type Schemas = &'static [(&'static str, fn(SchemaGenerator) -> Schema)];

/// Makes [`Schemas`] of `"name" => Type` pairs.
#[macro_export]
macro_rules! schemas {
    ($($name:literal => $type:ty),* $(,)?) => {
        &[$(($name, ::schemars::SchemaGenerator::into_root_schema_for::<$type>)),*]
    };
}
