//! Ctrl-\, in each form that a terminal gives it.

/// What was typed before the key, if the key came last. Anywhere else it is part of a paste.
pub(crate) fn typed_before(typed: &[u8]) -> Option<&[u8]> {
    typed.strip_suffix(b"\x1c").or_else(|| {
        let (before, last) = typed.split_at(typed.iter().rposition(|byte| *byte == 0x1b)?);
        is_the_key(str::from_utf8(last).ok()?.strip_prefix("\x1b[")?).then_some(before)
    })
}

fn is_the_key(sequence: &str) -> bool {
    // kitty's protocol may add other codes and the kind of event after colons, and counts the lock keys as modifiers.
    let first = |field: &str| field.split(':').next()?.parse::<u16>().ok();
    let is_control =
        |modifiers: &str| first(modifiers).is_some_and(|held| held & 63 == 5) && !modifiers.ends_with(":3");
    let fields = sequence.strip_suffix('u').and_then(|fields| fields.split_once(';'));
    sequence == "27;5;92~" || fields.is_some_and(|(key, modifiers)| first(key) == Some(92) && is_control(modifiers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_known_in_every_keyboard_mode_and_not_inside_a_paste() {
        for key in ["\x1c", "\x1b[92;5u", "\x1b[92:124;133:1u", "\x1b[27;5;92~"] {
            assert_eq!(typed_before(format!("ab{key}").as_bytes()), Some(b"ab".as_slice()), "{key:?}");
        }
        for other in ["\\", "\x1b[92;6u", "\x1b[92;5:3u", "\x1b[99;5u", "\x1b[200~\x1c\x1b[201~", "\x1b"] {
            assert_eq!(typed_before(other.as_bytes()), None, "{other:?}");
        }
    }
}
