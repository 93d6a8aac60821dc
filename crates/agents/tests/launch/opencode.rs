//! What an opencode is launched with, and the screens that only it has.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;

use handover_agents::ScreenState;
use handover_agents::launch::{Config, Launch, Target};
use handover_display_testkit::repository;
use handover_sys::{ErrorKind, Result};

use crate::{launch, vars};

const SETTINGS: &str = "OPENCODE_TUI_CONFIG";
const SOCKETS: &str = "HANDOVER_OPENCODE_SOCKETS";

fn equipped(state: &Path, more: &[(&str, &str)]) -> Result<Launch> {
    let pairs = [&[("XDG_STATE_HOME", state.to_str().unwrap())], more].concat();
    let mut launch = launch(&Config::default(), "opencode", &pairs)?;
    let command = launch.command.clone();
    launch.equip(&vars(&pairs))?;
    assert_eq!(launch.command, command);
    Ok(launch)
}

#[test]
fn only_the_interface_gets_the_plugin_and_never_in_place_of_the_users_settings() {
    let state = tempfile::tempdir_in("/tmp").unwrap();
    let set = |more: &[(&str, &str)]| equipped(state.path(), more).map(|it| it.set).map_err(|error| error.kind());
    let ours = set(&[]).unwrap();
    assert_eq!(ours.keys().collect::<Vec<_>>(), [SOCKETS, SETTINGS]);
    assert_eq!(set(&[("HANDOVER_OPENCODE_ARGS", "--port 1"), ("OPENCODE_SERVER_PASSWORD", "mine")]).unwrap(), ours);
    assert_eq!(set(&[(SETTINGS, &ours[SETTINGS])]).unwrap(), ours);
    assert_eq!(set(&[(SETTINGS, "/home/me/tui.json")]), Err(ErrorKind::Conflict));
    for without in [("HANDOVER_OPENCODE_ARGS", "run"), ("HANDOVER_OPENCODE_ARGS", "--pure"), ("OPENCODE_PURE", "1")] {
        assert!(set(&[without]).unwrap().is_empty(), "{without:?}");
    }
}

#[test]
fn the_sockets_are_in_a_short_and_private_folder_that_is_cleared_of_dead_ones() {
    let temporary = tempfile::tempdir_in("/tmp").unwrap();
    let prepare =
        || equipped(&temporary.path().join("x".repeat(99)), &[("TMPDIR", temporary.path().to_str().unwrap())]);
    let folder = prepare().unwrap().set[SOCKETS].clone();
    let folder = Path::new(&folder);
    assert_eq!(folder.parent(), Some(temporary.path()));

    // No process has these ids, as it also seems from inside a sandbox.
    let (dead, hidden) = (folder.join("99999998.sock"), folder.join("99999999.sock"));
    drop(UnixListener::bind(&dead).unwrap());
    let _listener = UnixListener::bind(&hidden).unwrap();
    prepare().unwrap();
    assert_eq!((dead.exists(), hidden.exists()), (false, true));

    std::fs::set_permissions(folder, PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(prepare().unwrap_err().kind(), ErrorKind::Refused);
}

#[test]
fn a_question_and_a_menu_over_the_empty_box_are_dialogs() {
    for name in ["question", "menu"] {
        let screen = std::fs::read_to_string(repository().join(format!("fixtures/screens/opencode-dialog-{name}.txt")));
        assert_eq!(Config::default().screen_state(&Target::named("opencode"), &screen.unwrap()), ScreenState::Dialog);
    }
}

#[test]
fn it_is_still_busy_after_the_first_esc() {
    let screen = std::fs::read_to_string(repository().join("fixtures/screens/opencode-busy.txt")).unwrap();
    let asking_again = screen.replace("esc interrupt", "esc again to interrupt");
    assert_ne!(asking_again, screen);
    assert_eq!(Config::default().screen_state(&Target::named("opencode"), &asking_again), ScreenState::Busy);
}
