//! Edits to a JSON file that leave every other byte as it was, so that undoing them restores it.
//!
//! `jsonc-parser` finds the places. Its `cst` could make the edits too, but lays out anew whatever it adds to, so
//! `uninstall` would not restore the file: the last test below shows that.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// A JSON object as text. A path is a list of keys, in which an array's index is a number.
pub(super) struct Json {
    text: String,
    value: Value,
}

/// Where an object or an array and each of its members stand.
struct Container {
    inside: Range<usize>,
    members: Vec<Member>,
}

struct Member {
    key: String,
    whole: Range<usize>,
    value: Range<usize>,
}

impl Json {
    /// `comments` also allows trailing commas. The error says where the text is wrong.
    pub(super) fn parse(text: &str, comments: bool) -> Result<Self, String> {
        let value = if comments {
            let options = ParseOptions {
                allow_loose_object_property_names: false,
                allow_missing_commas: false,
                allow_single_quoted_strings: false,
                ..ParseOptions::default()
            };
            jsonc_parser::parse_to_serde_value::<Value>(text, &options).map_err(|error| error.to_string())?
        } else {
            serde_json::from_str(text).map_err(|error| error.to_string())?
        };
        value.is_object().then(|| Self { text: text.to_owned(), value }).ok_or("it is not a JSON object".into())
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn value(&self) -> &Value {
        &self.value
    }

    pub(super) fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, key| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(key),
        })
    }

    /// Replaces the value at `path`, or adds it to the end of its parent.
    pub(super) fn set(&mut self, path: &[&str], value: &impl Serialize) -> Result<(), String> {
        let (key, parent) = path.split_last().ok_or("there is no key to set")?;
        let container =
            self.container(parent).ok_or_else(|| format!("`{}` is no object or array", parent.join(".")))?;
        let unit = self.indentation();
        // A file on one line stays on one line.
        let compact = !self.text.trim().contains('\n') && self.value.as_object().is_some_and(|keys| !keys.is_empty());
        let line = |depth| if compact { String::new() } else { self.new_line(&unit, depth) };
        let rendered = render(value, (!compact).then_some(&unit)).replace('\n', &line(path.len()));
        if let Some(member) = container.members.iter().rfind(|member| member.key == *key) {
            return self.splice(member.value.clone(), &rendered);
        }
        let is_item = self.get(parent).is_some_and(Value::is_array);
        let label = if is_item { String::new() } else { format!("{}: ", Value::from(*key)) };
        let member = format!("{}{label}{rendered}", line(path.len()));
        let (start, is_blank) = (container.inside.start, self.text[container.inside].trim().is_empty());
        match container.members.last() {
            Some(last) => self.splice(last.whole.end..last.whole.end, &format!(",{member}")),
            // White space that was there stays behind ours, where `remove` leaves it.
            None if is_blank => self.splice(start..start, &(member + &line(parent.len()))),
            None => self.splice(start..start, &member),
        }
    }

    /// Removes the member at `path`, if there is one.
    pub(super) fn remove(&mut self, path: &[&str]) -> Result<(), String> {
        let Some((key, parent)) = path.split_last() else { return Ok(()) };
        let Some(Container { inside, members }) = self.container(parent) else { return Ok(()) };
        let Some(index) = members.iter().rposition(|member| member.key == *key) else { return Ok(()) };
        let whole = &members[index].whole;
        let start = self.text[..whole.start].trim_end().len();
        let comma_after = self.comma(whole.end..members.get(index + 1).map_or(inside.end, |next| next.whole.start));
        let comma_before = index.checked_sub(1).and_then(|before| self.comma(members[before].whole.end..whole.start));
        // The line break that ends a comment has to stay.
        let after_comment = !self.text[..start].ends_with([',', '{', '[']);
        let mut text = self.text.clone();
        let alone = members.len() == 1 && !after_comment && self.text[whole.end..inside.end].trim().is_empty();
        let closing = alone.then(|| self.new_line(&self.indentation(), parent.len()));
        let closing = closing.filter(|line| text[whole.end..].starts_with(line));
        let member = if after_comment { whole.start } else { start }..whole.end + closing.map_or(0, |line| line.len());
        let mut cuts: Vec<_> = comma_before.or(comma_after).map(|at| at..at + 1).into_iter().chain([member]).collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        cuts.into_iter().for_each(|cut| text.replace_range(cut, ""));
        *self = Self::parse(&text, true)?;
        Ok(())
    }

    /// The comma among the white space and comments of `gap`.
    fn comma(&self, gap: Range<usize>) -> Option<usize> {
        let mut scanner = jsonc_parser::Scanner::new(&self.text[gap.clone()], &Default::default());
        while scanner.scan().ok()?? != jsonc_parser::tokens::Token::Comma {}
        Some(gap.start + scanner.token_start())
    }

    fn splice(&mut self, range: Range<usize>, new: &str) -> Result<(), String> {
        *self = Self::parse(&format!("{}{new}{}", &self.text[..range.start], &self.text[range.end..]), true)?;
        Ok(())
    }

    fn new_line(&self, unit: &str, depth: usize) -> String {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }.to_owned() + &unit.repeat(depth)
    }

    /// One level of the file's own indentation. Only the outermost keys show it, and no edit changes what they show.
    fn indentation(&self) -> String {
        let keys = self.container(&[]).into_iter().flat_map(|root| root.members);
        let before = keys.map(|key| &self.text[..key.whole.start]);
        let mut indents = before.filter_map(|text| {
            let above = text.trim_end_matches([' ', '\t']);
            above.ends_with('\n').then(|| &text[above.len()..])
        });
        indents.find(|indent| !indent.is_empty()).unwrap_or("  ").to_owned()
    }

    fn container(&self, path: &[&str]) -> Option<Container> {
        let root =
            jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &ParseOptions::default()).ok()?.value?;
        // Of two equal keys the last one counts, as it does for the agents.
        let found = path.iter().try_fold(&root, |value, key| match value {
            ast::Value::Array(array) => array.elements.get(key.parse::<usize>().ok()?),
            _ => Some(&value.as_object()?.properties.iter().rfind(|member| member.name.as_str() == *key)?.value),
        })?;
        let span = |node: &dyn Ranged| node.start()..node.end();
        let member =
            |key, whole: &dyn Ranged, value: &dyn Ranged| Member { key, whole: span(whole), value: span(value) };
        let members = match found {
            ast::Value::Array(array) => {
                array.elements.iter().enumerate().map(|(index, item)| member(index.to_string(), item, item)).collect()
            }
            _ => {
                let properties = found.as_object()?.properties.iter();
                properties.map(|property| member(property.name.as_str().into(), property, &property.value)).collect()
            }
        };
        Some(Container { inside: found.start() + 1..found.end() - 1, members })
    }
}

