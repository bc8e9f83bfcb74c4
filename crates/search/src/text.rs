//! The text of an entry as the public reads it.

use fluentcms_core::item::EntryId;
use fluentcms_core::links::Resolver;
use fluentcms_core::snapshot::Snapshot;

use crate::words;

const BEFORE_MATCH: usize = 60;
const SNIPPET: usize = 200;

#[derive(PartialEq)]
pub struct Text {
    pub title: String,
    pub body: String,
}

impl Text {
    pub fn of(site: &Snapshot, id: &EntryId) -> Option<Self> {
        let (entry, mut resolver, mut body) = (site.entry(id)?, Resolver::new(site), String::new());
        for field in &entry.content_type.fields {
            let Some(value) = entry.values.get(&field.name) else {
                continue;
            };
            field.walk(value, "", &mut |field, value, _| {
                match (field.leaf().and_then(|leaf| leaf.prose()), value.as_str()) {
                    _ if field.private => return false,
                    (Some(prose), Some(text)) => {
                        body +=
                            &(prose.words(&resolver.text(text, prose).unwrap_or_default()) + "\n")
                    }
                    (None, Some(choice)) if field.type_name == "enum" => {
                        body += &format!("{choice}\n")
                    }
                    _ => {}
                }
                true
            });
        }
        Some(Self {
            title: site.title(entry),
            body,
        })
    }

    pub fn snippet(&self, phrases: &[Vec<String>]) -> String {
        let words: Vec<(usize, String)> = words::of(&self.body).collect();
        let starts_at = |index: &usize| {
            let fits = |phrase: &Vec<String>| {
                let here = words
                    .get(*index..index + phrase.len())
                    .filter(|here| !here.is_empty());
                here.is_some_and(|here| {
                    here.iter()
                        .zip(phrase)
                        .all(|((_, word), sought)| word.starts_with(sought))
                })
            };
            phrases.iter().any(fits)
        };
        let found = (0..words.len())
            .find(starts_at)
            .map_or(0, |index| words[index].0);
        let earliest = self.body[..found]
            .char_indices()
            .rev()
            .nth(BEFORE_MATCH)
            .map(|(start, _)| start);
        let start = earliest
            .and_then(|earliest| {
                words
                    .iter()
                    .map(|(start, _)| *start)
                    .find(|start| *start >= earliest)
            })
            .unwrap_or(0);
        let shown = fluentcms_core::fault::clip(&self.body[start..], SNIPPET)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        if start > 0 {
            format!("…{shown}")
        } else {
            shown
        }
    }
}
