//! The requests that a site's front end sends.

use crate::catalogue::{DAYS, SECTIONS, TAGS, day};
use crate::prose::Dice;

const LIST: &str = "/api/v1/entries/page?";
const SORTS: [&str; 5] = ["title", "-date", "rank", "-_published_at", "section,-date"];

/// Makes a request from some dice and the number of the site's pages.
pub type Shape = fn(&mut Dice, usize) -> String;

pub fn page(dice: &mut Dice, pages: usize) -> String {
    format!("/api/v1/entries/page/page-{}", dice.below(pages))
}

pub fn section(dice: &mut Dice, pages: usize) -> String {
    list(&in_section(dice, pages), "title", dice)
}

pub fn range(dice: &mut Dice, pages: usize) -> String {
    list(&between_days(dice, pages), "-date", dice)
}

pub fn one_of(dice: &mut Dice, pages: usize) -> String {
    list(&in_sections(dice, pages), "-date", dice)
}

pub fn prefix(dice: &mut Dice, pages: usize) -> String {
    list(&with_prefix(dice, pages), "title", dice)
}

pub fn two_filters(dice: &mut Dice, pages: usize) -> String {
    list(&tagged_and_ranked(dice, pages), "-date", dice)
}

pub fn fields(dice: &mut Dice, pages: usize) -> String {
    section(dice, pages) + "&fields=title,date"
}

pub fn depth(dice: &mut Dice, pages: usize) -> String {
    section(dice, pages) + "&depth=2"
}

/// Any of ten kinds of filter, with any of five sorts.
pub fn fifty(dice: &mut Dice, pages: usize) -> String {
    let filters: [Shape; 10] = [
        in_section,
        between_days,
        in_sections,
        with_prefix,
        tagged_and_ranked,
        |dice, _| format!("filter[section][ne]=s{}", dice.below(SECTIONS)),
        |dice, _| format!("filter[rank][lt]={}", 100 + dice.below(900)),
        |dice, _| format!("filter[tags]=t{}", dice.below(TAGS)),
        |dice, _| format!("filter[product.title][gte]={}", letter(dice)),
        |dice, _| {
            format!(
                "filter[date][exists]=true&filter[_key][gt]=page-{}",
                dice.below(9)
            )
        },
    ];
    let filter = filters[dice.below(filters.len())](dice, pages);
    list(&filter, SORTS[dice.below(SORTS.len())], dice)
}

pub fn keys(dice: &mut Dice, pages: usize) -> String {
    let keys: Vec<String> = (0..25)
        .map(|_| format!("page-{}", dice.below(pages)))
        .collect();
    format!("{LIST}filter[_key][in]={}", keys.join(","))
}

/// One of a few dozen texts, each of which is read for once.
pub fn contains(dice: &mut Dice, _: usize) -> String {
    let filter = format!(
        "filter[title][contains]={}",
        crate::prose::word(dice.below(33))
    );
    list(&filter, "-date", dice)
}

/// Each filter leaves at least 100 pages, so that every list is full.
fn list(filter: &str, sort: &str, dice: &mut Dice) -> String {
    format!("{LIST}{filter}&sort={sort}&offset={}", dice.below(76))
}

fn letter(dice: &mut Dice) -> char {
    b"abcfst"[dice.below(6)].into()
}

fn in_section(dice: &mut Dice, _: usize) -> String {
    format!("filter[section]=s{}", dice.below(SECTIONS))
}

fn between_days(dice: &mut Dice, _: usize) -> String {
    let length = 60 + dice.below(700);
    let first = dice.below(DAYS - length);
    format!(
        "filter[date][gte]={}&filter[date][lt]={}",
        day(first),
        day(first + length)
    )
}

fn in_sections(dice: &mut Dice, _: usize) -> String {
    let sections = [(); 3].map(|()| format!("s{}", dice.below(SECTIONS)));
    format!("filter[section][in]={}", sections.join(","))
}

fn with_prefix(dice: &mut Dice, _: usize) -> String {
    format!("filter[title][starts_with]={}", letter(dice))
}

fn tagged_and_ranked(dice: &mut Dice, _: usize) -> String {
    format!(
        "filter[tags]=t{}&filter[rank][gte]={}",
        dice.below(TAGS),
        dice.below(700)
    )
}

/// The same query under another address for each number, since a shape may have too few of its own
/// to miss the cache throughout a run. The number's bits choose which letters are percent-encoded.
pub fn respelled(path: &str, mut number: usize) -> String {
    let (route, query) = path.split_once('?').unwrap();
    let mut spelled = format!("{route}?");
    for character in query.chars() {
        if !character.is_ascii_alphanumeric() {
            spelled.push(character);
            continue;
        }
        match number % 2 {
            0 => spelled.push(character),
            _ => spelled += &format!("%{:02X}", u32::from(character)),
        }
        number /= 2;
    }
    assert_eq!(number, 0, "{path} is too short");
    spelled
}
