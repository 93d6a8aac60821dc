//! Waiting for text: anywhere in a tab, or in the reply to some input.

use std::time::Duration;

use tokio::time::Instant;

use super::{EXIT_NOTICE, Tab, line_discipline};
use crate::reply::{self, Echo, View, continues};
use crate::{Delivery, Error, ErrorKind, Input, Poll, Position, ReadOptions, Result, Screen};

/// How far back a wait looks.
const SCROLLBACK_LINES: usize = 10_000;
/// What was there before is read further back, so that a screen which shrinks brings nothing older into reach.
const EARLIER_LINES: usize = SCROLLBACK_LINES + 1_000;
/// Output can leave a screen as it was, so the scrollback of a still one is read this often.
const STILL_INTERVAL: Duration = Duration::from_millis(500);

/// Input that was sent, and what its tab showed just before. See [`Tab::ask`].
#[derive(derive_more::Debug)]
#[debug("Asked({delivery:?})")]
pub struct Asked<'a> {
    tab: &'a Tab,
    delivery: Delivery,
    echo: Echo,
    position: Option<Position>,
    shown: View,
    /// The screen alone, for a host that can read from its first row on.
    screen: View,
    /// What a full-screen program was covering.
    covered: Option<View>,
}

/// What a tab printed after some input, and what was looked for in it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The new lines, without the echo of the input.
    pub text: String,
    /// What was found.
    pub found: T,
}

impl Tab {
    /// Waits until the screen satisfies `matches`, and returns that screen. Where the host has scrollback, the
    /// last 10,000 lines are tried too, and are returned if only they match.
    ///
    /// It fails with `Timeout`, or at once with `Refused` if the program exits first. Both errors
    /// carry the last screen.
    pub async fn expect(&self, timeout: Duration, matches: impl Fn(&str) -> bool) -> Result<Screen> {
        let poll = Poll::within(timeout);
        let mut previous = None;
        loop {
            let exit_code = self.final_exit_code().await;
            let screen = self.screen_after(exit_code).await?;
            if matches(&screen.text) {
                return Ok(screen);
            }
            // Scrollback is long, so it is read when the screen has moved, and at the end.
            let has_moved = previous.replace(screen.text.clone()).as_ref() != Some(&screen.text);
            let is_last = exit_code.is_some() || poll.remaining().is_zero();
            if self.host.info().capabilities.scrollback
                && (has_moved || is_last)
                && let Ok(longer) = self.read(&ReadOptions::last(SCROLLBACK_LINES)).await
                && matches(&longer.text)
            {
                return Ok(longer);
            }
            if !is_last {
                poll.again().await;
                continue;
            }
            let late = Error::new(ErrorKind::Timeout, format!("the text did not appear within {timeout:?}"));
            let early = |code| format!("the program exited with status {code} before the text appeared");
            let error = exit_code.map_or(late.retryable(), |code| Error::new(ErrorKind::Refused, early(code)));
            return Err(error.with_hint("compare what was expected with the last screen").with_screen(screen.text));
        }
    }

    /// As [`send`](Self::send), and notes what the tab shows first, so that the reply can be told from it.
    ///
    /// ```no_run
    /// # use handover_display_core::{Input, Result, Tab};
    /// # async fn example(tab: &Tab) -> Result<()> {
    /// let asked = tab.ask(&Input::line("echo $((6 * 7))")?).await?;
    /// let number = |text: &str| text.lines().find_map(|line| line.parse::<u32>().ok());
    /// assert_eq!(asked.reply(std::time::Duration::from_secs(5), number).await?.found, 42);
    /// # Ok(()) }
    /// ```
    pub async fn ask(&self, input: &Input) -> Result<Asked<'_>> {
        self.wait_until_it_takes(input).await?;
        self.force_ask(input).await
    }

    /// As [`ask`](Self::ask), by way of [`force_send`](Self::force_send).
    pub async fn force_ask(&self, input: &Input) -> Result<Asked<'_>> {
        let device = self.terminal().await.ok().and_then(line_discipline::device);
        let echoes = || device.as_deref().and_then(line_discipline::echoes);
        // In this order, what is printed between two reads counts as earlier.
        let screen = self.read(&ReadOptions::default()).await?.text;
        let mut shown = View::new(&self.read(&ReadOptions::last(EARLIER_LINES)).await?.text, &screen);
        shown.on_screen.get_or_insert(screen.lines().count());
        let screen = shown.screen().join("\n");
        let position = self.position().await?;
        let mut covered = None;
        if let Some(Position { is_covered: true, size: (_, rows), .. }) = position {
            let main = View::new(&self.read_rows(EARLIER_LINES).await?, "");
            covered = Some(View { on_screen: Some(rows as usize), ..main });
        }

        let echoed = echoes();
        let delivery = self.force_send(input).await?;
        let echo = Echo::of(input.parts().0, echoed.filter(|_| echoed == echoes()));
        Ok(Asked { tab: self, delivery, echo, position, shown, screen: View::new(&screen, &screen), covered })
    }

    async fn position(&self) -> Result<Option<Position>> {
        match self.host.call("position", self.host.backend.position(&self.surface)).await {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
            position => position.map(Some),
        }
    }

    async fn read_rows(&self, above: usize) -> Result<String> {
        Ok(self.host.call("read", self.host.backend.read_rows(&self.surface, above)).await?.text)
    }
}

