//! Gathers the manual's Rust snippets into one file, each in a module that is named after its page and line.

use std::fs;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

const MANUAL: [&str; 3] = ["README.md", "contracts", "docs"];

fn main() -> Result<()> {
    let mut modules = String::new();
    for part in MANUAL.map(|part| Path::new("../../..").join(part)) {
        println!("cargo::rerun-if-changed={}", part.display());
        gather(&part, &mut modules)?;
    }
    if modules.is_empty() {
        return Err(Error::other("no Rust snippet was found in the manual"));
    }
    fs::write(PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join("snippets.rs"), modules)
}

fn gather(path: &Path, modules: &mut String) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| gather(&entry?.path(), modules));
    }
    let Some(page) = path.to_str().and_then(|path| path.trim_start_matches("../").strip_suffix(".md")) else {
        return Ok(());
    };
    let (page, text) = (page.to_lowercase().replace(['/', '-'], "_"), fs::read_to_string(path)?);
    let mut events = Parser::new(&text).into_offset_iter();
    while let Some((event, span)) = events.next() {
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if &*language == "rust") {
            let lines = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(line) => Some(line.into_string()),
                _ => None,
            });
            let (line, code) = (text[..span.start].lines().count() + 1, lines.collect::<String>());
            modules.push_str(&format!("mod {page}_{line} {{\n{}\n}}\n", in_its_setting(&code)));
        }
    }
    Ok(())
}

/// A whole program gets only what its reader would have written, and a fragment also what the text around it says.
fn in_its_setting(code: &str) -> String {
    if code.contains("fn main(") {
        format!("use crate::readers_own::*;\n{code}")
    } else {
        format!(
            "use crate::fragment::*;\nasync fn shown(Given {{ context, home, path, timeout }}: Given) -> Ended {{\n{code}Ok(())\n}}"
        )
    }
}
