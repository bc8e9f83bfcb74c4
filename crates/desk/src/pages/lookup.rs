//! What the picker offers: entries, files or facts, as the draft would leave them.

use axum::response::{Html, IntoResponse};
use fluentcms_core::entry::Entry;
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::{Signer, View};
use maud::{Markup, html};

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{addresses, text, values};
use crate::visit::Visit;

const CHOICES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Offer {
    Entries,
    Facts,
    Links,
    Pictures,
}

struct Wish<'a> {
    offer: Offer,
    slugs: Vec<&'a str>,
    with_type: bool,
    /// The media types that a file may have; any, if empty.
    accept: Vec<String>,
    /// In lower case.
    words: Vec<String>,
}

pub async fn choices(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(visit.engine.clone(), move || {
        let site = addresses::site_in(view.site(), visit.query.get("locale"));
        let wish = Wish::read(&visit.query);
        let collections = wish.collections(&view);
        let found = match visit.query.get("key") {
            Some(key) => named(view.site(), &collections, key),
            None => wish.matching(site, &collections),
        };
        let choices = html! {
            div.choices.gallery[wish.slugs == [MEDIA]] {
                @for entry in &found {
                    @if wish.offer == Offer::Facts {
                        (wish.fact_choices(site, entry))
                    } @else {
                        (wish.entry_choice(site, &signer, entry))
                    }
                }
            }
            @if found.is_empty() {
                p.quiet { (wish.nothing_found(collections.is_empty())) }
            } @else if found.len() == CHOICES {
                p.quiet { "These are the first " (CHOICES) ". Search to find others." }
            }
            @if wish.offer == Offer::Links && collections.len() == 1 {
                p.quiet {
                    "Only files are offered. To link to entries, give their type an address "
                    "pattern, under Settings."
                }
            }
            div.row { (wish.additions(&visit, &collections)) }
        };
        Ok(Html(choices.0).into_response())
    })
    .await
}

impl<'a> Wish<'a> {
    fn read(query: &'a Fields) -> Self {
        let mut slugs: Vec<&str> = query.raw("type").split_whitespace().collect();
        let mut accept = query.raw("accept");
        let offer = match query.raw("offers") {
            "links" => Offer::Links,
            "pictures" => Offer::Pictures,
            _ if slugs.is_empty() => Offer::Facts,
            _ => Offer::Entries,
        };
        if offer == Offer::Pictures {
            slugs = vec![MEDIA];
            accept = "image/*";
        }
        let words = query.raw("q").split_whitespace().take(10);
        Self {
            offer,
            slugs,
            with_type: offer == Offer::Links || query.has("with_type"),
            accept: accept.split_terminator(',').map(str::to_owned).collect(),
            words: words.map(str::to_lowercase).collect(),
        }
    }

