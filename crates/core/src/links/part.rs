//! Which of an entry's values a reader wants, through objects, lists, blocks and references.

use std::collections::{BTreeMap, BTreeSet};

use crate::entry::BLOCK_KEY;
use crate::fault::{clip, suggest};
use crate::media::MEDIA;
use crate::schema::{ContentType, Field, Shape};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

/// How many references a filter's path, one of `fields` or `depth` may follow.
pub const HOPS: usize = 3;
/// How many written paths may have more than one step.
const PATHS: usize = 100;

/// A value, and what is wanted inside it. The default wants nothing inside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    /// Everything inside it is wanted, with references as deep as the reader asks for all.
    is_whole: bool,
    members: BTreeMap<String, Part>,
}

impl Part {
    pub(super) const WHOLE: &Self = &Self {
        is_whole: true,
        members: BTreeMap::new(),
    };

    /// Reads `title,author.name`. One of the types must have each path.
    pub fn read(site: &Snapshot, types: &[&ContentType], paths: &str) -> Result<Self, Fault> {
        let paths: BTreeSet<&str> = paths.split(',').map(str::trim).collect();
        if paths.iter().filter(|path| path.contains('.')).count() > PATHS {
            let message = format!("Give {PATHS} fields with a dot at most.");
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        let mut part = Self::default();
        for path in paths {
            check(site, types, path)?;
            path.split('.').fold(&mut part, Self::want).is_whole = true;
        }
        Ok(part)
    }

    /// The entry's fields that pass a test, each whole.
    pub(super) fn of_fields(content_type: &ContentType, is_wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut part = Self::default();
        for field in &content_type.fields {
            if is_wanted(&field.name) {
                part.want(&field.name).is_whole = true;
            }
        }
        part
    }

    /// Adds a field, and gives what is wanted inside it. If it is a reference, it is followed.
    pub fn want(&mut self, name: &str) -> &mut Self {
        self.members.entry(name.to_owned()).or_default()
    }

    /// The steps of its longest path.
    pub fn height(&self) -> usize {
        let heights = self.members.values().map(|member| member.height() + 1);
        heights.max().unwrap_or(0)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let members = self.members.iter();
        members
            .map(|(name, member)| size_of::<(String, Self)>() + name.len() + member.bytes())
            .sum()
    }
}

/// A place in a [`Part`].
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    part: &'a Part,
    /// It is whole, or lies in something that is.
    is_whole: bool,
}

impl<'a> Wanted<'a> {
    pub const ALL: Self = Self {
        part: Part::WHOLE,
        is_whole: true,
    };

    pub fn of(part: &'a Part) -> Self {
        Self {
            part,
            is_whole: part.is_whole,
        }
    }

    /// `None` if that field is not wanted.
    pub fn member(self, name: &str) -> Option<Self> {
        match self.part.members.get(name) {
            Some(part) => Some(Self {
                part,
                is_whole: self.is_whole || part.is_whole,
            }),
            None => self.is_whole.then_some(Self::ALL),
        }
    }

    /// Whether it names what is inside, so that a reference here is followed at any `depth`.
    pub fn looks_inside(self) -> bool {
        !self.is_whole || !self.part.members.is_empty()
    }
}

/// Kinds of block, and the types that a reference leads to, may share a name. One is enough.
fn check(site: &Snapshot, types: &[&ContentType], path: &str) -> Result<(), Fault> {
    let mut choices: Vec<&Field> = types.iter().flat_map(|one| &one.fields).collect();
    let mut is_in_block = false;
    let mut hops = 0;
    let mut steps = path.split('.').peekable();
    while let Some(step) = steps.next() {
        if is_in_block && step == BLOCK_KEY && steps.peek().is_none() {
            break;
        }
        choices.retain(|field| !field.private);
        let named = choices.iter().filter(|field| field.name == step);
        let named: Vec<&Field> = named.map(|field| field.innermost()).collect();
        if named.is_empty() {
            return Err(unknown(&choices, step, path));
        }
        if steps.peek().is_none() {
            break;
        }
        let slugs: BTreeSet<&String> = named.iter().flat_map(|field| entry_types(field)).collect();
        if slugs.is_empty() && !named.iter().any(|field| field.holds_members()) {
            let message = format!("`{step}` comes whole. End `{}` there.", clip(path, 200));
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        hops += usize::from(!slugs.is_empty());
        if hops > HOPS {
            let path = clip(path, 200);
            let message = format!("`{path}` goes too far. Follow {HOPS} references at most.");
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        is_in_block = named
            .iter()
            .any(|field| matches!(field.shape, Shape::Blocks(_)));
        choices = named.into_iter().flat_map(members).collect();
        let targets = slugs.into_iter().filter_map(|slug| site.content_type(slug));
        choices.extend(targets.flat_map(|target| &target.fields));
    }
    Ok(())
}

/// The types of the entry that a field delivers. A file, or a quoted field, is not an entry.
fn entry_types(field: &Field) -> &[String] {
    match field.reference() {
        Some(reference) if reference.target == MEDIA || reference.field.is_some() => &[],
        _ => field.targets(),
    }
}

fn members(field: &Field) -> Vec<&Field> {
    match &field.shape {
        Shape::Blocks(blocks) => blocks.iter().flat_map(Field::children).collect(),
        _ => field.children().iter().collect(),
    }
}

fn unknown(choices: &[&Field], step: &str, path: &str) -> Fault {
    let mut seen = BTreeSet::new();
    let names = choices.iter().map(|field| field.name.as_str());
    let advice = suggest(step, names.filter(|name| seen.insert(*name)));
    let message = format!("There is no public field `{}`. {advice}", clip(path, 200));
    Fault::of(Code::FieldUnknown, message)
}
