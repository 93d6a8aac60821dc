//! What a heading means, in English, Chinese and Korean.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// The part of a brief that a section fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Goal,
    Success,
    Done,
    State,
    Next,
    /// Work that remains, and comes after the next steps.
    Later,
    Decisions,
    Files,
    Risks,
    Questions,
    Verify,
    DoNotRedo,
    Notes,
    KeptSections,
    Quotes,
}

/// Whole headings, without spaces or [`FILLER_WORDS`].
#[rustfmt::skip]
const HEADINGS: [(Topic, &str); 15] = [
    (Topic::Goal,
        "goal goals projectgoal task objective objectives purpose mission request \
         目标 目標 项目目标 任务 任務 任务目标 目的 목표 목적 작업목표 과제"),
    (Topic::Success,
        "successcriteria acceptancecriteria definitionofdone donewhen 验收标准 完成标准 成功标准 성공기준 완료기준 완료조건"),
    (Topic::Done,
        "done completed completedsteps completedtasks finished accomplished accomplishments did changesmade changed \
         已完成 完成 已完成工作 已完成的工作 已完成事项 已完成内容 已做 완료 완료됨 완료된작업 완료한작업 완료작업 완료사항 \
         완료된것 완료한것 한일 지금까지한일"),
    (Topic::State,
        "state status progress inprogress inflight wip situation wherethingsstand where whereleftoff \
         状态 狀態 现状 現狀 进度 進度 进展 进行中 進行中 상태 상황 현황 진행 진행중 진행상황 진행중인작업"),
    (Topic::Next,
        "next donext nextup upnext todo todos todolist todonext left lefttodo notdone actionitems resumehere \
         待办 待辦 待办事项 待完成 未完成 后续 后续步骤 后续工作 后续计划 後續步驟 剩余工作 할일 해야할일 향후계획 향후작업 \
         후속작업 미완료"),
    (Topic::Later, "pending pendingtasks followup followups"),
    (Topic::Decisions, "decision decisions decisionsmade designdecisions 决策 決策 决定 결정 결정사항 의사결정"),
    (Topic::Files,
        "files fileschanged changedfiles filesmodified modifiedfiles filestouched contextfiles references artifacts \
         文件 相关文件 檔案 参考 参考资料 파일 관련파일 변경파일 변경된파일 참고자료"),
    (Topic::Risks, "risk risks knownissues watchout 风险 風險 已知问题 위험 위험요소 리스크 알려진문제"),
    (Topic::Questions,
        "questions openquestions openissues gotchas pitfalls blockers blocked \
         问题 待解决问题 未决问题 遗留问题 开放问题 待确认 待确认问题 남은문제 질문 열린질문 미해결 미해결질문 미해결사항 미해결문제"),
    (Topic::Verify,
        "verify verification howtoverify howtorun howtotest 验证 驗證 如何验证 验证方法 验证方式 검증 검증방법 확인방법 실행방법 실행명령"),
    (Topic::DoNotRedo, "donotredo dontredo didntwork failedapproaches deadends"),
    (Topic::Notes,
        "notes note constraints context background 备注 備註 注意事项 注意事項 约束 背景 上下文 \
         메모 비고 참고 참고사항 주의사항 제약 제약사항 배경"),
    (Topic::KeptSections, "othersections"),
    (Topic::Quotes, "quoteddata"),
];

/// These mean next steps whatever follows them.
const NEXT_STEP_OPENINGS: &str = "nextstep nextaction nexttask remaining 下一步 接下来 接下來 다음단계 다음행동 다음작업 다음할일 다음에할일 남은작업 남은일";

/// Words that leave a heading's meaning as it is.
const FILLER_WORDS: &str = "the our my this current key main important critical relevant immediate recommended \
    suggested exact original overall what whats is was were are has have been i we so far work session";
const FILLER_PREFIXES: [&str; 11] =
    ["当前", "當前", "目前", "关键", "關鍵", "重要", "主要", "현재", "주요", "핵심", "중요"];