fn render(value: &impl Serialize, indentation: Option<&String>) -> String {
    let Some(unit) = indentation else { return serde_json::to_string(value).unwrap_or_default() };
    let mut bytes = Vec::new();
    let _ = value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(unit.as_bytes())));
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn removing_what_was_added_restores_every_byte() {
        let layouts = [
            "{}",
            "{\"a\":1e3}",
            "{ \"a\": \"\\u00e9\" }\n",
            "{\r\n\t\"a\": [1, 2]\r\n}\r\n",
            "{\n    \"a\": 1, // one, two\n}\n",
            "{\n  \"a\": 1 // last\n}",
            "// top\n{\n  // nothing yet\n}\n",
        ];
        for layout in layouts {
            let mut file = Json::parse(layout, true).unwrap();
            file.set(&["b"], &json!([])).unwrap();
            file.set(&["b", "0"], &json!({"c": "한"})).unwrap();
            assert_eq!(file.get(&["b"]), Some(&json!([{"c": "한"}])), "{layout}");
            file.remove(&["b", "0"]).unwrap();
            file.remove(&["b"]).unwrap();
            assert_eq!(file.text(), layout);
        }
    }

    #[test]
    fn an_addition_below_the_first_line_is_not_taken_for_the_files_indentation() {
        for layout in ["{ \"a\": { },\n  \"z\": 1\n}\n", "{\"a\": {},\n\"z\": 1}", "{\n\"a\": {},\n\t\"z\": 1\n}"] {
            let mut file = Json::parse(layout, false).unwrap();
            let unit = file.indentation();
            file.set(&["a", "b"], &json!([1])).unwrap();
            assert_eq!(file.indentation(), unit, "{layout}");
            file.remove(&["a", "b"]).unwrap();
            assert_eq!(file.text(), layout);
        }
    }

    #[test]
    fn additions_follow_the_files_indentation() {
        let mut file = Json::parse("{\n\t\"a\": {}\n}", false).unwrap();
        file.set(&["a", "b"], &json!([1])).unwrap();
        assert_eq!(file.text(), "{\n\t\"a\": {\n\t\t\"b\": [\n\t\t\t1\n\t\t]\n\t}\n}");
    }

    #[test]
    fn any_member_can_be_removed_and_comments_stay() {
        let text = "{\n  \"a\": 1, // x, y\n  \"b\": 2 /* , */,\n  \"c\": 3\n}";
        for key in ["a", "b", "c"] {
            let mut file = Json::parse(text, true).unwrap();
            file.remove(&[key]).unwrap();
            let mut expected = json!({"a": 1, "b": 2, "c": 3});
            expected.as_object_mut().unwrap().remove(key);
            assert_eq!(file.get(&[]), Some(&expected));
            assert!(file.text().contains("// x, y") && file.text().contains("/* , */"), "{}", file.text());
        }
    }

    #[test]
    fn the_librarys_own_edits_do_not_restore_every_byte() {
        for layout in ["{\"a\":1e3}", "{ \"a\": 1 }\n", "{\n  \"a\": 1\n\n}\n"] {
            let theirs = jsonc_parser::cst::CstRootNode::parse(layout, &ParseOptions::default()).unwrap();
            theirs.object_value().unwrap().append("b", vec![("c".to_owned(), true.into())].into()).remove();
            let mut ours = Json::parse(layout, false).unwrap();
            ours.set(&["b"], &json!({"c": true})).and_then(|()| ours.remove(&["b"])).unwrap();
            assert_eq!((ours.text() == layout, theirs.to_string() == layout), (true, false), "{layout}");
        }
    }
}
