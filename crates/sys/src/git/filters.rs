//! The filters that a repository defines. Git has no switch for them, so each is turned off by name.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// Whether settings, in lower case, may define a filter or bring in a file that does.
pub(super) fn may_be_in(settings: &str) -> bool {
    ["filter", "include", "extension"].iter().any(|word| settings.contains(word))
}

/// The command that [`Filters::from_listing`] reads.
pub(super) const LISTING: [&str; 4] = ["config", "--list", "--show-scope", "-z"];

#[derive(Default)]
pub(super) struct Filters {
    /// Settings that put the user's own command, or none, in place of each of the repository's.
    pub(super) overrides: Vec<(OsString, OsString)>,
    /// The filters that are left with no command.
    pub(super) skipped: BTreeSet<String>,
}

impl Filters {
    pub(super) fn from_listing(listing: &[u8]) -> Self {
        let (mut users, mut defined_here) = (BTreeMap::new(), BTreeSet::new());
        let mut extends_lfs = false;
        let mut fields = listing.split(|&byte| byte == 0);
        while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
            let mut parts = setting.splitn(2, |&byte| byte == b'\n');
            let (key, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            if matches!(scope, b"system" | b"global" | b"command") {
                users.insert(key, value);
            } else {
                defined_here.insert(key);
                extends_lfs |= key.starts_with(b"lfs.extension.");
            }
        }
        // The user's own git-lfs would run the repository's extensions.
        if extends_lfs {
            for key in [&b"filter.lfs.clean"[..], b"filter.lfs.process"] {
                users.remove(key);
                defined_here.insert(key);
            }
        }

        let mut filters = Self::default();
        let text = |bytes: &[u8]| OsString::from_vec(bytes.to_vec());
        for key in defined_here {
            let Some(name) = filter_of(key) else { continue };
            filters.overrides.push((text(key), text(users.get(key).copied().unwrap_or_default())));
            if !users.contains_key(key) {
                filters.overrides.push((text(&[b"filter.", name, b".required"].concat()), "false".into()));
                filters.skipped.insert(String::from_utf8_lossy(name).into_owned());
            }
        }
        filters
    }
}

/// The filter for which `key` sets a command.
fn filter_of(key: &[u8]) -> Option<&[u8]> {
    let rest = key.strip_prefix(b"filter.")?;
    [&b".clean"[..], b".smudge", b".process"].iter().find_map(|command| rest.strip_suffix(*command))
}
