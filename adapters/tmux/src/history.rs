//! Reading a pane's rows, and what the size of its history says of those that are gone.

use handover_display_core::{Position, ReadOptions, Result, Screen};

use crate::client::{Client, FINISH};
use crate::guard::{describe, described};
use crate::pane::Identity;

/// What follows [`Identity::FORMAT`] in the line that is printed with each read.
const FORMAT: &str = "#{history_size} #{history_limit} #{pane_width} #{pane_height} #{cursor_y} #{alternate_on}";

pub(crate) async fn read(client: &Client, identity: &Identity, options: &ReadOptions) -> Result<Screen> {
    let (flags, wanted) = (if options.styles { "-pJe" } else { "-pJ" }, options.lines.unwrap_or(0));
    let mut rows = wanted;
    loop {
        let capture = ["capture-pane", flags, "-S", &first_row(rows), "-t", &identity.pane_id];
        let (position, drawn) = ask(client, identity, &capture).await?;
        // A wrapped line takes several rows.
        if rows > 0 && drawn.trim_end().lines().count() <= wanted && position.scrolled > rows as u64 {
            rows = rows.saturating_mul(4);
            continue;
        }
        let screen = if options.styles { Screen::from_styled(&drawn, options) } else { Screen::new(&drawn, options) };
        // With no history at all, rows are lost only once the screen is full.
        let has_dropped = position.drops_by.is_some() && (position.scrolled > 0 || position.is_at_bottom);
        return Ok(screen.of_a_host_that_dropped(Some(has_dropped), options));
    }
}

pub(crate) async fn read_rows(client: &Client, identity: &Identity, above: usize) -> Result<Screen> {
    let (id, first) = (&identity.pane_id, first_row(above));
    let capture = format!("capture-pane -pJ -t {id}");
    // Without a history, tmux would give the first row of the alternate screen for it.
    let history = format!("if-shell -F -t {id} '#{{history_size}}' {{ {capture} -S {first} -E -1 }}");
    let (covered, shown) = (format!("{history} ; {capture} -aq"), format!("{capture} -S {first}"));
    let (_, text) = ask(client, identity, &["if-shell", "-F", "-t", id, "#{alternate_on}", &covered, &shown]).await?;
    Ok(Screen::new(&text, &ReadOptions::default()))
}

pub(crate) async fn position(client: &Client, identity: &Identity) -> Result<Position> {
    Ok(ask(client, identity, &["display-message", "-p", ""]).await?.0)
}

fn first_row(above: usize) -> String {
    (-i64::from(i32::try_from(above).unwrap_or(i32::MAX))).to_string()
}

/// The pane's position, and what `command` prints at that same moment.
async fn ask(client: &Client, identity: &Identity, command: &[&str]) -> Result<(Position, String)> {
    let format = format!("{} {FORMAT}", Identity::FORMAT);
    let reply = client.run(&[&describe(identity, &format), command, &FINISH], b"").await?;
    let position = described(identity, &reply, parse).await?;
    match reply.finished().and_then(|printed| printed.split_once('\n')) {
        Some((_, printed)) => Ok((position, printed.to_owned())),
        None => Err(identity.server.unreached(reply.why_unfinished(), identity.root_pid).await),
    }
}

pub(crate) fn parse(line: &str) -> Option<Position> {
    let numbers: Option<Vec<u32>> = line.split(' ').skip(4).map(|number| number.parse().ok()).collect();
    let [size, limit, columns, rows, cursor_row, alternate] = numbers?.try_into().ok()?;
    // A full history loses its oldest tenth at once. tmux keeps no count of that, so the last tenth counts as full.
    let step = (limit / 10).max(1);
    let mut position = Position::default();
    position.drops_by = (size.saturating_add(step) > limit).then_some(step.into());
    (position.scrolled, position.size) = (size.into(), (columns, rows));
    (position.is_at_bottom, position.is_covered) = (cursor_row.saturating_add(1) >= rows, alternate == 1);
    Some(position)
}
