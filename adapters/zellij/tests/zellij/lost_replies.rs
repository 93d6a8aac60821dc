//! zellij sometimes does what it was asked, prints nothing and exits with 0. Here a wrapper makes that happen.

use std::time::Duration;

use handover_display_core::{Closed, ErrorKind, Health, Input, ReadOptions, Split};
use handover_display_testkit::{Sandbox, wait_for_screen, wait_until};
use handover_display_zellij_rig::{Viewing, Zellij};

use crate::{connect, context, pane_of, recorder, starts, wrap};

/// Drops the reply to every action that opens a pane, and to every other call of each other action.
const UNRELIABLE: &str = r#"case $3 in
  new-*) ;;
  *) if [ -e "lost-$3" ]; then rm "lost-$3"; exec "$real" "$@"; fi; : >"lost-$3" ;;
esac
exec "$real" "$@" >/dev/null"#;

#[tokio::test]
async fn a_lost_reply_is_asked_for_again_and_nothing_is_done_twice() {
    for viewing in [Viewing::Attached, Viewing::Detached] {
        let sandbox = Sandbox::new();
        let Some(host) = Zellij::start(&sandbox, viewing) else { return };
        wrap(&sandbox, UNRELIABLE);
        let backend = connect(&context(&sandbox)).await;
        let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
        let split = backend.create_split(&tab, Split::Down, &recorder(&sandbox)).await.unwrap().surface;
        wait_until("both to start", || starts(&sandbox) == 2);
        assert_eq!((host.panes().len(), backend.health(&tab).await), (3, Ok(Health::Running)));

        backend.send(&split, &Input::line("once").unwrap()).await.unwrap();
        wait_for_screen("the text", || host.screen(pane_of(&split)), |screen| screen == "once");
        assert_eq!(backend.read_screen(&split, &ReadOptions::default()).await.unwrap().text, "once");
        assert_eq!(backend.close(&split).await, Ok(Closed::Closed));
        assert_eq!((sandbox.read("project/input").as_str(), starts(&sandbox), host.panes().len()), ("once\n", 2, 2));
    }
}

#[tokio::test]
async fn silence_is_never_gone() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let shell = connect(&context(&sandbox)).await.resolve("terminal_0").await.unwrap();
    wrap(&sandbox, r#"exec "$real" "$@" >/dev/null"#);
    let backend = connect(&context(&sandbox).with_call_timeout(Duration::from_millis(500))).await;
    let errors = [
        backend.health(&shell).await.unwrap_err(),
        backend.has_focus(&shell).await.unwrap_err(),
        backend.send(&shell, &Input::line("exit").unwrap()).await.unwrap_err(),
        backend.close(&shell).await.unwrap_err(),
        backend.resolve("terminal_0").await.unwrap_err(),
        backend.create_surface(&recorder(&sandbox)).await.unwrap_err(),
    ];
    for error in errors {
        assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Timeout, false), "{error}");
    }
    assert_eq!((host.panes().len(), starts(&sandbox)), (1, 0));
}

#[tokio::test]
async fn another_callers_reply_is_not_taken_for_the_answer() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    sandbox.write("project/earlier-list", serde_json::to_string(&host.panes()).unwrap());
    sandbox.write("project/other-question", serde_json::to_string(&host.tabs()).unwrap());
    let backend = connect(&context(&sandbox)).await;
    let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    let misdirected = r#"for reply in other-question earlier-list; do
        if [ -e $reply ]; then cat $reply; exec rm $reply; fi
        done; exec "$real" "$@""#;
    wrap(&sandbox, misdirected);
    assert_eq!(backend.health(&tab).await, Ok(Health::Running));
    assert_eq!(sandbox.read("project/earlier-list"), "");
}

#[tokio::test]
async fn another_callers_new_pane_does_not_end_the_wait_for_ours() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    // The pane is made only after a list that lacks it, and before the next: zellij may drop one of two calls at once.
    let late = r#"after() { until [ -e "$1" ]; do sleep 0.05; done; }
        case $3 in
        new-*) : >asked; (after listed; "$real" "$@"; : >made) </dev/null >/dev/null 2>&1 &
          echo terminal_0; exit ;;
        list-panes) if [ -e asked ] && [ ! -e listed ]; then "$real" "$@"; : >listed; after made; exit; fi ;;
        esac; exec "$real" "$@""#;
    wrap(&sandbox, late);
    let tab = connect(&context(&sandbox)).await.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    wait_until("it to start", || starts(&sandbox) == 1);
    assert_eq!((pane_of(&tab), host.panes().len()), (1, 2));
}
