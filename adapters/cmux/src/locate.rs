//! Finding the app's command among the three programs called `cmux`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use handover_display_core::{Context, Error, ErrorKind, Result, process};

use crate::OLDEST_VERSION;

const IN_BUNDLE: &str = "Applications/cmux.app/Contents/Resources/bin/cmux";

/// The app's command, and what it says its version is.
pub(crate) async fn find_cli(context: &Context) -> Result<(PathBuf, String)> {
    let mut others = Vec::new();
    let mut failure = None;
    for program in candidates(context) {
        match process::run(context.command(&program).arg("--version"), b"", context.call_timeout()).await {
            Ok(output) => {
                let version = String::from_utf8_lossy(&output.stdout).trim().to_owned();
                if output.status.success() && is_the_apps(&version) {
                    return Ok((program, version));
                }
                others.push(format!("{} is another program: {version}", program.display()));
            }
            Err(error) => failure = Some(error),
        }
    }
    Err(failure.unwrap_or_else(|| {
        Error::new(ErrorKind::Unavailable, "the cmux macOS app is not installed")
            .with_host_words(others.join("; "))
            .with_hint(format!("install cmux {OLDEST_VERSION} or later, or name its command in CMUX_BUNDLED_CLI_PATH"))
    }))
}

fn candidates(context: &Context) -> Vec<PathBuf> {
    let named = context.var("CMUX_BUNDLED_CLI_PATH").and_then(|path| context.which(path));
    let on_path = which::which_in_all("cmux", context.vars().get(OsStr::new("PATH")), context.cwd());
    let bundles = context.home().into_iter().chain([Path::new("/")]).map(|root| root.join(IN_BUNDLE));
    named.into_iter().chain(on_path.into_iter().flatten()).chain(bundles.filter(|path| path.is_file())).collect()
}

/// cmux-tui names the Ghostty in it, and npm's `cmux` calls itself cloudrouter.
fn is_the_apps(version: &str) -> bool {
    version.starts_with("cmux ") && !version.contains("ghostty")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_three_programs_are_told_apart_by_their_version_lines() {
        for (version, is_app) in [
            ("cmux 0.64.22 (102) [ddd4a01bc]", true),
            ("cmux 0.65.1", true),
            ("cmux version unknown", true),
            ("cmux 0.1.0 (ec4cbd4f; ghostty 7ad52929)", false),
            ("cloudrouter version 0.8.3", false),
            ("", false),
        ] {
            assert_eq!(super::is_the_apps(version), is_app, "{version}");
        }
    }
}
