//! What stands around an entry's form: its title, its links and its warnings.

use fluentcms_core::item::ItemId;
use maud::{Markup, html};

use super::{ANEW, EntryEditor, Stored, translations};
use crate::pages::editor::{Dressing, Preview};
use crate::pages::entry_form::reminder;
use crate::show::{asking, text, urls, widgets};
use crate::visit::Visit;

impl EntryEditor {
    pub(super) fn dress(&self, visit: &Visit) -> Dressing {
        let id = self.stored.as_ref().map(|stored| &stored.entry.id);
        let key = id.map(|id| &*id.key);
        let preview = Preview::of_entry(visit, &self.live, &self.content_type.slug, key);
        let site = self.subject.view.site();
        let intro = html! {
            @if !visit.query.has("inline") {
                (self.subtitle())
                @match &self.stored {
                    Some(stored) => (translations::intro(visit, &stored.entry)),
                    None => (translations::first_locales(visit, site, &self.content_type)),
                }
                (self.general_rules())
            }
            (self.warnings(visit))
        };
        let actions = html! {
            @if let Some(id) = id {
                @if !visit.query.has("set") { (asking::button(&ItemId::Entry(id.clone()), "")) }
                (widgets::button_link(&urls::entry(id), "History and more"))
            } @else if self.is_singleton() {
                @let list = urls::list(&self.content_type.slug);
                @let url = urls::with(&list, &[("view", "unpublished")]);
                (widgets::button_link(&url, "Unpublished"))
            }
        };
        Dressing {
            title: self.title(),
            actions,
            intro,
            warnings: self.stored.iter().flat_map(Stored::misfit_errors).collect(),
            preview,
            // A new entry in a locale goes on in the translation editor.
            stays: !self.is_redirect() && self.locale.is_none(),
            is_checked: !self.is_redirect(),
            ..Dressing::default()
        }
    }

    fn warnings(&self, visit: &Visit) -> Markup {
        let rival = self.stored.as_ref().filter(|stored| stored.is_rival);
        html! {
            @if self.is_gone() {
                p.notice.warn {
                    "This entry has been deleted since it was edited here, or is in another of "
                    "your drafts. Saving creates it again, with what the form holds."
                    input type="hidden" name=(ANEW) value="on";
                }
            }
            @for other in &self.unsaved_others {
                p.notice {
                    "You began another on " (widgets::time(other.saved_at)) ", and did not save it: "
                    a href=(other.form) { (text::clipped(&other.title, 80)) }
                }
            }
            @if let Some(stored) = &self.stored {
                (stored.misfit_mark()) (stored.other_contests(visit))
            }
            @if let Some(stored) = rival {
                @let copy = [("copy", &*stored.entry.id.key), ("set", visit.query.raw("set"))];
                p.notice.warn {
                    "Another entry has been published under this key, so this one cannot go live. "
                    a href=(urls::with(&visit.path, &copy)) { "Duplicate it" }
                    " under another key, then leave this one out of its set."
                }
            }
        }
    }

    fn title(&self) -> String {
        match &self.stored {
            Some(_) if self.is_redirect() => "Edit the redirect".to_owned(),
            Some(stored) => self.subject.view.site().title(&stored.entry),
            None if self.is_redirect() => "New redirect".to_owned(),
            None => match &self.locale {
                Some(locale) => {
                    format!("New entry: {} ({})", self.content_type.name, locale.code())
                }
                None => format!("New entry: {}", self.content_type.name),
            },
        }
    }

    fn subtitle(&self) -> Markup {
        let content_type = &self.content_type;
        html! {
            p.row.quiet.subtitle {
                a href=(urls::list(&content_type.slug)) { (text::inline(&content_type.name)) }
                @if let Some(stored) = &self.stored {
                    span.path { (text::inline(stored.entry.url().unwrap_or(&stored.entry.id.key))) }
                    (stored.badge())
                }
            }
        }
    }

    /// The rules that concern no field in particular.
    fn general_rules(&self) -> Markup {
        let rules = self.subject.view.rules(Some(&self.content_type.slug));
        let mut rules = rules.unwrap_or_default();
        rules.retain(|(rule, _)| rule.fields().is_empty() && !rule.is_routing());
        html! {
            @if !rules.is_empty() && !self.is_redirect() {
                details #house-rules {
                    summary {
                        (text::count(rules.len(), "rule applies", "rules apply")) " to all of it"
                    }
                    @for (rule, _) in &rules {
                        p.rule { (text::inline(&reminder(rule))) }
                    }
                }
            }
        }
    }
}
