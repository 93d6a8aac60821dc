//! The goal, and the facts above the first section.

use handover_brief::Section;
use handover_brief::note::Note;

use crate::read::sample;

#[test]
fn a_date_or_a_generic_title_is_never_the_goal() {
    assert_eq!(sample("kinds/goal-is-a-date").brief.task, "Moving the reports to the new chart library.");
    let titles = "Session Handoff|Handoff notes|HANDOFF.md|Handoff — 2026-03-02|Handoff: 2 March 2026 (evening)|\
        2026-03-02|Work Handoff - 2026-03-02 11:09 CET|🤝 Agent hand-off (session 4)|Handoff 2026-03-02T10:00:00Z|\
        Project status|Handoff — Monday, March 2nd|Handoff — 2026-03-02 · branch: main|交接文档|\
        專案交接文件（2026年3月2日）|引き継ぎ|\
        作業引き継ぎメモ|인수인계 문서|세션 핸드오프 (3월 2일)|Übergabe|Übergabe — Stand 02.03.2026|Documento de traspaso|\
        Traspaso de sesión — 2 de marzo de 2026|Implementation Handoff|Progress Handoff|완료 작업 핸드오프 기록|Inicio rápido";
    for title in titles.split('|') {
        let task = |rest: &str| Note::parse(&format!("# {title}\n\n{rest}\n\n## Next steps\n- One\n")).brief.task;
        assert_eq!(task(""), "", "{title}");
        assert_eq!(
            task("_Last updated: 2026-03-02_\n\n> Read this file first.\n\nPort the charts."),
            "Port the charts."
        );
    }
}

#[test]
fn the_goal_is_the_first_thing_that_names_the_work() {
    for (text, goal) in [
        ("# Charts — Session Handoff (2026-03-02)\n", "Charts"),
        ("# 引き継ぎ：グラフの移行\n", "グラフの移行"),
        ("# TODO app\n", "TODO app"),
        ("# Charts Session Handoff (resume here)\n", "Charts"),
        ("# Charts 인수인계 문서\n", "Charts"),
        ("# Handoff for Charts\n", "Charts"),
        ("# Fix the handoff\n", "Fix the handoff"),
        ("# Handoff reader\n", "Handoff reader"),
        ("# Charts\n**Project**: Charts\nWorking directory: `/srv`\n- Stack:\n  - Rust\n", "Charts"),
        ("# Charts\n## What Charts is\nA library.\n", "Charts\n\nA library."),
        ("# Charts\n## Overview\n**Owner:** Ann\n**Purpose:** Port them\n", "Port them"),
        ("# Charts\nIntro.\n**Goal:** Port them\n## Done\n- One\n", "Port them"),
        ("# Handoff\nIntro.\n## Overview\nPort them.\n\nMore.\n", "Port them."),
        ("# Handoff\n## Context\nPort them.\n", "Port them."),
        ("Handoff 2026-03-02\n\nPort the charts.\n\nThey are slow.\n", "Port the charts.\n\nThey are slow."),
    ] {
        assert_eq!(Note::parse(text).brief.task, goal, "{text}");
    }
}

#[test]
fn what_is_left_out_of_the_goal_is_kept() {
    let brief = Note::parse("# Handoff — 2026-03-02\nUpdated: 2026-03-03\n\nPort the charts.\n").brief;
    assert_eq!(brief.title, "2026-03-02");
    assert_eq!(brief.other_sections, [Section::new("Introduction", "Updated: 2026-03-03\n\nPort the charts.")]);
}

#[test]
fn a_branch_line_gives_the_branch() {
    assert_eq!(sample("kinds/branch-line").git_branch, "feature/paging");
    let lines = ">Branch: a/b;> **Branch:** `a/b`;**Branch: a/b**;- Current branch: **a/b**;\
        Date: 2026-03-02 | Branch: a/b;ブランチ：a/b;Rama: a/b;當前分支：a/b;_Branch: a/b_;📌 Branch: a/b;\
        | Branch | a/b |;Branch `a/b`;## Status\n- Branch: a/b;## Git\n- **Branch:** `a/b`";
    for line in lines.split(';') {
        assert_eq!(Note::parse(&format!("# Handoff\n\n{line}\n\n## Goal\nShip\n")).git_branch, "a/b", "{line}");
    }
    for text in ["| Branch | Purpose |", "## Status\n- Branch: a/b\n- Branch: c/d"] {
        assert_eq!(Note::parse(&format!("# Handoff\n\n{text}\n")).git_branch, "", "{text}");
    }
}

#[test]
fn a_key_inside_a_sentence_is_no_fact() {
    let note = sample("kinds/status-in-sentence");
    let text = "ジョブは `status: \"draft\"` を付けて記事を送る。\n\n- 毎朝七時に動く";
    assert_eq!(note.brief.other_sections, [Section::new("投稿の仕組み", text)]);
    assert!(note.status.is_empty() && note.brief.current_state.is_empty() && note.brief.steps_unclear);

    for sentence in
        ["The job posts it with\nstatus: draft and waits.", "작업은 status: draft 로 보낸다.", "We set status: draft."]
    {
        let note = Note::parse(&format!("# Poster\n{sentence}\n"));
        assert_eq!((&*note.status, note.brief.task), ("", format!("Poster\n\n{sentence}")));
    }
}
