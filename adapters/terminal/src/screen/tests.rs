use super::*;

fn drawn(output: &str) -> Emulator {
    let mut emulator = Emulator::new("title");
    emulator.draw(output.as_bytes());
    emulator
}

#[test]
fn a_snapshot_brings_another_terminal_to_the_same_state() {
    let lines: String = (0..100).map(|number| format!("\x1b[3{}mline {number} 한글\r\n", number % 8)).collect();
    let modes = "\x1b[>1u\x1b[?1049h\x1b[>5u\x1b[=2;2u\x1b[?1004;2004;1002;1006h\x1b[>4;2m\x1b]0;other\x07";
    for output in [lines.clone(), format!("{lines}{modes}\x1b[2mdim\x1b[3;9r\x1b[9H"), "x".repeat(300)] {
        let mut held = drawn(&output);
        let mut viewer = drawn(&held.snapshot());
        for emulator in [&mut held, &mut viewer] {
            emulator.draw(b"and\r\nmore\r\n");
        }
        assert_eq!(viewer.text(Some(500), true), held.text(Some(500), true));
        assert_eq!(viewer.parser.screen().state_formatted(), held.parser.screen().state_formatted());
        assert_eq!(viewer.draw(b"\x1b[?u\x1b[6n"), held.draw(b"\x1b[?u\x1b[6n"));
        assert_eq!(viewer.title(), held.title());
    }
    let snapshot = drawn(modes).snapshot();
    assert!(["\x1b[>1u\x1b[?1049h\x1b[>7u", "\x1b[?1004h", "\x1b[>4;2m"].iter().all(|mode| snapshot.contains(mode)));
    assert!(!drawn(&format!("{modes}\x1bc")).snapshot().contains("\x1b[>"));
}

#[test]
fn queries_are_answered_as_of_their_place_in_the_output() {
    let answers = drawn("").draw(b"ab\x1b[6n\r\n\x1b[?u\x1b[>5u\x1b[?u\x1b[<u\x1b[?u\x1b[6n\x1b[c\x1b]11;?\x07");
    assert_eq!(answers, "\x1b[1;3R\x1b[?0u\x1b[?5u\x1b[?0u\x1b[2;1R\x1b[?62;22c");
}

#[test]
fn input_follows_the_programs_modes() {
    let (up, text) = (Input::from(Key::Up), Input::line("a").unwrap());
    assert_eq!([&up, &text].map(|input| drawn("").encode(input)), [b"\x1b[A".to_vec(), b"a\r".to_vec()]);
    let asked = drawn("\x1b[?1;2004h");
    assert_eq!([&up, &text].map(|input| asked.encode(input)), [b"\x1bOA".to_vec(), b"\x1b[200~a\x1b[201~\r".to_vec()]);
}

#[test]
fn what_vt100_ignores_or_panics_on_is_respelt() {
    assert_eq!(drawn("a\x1b[sbbb\x1b[uc\x1bEd\x1bDe\u{fffd}").text(None, false), "acbb\nd\n e?");
    let screen = drawn("\x1b[40;120H\u{2764}\u{fe0f}\x1b[39;120Hx\x1b[Hend").text(None, false);
    assert!(screen.starts_with("end") && screen.contains('\u{2764}'), "{screen}");
}

#[test]
fn a_character_is_repeated_at_most_999_times() {
    for (count, repeats) in [("3", 3), ("00003", 3), ("999", 999), ("65535", 999), ("9999999;1", 999)] {
        assert_eq!(
            drawn(&format!("x\x1b[{count}by")).text(Some(5000), false).trim_end(),
            "x".repeat(repeats + 1) + "y"
        );
    }
}

#[test]
fn a_title_may_hold_semicolons() {
    assert_eq!(drawn("\x1b]0;cd a; make\x07\x1b]7;file:///a\x07").title(), "cd a; make");
}

#[test]
fn a_reset_counts_the_rows_that_it_erases_on_either_screen() {
    for screen in ["", "\x1b[?1049h"] {
        let emulator = drawn(&format!("{}{screen}\x1bc", "\n".repeat(49)));
        assert_eq!((emulator.position().scrolled, emulator.has_dropped()), (10, true), "{screen:?}");
    }
}

#[test]
fn the_screen_and_the_modes_outlive_a_panic() {
    let mut emulator = drawn("\x1b[?1049;2004h\x1b[>5ubefore");
    let before = emulator.snapshot();
    assert_eq!(emulator.guarded(|_| panic!("a fault in the emulator")), None::<()>);
    assert_eq!(emulator.snapshot(), before);
}

#[test]
fn random_output_and_sizes_leave_a_screen_that_works() {
    let words = [
        "\x1b[",
        "\x1b]",
        "\x1b",
        ";",
        "?",
        "1049",
        "6",
        "99",
        "h",
        "r",
        "H",
        "@",
        "L",
        "b",
        "\n",
        "한",
        "\u{301}",
        "❤\u{fe0f}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut emulator = Emulator::new("");
        for _ in 0..5 {
            emulator.resize(Size { rows: random.u16(1..30), columns: random.u16(1..30) }.usable());
            let piece = |_| if random.bool() { vec![random.u8(..)] } else { random.choice(words).unwrap().into() };
            emulator.draw(&(0..300).flat_map(piece).collect::<Vec<_>>());
            assert!(!emulator.snapshot().is_empty());
        }
        emulator.draw(b"\x1b\\\x1bcok");
        assert_eq!(emulator.text(None, false), "ok");
    }
}
