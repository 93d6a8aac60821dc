//! What `read` says of lines that the host has dropped.

use serde_json::Value;

use super::*;

fn read(scene: &Scene, name: &str, lines: &str) -> (usize, Value) {
    let mut screen = scene.cli(&["read", name, "--lines", lines, "--json"]).ok().json();
    (screen["text"].as_str().unwrap().lines().count(), screen["truncated"].take())
}

#[test]
fn a_read_is_truncated_only_if_it_asks_for_lines_that_were_dropped() {
    for scene in Scene::each() {
        scene.open("w", &[], r#"stty -echo; echo 1; while read from to; do seq "$from" "$to"; done"#).ok();
        scene.expect("w", "^1$");
        assert_eq!(read(&scene, "w", "5000"), (1, false.into()));
        scene.cli(&["send", "w", "2 1700", "--expect", "^1700$"]).ok();
        assert_eq!(read(&scene, "w", "5000"), (1700, false.into()));

        scene.cli(&["send", "w", "1701 2100", "--expect", "^2100$"]).ok();
        let (kept, truncated) = read(&scene, "w", "5000");
        assert!(kept < 2100 && truncated == true, "{kept} on {}", scene.backend);
        assert_eq!(read(&scene, "w", &kept.to_string()), (kept, false.into()));
        assert_eq!(scene.cli(&["read", "w", "--json"]).ok().json()["truncated"], false);
        assert!(scene.cli(&["read", "w", "--lines", "5000"]).ok().stderr.contains("dropped earlier lines"));
    }
}

#[test]
fn a_holder_knows_the_very_row_that_it_drops() {
    let scene = Scene::on("terminal", world!());
    // 2,000 rows of scrollback and 40 of screen, the last of them the cursor's.
    scene.open("w", &[], "stty -echo; seq 2039; read line; echo 2040; exec cat").ok();
    scene.expect("w", "^2039$");
    assert_eq!(read(&scene, "w", "5000"), (2039, false.into()));
    scene.cli(&["send", "w", "on", "--expect", "2040"]).ok();
    assert_eq!(read(&scene, "w", "5000"), (2039, true.into()));
}

#[test]
fn wrapped_lines_count_as_one_each() {
    for scene in Scene::each() {
        scene.open("w", &[], "for n in $(seq 100); do printf '%0300d\\n' $n; done; exec cat").ok();
        scene.expect("w", "0100$");
        let screen = scene.cli(&["read", "w", "--lines", "60", "--json"]).ok().json();
        let lines: Vec<_> = (41..=100).map(|number| format!("{number:0300}")).collect();
        assert!(screen["text"] == lines.join("\n") && screen["truncated"] == false, "{}", scene.backend);
    }
}
