//! What one run of the command did.

use std::process::Output;

use serde_json::Value;

/// An exit code and both outputs.
#[derive(Debug, Clone)]
pub struct Ran {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Asserts exit 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit 1 with an error that says `cause` and gives a remedy.
    #[track_caller]
    pub fn refused(self, cause: &str) -> Self {
        let has_remedy = self.stderr.contains("\nhint: ") || self.stderr.contains("\"hint\":\"");
        assert!(self.stderr.contains(cause) && has_remedy, "{cause:?} and a hint in: {}", self.stderr);
        self.exits(1)
    }

    /// Standard output, which must be exactly one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\nstdout: {}\nstderr: {}", self.stdout, self.stderr))
    }

    /// The `error` object on the last line of standard error.
    #[track_caller]
    pub fn error(&self) -> Value {
        let last = self.stderr.lines().last().unwrap_or_default();
        serde_json::from_str::<Value>(last).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))["error"].take()
    }

    /// Standard output without its final newline.
    pub fn text(&self) -> &str {
        self.stdout.trim_end_matches('\n')
    }
}
