//! What can happen, and how often.

use proptest::prelude::*;
use proptest::sample::select;

use super::content::{PATTERNS, REDIRECTS, SLUGS, TYPES};

/// Each has one undecided set at a time.
pub const AUTHORS: usize = 3;

/// Chooses among what the author's set sees when the step is taken, so that few are refused.
#[derive(Clone, Copy, Debug)]
pub struct Pick(pub usize);

impl Pick {
    pub fn of<T: Clone>(self, choices: &[T]) -> Option<T> {
        choices.get(self.0 % choices.len().max(1)).cloned()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// `entry:TYPE/KEY`
    Entry(&'static str, Pick),
    /// `media:KEY`
    Media(Pick),
    /// `/media/KEY`
    Plain(Pick),
}

#[derive(Clone, Debug)]
pub enum Edit {
    Slug(Option<&'static str>),
    Body(Vec<Link>),
    References(Pick, Vec<Pick>),
    Seo(Pick, Pick),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Entry,
    File,
    Redirect,
}

#[derive(Clone, Copy, Debug)]
pub enum Links {
    Keep,
    ReplaceWith(Pick),
    Remove,
}

#[derive(Clone, Debug)]
pub enum Write {
    Create(Pick, &'static str, Edit),
    Update(Pick, Edit),
    /// A new file, or new bytes.
    Upload(Pick),
    Pattern(&'static str, Option<&'static str>),
    Move(Kind, Pick, Pick),
    Delete(Kind, Pick, Links),
    /// Something that is gone or, with a version, anything that was ever live.
    Restore(Pick, Option<i64>),
    /// Its key, where from and where to.
    Redirect(&'static str, Pick, Goal),
    /// Of the component's field at this place.
    Rename(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Page(Pick),
    /// Where a written redirect starts.
    Redirect(Pick),
    AnyPath(Pick),
    OtherSite,
    /// A loop, at a path where no page can hide it.
    Itself,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    LeaveOpen,
    /// It waits for the author's next turn, while others publish.
    Approve,
    Publish,
    StartCampaign,
}

#[derive(Clone, Debug)]
pub enum Turn {
    Work(usize, Vec<Write>, Ending),
    Revert { back: usize, overwrites: bool },
    EndCampaign,
}

fn pick() -> impl Strategy<Value = Pick> {
    (0..60_usize).prop_map(Pick)
}

fn edit() -> impl Strategy<Value = Edit> {
    // Few links lead to pages, or their pattern could never be removed.
    let link = prop_oneof![
        6 => pick().prop_map(|target| Link::Entry("article", target)),
        1 => pick().prop_map(|target| Link::Entry("page", target)),
        3 => pick().prop_map(Link::Media),
        2 => pick().prop_map(Link::Plain),
    ];
    let references = (pick(), prop::collection::vec(pick(), 0..3));
    prop_oneof![
        3 => prop::option::weighted(0.9, select(SLUGS)).prop_map(Edit::Slug),
        4 => prop::collection::vec(link, 0..4).prop_map(Edit::Body),
        1 => references.prop_map(|(next, related)| Edit::References(next, related)),
        1 => (pick(), pick()).prop_map(|(canonical, image)| Edit::Seo(canonical, image)),
    ]
}

fn write() -> impl Strategy<Value = Write> {
    let kind = || select(&[Kind::Entry, Kind::Entry, Kind::File][..]);
    let links = prop_oneof![
        Just(Links::Keep),
        pick().prop_map(Links::ReplaceWith),
        Just(Links::Remove),
    ];
    let goal = prop_oneof![
        4 => pick().prop_map(Goal::Page),
        3 => pick().prop_map(Goal::Redirect),
        2 => pick().prop_map(Goal::AnyPath),
        1 => Just(Goal::OtherSite),
        2 => Just(Goal::Itself),
    ];
    let create = (pick(), select(SLUGS), edit());
    let pattern = (select(TYPES), prop::option::weighted(0.7, select(PATTERNS)));
    let version = prop::option::weighted(0.3, 1..4_i64);
    let redirect = (select(REDIRECTS), pick(), goal);
    prop_oneof![
        4 => create.prop_map(|(key, slug, edit)| Write::Create(key, slug, edit)),
        10 => (pick(), edit()).prop_map(|(entry, edit)| Write::Update(entry, edit)),
        2 => pick().prop_map(Write::Upload),
        3 => pattern.prop_map(|(slug, pattern)| Write::Pattern(slug, pattern)),
        5 => (kind(), pick(), pick()).prop_map(|(kind, from, to)| Write::Move(kind, from, to)),
        7 => (kind(), pick(), links).prop_map(|(kind, one, how)| Write::Delete(kind, one, how)),
        1 => pick().prop_map(|one| Write::Delete(Kind::Redirect, one, Links::Keep)),
        3 => (pick(), version).prop_map(|(item, version)| Write::Restore(item, version)),
        4 => redirect.prop_map(|(key, from, goal)| Write::Redirect(key, from, goal)),
        1 => (0..3_usize).prop_map(Write::Rename),
    ]
}

pub fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let ending = prop_oneof![
        1 => Just(Ending::LeaveOpen),
        2 => Just(Ending::Approve),
        8 => Just(Ending::Publish),
        1 => Just(Ending::StartCampaign),
    ];
    let work = (0..AUTHORS, prop::collection::vec(write(), 1..4), ending);
    let revert = (0..4_usize, any::<bool>());
    let turn = prop_oneof![
        12 => work.prop_map(|(author, writes, ending)| Turn::Work(author, writes, ending)),
        3 => revert.prop_map(|(back, overwrites)| Turn::Revert { back, overwrites }),
        1 => Just(Turn::EndCampaign),
    ];
    prop::collection::vec(turn, 1..80)
}
