//! One tab's private folder: its script, gate, progress and record.

use std::fs;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use handover_sys::files::failed;

use super::progress::Progress;
use super::record::TabRecord;
use crate::shell::quote;
use crate::{Customs, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Launch(pub(crate) PathBuf);

impl Launch {
    pub(crate) fn nonce(&self) -> &str {
        handover_sys::files::name(&self.0)
    }

    /// Writes the launch script, and returns the command that runs it.
    pub(crate) fn write_script(&self, customs: &Customs) -> Result<Vec<String>> {
        let (path, wake) = (self.script_path(), self.wake_path());
        customs.on_wake.map_or(Ok(()), |code| fs::write(&wake, code)).map_err(failed("write", &wake))?;
        let identify = quote(customs.identify.unwrap_or_default());
        fs::write(&path, format!("_hd_identify={identify}\n{}", include_str!("launch.sh")))
            .map_err(failed("write", &path))?;
        Ok(vec!["/bin/sh".to_owned(), utf8(&path)?.to_owned()])
    }

    pub(crate) fn script_path(&self) -> PathBuf {
        self.0.join("launch.sh")
    }

    /// Whether its host may run the script again, long after the first run has ended.
    pub(crate) fn can_be_woken(&self) -> bool {
        self.wake_path().exists()
    }

    fn wake_path(&self) -> PathBuf {
        self.0.join("wake.sh")
    }

    /// Whether the opener or the script has the gate open. With no reader a FIFO refuses a writer.
    pub(crate) fn is_gate_held(&self) -> bool {
        fs::OpenOptions::new().write(true).custom_flags(nix::libc::O_NONBLOCK).open(self.gate_path()).is_ok()
    }

    pub(crate) fn gate_path(&self) -> PathBuf {
        self.0.join("gate")
    }

    pub(crate) fn progress_path(&self) -> PathBuf {
        self.0.join("progress")
    }

    pub(crate) fn record_path(&self) -> PathBuf {
        self.0.join("tab.json")
    }

    /// `None` where no script was ever written, or the record was removed.
    pub(crate) fn progress(&self) -> Option<Progress> {
        match fs::read_to_string(self.progress_path()) {
            Ok(text) => Some(Progress::parse(&text, self.nonce())),
            Err(_) => self.gate_path().exists().then(Progress::default),
        }
    }

    /// The backend and id that the tab's own process left when nobody released it.
    pub(crate) fn unclaimed(&self) -> Option<(String, String)> {
        let text = fs::read_to_string(self.progress_path()).ok()?;
        let line = text.split_inclusive('\n').find_map(|line| line.strip_prefix("unclaimed ")?.strip_suffix('\n'))?;
        line.split_once(' ').map(|(backend, id)| (backend.to_owned(), id.to_owned()))
    }

    /// Whether it has a record that cannot be read, as after a power cut.
    pub(crate) fn is_damaged(&self) -> bool {
        self.record_path().exists() && self.record().is_none()
    }

    pub(crate) fn record(&self) -> Option<TabRecord> {
        serde_json::from_slice(&fs::read(self.record_path()).ok()?).ok()
    }
}

pub(crate) fn utf8(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::invalid(format!("the path {} is not UTF-8", path.display()), "rename it"))
}
