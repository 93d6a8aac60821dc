//! The private folder of this user's holders.

use std::path::{Path, PathBuf};

use handover_display_core::{Context, Result, ServerId};
use handover_sys::files;
use nix::unistd::{AccessFlags, access, geteuid};

use crate::address::{NAME_BYTES, Socket};
use crate::variables::SOCKET;

/// macOS has 104 bytes for a socket's path and its NUL.
const MAX_SOCKET_BYTES: usize = 103;

/// That of the holder that the caller is in, so that its new tabs are beside it. Otherwise the most lasting place
/// that will do: nothing tidies the state directory, as it does temporary folders.
pub(crate) fn choose(context: &Context) -> ServerId {
    let callers = context.var(SOCKET).and_then(|path| Socket::at(path).ok()).map(|it| PathBuf::from(it.folder()));
    let own_name = format!("handover-display-{}", geteuid());
    let places = [
        callers.filter(|folder| files::is_private_folder(folder)),
        context.state_dir().ok().map(|state| state.join("terminals")),
        context.var("TMPDIR").map(|temporary| Path::new(temporary).join(&own_name)),
    ];
    let usable = places.iter().filter_map(|place| place.as_ref()?.to_str()).find(|place| will_do(place));
    ServerId::new(usable.map_or_else(|| format!("/tmp/{own_name}"), str::to_owned))
}

/// A window's script is there too. Some apps type its path into a shell, and others expand or split it.
fn will_do(folder: &str) -> bool {
    folder.starts_with('/')
        && folder.len() + NAME_BYTES <= MAX_SOCKET_BYTES
        && folder.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
}

/// No tab opens where the state directory cannot be written, as in an agent's sandbox.
pub(crate) fn check_state_dir(context: &Context) -> Result<()> {
    let state = context.state_dir()?;
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(&state);
    access(nearest, AccessFlags::W_OK).map_err(|errno| files::failed("write in", nearest)(errno.into()))
}

#[cfg(test)]
mod tests {
    use handover_display_core::ErrorKind;

    use super::*;

    #[test]
    fn a_state_directory_that_cannot_be_written_is_denied() {
        let check = |home: &Path| check_state_dir(&Context::new([("HOME", home)], "/")).map_err(|error| error.kind());
        // Not even root writes there.
        let read_only = if cfg!(target_os = "macos") { "/System" } else { "/proc/sys" };
        assert_eq!(check(Path::new(read_only)), Err(ErrorKind::Denied));
        assert_eq!(check(tempfile::tempdir().unwrap().path()), Ok(()));
    }

    #[test]
    fn a_sockets_path_is_short_and_plain_under_any_home() {
        let chosen = |home: &str, temporary: &str| choose(&Context::new([("HOME", home), ("TMPDIR", temporary)], "/"));
        let (macs, uid) = ("/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/", geteuid());
        assert_eq!(chosen("/Users/a", macs).as_str(), "/Users/a/.local/state/handover-display/terminals");
        let long = format!("/Users/{}", "a".repeat(60));
        for home in [&long, "/Users/a b", "/home/$a", "/home/한글", "relative"] {
            let folder = chosen(home, macs);
            assert_eq!(folder.as_str(), format!("{macs}handover-display-{uid}"));
            assert!(Socket::new_in(&folder).unwrap().path().as_os_str().len() < 104);
            assert_eq!(chosen(home, &format!("{long}{long}")).as_str(), format!("/tmp/handover-display-{uid}"));
        }
    }
}
