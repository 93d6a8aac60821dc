//! Failures that the exit status hides, as in `cargo test | tail`.

use std::sync::LazyLock;

use handover_sys::is_among;
use regex::Regex;

/// Programs that only show or filter text. A failure in their output is somebody else's, and may be old.
const READERS: &str = "cat bat head tail less grep egrep rg ag sed awk cut sort uniq wc nl tr tee jq ls find fd tree \
    git gh diff echo printf cd pwd export source . true : exit xargs curl";
/// Test runners print their verdict last.
const VERDICT_REACH: usize = 8 << 10;

/// What test runners and builds print when they fail.
static FAILURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let signs = [
        r"(?:^|[\s=|(m])[1-9]\d* (?:tests? |specs? )?(?:failed|failing|failures?)\b",
        r"(?i:fail(?:ed|ures)?)(?:: ?|=)[1-9]",
        r"^(?:#|ℹ) fail [1-9]",
        r"^\s*(?:--- )?FAIL(?:ED|URES!)?\b",
        r"(?:test result:|BUILD|TEST|\.\.\.) FAIL",
        r"^not ok \d",
        r"^error: (?:could not compile|test failed)|^error\[E\d+\]",
        r"^make(?:\[\d+\])?: \*\*\*",
        r"^=+ .*\b[1-9]\d* errors? in ",
    ];
    Regex::new(&format!("(?m){}", signs.join("|"))).ok()
});

/// Whether `line` ran something whose status it then dropped, and `output` says that it failed.
pub(super) fn has_hidden_failure(line: &str, output: &str) -> bool {
    let Some((before_last, _)) = line.trim().rsplit_once(['|', ';', '\n']) else { return false };
    let verdict = &output[output.ceil_char_boundary(output.len().saturating_sub(VERDICT_REACH))..];
    runs_more_than_readers(before_last) && FAILURE.as_ref().is_some_and(|failure| failure.is_match(verdict))
}

fn runs_more_than_readers(line: &str) -> bool {
    // What stands between quotes is no command, though it may hold a bar.
    let unquoted: String = line.split(['"', '\'']).step_by(2).collect();
    let commands = unquoted.split("&&").flat_map(|part| part.split(['|', ';', '\n']));
    let mut programs = commands.filter_map(|command| command.split_whitespace().find(|word| !word.contains('=')));
    programs.any(|program| !is_among(READERS, program.trim_start_matches('(')))
}

/// `line` without the filters and redirections that end it, so that two runs of one check compare equal.
pub(super) fn without_filters(line: &str) -> &str {
    let mut line = line.trim();
    while let Some((before, last)) = line.rsplit_once(['|', ';'])
        && !runs_more_than_readers(last)
        && runs_more_than_readers(before)
    {
        line = before.trim_end();
    }
    line.trim_end_matches("2>&1").trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_verdict_is_read() {
        let failed = "test result: FAILED. 3 passed; 1 failed\n=== 2 failed, 5 passed in 0.1s ===\n  1 failing\n\
            --- FAIL: TestSort (0.00s)\nFAILED (failures=1)\nTests run: 4, Failures: 2\n# fail 1\nnot ok 3 - sorts\n\
            5 examples, 1 failure\nerror[E0425]: cannot find value\nmake: *** [test] Error 1\n** TEST FAILED **";
        failed.lines().for_each(|output| assert!(has_hidden_failure("./check 2>&1 | tail", output), "{output}"));
        let passed = "test result: ok. 3 passed; 0 failed\nTests run: 4, Failures: 0\n# fail 0\n5 passed, 2 xfailed\n\
            test a_failed_login_is_logged ... ok\n5 examples, 0 failures";
        passed.lines().for_each(|output| assert!(!has_hidden_failure("./check 2>&1 | tail", output), "{output}"));
    }

    #[test]
    fn only_a_status_that_was_dropped_is_doubted() {
        for line in ["CI=1 npm test | tee log", "cd app && pytest || true", "go test ./...; echo done"] {
            assert!(has_hidden_failure(line, "2 failed"), "{line}");
        }
        for line in ["pytest", "cat old.log | tail", "cd app && grep -E 'ok|2 failed' log | head", "cat in | pytest"] {
            assert!(!has_hidden_failure(line, "2 failed"), "{line}");
        }
    }

    #[test]
    fn filters_make_no_other_check() {
        for line in ["cargo test", "cargo test 2>&1 | tail -5", "cargo test | grep ok | head", "cargo test || true"] {
            assert_eq!(without_filters(line), "cargo test");
        }
        assert_eq!(without_filters("cat a | grep b"), "cat a | grep b");
    }
}
