//! Telling from opencode's arguments whether it shows a session to a person.

use handover_sys::{Vars, is_among, var};

/// The first word of each other use. `attach` is none: it is the interface, on another process's server.
const SUBCOMMANDS: &str = "acp agent auth completion console db debug export generate github import mcp models plug \
                           plugin pr providers run serve session stats uninstall upgrade web";
const FLAGS_WITH_VALUE: &str =
    "--agent --cors --hostname --log-level --mdns-domain --model -m --port --prompt --replay-limit --session -s";

/// Whether these words, which begin with the program, start the terminal interface.
pub(super) fn starts_interface(words: &[String]) -> bool {
    let mut words = words.iter().skip(1).map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "--help" | "-h" | "--version" | "-v" => return false,
            _ if is_among(FLAGS_WITH_VALUE, word) => drop(words.next()),
            _ if word.starts_with('-') => {}
            _ => return !is_among(SUBCOMMANDS, word),
        }
    }
    true
}

/// Whether an interface with these words and variables loads plugins.
pub(super) fn loads_plugins(words: &[String], vars: &Vars) -> bool {
    !words.iter().any(|word| word == "--pure" || word == "--mini")
        && !var(vars, "OPENCODE_PURE").is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_that_keeps_plugins_out_is_read_in_any_case() {
        let loads = |value: &str| loads_plugins(&[], &[("OPENCODE_PURE".into(), value.into())].into_iter().collect());
        assert_eq!(["1", "TRUE", "0"].map(loads), [false, false, true]);
    }

    #[test]
    fn a_subcommand_is_told_from_a_folder_and_from_the_value_of_a_flag() {
        let starts = |line: &str| starts_interface(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
        for line in ["opencode", "opencode ./run", "opencode --prompt run", "opencode -c -m=a/b", "opencode attach u"] {
            assert!(starts(line), "{line}");
        }
        for line in ["opencode run hello", "opencode --log-level INFO serve", "opencode --pure acp", "opencode -v"] {
            assert!(!starts(line), "{line}");
        }
    }
}
