//! Links lead somewhere, and every page can be found.

use handover_display_tests::repository;

use crate::pages::{self, Page};

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let from = repository().join(&page.name);
    let target = if file.is_empty() { from } else { from.with_file_name(file) };
    let has_heading = || Page::read(&target).headings.iter().any(|heading| anchor_of(heading) == anchor);
    target.exists() && (anchor.is_empty() || has_heading())
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            count += 1;
            if !leads_somewhere(&page, link) {
                broken.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    assert!(count > 100, "only {count} links were found");
}

#[test]
fn the_readme_links_every_page() {
    let readme = Page::read(&repository().join("README.md"));
    let mut names: Vec<_> = pages::all().into_iter().map(|page| page.name).collect();
    names.retain(|name| name.starts_with("docs/") && !readme.links.contains(name));
    assert_eq!(names, [""; 0]);
}
