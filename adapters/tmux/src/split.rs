//! Opening a pane beside another, and closing a pane, with the user's focus and zoom left as they are.

use handover_display_core::{Created, Error, ErrorKind, Poll, Result, Split, SurfaceSpec};

use crate::client::{Client, literal, quoted};
use crate::create::Mark;
use crate::guard::{branches, describe, described, has_begun};
use crate::log;
use crate::pane::{Identity, Pane};

/// What decides how a pane can be split.
struct Layout {
    /// Its size when no pane is zoomed, in columns and rows.
    size: (u32, u32),
    /// The target that names a pane that was split off it.
    next_pane: String,
    is_zoomed: bool,
    /// A format that is true while all this holds.
    is_unchanged: String,
}

impl Layout {
    const FORMAT: &str = "#{window_id} #{pane_index} #{window_zoomed_flag} #{window_layout}";

    async fn around(client: &Client, identity: &Identity) -> Result<Self> {
        let (who, how) = (describe(identity, Identity::FORMAT), describe(identity, Self::FORMAT));
        let reply = client.run(&[&who, &how], b"").await?;
        described(identity, &reply, Some).await?;
        reply.stdout.lines().find_map(|line| Self::parse(line, &identity.pane_id)).ok_or_else(|| {
            Error::new(ErrorKind::Refused, "the pane has no place in its window's layout").with_hint("open a tab")
        })
    }

    fn parse(line: &str, pane_id: &str) -> Option<Self> {
        let [window, index, zoomed, layout] = line.split(' ').collect::<Vec<_>>().try_into().ok()?;
        let (checksum, cells) = layout.split_once(',')?;
        let state = format!("{window}.{index}.{zoomed}.{checksum}");
        Some(Self {
            size: size_in(cells, pane_id)?,
            next_pane: format!("{window}.{}", index.parse::<u32>().ok()?.checked_add(1)?),
            is_zoomed: zoomed == "1",
            is_unchanged: format!(
                "#{{==:#{{window_id}}.#{{pane_index}}.#{{window_zoomed_flag}}.#{{=4:window_layout}},{state}}}"
            ),
        })
    }
}

/// A layout gives each pane as `COLUMNSxROWS,LEFT,TOP,NUMBER`. The pane's own size is the window's while it is zoomed.
fn size_in(cells: &str, pane_id: &str) -> Option<(u32, u32)> {
    let fields: Vec<_> = cells.split([',', '{', '}', '[', ']']).collect();
    let cell = fields.windows(4).find(|cell| cell[0].contains('x') && Some(cell[3]) == pane_id.strip_prefix('%'))?;
    let (columns, rows) = cell[0].split_once('x')?;
    columns.parse().ok().zip(rows.parse().ok())
}

pub(crate) async fn split(client: &Client, beside: &Identity, side: Split, spec: &SurfaceSpec) -> Result<Created> {
    let poll = Poll::within(client.call_timeout());
    loop {
        if let Some(created) = try_split(client, beside, side, spec).await? {
            return Ok(created);
        }
        if !poll.again().await {
            return Err(Error::new(ErrorKind::Refused, "the window's layout kept changing").with_hint("try again"));
        }
    }
}

/// `None` if the layout changed after it was measured, as when another opener came first. Nothing was opened then.
async fn try_split(client: &Client, beside: &Identity, side: Split, spec: &SurfaceSpec) -> Result<Option<Created>> {
    let layout = Layout::around(client, beside).await?;
    side.require_room(layout.size.0, layout.size.1)?;

    let (mark, cwd, new) = (Mark::new()?, literal(&spec.cwd.to_string_lossy()), &layout.next_pane);
    let mut open = vec!["split-window", "-d", if side == Split::Right { "-h" } else { "-v" }, "-t", &beside.pane_id];
    // It keeps a zoom, and also zooms a window that had none.
    open.extend(layout.is_zoomed.then_some("-Z"));
    open.extend(["-P", "-F", Pane::FORMAT, "-c", &cwd, "--"]);
    open.extend(mark.on(&spec.command));
    let open = open.into_iter().map(quoted).collect::<Vec<_>>().join(" ");

    // The window and its name are the user's, and so is what they type into its other panes.
    let (set, title) = (format!("set-option -p -t {new}"), quoted(&literal(&spec.title)));
    let settings = format!(
        "if-shell -F -t {new} '#{{pane_synchronized}}' {{ {set} synchronize-panes off }} ; \
         {set} remain-on-exit off ; {set} allow-rename off ; select-pane -t {new} -T {title}"
    );
    let action = format!("{open} ; if-shell -F -t {new} '{}' {{ {settings} }}", mark.condition());
    let condition = format!("#{{&&:{},{}}}", beside.condition(), layout.is_unchanged);
    let (action, otherwise) = branches(beside, &action);
    let reply = client.run(&[&["if-shell", "-F", "-t", &beside.pane_id, &condition, &action, &otherwise]], b"").await?;
    if !has_begun(&reply) {
        return described(beside, &reply, Some).await.map(|_| None);
    }
    let pane = reply.stdout.lines().find_map(Pane::parse).ok_or_else(|| reply.why_unfinished())?;
    let attach = (!pane.is_watched).then(|| client.attach_command(&pane.identity.pane_id));
    Ok(Some(Created::new(pane.identity.surface(client.server()), attach)))
}

/// The commands that close a pane. That ends the zoom of any other pane of its window, which is then zoomed again.
pub(crate) fn close_commands(identity: &Identity) -> String {
    let id = &identity.pane_id;
    let is_hidden = "#{?pane_active,0,#{window_zoomed_flag}}";
    // Only `run-shell -C` puts a format's value into a command. It starts no shell.
    let keep_zoom = format!("run-shell -C -t {id} 'kill-pane -t {id} ; resize-pane -Z -t #{{window_id}}'");
    let (writer, with_log) = (log::WRITER, log::close_commands(id));
    let close = format!("if-shell -F -t {id} '#{{{writer}}}' {{ {with_log} }} {{ kill-pane -t {id} }}");
    format!("if-shell -F -t {id} '{is_hidden}' {{ {keep_zoom} }} {{ {close} }}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pane_is_found_by_its_number_and_not_by_a_position() {
        let cells = "200x50,0,0{100x50,0,0,7,99x50,101,0[99x24,101,0,0,99x25,101,25,101]}";
        let sizes = ["%7", "%0", "%101", "%25"].map(|pane| super::size_in(cells, pane));
        assert_eq!(sizes, [Some((100, 50)), Some((99, 24)), Some((99, 25)), None]);
    }
}
