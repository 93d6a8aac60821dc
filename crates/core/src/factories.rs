//! The backends that a program knows, by name.

use std::sync::Arc;

use crate::select::unknown_backend;
use crate::surface::is_backend_name;
use crate::{BackendFactory, Result};

pub(crate) type Lookup = dyn Fn(&str) -> Option<Arc<dyn BackendFactory>> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Factories {
    pub(crate) registered: Vec<Arc<dyn BackendFactory>>,
    pub(crate) lookup: Option<Arc<Lookup>>,
}

impl Factories {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.registered.iter().map(|factory| factory.name())
    }

    pub(crate) fn named(&self, name: &str) -> Result<Arc<dyn BackendFactory>> {
        let found = self.registered.iter().find(|factory| factory.name() == name);
        let look_up = || self.lookup.as_ref().filter(|_| is_backend_name(name))?(name);
        found.cloned().or_else(look_up).ok_or_else(|| unknown_backend(name, self.names()))
    }
}
