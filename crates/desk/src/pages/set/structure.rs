//! What a set does to a type, a component or the settings, in sentences.

use fluentcms_core::hidden::Class;
use fluentcms_core::item::EntryId;
use fluentcms_core::proposal::{ItemDiff, Kind};
use maud::{Markup, html};

use crate::show::{setting_changes, text, type_changes};

pub fn sentences(diff: &ItemDiff) -> Markup {
    let class = diff.item.entry().map(EntryId::class);
    let sentence = match (class, diff.kind) {
        (Some(Class::Settings), _) => setting_changes::sentence,
        (Some(_), Kind::Delete) => return html! { p.inset { "The component is removed." } },
        (None, Kind::Delete) => {
            return html! { p.inset { "The type is deleted, with all of its fields." } };
        }
        _ => type_changes::sentence,
    };
    html! {
        ul.sentences {
            @for change in &diff.changes {
                li { (text::message(&sentence(change))) }
            }
        }
    }
}
