//! The pages of the manual, and the code, links and headings in them.

use std::fs;
use std::path::{Path, PathBuf};

use handover_display_tests::repository;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Folders whose Markdown files are all part of the manual.
const FOLDERS: [&str; 4] = ["", "contracts", "docs", "docs/hosts"];
/// Folders in which each subfolder's README is.
const GROUPS: [&str; 5] = ["adapters", "crates", "examples", "fixtures", "tests/support"];

#[derive(Default)]
pub(crate) struct Page {
    /// From the top of the repository.
    pub(crate) name: String,
    /// The language and the text of each fenced block.
    pub(crate) blocks: Vec<(String, String)>,
    /// What stands between backticks.
    pub(crate) spans: Vec<String>,
    /// Where its links and pictures lead.
    pub(crate) links: Vec<String>,
    pub(crate) headings: Vec<String>,
}

pub(crate) fn all() -> Vec<Page> {
    let inside = |folder: &str| fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let readmes = GROUPS.into_iter().flat_map(inside).map(|folder| folder.join("README.md"));
    let mut paths: Vec<PathBuf> = FOLDERS.into_iter().flat_map(inside).chain(readmes).collect();
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|end| end == "md"));
    paths.sort();
    paths.iter().map(|path| Page::read(path)).collect()
}

impl Page {
    pub(crate) fn read(path: &Path) -> Self {
        let name = path.strip_prefix(repository()).unwrap().to_str().unwrap().to_owned();
        let (mut page, source, mut text) =
            (Self { name, ..Self::default() }, fs::read_to_string(path).unwrap(), String::new());
        let mut language = String::new();
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    language = if let CodeBlockKind::Fenced(name) = kind { name.into_string() } else { String::new() };
                    text.clear();
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(words) => text += &words,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into_string());
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                _ => {}
            }
        }
        page
    }

    /// Each line of a shell's block, and each line of any other block that starts the command, without its comment.
    pub(crate) fn commands(&self) -> Vec<String> {
        let mut commands = Vec::new();
        for (language, block) in &self.blocks {
            let is_shell = ["sh", "bash", "shell", "zsh", "fish"].contains(&language.as_str());
            for line in block.replace("\\\n", "").lines() {
                let line = line.trim_start_matches("$ ").split(" # ").next().unwrap().trim();
                let is_ours = line.trim_start_matches('!').starts_with("handover-display ");
                if is_ours || (is_shell && !line.is_empty() && !line.starts_with('#')) {
                    commands.push(line.to_owned());
                }
            }
        }
        commands
    }
}
