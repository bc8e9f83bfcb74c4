//! Where on the site a change lies. People's areas and agents' locales are both held to this.

use std::collections::BTreeSet;
use std::fmt;

use crate::entry::{EntryDoc, Patch, Stamp};
use crate::hidden::Class;
use crate::item::ItemId;
use crate::locale::{Locales, Slot};
use crate::media::MEDIA;
use crate::schema::{ContentType, FieldId};

/// What a list of types calls the files.
pub const FILES: &str = "media";

const PLOTS_NAMED: usize = 6;

/// The least that an area can hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Plot {
    /// Types, rules, components, the settings and redirects, which only the whole site holds.
    Structure,
    /// One type's values in one locale. Shared values belong to the base.
    Values {
        /// [`FILES`] for files.
        slug: String,
        /// Absent on a site that has no locales.
        locale: Option<String>,
    },
}

pub type Plots = BTreeSet<Plot>;

impl Plot {
    /// `tag` names a locale other than the base.
    pub fn of(slug: &str, tag: Option<&str>, locales: &Locales) -> Self {
        if !matches!(Class::of(slug), Class::Content | Class::Media) {
            return Self::Structure;
        }
        let code = tag.or(locales.base().map(|base| base.code()));
        Self::Values {
            slug: if slug == MEDIA { FILES } else { slug }.to_owned(),
            locale: code.map(str::to_owned),
        }
    }

    /// Where an item lies, apart from its translations.
    pub fn home_of(item: &ItemId, locales: &Locales) -> Self {
        match item.entry() {
            Some(id) => Self::of(&id.content_type, None, locales),
            None => Self::Structure,
        }
    }

    pub fn is_of_type(&self, wanted: &str) -> bool {
        match (self, Self::of(wanted, None, &Locales::default())) {
            (Self::Values { slug, .. }, Self::Values { slug: other, .. }) => *slug == other,
            (own, other) => *own == other,
        }
    }

    /// The first few, in words.
    pub fn list<'a>(plots: impl IntoIterator<Item = &'a Self>) -> String {
        let mut names: Vec<String> = plots.into_iter().map(Self::to_string).collect();
        if names.len() > PLOTS_NAMED {
            let more = names.split_off(PLOTS_NAMED).len();
            names.push(format!("and {more} more"));
        }
        names.join(", ")
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Structure => f.write_str("the site's structure"),
            Self::Values { slug, locale: None } => f.write_str(slug),
            Self::Values {
                slug,
                locale: Some(code),
            } => write!(f, "{slug} in {code}"),
        }
    }
}

/// Finds the plots of changes to one item.
pub struct Locator<'a> {
    item: &'a ItemId,
    content_type: Option<&'a ContentType>,
    locales: &'a Locales,
}

impl<'a> Locator<'a> {
    /// Without its type, an entry that comes or goes is taken to do so in the base too.
    pub fn new(
        item: &'a ItemId,
        content_type: Option<&'a ContentType>,
        locales: &'a Locales,
    ) -> Self {
        Self {
            item,
            content_type,
            locales,
        }
    }

    /// Of a change from or to nothing. What `settled` has already is left out.
    pub fn plots(
        &self,
        [before, after]: [Option<&EntryDoc>; 2],
        settled: Option<&EntryDoc>,
    ) -> Plots {
        let home = Plot::home_of(self.item, self.locales);
        let has_one_plot = home == Plot::Structure || self.locales.others().is_empty();
        let Some(id) = self.item.entry().filter(|_| !has_one_plot) else {
            return Plots::from([home]);
        };
        let empty = EntryDoc::default();
        let mut slots = before
            .unwrap_or(&empty)
            .changed_fields(after.unwrap_or(&empty));
        if let (Some(settled), Some(after)) = (settled, after) {
            slots = &slots & &settled.changed_fields(after);
        }
        let mut plots = Plots::new();
        let comes_or_goes = before
            .xor(after)
            .filter(|_| settled.is_none() || after.is_none());
        if let Some(doc) = comes_or_goes {
            if let Some(content_type) = self.content_type {
                slots = &slots - &given_to_all(content_type, doc);
            }
            if slots.is_empty() || self.exists_in_base(doc) {
                plots.insert(home);
            }
        }
        let tags: BTreeSet<_> = slots.iter().map(|key| Slot::parse(key).tag).collect();
        for tag in tags {
            // Nobody could be given a locale that has been removed.
            let tag = tag.filter(|code| self.locales.find(code).is_some());
            plots.insert(Plot::of(&id.content_type, tag, self.locales));
        }
        plots
    }

    fn exists_in_base(&self, doc: &EntryDoc) -> bool {
        match (self.content_type, self.locales.base()) {
            (Some(content_type), Some(base)) => doc.is_whole_in(content_type, self.locales, base),
            _ => true,
        }
    }
}

/// The base slots that hold their defaults, which an entry gets whoever creates it.
fn given_to_all(content_type: &ContentType, doc: &EntryDoc) -> BTreeSet<FieldId> {
    let (defaults, _) = Patch::default().attempt(content_type, None, None, &Stamp::default());
    let mut given = BTreeSet::new();
    for field in &content_type.fields {
        // Every write stamps a source and a time. The rest of a record is the writer's own claim.
        let has_claim = doc.facts.get(&field.id).is_some_and(|fact| {
            fact.owner.is_some() || fact.valid_from.is_some() || fact.valid_until.is_some()
        });
        if doc.value(field) == defaults.value(field) && !has_claim {
            given.insert(field.id.clone());
        }
    }
    given
}
