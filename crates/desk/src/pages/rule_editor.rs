//! Writing a rule, and trying it on what is published.

use fluentcms_core::item::ItemId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::{rule_form, rule_seeds, rule_trial};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::widgets;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let editor = RuleEditor::open(&visit).await?;
    let typed = editor.control.typed(&editor.original);
    editor
        .page(&visit, &Fields::default(), &typed, html! {}, &[])
        .await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = RuleEditor::open(&visit).await?;
    let mut typed = editor.control.sent(&fields, "rule");
    let mut faults = Vec::new();
    let rule = editor
        .control
        .value(&typed, &editor.original, "rule", &mut faults);
    if !faults.is_empty() || !fields.has("then") {
        return editor
            .page(&visit, &fields, &typed, html! {}, &faults)
            .await;
    }

    let Visit { engine, actor, .. } = &visit;
    let rule = rule_form::from_form(rule);
    let key = visit.query.get("key").or(fields.get("key"));
    let tried = match fields.get("then") {
        Some("try") => rule_trial::report(&visit, key.unwrap_or("new"), rule).await,
        Some("draft") => {
            let text = rule["text"].as_str().unwrap_or_default();
            let slug = rule["scope"]["types"][0].as_str();
            let drafted = engine.compile_rule(actor, text, slug).await;
            if let Ok(drafted) = &drafted {
                let rule = rule_form::to_form(json!(drafted.rule.definition));
                typed = editor.control.typed(&rule);
            }
            drafted.map(|_| html! {})
        }
        _ => {
            let key = key.unwrap_or_default();
            let base = fields.serial("base");
            let target = visit.target(&fields, &format!("Propose the rule {key}"));
            match engine.propose_rule(actor, &target, key, rule, base).await {
                Ok(proposed) => {
                    return visit
                        .conclude(&fields, Some(proposed.change_set), "/rules")
                        .await;
                }
                Err(error) => Err(error),
            }
        }
    };
    let (report, faults) = match tried {
        Ok(report) => (report, Vec::new()),
        Err(error) => (html! {}, error.into_faults()),
    };
    editor.page(&visit, &fields, &typed, report, &faults).await
}

struct RuleEditor {
    control: Control,
    /// The present version; absent for a new rule.
    base: Option<i64>,
    /// In the form's shape.
    original: Value,
}

impl RuleEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let mut base = None;
        let rule = if let Some(key) = visit.query.get("key") {
            let (version, rule) = existing_rule(view.site(), key).ok_or_else(no_such_rule)?;
            base = Some(version);
            rule
        } else if let Some(set) = visit.query.get("from") {
            rule_seeds::lesson_of(visit, set).await?
        } else if visit.query.raw("kind") == "routing" {
            rule_seeds::routing_rule()
        } else {
            rule_seeds::content_rule(&view)
        };
        let control = if rule["kind"] == "routing" {
            rule_form::for_routing_rule(view.site())
        } else {
            rule_form::for_content_rule(view.site(), &visit.engine.settings().check_types)
        };
        Ok(Self {
            control,
            base,
            original: rule_form::to_form(rule),
        })
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        report: Markup,
        faults: &[Fault],
    ) -> PageResult {
        let title = match visit.query.get("key") {
            Some(key) => format!("Edit the rule {key}"),
            None => "New rule".to_owned(),
        };
        let buttons = html! {
            @if visit.engine.settings().model.is_some() {
                button name="then" value="draft" formnovalidate { "Let the model draft a check" }
            }
            button name="then" value="try" formnovalidate { "Try it" }
        };
        let destination = visit.destination(fields, buttons).await?;
        let inner_faults: Vec<Fault> = faults.iter().map(inside_the_rule).collect();
        let body = html! {
            (report)
            form.stack method="post" {
                (form::default_button())
                input type="hidden" name="base" value=[fields.serial("base").or(self.base)];
                div.card.padded.stack {
                    @if self.base.is_none() {
                        (widgets::input(fields, "key", "Key, such as no-hype", "text", true))
                    }
                    (self.control.render("rule", typed, &inner_faults))
                }
                (destination)
            }
            (form::picker(visit.query.raw("set")))
        };
        Ok(visit.page(&title, html! {}, faults, body))
    }
}

/// Its version and definition.
fn existing_rule(site: &Snapshot, key: &str) -> Option<(i64, Value)> {
    let version = &site.item(&ItemId::Rule(key.into()))?.version;
    Some((version.number, json!(version.rule()?.definition)))
}

fn no_such_rule() -> Fault {
    Fault::of(
        Code::RuleNotFound,
        "There is no such rule. Choose one in the rule book.",
    )
}

fn inside_the_rule(fault: &Fault) -> Fault {
    let path = fault
        .path
        .as_deref()
        .and_then(|path| path.strip_prefix("rule."));
    Fault {
        path: path.map(str::to_owned),
        ..fault.clone()
    }
}
