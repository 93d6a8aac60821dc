//! Where a split goes, and when there is none.

use std::sync::Arc;

use handover_display_core::{DisplayBackend, ErrorKind, Split, Surface};
use handover_display_testkit::{Sandbox, wait_until};
use handover_display_zellij_rig::{Viewing, Zellij};

use crate::relay::{NEW_PANE, Relay};
use crate::{connect, context, context_in, pane_of, recorder, starts};

/// A pane's tab, column and row.
fn place(host: &Zellij, pane: u64) -> [u64; 3] {
    let pane = host.pane(pane).unwrap();
    ["tab_id", "pane_x", "pane_y"].map(|key| pane[key].as_u64().unwrap())
}

async fn refusal(backend: &dyn DisplayBackend, sandbox: &Sandbox, beside: &Surface, side: Split) -> String {
    let error = backend.create_split(beside, side, &recorder(sandbox)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
    error.message().to_owned()
}

#[tokio::test]
async fn a_split_opens_on_its_side_of_the_named_pane_and_leaves_the_user_where_they_are() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Attached) else { return };
    let backend = connect(&context_in(&sandbox, &host, 0)).await;
    let named = host.run(&["/bin/cat"]);
    let beside = backend.resolve(&named.to_string()).await.unwrap();
    let right = backend.create_split(&beside, Split::Right, &recorder(&sandbox)).await.unwrap();
    let down = backend.create_split(&beside, Split::Down, &recorder(&sandbox)).await.unwrap();
    let places = [named, pane_of(&right.surface), pane_of(&down.surface)].map(|pane| place(&host, pane));
    assert_eq!(places, [[1, 0, 0], [1, 80, 0], [1, 0, 24]]);
    assert_eq!((host.focused(), right.attach), (Some(0), None));
    assert_eq!(host.pane(pane_of(&down.surface)).unwrap()["title"], "recorder");
}

#[tokio::test]
async fn a_split_that_would_disturb_the_user_or_has_no_room_is_refused() {
    let sandbox = Sandbox::new();
    let layout =
        "layout {\n pane size=\"85%\" split_direction=\"vertical\" {\n pane size=\"90%\"\n pane\n }\n pane\n}\n";
    let Some(host) = Zellij::with_layout(&sandbox, "main", Viewing::Attached, Some(layout)) else { return };
    let backend = connect(&context(&sandbox)).await;
    let named = async |pane: u64| backend.resolve(&pane.to_string()).await.unwrap();
    let smallest = |side: &str| {
        host.panes().iter().min_by_key(|pane| pane[side].as_u64()).and_then(|pane| pane["id"].as_u64()).unwrap()
    };
    let narrow = named(smallest("pane_columns")).await;
    assert!(refusal(&*backend, &sandbox, &narrow, Split::Right).await.contains("no room"));
    let low = named(smallest("pane_rows")).await;
    assert!(refusal(&*backend, &sandbox, &low, Split::Down).await.contains("no room"));

    let (large, is_fullscreen) = (named(0).await, || host.tabs()[0]["is_fullscreen_active"] == true);
    host.action(&["toggle-fullscreen", "--pane-id=0"]);
    wait_until("fullscreen", is_fullscreen);
    for beside in [&large, &low] {
        assert!(refusal(&*backend, &sandbox, beside, Split::Right).await.contains("fullscreen"));
    }
    assert!(is_fullscreen());
    host.action(&["toggle-fullscreen", "--pane-id=0"]);
    wait_until("fullscreen to end", || !is_fullscreen());

    let floating = named(host.open(&["new-pane", "--floating"], &["/bin/cat"])).await;
    assert!(refusal(&*backend, &sandbox, &floating, Split::Right).await.contains("floats"));
    host.action(&["show-floating-panes", "--tab-id=0"]);
    wait_until("the floating pane to show", || host.tabs()[0]["are_floating_panes_visible"] == true);
    assert!(refusal(&*backend, &sandbox, &large, Split::Right).await.contains("floating panes"));
    assert_eq!((host.panes().len(), starts(&sandbox)), (4, 0));
}

/// zellij then starts the command in no pane, and prints an id for it.
#[tokio::test]
async fn a_pane_that_closes_just_before_its_split_is_gone_and_nothing_runs() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Attached).map(Arc::new) else { return };
    let (pane, closer) = (host.run(&["/bin/cat"]), Arc::downgrade(&host));
    let relay = Relay::start(&sandbox, &host, move |call| {
        if call.action != NEW_PANE {
            return call.pass_on();
        }
        closer.upgrade().unwrap().close(pane);
        call.pass_on();
        // The reply is given here, since a lost one would have the call wait for its whole timeout.
        call.answered_with("terminal_2")
    });
    let backend = connect(&relay.context).await;
    let beside = backend.resolve(&pane.to_string()).await.unwrap();
    let error = backend.create_split(&beside, Split::Right, &recorder(&sandbox)).await.unwrap_err();
    assert_eq!((error.kind(), host.panes().len()), (ErrorKind::Gone, 1));

    // A later command has had less time to start than that one.
    let later = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    wait_until("the later command", || starts(&sandbox) > 0);
    assert_eq!((pane_of(&later), starts(&sandbox)), (3, 1));
}
