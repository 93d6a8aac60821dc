//! Which parts of a transcript the user went back on.

use std::borrow::Cow;
use std::io;
use std::ops::{ControlFlow, Range};

use super::lines::Lines;

/// A record's place in a tree of records.
pub(crate) struct Link<'a> {
    pub(crate) id: Cow<'a, str>,
    pub(crate) parent: Option<Cow<'a, str>>,
}

/// The ranges that the path from the last record to the root jumps over, last first.
///
/// A parent precedes its child, so one backward pass follows the path without an index. Nothing is
/// dropped for a parent that is missing.
pub(crate) fn off_path(lines: &Lines, link: impl Fn(&[u8]) -> Option<Link<'_>>) -> io::Result<Vec<Range<u64>>> {
    let mut ranges = Vec::new();
    // The earliest record of the path so far: where it starts, and its parent.
    let mut earliest: Option<(u64, Option<String>)> = None;
    let (mut branched, mut followed) = (false, false);
    lines.backward::<()>(0..lines.len, &mut |line, place| {
        let Some(record) = link(line) else { return ControlFlow::Continue(()) };
        match &earliest {
            Some((_, parent)) if parent.as_deref() != Some(&record.id) => branched = true,
            _ => {
                if let Some((start, _)) = earliest {
                    ranges.extend(branched.then_some(place.end..start));
                    followed = true;
                }
                (earliest, branched) = (Some((place.start, record.parent.map(Cow::into_owned))), false);
            }
        }
        ControlFlow::Continue(())
    })?;
    if let (Some((start, None)), true) = (earliest, branched && followed) {
        ranges.push(0..start);
    }
    Ok(ranges)
}
