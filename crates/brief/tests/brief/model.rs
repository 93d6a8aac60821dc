use handover_brief::markdown::{fenced, inline_code};
use handover_brief::{Brief, MAX_BYTES, Quote, Section};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};

/// Text made of the pieces that mean something to Markdown.
pub(crate) fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = "\n|\n|\n| |  |\t|#|## |```|`|~~~|- |-|1. |> |=|---|*|\\|<!--|<pre>|[a]: b|Receipt: 1|word|한";
    proptest::collection::vec(proptest::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..12)
        .prop_map(|pieces| pieces.concat())
}

fn filled_with(text: &str) -> Brief {
    let mut brief = Brief::new(format!("Task\n{text}"));
    brief.remaining_steps = vec![text.into(), text.into()];
    brief.notes = vec![text.into()];
    brief.other_sections = vec![Section::new(text, text)];
    brief.quotes = vec![Quote::new(text, text)];
    brief
}

/// The numbers of headings and of fenced blocks.
fn structure(markdown: &str) -> (usize, usize) {
    let count = |wanted: fn(&Event) -> bool| Parser::new(markdown).filter(wanted).count();
    (
        count(|event| matches!(event, Event::Start(Tag::Heading { .. }))),
        count(|event| matches!(event, Event::Start(Tag::CodeBlock(kind)) if kind.is_fenced())),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_adds_no_heading_fence_or_receipt(text in awkward_text()) {
        let markdown = filled_with(&text).to_markdown() + "\n## After\n";
        prop_assert_eq!(structure(&markdown), (13, 2), "{}", markdown);
        prop_assert!(!markdown.lines().any(|line| line.starts_with("Receipt:")));
    }
}

#[test]
fn code_helpers_keep_their_text() {
    let code = |markdown: String| -> String {
        let texts = Parser::new(&markdown).filter_map(|event| match event {
            Event::Code(text) | Event::Text(text) => Some(text.into_string()),
            _ => None,
        });
        texts.collect()
    };
    for text in ["a", "`a`", "a ``` b", " M a.txt"] {
        assert_eq!(code(inline_code(text)), text);
    }
    assert_eq!(code(fenced("text", " M a\n```\n\n# b")), " M a\n```\n\n# b\n");
}

#[test]
fn json_has_the_keys_of_schema_1_and_others_only_when_filled() {
    let json = serde_json::to_value(Brief::new("t")).unwrap();
    let mut keys: Vec<_> = json.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    assert_eq!(keys.join(" "), "artifacts completed_steps decisions notes remaining_steps risks success_criteria task");
    let brief = filled_with("x");
    assert_eq!(serde_json::from_value::<Brief>(serde_json::to_value(&brief).unwrap()).unwrap(), brief);
}

#[test]
fn check_names_what_is_wrong() {
    let fault = |brief: Brief| brief.check().unwrap_err().to_string();
    assert_eq!(fault(Brief::new(" \n")), "the task is empty");
    assert!(fault(Brief::new("x".repeat(MAX_BYTES + 1))).contains("4 MiB"));
    assert!(fault(Brief::new("a\rb")).contains("U+000D"));
    let mut brief = Brief::new("a\tb\r\nc");
    assert_eq!(brief.check(), Ok(()));
    brief.risks.push("one\n\x1b[31m".into());
    assert_eq!(fault(brief), "there is a control character, U+001B, in the risks (line 2)");
}
