use proptest::prelude::*;

use super::*;

/// Lines are parted by `|`, and the screen begins at `^`.
fn view(text: &str) -> View {
    let text = text.replace('|', "\n");
    View::new(&text.replace('^', ""), text.rsplit('^').next().unwrap())
}

fn reply_with(by_terminal: Option<bool>, before: &str, sent: &str, now: &str) -> String {
    let answer = |text: &str| text.split_whitespace().find(|word| word.starts_with("ok")).map(str::to_owned);
    read(&view(before), &view(now), &Echo::of(sent, by_terminal), answer).0.replace('\n', "|")
}

fn reply(before: &str, sent: &str, now: &str) -> String {
    reply_with(None, before, sent, now)
}

#[test]
fn an_answer_that_was_given_before_counts_once_it_is_given_again() {
    assert_eq!(reply("q|ok", "q", "q|ok"), "");
    assert_eq!(reply("q|ok", "q", "q|ok|q"), "");
    assert_eq!(reply("q|ok", "q", "q|ok|q|ok"), "ok");
    assert_eq!(reply("$ q|ok|$", "q", "$ q|ok|$ q|ok|$"), "ok|$");
    assert_eq!(reply("1|2|3|4|5|^6|q|ok", "q", "3|4|5|6|q|^ok|q|ok"), "ok", "the scrollback is full");
    assert_eq!(reply("1|2|3|q|ok", "q", "3|q|ok|q|ok"), "ok", "there is no scrollback");
    assert_eq!(reply("$ q|1|2|3|^4|ok|$", "q", "$ q|1|2|3|4|ok|$ q|1|2|3|^4|ok|$"), "1|2|3|4|ok|$");
}

#[test]
fn output_that_pushes_all_else_out_is_new_to_its_last_line() {
    let flood: String = (0..200).map(|number| format!("{number}|")).collect();
    assert_eq!(reply("a|b|c|^ok|$", "q", &format!("{flood}^ok|$")), format!("{flood}ok|$"));
}

#[test]
fn what_is_drawn_again_is_old() {
    assert_eq!(reply("title|ok|>", "q", "title|ok|> q|^title|ok|busy|>"), "busy", "a clear fills the scrollback");
    assert_eq!(reply("title|ok|>", "q", "title|ok|> q|title|ok|1|title|ok|2|^title|ok|3"), "1|2|3");
    assert_eq!(reply("title|ok|>", "q", "title|ok|> q|^title|ok|ok|>"), "ok");
    assert_eq!(reply("title|ok|>", "q", "title|ok|> q|||||^title|ok|busy|>"), "busy", "its blank rows too");
    assert_eq!(reply("a|b|ok|^c|d", "q", "a|b|ok|c|^d|e"), "e", "the scrollback is erased and printed again");
    assert_eq!(reply("a|b|ok|^c|d", "q", "ok|a|new"), "new");
    assert_eq!(reply("ok|a|b", "q", "a|b|ok"), "");
    assert_eq!(reply("ok 12:00|>", "q", "ok 12:01|>"), "");
    assert_eq!(reply("ok1 12:00|>", "q", "ok2 12:01|>"), "ok2 12:01");
    assert_eq!(reply("$ q|ok|$ q|ok|$", "q", "$ q|ok|$ q|ok|x"), "x");
    assert_eq!(reply("q|ok|──|>|──", "q", "q|ok|q|ok|──|>|──"), "ok", "an input box stays below");
}

#[test]
fn the_echo_is_no_answer_however_it_is_laid_out() {
    for echo in
        ["$ echo ok", "$ echo o", "$ ec|ho ok", "$ echo   ok       12:00", "$ echo ok|$ echo ok", "$ echo ok|$ echo o"]
    {
        assert_eq!(reply("$", "echo\tok", echo), "", "{echo}");
    }
    assert_eq!(reply("│ >    │|help", "say ok", "│ > say  │|│ ok     │|help"), "");
    assert_eq!(reply("", "print('ok')", "print('ok')|Python|>>> print('ok')|ok|>>>"), "Python|ok|>>>");
    assert_eq!(reply(">>>", "if 1:\n  ok\n", ">>> if 1:|...   ok|...|7"), "...|7");
    let start = "x".repeat(40);
    assert_eq!(reply(&format!("{start}|ok1|>"), &format!("{start}ok2"), &format!("{start}|ok2|done|>")), "done");
    assert_eq!(reply_with(Some(true), "", "ok", "Name: ok"), "Name:");
}

#[test]
fn an_answer_may_repeat_what_was_sent() {
    assert_eq!(reply_with(Some(true), "", "ok\n한", "ok|한|ok|한"), "ok|한");
    assert_eq!(reply_with(Some(true), "", "ok", "ok|got ok"), "got ok");
    assert_eq!(reply_with(Some(false), "", "ok", "ok"), "ok");
    assert_eq!(reply("", "ok", "got ok"), "got ok");
}

proptest! {
    #[test]
    fn no_text_panics_and_a_tab_that_has_not_changed_has_said_nothing(
        before in "[ab한$ │|^]{0,30}", sent in "[ab한$ \n]{0,6}", now in "[ab한$ │|^]{0,30}", by_terminal: Option<bool>,
    ) {
        reply_with(by_terminal, &before, &sent, &now);
        prop_assert_eq!(reply_with(by_terminal, &before, &sent, &before), "");
    }
}
