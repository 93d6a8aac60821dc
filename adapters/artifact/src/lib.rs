//! The fallback backend: it records what would have been run and sent, and never claims a tab.
//!
//! Each surface is a file of JSON lines in `.omx/surfaces` under the caller's directory, which is
//! often all that a sandbox lets it write. Git ignores that folder.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use handover_display_core::{
    BackendFactory, BackendInfo, Capabilities, Closed, Context, Created, Delivery, DisplayBackend, Error, Health,
    Input, Probe, ReadOptions, Result, Screen, ServerId, Surface, SurfaceSpec, async_trait, random_token,
};
use handover_sys::files::{self, Owner};
use serde::Serialize;

const NAME: &str = "artifact";
const FOLDER: &str = ".omx/surfaces";
const RECORD_VERSION: u32 = 1;

/// The backend that is left when no host can be used.
#[derive(Debug, Clone, Copy, Default)]
pub struct ArtifactFactory;

#[async_trait]
impl BackendFactory for ArtifactFactory {
    fn name(&self) -> &str {
        NAME
    }

    async fn probe(&self, _context: &Context) -> Probe {
        Probe::Fallback
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        let folder = server.map_or_else(|| context.cwd().join(FOLDER), |server| server.as_str().into());
        if !folder.ends_with(FOLDER) {
            return Err(foreign_handle());
        }
        let mut capabilities = Capabilities::default();
        capabilities.shows_tabs = false;
        Ok(Arc::new(Artifacts { folder, info: BackendInfo::new(NAME, capabilities) }))
    }
}

/// One line of a surface's file.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
enum Entry<'a> {
    Create { version: u32, spec: &'a SurfaceSpec },
    Send { input: &'a Input },
}

struct Artifacts {
    folder: PathBuf,
    info: BackendInfo,
}

impl Artifacts {
    fn path_of(&self, surface: &Surface) -> Result<PathBuf> {
        let is_ours = surface.backend() == NAME && surface.id().bytes().all(|byte| byte.is_ascii_hexdigit());
        is_ours.then(|| self.folder.join(surface.id()).with_extension("jsonl")).ok_or_else(foreign_handle)
    }
}

#[async_trait]
impl DisplayBackend for Artifacts {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        let surface = Surface::new(NAME, ServerId::new(self.folder.to_string_lossy()), random_token()?, "");
        let path = self.path_of(&surface)?;
        files::make_folder(&self.folder, Owner::Us)?;
        files::hide_from_git(&self.folder, Owner::Us)?;
        let entry = Entry::Create { version: RECORD_VERSION, spec };
        append(OpenOptions::new().create_new(true), &path, &entry).map_err(files::failed("write", &path))?;
        Ok(Created::new(surface, None))
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let path = self.path_of(surface)?;
        append(&mut OpenOptions::new(), &path, &Entry::Send { input }).map_err(|error| failure(&path, &error))?;
        Ok(Delivery::Recorded)
    }

    async fn read_screen(&self, _surface: &Surface, _options: &ReadOptions) -> Result<Screen> {
        Err(Error::unsupported("reading a screen")
            .with_hint(format!("nothing was run; the records are in {}", self.folder.display())))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        self.path_of(surface).map(|_| Health::NotDisplayed)
    }

    /// Keeps the record under another name, so that nothing more is added to it.
    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let path = self.path_of(surface)?;
        match fs::rename(&path, path.with_extension("closed.jsonl")) {
            Ok(()) => Ok(Closed::Closed),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Closed::AlreadyGone),
            Err(error) => Err(failure(&path, &error)),
        }
    }
}

fn append(options: &mut OpenOptions, path: &Path, entry: &Entry) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    options.append(true).mode(0o600).open(path)?.write_all(&line)
}

fn failure(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::gone(),
        _ => Error::io(format_args!("write {}", path.display()), error),
    }
}

fn foreign_handle() -> Error {
    Error::invalid("the handle does not name an artifact record", "pass a handle that `open` printed")
}

/// The JSON Schemas of what this crate stores, prints or sends.
#[cfg(feature = "schema")]
pub const SCHEMAS: handover_sys::Schemas = handover_sys::schemas![
    "stored/surface-line" => Entry,
];
