//! The rule book.

use fluentcms_core::finding::Severity;
use fluentcms_core::item::ItemId;
use fluentcms_core::rules::Rule;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

use crate::failure::PageResult;
use crate::show::values::spelled;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let mut rules: Vec<&Rule> = view.all_rules().map(|(rule, _)| rule).collect();
    rules.sort_by_key(|rule| (rule.definition.retired, !rule.is_enforced()));
    let actions = html! { (widgets::button_link("/rule-editor?kind=routing", "New routing rule")) a.button.primary href="/rule-editor" { "New rule" } };
    Ok(visit.page("Rule book", actions, &[], html! {
        @if rules.is_empty() { (widgets::empty(html! { "There are no rules yet. Agents read each one, and a rule with a check stops the sets that break it." })) }
        @for rule in rules { (card(rule)) }
    }))
}

fn members(members: &Map<String, Value>) -> Markup {
    let shown = |value: &Value| {
        value.as_array().map_or_else(
            || spelled(value),
            |items| items.iter().map(spelled).collect::<Vec<_>>().join(", "),
        )
    };
    html! { @for (name, value) in members { " " span.quiet { (text::inline(name)) ": " } (text::inline(&fluentcms_core::fault::clip(&shown(value), 300))) } }
}

fn card(rule: &Rule) -> Markup {
    let definition = &rule.definition;
    let (tone, standing) = match definition.severity {
        _ if definition.retired => ("", "Retired"),
        _ if rule.is_routing() => ("info", "Routing"),
        _ if !rule.is_enforced() => ("", "Advisory"),
        Some(Severity::Warn) => ("warn", "Enforced: warns"),
        _ => ("good", "Enforced: blocks"),
    };
    html! { article.card.item {
        header {
            span.badge.(tone) { (standing) }
            h2 { (text::inline(&definition.text)) " " span.address { (text::inline(&rule.key)) } }
            a href=(urls::editor(&ItemId::Rule(rule.key.clone()), "")) { @if rule.check().is_some() { "Edit or backtest" } @else { "Edit" } }
        }
        dl.facts {
            dt { "Applies to" }
            dd { @if rule.types().is_empty() { "Every type" } @else { (text::inline(&rule.types().join(", "))) } @if !rule.fields().is_empty() { ": " (text::inline(&rule.fields().join(", "))) } }
            @if let Some(check) = &definition.check { dt { "Check" } dd { (text::label(&check.type_name)) (members(&check.settings)) } }
            @if let Some(routing) = json!(definition.routing).as_object() { dt { "Routing" } dd { (members(routing)) } }
            @for example in &definition.examples { dt { @if example.passes { "Passes" } @else { "Fails" } } dd { (members(&example.values)) } }
        }
    } }
}
