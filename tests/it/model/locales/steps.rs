//! What can happen, and how often.

use proptest::prelude::*;
use proptest::sample::select;

use super::content::{BASE, CODES, Code, Field, LOCALE_LISTS};

/// Each has one undecided set of edits at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    Person,
    Agent,
    French,
    German,
}

impl Author {
    pub const ALL: [Self; 4] = [Self::Person, Self::Agent, Self::French, Self::German];

    /// The only locales that it may write; none for all.
    pub fn locales(self) -> &'static [Code] {
        match self {
            Self::Person | Self::Agent => &[],
            Self::French => &["fr", "fr-CA"],
            Self::German => &["de"],
        }
    }

    pub fn may_write(self, code: Code) -> bool {
        self.locales().is_empty() || self.locales().contains(&code)
    }

    pub fn is_agent(self) -> bool {
        self != Self::Person
    }
}

/// Chooses among what there is when the step is taken, so that few are refused.
#[derive(Clone, Copy, Debug)]
pub struct Pick(pub usize);

impl Pick {
    pub fn of<T: Clone>(self, choices: &[T]) -> Option<T> {
        choices.get(self.0 % choices.len().max(1)).cloned()
    }

    /// Another choice, which does not follow from this one's.
    pub fn next(self) -> Self {
        Self((self.0 * 31 + 17) % 997)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NewWords,
    /// Those that the slot has, or else its source's.
    SameWords,
    Clear,
    /// Of an outdated translation in any field, if there is one.
    Confirm,
    /// `delete_entry` with a locale.
    ClearLocale,
}

/// Of an entry of the field's type.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub action: Action,
    pub field: Field,
    pub code: Code,
    pub pick: Pick,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    LeaveOpen,
    /// It waits for the author's next turn, while others publish.
    Approve,
    Publish,
}

/// A set of its own, published at once, under the undecided ones.
#[derive(Clone, Copy, Debug)]
pub enum Sweep {
    Create(&'static str, Code),
    ToggleLocalized(Field),
    SetLocales(usize),
    Move,
    Delete,
    Replace,
    Unlink,
    Rename,
    Restore(Option<Code>),
    Respell(Code),
}

#[derive(Clone, Debug)]
pub enum Turn {
    Work(Author, Vec<Edit>, Ending),
    Sweep(Author, Sweep, Pick),
    Revert { back: usize, overwrites: bool },
}

fn pick() -> impl Strategy<Value = Pick> {
    (0..997_usize).prop_map(Pick)
}

/// Mostly one that the author may write.
fn code(author: Author) -> impl Strategy<Value = Code> {
    let usual: &[Code] = match author {
        Author::Person => &[BASE, BASE, BASE, "fr", "de"],
        Author::Agent => &[BASE, BASE, "fr", "fr", "fr-CA", "de"],
        Author::French => &["fr", "fr", "fr", "fr-CA", "fr-CA", "de"],
        Author::German => &["de", "de", "de", "de", "fr"],
    };
    prop_oneof![7 => select(usual), 1 => select(CODES)]
}

fn edit(author: Author) -> impl Strategy<Value = Edit> {
    use Field::*;
    let action = prop_oneof![
        12 => Just(Action::NewWords),
        2 => Just(Action::SameWords),
        2 => Just(Action::Clear),
        3 => Just(Action::Confirm),
        1 => Just(Action::ClearLocale),
    ];
    let fields = &[
        Name, Name, Price, Title, Title, Title, Slug, Slug, Body, Body, Body, Seo, Seo, Next, Note,
    ][..];
    (action, select(fields), code(author), pick()).prop_map(|(action, field, code, pick)| Edit {
        action,
        field,
        code,
        pick,
    })
}

fn sweep(author: Author) -> impl Strategy<Value = Sweep> {
    use Field::*;
    let create = (select(&["story", "story", "tea"][..]), code(author));
    let toggled = &[Name, Title, Slug, Body, Seo, Next, Note, Note][..];
    prop_oneof![
        4 => create.prop_map(|(slug, code)| Sweep::Create(slug, code)),
        3 => select(toggled).prop_map(Sweep::ToggleLocalized),
        8 => (0..LOCALE_LISTS.len()).prop_map(Sweep::SetLocales),
        2 => Just(Sweep::Move),
        3 => select(&[Sweep::Delete, Sweep::Replace, Sweep::Unlink][..]),
        1 => Just(Sweep::Rename),
        4 => prop::option::of(code(author)).prop_map(Sweep::Restore),
        2 => code(author).prop_map(Sweep::Respell),
    ]
}

fn work_by(author: Author) -> impl Strategy<Value = Turn> {
    use Ending::*;
    let ending = select(&[LeaveOpen, Approve, Publish, Publish][..]);
    (prop::collection::vec(edit(author), 1..3), ending)
        .prop_map(move |(edits, ending)| Turn::Work(author, edits, ending))
}

fn sweep_by(author: Author) -> impl Strategy<Value = Turn> {
    (sweep(author), pick()).prop_map(move |(sweep, pick)| Turn::Sweep(author, sweep, pick))
}

pub fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let revert = (select(&[0, 0, 1, 2][..]), any::<bool>());
    let turn = prop_oneof![
        8 => work_by(Author::Person),
        6 => work_by(Author::Agent),
        4 => work_by(Author::French),
        3 => work_by(Author::German),
        7 => sweep_by(Author::Person),
        4 => sweep_by(Author::Agent),
        2 => sweep_by(Author::French),
        6 => revert.prop_map(|(back, overwrites)| Turn::Revert { back, overwrites }),
    ];
    prop::collection::vec(turn, 1..160)
}
