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

const NO_RULES: &str = "There are no rules yet. Agents read each one, and a rule with a check \
                        stops the sets that break it.";

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let mut rules: Vec<&Rule> = view.all_rules().map(|(rule, _)| rule).collect();
    rules.sort_by_key(|rule| (rule.definition.retired, !rule.is_enforced()));
    let actions = html! {
        (widgets::button_link("/site-check", "Check the live site"))
        @if visit.may_change_structure() {
            (widgets::button_link("/rule-editor?kind=routing", "New routing rule"))
        }
        (visit.structure_button("/rule-editor", "New rule"))
    };
    let body = html! {
        @if rules.is_empty() { (widgets::empty(NO_RULES)) }
        @for rule in rules { (card(&visit, rule)) }
    };
    Ok(visit.page("Rule book", actions, &[], body))
}

fn card(visit: &Visit, rule: &Rule) -> Markup {
    let definition = &rule.definition;
    let editor = urls::editor(&ItemId::Rule(rule.key.clone()), "");
    let routing = json!(definition.routing);
    html! {
        article.card.item {
            header {
                (standing(rule))
                h2 {
                    (text::inline(&definition.text)) " "
                    span.address { (text::inline(&rule.key)) }
                }
                @if visit.may_change_structure() {
                    a href=(editor) {
                        @if rule.is_enforced() { "Edit or try" } @else { "Edit" }
                    }
                }
            }
            dl.facts {
                dt { "Applies to" }
                dd { (scope(rule)) }
                @if let Some(check) = &definition.check {
                    dt { "Check" }
                    dd { (text::label(&check.type_name)) (members(&check.settings)) }
                }
                @if let Some(routing) = routing.as_object() {
                    dt { "Routing" }
                    dd { (members(routing)) }
                }
                @for example in &definition.examples {
                    dt { @if example.passes { "Passes" } @else { "Fails" } }
                    dd { (members(&example.values)) }
                }
            }
        }
    }
}

fn standing(rule: &Rule) -> Markup {
    let (tone, standing) = if rule.definition.retired {
        ("", "Retired")
    } else if rule.is_routing() {
        ("info", "Routing")
    } else if !rule.is_enforced() {
        ("", "Advisory")
    } else if rule.definition.severity == Some(Severity::Warn) {
        ("warn", "Enforced: warns")
    } else {
        ("good", "Enforced: blocks")
    };
    html! { span.badge.(tone) { (standing) } }
}

fn scope(rule: &Rule) -> Markup {
    let types = rule.types();
    let fields = rule.fields();
    html! {
        @if types.is_empty() { "Every type" } @else { (text::inline(&types.join(", "))) }
        @if !fields.is_empty() { ": " (text::inline(&fields.join(", "))) }
        @if !rule.locales().is_empty() { ", in " (text::inline(&rule.locales().join(", "))) }
    }
}

fn members(members: &Map<String, Value>) -> Markup {
    html! {
        @for (name, value) in members {
            " " span.quiet { (text::inline(&name.replace('_', " "))) ": " }
            (text::clipped(&listed(value), 300))
        }
    }
}

fn listed(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(spelled).collect::<Vec<_>>().join(", "),
        _ => spelled(value),
    }
}
