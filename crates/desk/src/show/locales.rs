//! Naming a locale, and setting text in its language and direction.

use fluentcms_core::entry::TranslationStatus;
use fluentcms_core::locale::{Locale, Locales};
use fluentcms_core::schema::Field;
use maud::{Markup, html};

use super::text;
use crate::fields::Fields;

/// Its code, to which the script adds the language's name.
pub fn name(code: &str) -> Markup {
    html! { span data-locale=(code) { (code) } }
}

pub fn badge(code: &str) -> Markup {
    html! { span.badge.locale { (name(code)) } }
}

pub fn direction(locale: &Locale) -> &'static str {
    if locale.is_right_to_left() {
        "rtl"
    } else {
        "ltr"
    }
}

/// With no locale, each text finds its own direction.
pub fn within(locale: Option<&Locale>, contents: Markup) -> Markup {
    let Some(locale) = locale else {
        return contents;
    };
    html! { div.in-locale lang=(locale.code()) dir=(direction(locale)) { (contents) } }
}

/// The same within a line.
pub fn inline(locale: Option<&Locale>, contents: Markup) -> Markup {
    let Some(locale) = locale else {
        return contents;
    };
    html! { span.in-locale lang=(locale.code()) dir=(direction(locale)) { (contents) } }
}

/// A shared value is in no language.
pub fn of_field<'a>(field: &Field, locale: Option<&'a Locale>) -> Option<&'a Locale> {
    locale.filter(|_| field.is_localized())
}

pub fn status(status: TranslationStatus) -> Markup {
    let tone = match status {
        TranslationStatus::Outdated => "warn",
        TranslationStatus::Current => "good",
        _ => "",
    };
    html! { span.badge.(tone) data-status=(status.name()) { (text::label(status.name())) } }
}

pub fn option(locale: &Locale, chosen: &str) -> Markup {
    let value = locale.tag().unwrap_or_default();
    html! {
        option value=(value) selected[value == chosen] data-locale=(locale.code()) {
            (locale.code())
        }
    }
}

/// The input `locale`, which is empty for the base. Nothing where there is no other.
pub fn select(locales: &Locales, fields: &Fields) -> Markup {
    html! {
        @if !locales.others().is_empty() {
            select name="locale" aria-label="Locale" {
                @for locale in locales.all() { (option(locale, fields.raw("locale"))) }
            }
        }
    }
}

/// The same under a label.
pub fn labelled_select(locales: &Locales, fields: &Fields) -> Markup {
    html! {
        @if !locales.others().is_empty() {
            label.field { span { "Locale" } (select(locales, fields)) }
        }
    }
}
