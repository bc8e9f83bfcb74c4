//! Which types are taken for what visitors sent, and the person's word that one is content.

use super::names;

/// The last words of such types' names.
const VISITORS: &str = "payment payments order orders attendee attendees submission submissions \
                        subscriber subscribers customer customers donor";

/// Types that move in whatever they seem to be.
#[derive(Clone, Default)]
pub struct Inclusions(Vec<String>);

impl Inclusions {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(names::kebab).collect())
    }

    /// By its name there or here.
    pub(crate) fn has(&self, name: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&names::kebab(name))
    }
}

pub fn is_named_for_visitors(name: &str) -> bool {
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name);
    VISITORS.split(' ').any(|word| word == last_word)
}
