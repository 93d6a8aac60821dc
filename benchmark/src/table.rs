//! Figures, their targets, and the Markdown that shows them.

use std::fmt;

use crate::measure::Samples;

/// What the ratio of our median to the other's must reach.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtMost(f64),
    Under(f64),
    Faster,
    TimesFaster(f64),
    /// Shown for scale.
    None,
}

impl Target {
    fn judge(self, ratio: f64) -> (String, Option<bool>) {
        match self {
            Self::AtMost(limit) => (format!("at most {limit}x"), Some(ratio <= limit)),
            Self::Under(limit) => (format!("under {limit}x"), Some(ratio < limit)),
            Self::Faster => ("faster".to_owned(), Some(ratio < 1.0)),
            Self::TimesFaster(times) => (format!("at least {times}x faster"), Some(ratio * times <= 1.0)),
            Self::None => (String::new(), None),
        }
    }
}

#[derive(Default)]
pub(crate) struct Table {
    times: Vec<String>,
    resources: Vec<String>,
    payloads: Vec<String>,
    skipped: Vec<String>,
    has_miss: bool,
}

impl Table {
    pub(crate) fn compare(&mut self, ours: (&str, &Samples), other: (&str, &Samples), target: Target) {
        let cells = |(name, samples): (&str, &Samples)| {
            format!("{name} | {} | {}", figure(samples.median()), figure(samples.percentile(95)))
        };
        let ratio = ours.1.median() / other.1.median();
        let shown = if ratio < 0.1 { format!("1/{:.0}", 1.0 / ratio) } else { format!("{ratio:.2}x") };
        let (target, is_met) = target.judge(ratio);
        let (verdict, count) = (is_met.map_or("", |is_met| self.verdict(is_met)), ours.1.count());
        self.times.push(format!("{} | {} | {count} | {shown} | {target} | {verdict}", cells(ours), cells(other)));
    }

    /// A figure that must stay under `limit`. `unit` follows each number as it is written.
    pub(crate) fn resource(&mut self, what: &str, used: f64, limit: f64, unit: &str) {
        let verdict = self.verdict(used < limit);
        self.resources.push(format!("{what} | {}{unit} | under {limit}{unit} | {verdict}", figure(used)));
    }

    /// A figure that has no target, as it depends on the machine.
    pub(crate) fn cost(&mut self, what: &str, used: f64, unit: &str) {
        self.resources.push(format!("{what} | {}{unit} |  | ", figure(used)));
    }

    pub(crate) fn delivery(&mut self, sender: &str, sent: usize, damaged: &[&str]) {
        self.payloads.push(format!("{sender} | {} of {sent} | {}", sent - damaged.len(), damaged.join("; ")));
    }

    pub(crate) fn skip(&mut self, row: &str, reason: &str) {
        self.skipped.push(format!("{row} | {reason}"));
    }

    pub(crate) fn has_miss(&self) -> bool {
        self.has_miss
    }

    fn verdict(&mut self, is_met: bool) -> &'static str {
        self.has_miss |= !is_met;
        if is_met { "yes" } else { "**no**" }
    }
}

/// Three significant digits, and every digit of a larger number.
fn figure(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = [
            (
                "Work | Median, ms | p95 | Compared with | Median, ms | p95 | Samples | Ratio | Target | Met",
                "---|--:|--:|---|--:|--:|--:|--:|---|---",
                &self.times,
            ),
            ("Resource | Used | Target | Met", "---|--:|---|---", &self.resources),
            ("Awkward payloads sent by | Intact | Refused, lost or changed", "---|--:|---", &self.payloads),
            ("Not measured | Why", "---|---", &self.skipped),
        ];
        for (head, rule, lines) in sections.into_iter().filter(|(.., lines)| !lines.is_empty()) {
            writeln!(f, "\n| {head} |\n|{rule}|")?;
            lines.iter().try_for_each(|line| writeln!(f, "| {line} |"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_target_is_met_on_one_side_of_its_limit_only() {
        for (target, met, missed) in [
            (Target::AtMost(3.0), 3000, 3001),
            (Target::Under(2.0), 1999, 2000),
            (Target::Faster, 999, 1000),
            (Target::TimesFaster(100.0), 10, 11),
        ] {
            for (millis, is_miss) in [(met, false), (missed, true)] {
                let [ours, other] =
                    crate::measure::alternate(1, [&|| Duration::from_millis(millis), &|| Duration::from_secs(1)]);
                let mut table = Table::default();
                table.compare(("ours", &ours), ("other", &other), target);
                assert_eq!((table.has_miss(), table.to_string().contains("**no**")), (is_miss, is_miss), "{table}");
            }
        }
    }
}
