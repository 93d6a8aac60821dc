//! Dates and session numbers, which tell a log's entries apart.

use super::vocabulary::{Sense, Words};
use crate::markdown::joined;

/// In English, German and Spanish.
const MONTHS: [&str; 12] = [
    "jan january januar enero",
    "feb february februar febrero",
    "mar march märz marzo",
    "apr april abril",
    "may mai mayo",
    "jun june juni junio",
    "jul july juli julio",
    "aug august agosto",
    "sep sept september septiembre",
    "oct october oktober octubre",
    "nov november noviembre",
    "dec december dezember diciembre",
];

/// Year, month and day.
pub(super) type Date = (u32, u32, u32);

/// When an entry was written, as far as its heading says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp {
    /// `None` also for a date that cannot be put in order, such as `03/04/2026` or `March 2`.
    pub(super) date: Option<Date>,
    /// Hour and minute.
    pub(super) time: Option<(u32, u32)>,
    pub(super) sitting: Option<u32>,
}

impl Stamp {
    pub(super) fn of(heading: &str) -> Option<Self> {
        let numbers = numbers(heading);
        let date = date(heading, &numbers);
        let sitting = sitting(&numbers);
        (date.is_some() || sitting.is_some()).then(|| Self { date: date.flatten(), time: time(&numbers), sitting })
    }
}

pub(super) fn has_date(text: &str) -> bool {
    date(text, &numbers(text)).is_some()
}

/// Whether a date stands before the first word or colon, as in a log.
pub(super) fn starts_with_date(text: &str) -> bool {
    let is_word = |c: char| c.is_alphabetic() && !"年月日년월일".contains(c);
    has_date(text.split(is_word).next().unwrap_or_default())
}

pub(super) fn without_months(text: &str) -> String {
    joined(text.split(|c: char| !c.is_alphabetic()).filter(|word| month(word).is_none()), " ")
}

/// A run of digits, and the text from the previous run and up to the next.
struct Number<'a> {
    before: &'a str,
    value: u32,
    after: &'a str,
}

fn numbers(text: &str) -> Vec<Number<'_>> {
    /// A heading has its date among these.
    const MOST: usize = 16;
    let gap = |text: &str| text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len());
    let (mut before, mut rest) = text.split_at(gap(text));
    let mut numbers = Vec::new();
    while !rest.is_empty() && numbers.len() < MOST {
        let (digits, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (after, tail) = tail.split_at(gap(tail));
        numbers.push(Number { before, value: digits.parse().unwrap_or(u32::MAX), after });
        (before, rest) = (after, tail);
    }
    numbers
}

/// `Some(None)` for a date whose place in time is not certain.
fn date(text: &str, numbers: &[Number]) -> Option<Option<Date>> {
    numbers.first()?;
    let is_year = |value: u32| (2000..2100).contains(&value);
    let valid =
        |date: Date| (is_year(date.0) && (1..=12).contains(&date.1) && (1..=31).contains(&date.2)).then_some(date);
    let joins = |number: &Number| matches!(number.after.trim(), "-" | "/" | "." | "年" | "月" | "년" | "월");
    for run in numbers.windows(3) {
        let [first, second, third] = run else { continue };
        if !joins(first) || !joins(second) {
            continue;
        }
        if is_year(first.value) {
            return Some(valid((first.value, second.value, third.value)));
        }
        if is_year(third.value) {
            return Some(valid((third.value, second.value, first.value)).filter(|_| first.after == "."));
        }
    }
    let mut compact =
        numbers.iter().map(|number| (number.value / 10_000, number.value / 100 % 100, number.value % 100));
    if let Some(date) = compact.find_map(valid) {
        return Some(Some(date));
    }
    let year = numbers.iter().map(|number| number.value).find(|&value| is_year(value));
    let day = numbers.iter().filter(|number| number.value <= 31).find_map(|number| {
        let mut following = number.after.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        let named = number.before.split_whitespace().next_back().and_then(month).or_else(|| month(following.next()?));
        Some((named?, number.value))
    });
    if let Some((month, day)) = day {
        return Some(year.map(|year| (year, month, day)));
    }
    let names_month = year.is_some() && text.split(|c: char| !c.is_alphabetic()).any(|word| month(word).is_some());
    (names_month || numbers.iter().any(|number| number.after.starts_with(['月', '월']))).then_some(None)
}

/// The time of day, on a clock of 24 hours.
fn time(numbers: &[Number]) -> Option<(u32, u32)> {
    let [hour, minute] = numbers.windows(2).find(|pair| pair[0].after == ":")? else { return None };
    let after = minute.after.trim_start().to_lowercase();
    let has_twelve_hours =
        hour.before.contains(['午', '晚', '오']) || after.starts_with("am") || after.starts_with("pm");
    (!has_twelve_hours).then_some((hour.value, minute.value))
}

fn month(word: &str) -> Option<u32> {
    let word = Some(word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()).filter(|word| word.len() > 2)?;
    (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(number, _)| number)
}

/// The number in `Session 4` or `第3轮`.
fn sitting(numbers: &[Number]) -> Option<u32> {
    let is_counted = |number: &&Number| {
        let counter: String = number.after.chars().take_while(|c| !c.is_ascii() && c.is_alphabetic()).collect();
        let is_named = number.before.trim_end_matches([' ', '#']).ends_with(char::is_alphabetic)
            && Words::of(number.before).ends_with(Sense::Sitting);
        number.value < 2000 && (is_named || Words::of(&counter).starts_with(Sense::Sitting))
    };
    numbers.iter().find(is_counted).map(|number| number.value)
}