/// The topic of a heading such as `3. 🎯 Goal (v2)` or `下一步 / Next steps`.
pub(super) fn topic(heading: &str) -> Option<Topic> {
    let heading = heading.to_lowercase().replace(['\'', '’'], "").replace(" and ", "&").replace(" for ", "&");
    let phrases: Vec<_> = without_number(&heading).split(|c| "/&|,(（／、与和및".contains(c)).collect();
    let (&first, others) = phrases.split_first()?;
    // A heading in two languages counts if either of them is known.
    let in_script = |ascii: bool| first.chars().filter(|c| c.is_ascii() == ascii).collect::<String>();
    let is_foreign = first.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
    let translated =
        || lookup(&in_script(false)).or_else(|| lookup(others.first()?)).or_else(|| lookup(&in_script(true)));
    let announces_steps =
        || heading.contains("next step") || others.iter().any(|other| lookup(other) == Some(Topic::Next));
    let topic =
        lookup(first).or_else(|| is_foreign.then(translated)?).or_else(|| announces_steps().then_some(Topic::Next));
    // "Task 2" is one piece of the work, and not its goal.
    topic.filter(|&topic| topic != Topic::Goal || !first.contains(char::is_numeric))
}

fn lookup(phrase: &str) -> Option<Topic> {
    static FILLERS: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLER_WORDS.split(' ').collect());
    static OPENINGS: LazyLock<Vec<&str>> = LazyLock::new(|| NEXT_STEP_OPENINGS.split(' ').collect());
    static TOPICS: LazyLock<HashMap<&str, Topic>> = LazyLock::new(|| {
        HEADINGS.iter().flat_map(|(topic, names)| names.split(' ').map(|name| (name, *topic))).collect()
    });
    let key: String = phrase.split(|c: char| !c.is_alphabetic()).filter(|word| !FILLERS.contains(word)).collect();
    let key = FILLER_PREFIXES.iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(&key);
    if OPENINGS.iter().any(|opening| key.starts_with(opening)) { Some(Topic::Next) } else { TOPICS.get(key).copied() }
}

/// Removes emoji and numbering, such as `2.`, `(2)`, `iv.` or `三、`, from the start.
fn without_number(heading: &str) -> &str {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ');
    let is_number =
        |text: &str| text.len() == 1 || text.chars().all(|c| "ivx一二三四五六七八九十가나다라마바사".contains(c));
    match heading.split_once(['.', ')', '、', '．', '）']) {
        Some((number, rest)) if is_number(number) => rest,
        _ => heading,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_as_people_write_them() {
        let known = [
            (Topic::Goal, "Goal|1. 🎯 GOAL|**Objective**|一、目标|목표|目标 Goal|Original request|Цель (Goal)"),
            (Topic::Done, "Done so far|✅ What was done|What we did|2️⃣ 已完成|완료된 작업|Work completed this session"),
            (Topic::State, "Current state|In flight|Where we are|当前状态|현재 상태|Status (25 Dec)"),
            (
                Topic::Next,
                "Remaining / next steps|What's next?|IV. Next Steps for Codex|（三）下一步计划|3) 다음 단계|To-do",
            ),
            (Topic::Next, "Proposed next steps|Still open / next|What to do next|6. 다음 행동"),
            (Topic::Questions, "Open questions for the implementer|Blockers / gotchas"),
            (Topic::Files, "Key files & references|关键文件与引用|주요 파일 및 참고"),
        ];
        for (expected, headings) in known {
            headings.split('|').for_each(|heading| assert_eq!(topic(heading), Some(expected), "{heading}"));
        }
        for heading in
            ["Non-goals", "Task 2", "Next.js upgrade", "State machine", "Database notes", "Session", "🎉", ""]
        {
            assert_eq!(topic(heading), None, "{heading}");
        }
    }
}
