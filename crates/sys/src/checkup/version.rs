//! The version in what a program prints.

use std::fmt;

/// A version such as `2.1.358` or `3.3a`. It holds nothing else of the text that it was found in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u32>,
    letter: Option<char>,
}

impl Version {
    /// The first run of two or more numbers with dots between them.
    pub fn find(text: &str) -> Option<Self> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
        words.map(|word| word.trim_start_matches('v').trim_end_matches('.')).find_map(|word| {
            let digits = word.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(word);
            let numbers = digits.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?;
            (2..=3).contains(&numbers.len()).then(|| Self { numbers, letter: word[digits.len()..].chars().next() })
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<_> = self.numbers.iter().map(u32::to_string).collect();
        write!(f, "{}{}", numbers.join("."), String::from_iter(self.letter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_found_in_what_programs_print_and_compared_by_its_numbers() {
        let printed = ["2.1.358 (Claude Code)", "oh-my-codex v0.21.6\nNode.js v20.20.2", "omp/18.2.3", "tmux 3.3a"];
        let found = printed.map(|text| Version::find(text).unwrap().to_string());
        assert_eq!(found, ["2.1.358", "0.21.6", "18.2.3", "3.3a"]);
        assert_eq!(Version::find("error 7 at 10.0.0.1."), None);
        assert!(Version::find("0.177.10") > Version::find("0.177.3"));
    }
}
