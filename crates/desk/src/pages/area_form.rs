//! The boxes with which an admin limits a person to some types and locales.

use fluentcms_core::scope::{Area, FILES};
use fluentcms_engine::AreaChoice;
use maud::{Markup, html};

use crate::failure::Failure;
use crate::fields::Fields;
use crate::show::{locales, text};
use crate::visit::Visit;

const TYPE: &str = "type ";
const LOCALE: &str = "locale ";
const SHOWN: &str = "shown";

pub fn read(fields: &Fields) -> AreaChoice {
    let ticked = |prefix| {
        fields
            .under(prefix)
            .into_keys()
            .map(str::to_owned)
            .collect()
    };
    AreaChoice::new(Some(ticked(TYPE)), Some(ticked(LOCALE)))
}

/// The form as it stands for someone with this area.
pub fn filled(area: &Area) -> Fields {
    let mut fields = Fields::default();
    for (prefix, names) in [(TYPE, &area.types), (LOCALE, &area.locales)] {
        for name in names.iter().flatten() {
            fields.insert(&format!("{prefix}{name}"), "on");
        }
    }
    fields
}

/// Tells the server which area the page showed.
pub fn mark(area: &Area) -> Markup {
    html! { input type="hidden" name=(SHOWN) value=(format!("?{}", filled(area).encode())); }
}

/// If the area is no longer what the form showed: the form's changes, laid over it as it is now.
pub fn overtaken(sent: &Fields, area: &Area) -> Option<Fields> {
    let shown = Fields::parse(sent.raw(SHOWN).strip_prefix('?')?.as_bytes());
    let mut merged = filled(area);
    if merged.all().eq(shown.all()) {
        return None;
    }
    for (name, _) in sent.all().chain(shown.all()) {
        if sent.has(name) != shown.has(name) {
            merged.insert(name, sent.raw(name));
        }
    }
    Some(merged)
}

pub fn has_ticks(fields: &Fields) -> bool {
    !fields.under(TYPE).is_empty() || !fields.under(LOCALE).is_empty()
}

pub async fn inputs(visit: &Visit, typed: &Fields) -> Result<Markup, Failure> {
    let known = visit.engine.content_types(&visit.actor).await?;
    let mut types = Vec::new();
    for (slug, current) in &known {
        if let Some(content_type) = current.version.schema()
            && **slug != *FILES
        {
            types.push((&**slug, text::inline(&content_type.name)));
        }
    }
    types.push((FILES, html! { "Media" }));
    let mut codes = Vec::new();
    for locale in visit.locales.all() {
        codes.push((locale.code(), html! { (locales::name(locale.code())) }));
    }
    let about_locales = "With none ticked, every locale. Values that the locales share belong to \
                         the first.";
    Ok(html! {
        (group("Only these types", "With none ticked, every type.", TYPE, &types, typed))
        (group("Only these locales", about_locales, LOCALE, &codes, typed))
        p.quiet {
            "They write, approve and publish only there, and still read everything. Types, rules, "
            "components, settings and redirects need someone with no area."
        }
    })
}

/// What is ticked and no longer exists keeps its box: without it, saving could lift the limit.
fn group(
    legend: &str,
    help: &str,
    prefix: &str,
    known: &[(&str, Markup)],
    typed: &Fields,
) -> Markup {
    let mut options = known.to_vec();
    for name in typed.under(prefix).into_keys() {
        if known.iter().all(|(other, _)| *other != name) {
            options.push((name, html! { (text::inline(name)) " (removed)" }));
        }
    }
    html! {
        @if !options.is_empty() {
            fieldset {
                legend { (legend) }
                div.row {
                    @for (value, label) in options {
                        @let name = format!("{prefix}{value}");
                        label.check {
                            input type="checkbox" name=(name) value="on" checked[typed.has(&name)];
                            span { (label) }
                        }
                    }
                }
                p.quiet { (help) }
            }
        }
    }
}
