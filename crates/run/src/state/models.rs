//! The models that a run's receivers are started with.

use std::collections::BTreeMap;

use handover_sys::Result;

use super::records::Record;
use crate::directory::Run;

impl Record {
    /// Takes the models that flags named, each as `TARGET=MODEL`, or as `MODEL` for each target that has none of its own
    /// there. Of two, the later counts. Returns the targets whose model has changed.
    pub(crate) fn choose_models(&mut self, run: &Run, written: &[String], all: &[&str]) -> Result<Vec<String>> {
        let mut chosen = BTreeMap::new();
        if let Some(model) = written.iter().rfind(|text| !text.contains('=')) {
            chosen.extend(all.iter().map(|name| (*name, model.as_str())));
        }
        for (target, model) in written.iter().filter_map(|text| text.split_once('=')) {
            chosen.insert(run.target_named(target)?, model);
        }
        chosen.retain(|name, model| self.model_of(name) != Some(model));
        self.models.extend(chosen.iter().map(|(name, model)| ((*name).to_owned(), (*model).to_owned())));
        Ok(chosen.into_keys().map(str::to_owned).collect())
    }

    pub(crate) fn model_of(&self, target: &str) -> Option<&str> {
        self.models.get(target).map(String::as_str)
    }

    /// The flags that name the target's model again.
    pub(crate) fn model_flags(&self, target: &str) -> Vec<String> {
        self.model_of(target).iter().flat_map(|model| ["--model".to_owned(), format!("{target}={model}")]).collect()
    }

    /// The flags with which `launch` does without this record.
    pub(crate) fn as_flags(&self) -> Vec<String> {
        let targets = self.targets.iter().flat_map(|target| ["--target".to_owned(), target.clone()]);
        targets.chain(self.models.keys().flat_map(|target| self.model_flags(target))).collect()
    }
}
