//! The translation form's inputs, each beside its source.

use std::time::{Duration, Instant};

use fluentcms_core::entry::TranslationStatus;
use fluentcms_core::schema::Field;
use maud::{Markup, html};
use serde_json::Value;

use super::sources::{self, SHOWN, STILL_RIGHT, Sources};
use crate::fields::Fields;
use crate::form::{Input, Renderer, Typed};
use crate::pages::editor::Subject;
use crate::show::comparison::Comparison;
use crate::show::{locales, text, values};

/// The edit that puts a field's source into its input. The field's id follows.
pub const COPY: &str = "copy-source ";
const DIFFS_REFINED_FOR: Duration = Duration::from_millis(200);

pub struct Pairs<'a> {
    pub subject: &'a Subject,
    pub sources: &'a Sources,
    pub renderer: &'a Renderer<'a>,
    pub sent: &'a Fields,
    pub typed: &'a Typed,
}

impl Pairs<'_> {
    /// `base_editor` is where the shared fields are changed.
    pub fn render(&self, base_editor: &str) -> Markup {
        let entry = &self.sources.entry;
        let deadline = Instant::now() + DIFFS_REFINED_FOR;
        let comparison = Comparison::new(
            &entry.content_type,
            Some(entry),
            self.renderer.site,
            deadline,
        );
        let inputs = self
            .subject
            .control
            .members_of(self.typed)
            .unwrap_or_default();
        html! {
            @if entry.id.is_media() { (values::file(self.renderer.signer, entry)) }
            @for (input, field) in inputs.iter().zip(entry.content_type.localized_fields()) {
                (self.pair(input, field, &comparison))
            }
            (self.shared(base_editor))
        }
    }

    fn pair(&self, input: &Input, field: &Field, comparison: &Comparison) -> Markup {
        let Self { sources, sent, .. } = self;
        let present = sources.present(field);
        let typed = self.typed.member(&input.key);
        let is_typed =
            !typed.is_blank() && *typed != input.control.typed(&self.subject.present[&field.name]);
        let is_copied = sent.raw("edit").strip_prefix(COPY) == Some(&*field.id);
        // Drawing the form again must not pass words off as made from a newer source.
        let overtaken =
            sources::shown(sent, field).filter(|shown| is_typed && !is_copied && *shown != present);
        let earlier = overtaken.or(sources.recorded(field).filter(|hash| *hash != present));
        let status = overtaken
            .and(Some(TranslationStatus::Outdated))
            .or(sources.status(field));
        let has_source = sources.entry.values.contains_key(&field.name);
        let tick = sources.tick(field);
        html! {
            section.pair id={ "pair-" (field.id) } data-pair
                aria-label={ (input.label) " and its source" } {
                input type="hidden" name={ (SHOWN) (field.id) }
                    value=(overtaken.unwrap_or(&present));
                div.source {
                    p.row.side-name {
                        (input.label)
                        @if let Some(base) = sources.entry.locale() {
                            (locales::badge(base.code()))
                        }
                    }
                    (self.source(field, comparison))
                    @if let Some(hash) = earlier {
                        (self.source_change(field, hash, overtaken.is_some(), comparison))
                    }
                }
                div.translation {
                    (self.renderer.member(input, self.typed))
                    div.row {
                        @if let Some(status) = status { (locales::status(status)) }
                        @if earlier.is_some() {
                            label.check {
                                input type="checkbox" name={ (STILL_RIGHT) (field.id) } value=(tick)
                                    checked[sources::ticked(sent, field) == Some(&tick)];
                                " Still right"
                            }
                        }
                        @if has_source {
                            button.link name="edit" value={ (COPY) (field.id) } data-copy-source
                                formaction={ "#pair-" (field.id) } formnovalidate {
                                    "Copy the source"
                                }
                        }
                    }
                }
            }
        }
    }

    fn source(&self, field: &Field, comparison: &Comparison) -> Markup {
        let entry = &self.sources.entry;
        let Some(value) = entry.values.get(&field.name) else {
            return html! { p.quiet { "Empty" } };
        };
        let read = values::value(self.renderer.site, self.renderer.signer, field, value);
        let mut links = entry.links.iter();
        let has_links = links.any(|link| link.holder == field.id && link.is_in_prose());
        html! {
            div.reading { (locales::within(entry.locale(), read)) }
            // As it reads, a quoted price looks like one to type out.
            @if has_links || values::compact(value).contains("{{") {
                details id={ "written-" (field.id) } {
                    summary { "With its quoted facts and links as written" }
                    (locales::within(entry.locale(), comparison.as_stored(Some(field), value)))
                }
            }
        }
    }

    fn source_change(
        &self,
        field: &Field,
        hash: &str,
        is_new: bool,
        comparison: &Comparison,
    ) -> Markup {
        let entry = &self.sources.entry;
        let now = entry.values.get(&field.name).unwrap_or(&Value::Null);
        html! {
            div.source-change {
                p {
                    @if is_new {
                        "The source has changed since you began. Make your words fit it, and tick "
                        "“Still right”, or they are saved as outdated."
                    } @else {
                        "The source has changed since this was translated."
                    }
                }
                @if let Some(then) = self.sources.earlier(field, hash) {
                    (locales::within(entry.locale(), comparison.value(Some(field), then, now, &[])))
                } @else {
                    p.quiet { "What it said then is not on record." }
                }
            }
        }
    }

    fn shared(&self, base_editor: &str) -> Markup {
        let entry = &self.sources.entry;
        let Renderer { site, signer, .. } = self.renderer;
        let is_shown = |field: &&Field| {
            !(field.is_localized() || (entry.id.is_media() && field.name == "file"))
        };
        let fields: Vec<&Field> = entry.content_type.fields.iter().filter(is_shown).collect();
        html! {
            @if !fields.is_empty() {
                section.shared aria-label="Shared fields" {
                    p.row.spread.side-name {
                        "Shared by every locale"
                        a href=(base_editor) { "Edit these" }
                    }
                    dl.facts {
                        @for field in fields {
                            dt { (text::inline(&text::field_label(field))) }
                            dd {
                                @match entry.values.get(&field.name) {
                                    Some(value) => (values::value(site, signer, field, value)),
                                    None => span.quiet { "Empty" },
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
