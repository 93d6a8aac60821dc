//! The agents as a table that fits its terminal.

use std::io::stdout;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use console::{Alignment, Term, measure_text_width, pad_str};
use handover_display_core::Context;
use handover_roster::{Agent, Scope, State};
use handover_sys::text::printable_line;

use crate::verbs::output::{Colour, cut, paint, span};

const HEADINGS: Row = ["NAME", "STATE", "FOR", "WHERE", "DETAIL"];
const GAP: &str = "  ";
/// The most columns that a name and a place take in a terminal.
const WIDEST: usize = 28;
/// With less room than this for the detail, the place is left out, and then the detail gets a line of its own.
const NARROWEST_DETAIL: usize = 24;

type Row<T = &'static str> = [T; 5];

pub(super) struct Table {
    /// The terminal's columns. A pipe has no limit.
    width: Option<usize>,
    home: Option<PathBuf>,
}

impl Table {
    pub(super) fn for_stdout(context: &Context) -> Self {
        let width = Term::stdout().size_checked().map(|(_, columns)| columns.into());
        Self { width, home: context.home().map(Path::to_owned) }
    }

    /// The headings, then the agents in the order given.
    pub(super) fn lines(&self, agents: &[Agent], now: SystemTime) -> Vec<String> {
        let rows: Vec<_> = agents.iter().map(|agent| self.cells(agent, now)).collect();
        let layout = self.layout(&rows);
        let mut lines = vec![paint(&stdout(), Colour::Faint, &layout.line(&HEADINGS.map(str::to_owned), None))];
        for (row, agent) in rows.iter().zip(agents) {
            lines.push(layout.line(row, Some(colour_of(agent.state))));
            if layout.detail == 0 && agent.state.needs_a_person() && !row[4].is_empty() {
                lines.push(cut(&format!("{GAP}{}", row[4]), self.width.unwrap_or(usize::MAX)));
            }
        }
        lines
    }

    fn cells(&self, agent: &Agent, now: SystemTime) -> Row<String> {
        let age = agent.since.map(|since| span(now.duration_since(since).unwrap_or_default())).unwrap_or_default();
        let place =
            agent.cwd.as_ref().map(|cwd| match self.home.as_ref().and_then(|home| cwd.strip_prefix(home).ok()) {
                Some(below) => Path::new("~").join(below).components().collect(),
                None => cwd.clone(),
            });
        let place = printable_line(&place.unwrap_or_default().to_string_lossy());
        let reset = agent.resets_at.map(|time| match time.duration_since(now) {
            Ok(left) => format!("resets in {}", span(left)),
            Err(_) => "its limit has reset".to_owned(),
        });
        let detail: Vec<_> = reset.into_iter().chain(agent.detail.clone()).collect();
        [agent.name.clone(), agent.state.to_string(), age, place, detail.join(": ")]
    }

    fn layout(&self, rows: &[Row<String>]) -> Layout {
        let widest = |column: usize| {
            rows.iter().map(|row| measure_text_width(&row[column])).fold(HEADINGS[column].len(), usize::max)
        };
        let [name, state, age, place, detail] = [0, 1, 2, 3, 4].map(widest);
        let Some(width) = self.width else { return Layout { name, state, age, place, detail } };
        // Ages grow and states change, and the columns beside them are to stand still.
        let (state, age) = (state.max("starting".len()), age.max("10h10m".len()));
        let after = |columns: &[usize]| width.saturating_sub(columns.iter().map(|it| it + GAP.len()).sum());
        let age = if after(&[name.min(WIDEST / 2), state]) < age { 0 } else { age };
        let name = name.min(WIDEST).min(if age == 0 { after(&[state]) } else { after(&[state, age]) });
        let place = Some(place.min(WIDEST)).filter(|place| after(&[name, state, age, *place]) >= NARROWEST_DETAIL);
        let room = place.map_or(after(&[name, state, age]), |place| after(&[name, state, age, place]));
        let detail = if room >= NARROWEST_DETAIL { room } else { 0 };
        Layout { name, state: state.min(width), age, place: place.unwrap_or(0), detail }
    }
}

/// The columns' widths. One of 0 is left out.
struct Layout {
    name: usize,
    state: usize,
    age: usize,
    place: usize,
    detail: usize,
}

impl Layout {
    fn line(&self, [name, state, age, place, detail]: &Row<String>, colour: Option<Colour>) -> String {
        let padded = |text: &str, width| pad_str(&cut(text, width), width, Alignment::Left, None).into_owned();
        let state = padded(state, self.state);
        let cells = [
            (self.name, padded(name, self.name)),
            (self.state, colour.map_or(state.clone(), |colour| paint(&stdout(), colour, &state))),
            (self.age, pad_str(age, self.age, Alignment::Right, None).into_owned()),
            (self.place, padded(&end_of(place, self.place), self.place)),
            (self.detail, cut(detail, self.detail)),
        ];
        let shown: Vec<_> = cells.into_iter().filter(|(width, _)| *width > 0).map(|(_, cell)| cell).collect();
        shown.join(GAP).trim_end().to_owned()
    }
}

/// What stands in place of an empty table.
pub(super) fn nobody(scope: Scope) -> &'static str {
    match scope {
        Scope::Repository => "no agents are running in this repository; --all shows those of others",
        Scope::All => "no agents are running",
    }
}

fn colour_of(state: State) -> Colour {
    match state {
        State::Waiting => Colour::Yellow,
        State::Limited | State::Failed => Colour::Red,
        State::Idle => Colour::Green,
        State::Working | State::Starting => Colour::Cyan,
        _ => Colour::Faint,
    }
}

/// As much of a path's end as fits, which is the part that tells one worktree from another.
fn end_of(path: &str, width: usize) -> String {
    let ends = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    let mut shorter = std::iter::once(path.to_owned()).chain(ends);
    shorter
        .find(|end| measure_text_width(end) <= width)
        .unwrap_or_else(|| path.rsplit('/').next().unwrap_or(path).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows() -> [Row<String>; 2] {
        [
            [
                "claude-3f2a1b7c",
                "waiting",
                "2m",
                "~/작업/가져오기-고치기",
                "빈 파일을 지울까요? rm -rf 빈-폴더 && echo 끝났습니다",
            ],
            ["codex", "idle", "1h05m", "~/code/a/very/long/way/down/importer", ""],
        ]
        .map(|row| row.map(str::to_owned))
    }

    fn drawn(width: Option<usize>) -> Vec<String> {
        let layout = Table { width, home: None }.layout(&rows());
        rows().iter().map(|row| layout.line(row, None)).collect()
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 1..140 {
            let lines = drawn(Some(width));
            assert!(lines.iter().all(|line| measure_text_width(line) <= width), "{width}: {lines:#?}");
        }
    }

    #[test]
    fn korean_text_takes_two_columns_a_syllable() {
        let expected = [
            "claude-3f2a1b7c  waiting       2m  ~/작업/가져오기-고치기        빈 파일을 지울까요? rm -rf 빈-폴더…",
            "codex            idle       1h05m  …/long/way/down/importer",
        ];
        assert_eq!(drawn(Some(100)), expected);
    }

    #[test]
    fn a_pipe_gets_everything() {
        assert!(drawn(None).iter().zip(rows()).all(|(line, row)| row.iter().all(|cell| line.contains(cell))));
    }
}
