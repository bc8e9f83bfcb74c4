//! One entry or media file: its status, values and facts, what is pending, where it is used, and
//! its history.

use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::locale::Locale;
use fluentcms_core::media::{self, File, Focus};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::{Purpose, Snapshot};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Signer, View};
use jiff::Timestamp;
use maud::{Markup, html};

use super::history::{self, History};
use super::standing::Standings;
use super::translation::progress;
use super::{in_set, pending, usages};
use crate::failure::{Failure, PageResult};
use crate::show::{addresses, asking, focus, locales, text, urls, values, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let key = normal_key(visit.segments.get("key"));
    let id = EntryId::new(visit.segments.get("slug"), &key);
    let view = visit.view().await?;
    view.collection(&id.content_type)?;
    let item = ItemId::Entry(id.clone());
    let locale = visit.locale_in(view.site())?;
    let page = EntryPage {
        locale,
        standings: Standings::of(&visit, std::slice::from_ref(&item)).await?,
        history: History::load(&visit, &view, &id).await?,
        visit: &visit,
        view: &view,
        id,
        item,
    };
    let case = page.case().await?;
    page.render(case).await
}

struct EntryPage<'a> {
    visit: &'a Visit,
    view: &'a View,
    /// Unless it is the base.
    locale: Option<&'a Locale>,
    id: EntryId,
    item: ItemId,
    standings: Standings,
    history: History,
}

/// What differs with where the entry is: in the draft, only live, only proposed, or gone.
struct Case {
    shown: Option<Arc<Entry>>,
    notice: Option<Markup>,
    actions: Markup,
    may_restore: bool,
}