    fn collections<'v>(&self, view: &'v View) -> Vec<&'v Collection> {
        let all = view.collections();
        match self.offer {
            Offer::Facts => all.filter(|each| each.content_type.entity).collect(),
            Offer::Links => {
                let pages = all.filter(|each| each.settings().url.is_some());
                pages.chain(view.collection(MEDIA)).collect()
            }
            Offer::Entries | Offer::Pictures => {
                let named = self.slugs.iter().map(|slug| view.collection(slug));
                named.flatten().collect()
            }
        }
    }

    /// The first entries that match. The types take turns, so that none crowds out another.
    fn matching<'v>(&self, site: &Snapshot, collections: &[&'v Collection]) -> Vec<&'v Entry> {
        let mut found = Vec::new();
        for (index, collection) in collections.iter().enumerate() {
            let entries = collection.entries().map(AsRef::as_ref);
            let fitting = entries.filter(|entry| self.fits(site, entry)).take(CHOICES);
            for (turn, entry) in fitting.enumerate() {
                found.push((turn, index, entry));
            }
        }
        found.sort_by_key(|&(turn, index, _)| (turn, index));
        found.truncate(CHOICES);
        found.sort_by_key(|&(turn, index, _)| (index, turn));
        found.into_iter().map(|(_, _, entry)| entry).collect()
    }

    fn fits(&self, site: &Snapshot, entry: &Entry) -> bool {
        if self.offer == Offer::Links && site.url(entry).is_none() && !entry.id.is_media() {
            return false;
        }
        if !self.accept.is_empty()
            && File::of(entry).is_some_and(|file| !file.is_among(&self.accept))
        {
            return false;
        }
        if self.words.is_empty() {
            return true;
        }
        let mut names = names_of(site, entry);
        if self.offer == Offer::Facts {
            for field in &entry.content_type.fields {
                names.push_str(&names_of_field(field));
            }
        }
        self.is_found_in(&names)
    }

    fn is_found_in(&self, names: &str) -> bool {
        let names = names.to_lowercase();
        self.words.iter().all(|word| names.contains(word))
    }

    fn entry_choice(&self, site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
        let value = if self.offer == Offer::Links && entry.id.is_media() {
            format!("{MEDIA}/{}", entry.id.key)
        } else if self.with_type {
            entry.id.to_string()
        } else {
            entry.id.key.to_string()
        };
        let title = if entry.id.is_media() {
            alt_text(site, entry)
        } else {
            site.title(entry)
        };
        html! {
            button.choice type="button" data-value=(value) data-title=(title) {
                (values::card(site, signer, entry))
            }
        }
    }

    fn fact_choices(&self, site: &Snapshot, entry: &Entry) -> Markup {
        let names = names_of(site, entry);
        let fields = entry.content_type.fields.iter().filter(|field| {
            can_be_quoted(field) && self.is_found_in(&format!("{names}{}", names_of_field(field)))
        });
        html! {
            @for field in fields {
                @if let Some(value) = site.value(entry, field) {
                    @let title = format!("{}: {}", site.title(entry), text::field_label(field));
                    button.choice type="button" data-title=(title)
                        data-value={ "{{" (entry.id) "#" (field.name) "}}" }
                    {
                        (text::inline(&title))
                        span.quiet.aside { (text::clipped(&values::spelled(&value), 40)) }
                    }
                }
            }
        }
    }

    fn nothing_found(&self, has_no_types: bool) -> &'static str {
        match self.offer {
            Offer::Facts if has_no_types => {
                "There are no facts yet. They are the values of a type that is an entity."
            }
            _ if self.words.is_empty() => "There are none yet.",
            _ => "Nothing matches, in the live site or in your draft.",
        }
    }

    /// The buttons that make something new to choose.
    fn additions(&self, visit: &Visit, collections: &[&Collection]) -> Markup {
        if !matches!(self.offer, Offer::Entries | Offer::Pictures) {
            return html! {};
        }
        let mut collections = collections.to_vec();
        collections.retain(|collection| visit.may_write(&collection.content_type.slug, None));
        html! {
            @for collection in collections {
                @let content_type = &collection.content_type;
                @let is_full = collection.settings().singleton && collection.entry_count() > 0;
                @if *content_type.slug == *MEDIA {
                    button type="button" data-upload=(self.accept.join(",")) { "Upload a file" }
                } @else if !is_full {
                    button type="button" data-create=(content_type.slug) {
                        "New: " (text::inline(&content_type.name))
                    }
                }
            }
        }
    }
}

/// For what has just been made.
fn named<'a>(site: &'a Snapshot, collections: &[&Collection], key: &str) -> Vec<&'a Entry> {
    let slugs = collections.iter().map(|each| &each.content_type.slug);
    let entries = slugs.filter_map(|slug| site.known_entry(slug, key).ok());
    entries.map(AsRef::as_ref).collect()
}

fn names_of(site: &Snapshot, entry: &Entry) -> String {
    let url = site.url(entry).unwrap_or_default();
    format!("{} {} {url}", entry.id, site.title(entry))
}

fn names_of_field(field: &Field) -> String {
    format!(" {} {}", field.name, field.label().unwrap_or_default())
}

fn alt_text(site: &Snapshot, entry: &Entry) -> String {
    let field = entry.content_type.field("alt");
    let alt = field.and_then(|field| site.value(entry, field));
    alt.as_deref().map(values::spelled).unwrap_or_default()
}

fn can_be_quoted(field: &Field) -> bool {
    !field.private && field.leaf().is_some() && field.targets().is_empty()
}
