//! A bound on JSON that its size does not give: once parsed, a value of two bytes can take hundreds.

/// Whether `json` has more than about `most` values, at any depth. Nothing is parsed or kept.
pub fn has_more_values(json: &[u8], most: usize) -> bool {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let starts_value = |byte: &&u8| {
        let was_escaped = std::mem::take(&mut is_escaped);
        is_escaped = **byte == b'\\' && !was_escaped;
        is_in_string ^= **byte == b'"' && !was_escaped;
        !is_in_string && matches!(byte, b',' | b'[' | b'{')
    };
    json.len() > most && json.iter().filter(starts_value).nth(most).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stands_in_a_string_is_not_counted() {
        let json = br#"{"a,\",[": "\\", "b": [1, "{,"]}"#;
        assert_eq!([3, 4].map(|most| has_more_values(json, most)), [true, false]);
    }
}