impl Asked<'_> {
    /// What became of the input.
    pub fn delivery(&self) -> Delivery {
        self.delivery
    }

    /// Waits until `find` finds something in what the tab has printed since. Earlier output and the echo of the input
    /// are left out, and so is what is only drawn again: a changed line in which `find` finds what it did before.
    ///
    /// It fails with `Timeout`, or at once with `Refused` if the program exits first. Every error says that the
    /// input was sent, and has the new output as its screen. It can be called again, and sends nothing.
    pub async fn reply<T: PartialEq>(&self, timeout: Duration, find: impl Fn(&str) -> Option<T>) -> Result<Reply<T>> {
        let mut text = String::new();
        match self.watch(timeout, find, &mut text).await {
            Ok(found) => Ok(Reply { text, found }),
            Err(error) => Err(Error::new(error.kind(), error.message())
                .with_hint("sending it again would repeat it; `read` shows the tab, and `expect` waits on")
                .after_sending()
                .with_screen(text)
                .caused_by(error)),
        }
    }

    async fn watch<T: PartialEq>(
        &self,
        timeout: Duration,
        find: impl Fn(&str) -> Option<T>,
        text: &mut String,
    ) -> Result<T> {
        let poll = Poll::within(timeout);
        let (mut seen, mut compared) = (None, Instant::now());
        loop {
            let exit_code = self.tab.final_exit_code().await;
            let is_last = exit_code.is_some() || poll.remaining().is_zero();
            let screen = self.tab.screen_after(exit_code).await?.text;
            let position = if self.position.is_some() { self.tab.position().await? } else { None };
            let state = Some((screen.clone(), position));
            if is_last || state != seen || compared.elapsed() >= STILL_INTERVAL {
                let (before, now) = self.views(&screen, position).await?;
                (seen, compared) = (state.filter(|_| now.on_screen.is_some()), Instant::now());
                let found;
                (*text, found) = reply::read(before, &without_exit_notice(now), &self.echo, &find);
                if let Some(found) = found {
                    return Ok(found);
                }
            }
            if let Some(code) = exit_code {
                return Err(Error::new(ErrorKind::Refused, format!("the program exited with status {code} first")));
            } else if is_last {
                return Err(Error::new(ErrorKind::Timeout, format!("no new output matched within {timeout:?}")));
            }
            poll.again().await;
        }
    }

    /// What to compare: from the old screen's first row on where the host can find that, and else all that it has.
    async fn views(&self, screen: &str, position: Option<Position>) -> Result<(&View, View)> {
        let has_room = position.is_some_and(|position| !position.is_at_bottom);
        let clears_in_place = position.is_some_and(|position| position.clears_in_place);
        let view = |all: String| View { has_room, clears_in_place, ..View::new(&all, screen) };
        let rows = position.zip(self.position).and_then(|(now, then)| now.rows_since(&then));
        if let Some(rows) = rows.filter(|rows| *rows <= SCROLLBACK_LINES && !self.screen.lines.is_empty()) {
            let now = view(self.tab.read_rows(rows).await?);
            if continues(&self.screen.lines, &now.lines) {
                return Ok((&self.screen, now));
            }
        }
        let uncovered = self.covered.as_ref().filter(|_| position.is_some_and(|position| !position.is_covered));
        let now = view(self.tab.read(&ReadOptions::last(SCROLLBACK_LINES)).await?.text);
        // The alternate screen may have ended since its position was read.
        let is_covered = |position: Option<Position>| position.map(|position| position.is_covered);
        let is_in_step = self.covered.is_none() || is_covered(self.tab.position().await?) == is_covered(position);
        Ok((uncovered.unwrap_or(&self.shown), if is_in_step { now } else { View::default() }))
    }
}

/// The launch script's last line is no output of the program's.
fn without_exit_notice(mut view: View) -> View {
    view.lines.last_mut().filter(|line| line.ends_with(EXIT_NOTICE)).map(String::clear);
    view
}
