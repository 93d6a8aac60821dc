//! The path by which settings, prompts and rules name this program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use handover_sys::{Error, Result, Vars, folders};

use super::target::NAME;

/// Folders in which package runners and version managers keep what they need for one run or one shell.
const THROWAWAY_FOLDERS: [&str; 5] = ["_npx", "archive-v0", ".cache", "Caches", "fnm_multishells"];
/// bunx's, which ends in the user's id.
const THROWAWAY_PREFIX: &str = ".bunx-";

/// The path of this program that outlasts an upgrade.
///
/// A package manager keeps each version in a folder of its own, and moves a link. So this is the link by which the
/// program was started, or one on `PATH`, if it leads to this very file; and otherwise the file itself. For a
/// file in a cache it is the copy that `install` has kept, if that is of the same build.
pub fn lasting_path(vars: &Vars) -> Result<PathBuf> {
    let file = std::env::current_exe().and_then(|path| path.canonicalize());
    let file = file.map_err(|error| Error::io("find this program's own path", &error))?;
    if let Some(copy) = copy_path(vars).filter(|copy| is_throwaway(&file, vars) && is_same_program(&file, copy)) {
        return Ok(copy);
    }
    let started_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let by_path = started_as.parent().filter(|folder| *folder != "").and_then(|_| without_dots(&started_as));
    let mut names = vec![started_as.file_name(), file.file_name(), Some(OsStr::new(NAME))];
    names.dedup();
    let path = vars.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths);
    let on_path = path.flat_map(|folder| names.iter().flatten().map(move |name| folder.join(name)));
    let link = by_path.into_iter().chain(on_path).find(|link| {
        link.is_absolute()
            && *link != file
            && link.is_file()
            // These mean something to this process alone.
            && !["/proc", "/dev"].iter().any(|folder| link.starts_with(folder))
            && (!is_throwaway(link, vars) || is_throwaway(&file, vars))
            && link.canonicalize().is_ok_and(|target| target == file)
    });
    Ok(link.unwrap_or_else(|| file.clone()))
}

/// Where `install` keeps a copy of a program that runs from a cache.
pub(super) fn copy_path(vars: &Vars) -> Option<PathBuf> {
    Some(folders::named_or(vars, "XDG_DATA_HOME", ".local/share")?.join(NAME).join("bin").join(NAME))
}

/// Whether two files have the same bytes. Builds of one version can differ.
pub(super) fn is_same_program(one: &Path, other: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let open = |path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
        let (mut one, mut other) = (open(one)?, open(other)?);
        loop {
            let (left, right) = (one.fill_buf()?, other.fill_buf()?);
            let length = left.len().min(right.len());
            if length == 0 || left[..length] != right[..length] {
                return Ok(left.is_empty() && right.is_empty());
            }
            one.consume(length);
            other.consume(length);
        }
    };
    compare().unwrap_or(false)
}

/// Absolute, and not by way of a folder that it leaves again, which may go.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let last_dots = path.ancestors().find(|above| above.components().next_back() == Some(Component::ParentDir));
    let Some(above) = last_dots else { return Some(path) };
    Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?))
}

/// Whether `path` is in a cache or a temporary folder.
pub fn is_throwaway(path: &Path, vars: &Vars) -> bool {
    let named = ["XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "UV_CACHE_DIR", "npm_config_cache"];
    let named = named.into_iter().filter_map(|name| handover_sys::var(vars, name));
    let temporary = handover_sys::var(vars, "TMPDIR").unwrap_or("/tmp");
    let holds = |folder: &str| {
        path.starts_with(folder) || Path::new(folder).canonicalize().is_ok_and(|folder| path.starts_with(folder))
    };
    // What lies above the home says nothing of what the user keeps in it.
    let below_home = folders::home(vars).and_then(|home| path.strip_prefix(home).ok()).unwrap_or(path);
    let mut parts = below_home.iter().filter_map(OsStr::to_str);
    parts.any(|part| THROWAWAY_FOLDERS.contains(&part) || part.starts_with(THROWAWAY_PREFIX))
        || named.chain([temporary]).any(holds)
}