impl EntryPage<'_> {
    async fn case(&self) -> Result<Case, Failure> {
        if let Some(entry) = self.view.site().entry(&self.id) {
            return Ok(self.at_hand(entry));
        }
        if let Some(entry) = self.standings.live.entry(&self.id) {
            return Ok(self.taken_out(entry));
        }
        let changes = self.standings.changes(&self.item);
        let proposed = changes.iter().find_map(|change| change.proposed_version);
        match proposed {
            Some(version) if self.history.is_empty() => self.proposed_elsewhere(version).await,
            _ => self.gone().await,
        }
    }

    fn at_hand(&self, entry: &Arc<Entry>) -> Case {
        let live = self.standings.live.entry(&self.id);
        let changes = self.standings.changes(&self.item);
        let is_moved_here = changes.iter().any(|change| change.moved_from.is_some());
        let notice = match live {
            None if is_moved_here => Some(html! {
                "It is live under its old key, with its history, until " (self.viewed_set())
                " is published."
            }),
            None => Some(html! { "It is only in " (self.viewed_set()) ", and not live yet." }),
            Some(live) if live.version() != entry.version() => {
                Some(html! { "You see it as " (self.viewed_set()) " would leave it." })
            }
            Some(_) => None,
        };
        let removal = if live.is_some() || is_moved_here {
            "Unpublish"
        } else {
            "Discard"
        };
        let settings = self.view.site().settings().of_type(&self.id.content_type);
        let editor = format!("/edit/{}", self.id.content_type);
        let is_held = self.visit.holds_entry(entry);
        let writes_base = self.visit.may_write(&self.id.content_type, None);
        let is_translatable = progress::is_translatable(entry);
        let wanted = self.locale.filter(|_| is_translatable).map(Locale::code);
        let code = self.visit.locale_to_write(&self.id.content_type, wanted);
        let actions = html! {
            @if !self.visit.query.has("set") { (asking::button(&self.item, self.locale.map_or("", Locale::code))) }
            @if is_held { (self.button(&urls::deletion(&self.item), removal)) }
            @if is_held && self.id.class() != Class::Redirect {
                (self.button(&urls::moving(&self.item), "Move"))
            }
            @if writes_base && self.id.is_content() && !settings.singleton {
                (self.button(&urls::with(&editor, &[("copy", &self.id.key)]), "Duplicate"))
            }
            @if let Some(code) = code.filter(|code| code.is_empty() || is_translatable) {
                @let url = in_set(self.visit, &urls::editor_in(&self.id, code, ""));
                a.button.primary href=(url) { @if code.is_empty() { "Edit" } @else { "Translate" } }
            } @else {
                span.badge { "Outside your area" }
            }
        };
        Case {
            shown: Some(entry.clone()),
            notice,
            actions,
            may_restore: true,
        }
    }

    /// It is live, and the viewed set unpublishes or moves it.
    fn taken_out(&self, live: &Arc<Entry>) -> Case {
        let mut changes = self.standings.changes(&self.item).iter();
        let own = changes.find(|change| self.visit.set_id() == Some(&change.set.id));
        let moved_to = own.and_then(|change| change.moved_to.as_ref());
        let notice = html! {
            "It is still live, but " (self.viewed_set())
            @match moved_to {
                Some(new) => {
                    " moves it to "
                    a href=(in_set(self.visit, &urls::entry(new))) { (text::inline(&new.key)) } "."
                }
                None => " unpublishes it.",
            }
        };
        Case {
            shown: Some(live.clone()),
            notice: Some(notice),
            actions: self.restore_button(moved_to.is_none().then(|| live.version())),
            may_restore: moved_to.is_none(),
        }
    }

    async fn proposed_elsewhere(&self, version: i64) -> Result<Case, Failure> {
        let EntryId { content_type, key } = &self.id;
        let engine = &self.visit.engine;
        let entry = engine.entry_version(self.view, content_type, key, version);
        Ok(Case {
            shown: Some(entry.await?),
            notice: Some(html! { "It is not live yet, and is only in the change set below." }),
            actions: html! {},
            may_restore: false,
        })
    }

    async fn gone(&self) -> Result<Case, Failure> {
        if self.history.is_empty() {
            let message = format!("There is no `{}`, live or in any draft.", self.id);
            return Err(Fault::of(Code::EntryNotFound, message).into());
        }
        let Visit { engine, actor, .. } = self.visit;
        let query = history::query(&self.id, 0, 2);
        let (latest, _) = engine.entry_history(actor, query).await?;
        let moved_to = history::moved_to(self.visit, &self.id).await?;
        let last_version = latest.iter().find_map(|publish| publish.version);
        let notice = match &moved_to {
            Some(new) => html! { "It has moved to " (widgets::entry_link(new)) "." },
            None => html! { "It is unpublished, and can be restored as it was in any version." },
        };
        let mut shown = None;
        let restorable = last_version.filter(|_| moved_to.is_none());
        if let Some(version) = restorable {
            let EntryId { content_type, key } = &self.id;
            shown = Some(
                engine
                    .entry_version(self.view, content_type, key, version)
                    .await?,
            );
        }
        Ok(Case {
            shown,
            notice: Some(notice),
            actions: self.restore_button(restorable),
            may_restore: moved_to.is_none(),
        })
    }

    async fn render(&self, case: Case) -> PageResult {
        let Self {
            visit, view, id, ..
        } = self;
        let site = view.site();
        let signer = visit.engine.signer().await?;
        let version = case.shown.as_ref().map(|entry| entry.version());
        let pending = pending::section(visit, view, &self.standings, id, version).await?;
        let site = &site.seen_in(self.locale, Purpose::Editing);
        let title = match &case.shown {
            Some(entry) if !id.is_media() => site.title(entry),
            _ => id.key.to_string(),
        };
        let body = html! {
            @if let Some(entry) = &case.shown { (self.subtitle(entry)) }
            @if let Some(notice) = &case.notice { p.notice { (notice) } }
            @if let Some(entry) = self.view.site().entry(id) { (self.privacy_advice(entry)) }
            (pending)
            @if let Some(entry) = &case.shown {
                @if !pending.0.is_empty() { h2 { "Values" } }
                (progress::switcher(entry, self.locale, |code| visit.here(&[("locale", code)])))
                (fields(site, signer, &site.as_read(entry)))
            }
            (self.uses()?)
            (self.history.render(visit, view, case.may_restore && self.may_write())?)
        };
        Ok(visit.page(&title, case.actions, &[], body))
    }

    fn privacy_advice(&self, entry: &Entry) -> Markup {
        let editor = in_set(self.visit, &urls::editor_in(&self.id, "", ""));
        let action = html! {
            @if self.visit.may_write(&self.id.content_type, None) {
                a href={ (editor) "#values.private" } { "Make it private" }
            }
        };
        values::privacy_advice(self.view.site(), entry, action)
    }

    fn uses(&self) -> Result<Markup, Failure> {
        let site = self.view.site();
        if site.entry(&self.id).is_none() || self.id.class() == Class::Redirect {
            return Ok(html! {});
        }
        let users = usages::by_others(self.view, &self.id)?;
        Ok(html! {
            h2 { "Where it is used" }
            @if users.is_empty() {
                p.quiet { "Nothing else refers to it, links to it or quotes it." }
            } @else {
                (usages::table(self.visit, site, &self.id, &users))
            }
        })
    }

    fn subtitle(&self, entry: &Entry) -> Markup {
        let live = self.standings.live.entry(&self.id);
        let list_url = in_set(self.visit, &urls::list(&entry.id.content_type));
        html! {
            p.row.quiet {
                (self.standings.badges(&self.item))
                span.path {
                    a href=(list_url) { (text::inline(&entry.content_type.name)) }
                    " · " (text::inline(&entry.id.key))
                    " · version " (entry.version())
                    @if let Some(url) = self.url_of(entry) {
                        " · "
                        @if live.is_some_and(|live| self.url_of(live) == Some(url)) {
                            (addresses::link(&self.standings.live, url))
                        } @else {
                            (addresses::path(url))
                        }
                    }
                }
                @if entry.published.provenance.ai_involved {
                    span.badge { "An agent had a hand in it" }
                }
                @if live.is_some_and(|live| !live.published.provenance.unreviewed.is_empty()) {
                    span.badge.warn { "Not all reviewed by a person" }
                }
            }
        }
    }

    fn url_of<'e>(&self, entry: &'e Entry) -> Option<&'e str> {
        match self.locale {
            Some(locale) => entry.url_in(locale),
            None => entry.url(),
        }
    }

    fn viewed_set(&self) -> &'static str {
        if self.visit.query.has("set") {
            "this change set"
        } else {
            "your draft"
        }
    }

    /// In any locale.
    fn may_write(&self) -> bool {
        self.visit
            .locale_to_write(&self.id.content_type, None)
            .is_some()
    }

    fn button(&self, url: &str, label: &str) -> Markup {
        widgets::button_link(&in_set(self.visit, url), label)
    }

    fn restore_button(&self, version: Option<i64>) -> Markup {
        html! {
            @if let Some(version) = version && self.may_write() {
                @let url = in_set(self.visit, &urls::restoring(&self.id, version));
                a.button.primary href=(url) { "Restore" }
            }
        }
    }
}

fn fields(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    let needs_no_focus = File::of(entry).is_some_and(|file| !file.is_image());
    let is_shown = |field: &&Field| {
        !(needs_no_focus && field.name == "focus") || entry.values.contains_key(&field.name)
    };
    html! {
        dl.card.facts {
            @for field in entry.content_type.fields.iter().filter(is_shown) {
                dt {
                    (text::inline(&text::field_label(field)))
                    @if field.private {
                        " " span.badge { "private" }
                    }
                    @if let Some(locale) = entry.locale().filter(|locale| !locale.is_base()) {
                        " "
                        @if let Some(status) = entry.translation_status(field, locale) {
                            (locales::status(status))
                        } @else if !field.is_localized() {
                            span.badge { "shared" }
                        }
                    }
                }
                dd data-field=(field.name) { (field_value(site, signer, entry, field)) }
            }
        }
    }
}

/// Absent for its texts, which read as any others.
fn value_of_file(signer: &Signer, file: &Entry, name: &str) -> Option<Markup> {
    match name {
        "file" => Some(values::file(signer, file)),
        "focus" => Some(html! { (focus::in_words(Focus::of(file))) (focus::crops(signer, file)) }),
        "private" => Some(html! { (values::privacy_in_words(&media::is_private(file).into())) }),
        _ => None,
    }
}

fn field_value(site: &Snapshot, signer: &Signer, entry: &Entry, field: &Field) -> Markup {
    if entry.id.is_media()
        && let Some(markup) = value_of_file(signer, entry, &field.name)
    {
        return markup;
    }
    let Some(value) = entry.values.get(&field.name) else {
        let origin = entry
            .locale()
            .and_then(|locale| entry.origin(field, locale));
        return html! {
            span.quiet {
                @match origin {
                    Some(origin) => {
                        "Not translated. Readers get " (locales::name(origin.code())) "."
                    }
                    None => "Empty",
                }
            }
        };
    };
    let fact = entry.fact(field);
    let locale = locales::of_field(field, entry.locale());
    let delivered = entry
        .tag()
        .map_or(site, |_| site.delivered_in(entry.locale()));
    html! {
        (locales::within(locale, values::value(delivered, signer, field, value)))
        @if entry.content_type.entity && !entry.is_translated(field) {
            p.quiet {
                (values::fact(fact))
                @if fact.is_some_and(|fact| fact.has_expired(Timestamp::now())) {
                    " " span.badge.warn { "Stale" }
                }
            }
        }
    }
}
