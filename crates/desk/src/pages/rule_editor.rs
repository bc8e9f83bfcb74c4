//! Writing a rule, and trying it on what is published.

use fluentcms_core::fault::top_field;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::{Code, Fault};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::{PAGE_SIZE, rule_form};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::{changes, text, widgets};
use crate::visit::Visit;

struct Editor {
    control: Control,
    base: Option<i64>,
    /// In the form's shape.
    original: Value,
}

impl Editor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let existing = visit.query.get("key").map(|key| {
            let version = view
                .site()
                .item(&ItemId::Rule(key.into()))
                .map(|published| &published.version);
            version
                .and_then(|version| Some((version.number, json!(version.rule()?.definition))))
                .ok_or_else(|| {
                    Fault::of(
                        Code::RuleNotFound,
                        "There is no such rule. Choose one in the rule book.",
                    )
                })
        });
        let (base, rule) = match (existing.transpose()?, visit.query.get("from")) {
            (Some((version, rule)), _) => (Some(version), rule),
            (None, Some(set)) => (None, lesson_of(visit, set).await?),
            _ if visit.query.raw("kind") == "routing" => (
                None,
                json!({"kind": "routing", "routing": {"then": "review"}}),
            ),
            _ => {
                let texts = view
                    .collections()
                    .flat_map(|each| &each.content_type.fields)
                    .filter(|field| field.leaf().is_some_and(|leaf| leaf.prose().is_some()));
                let values = texts
                    .min_by_key(|field| field.type_name != "markdown")
                    .map(|field| json!({&field.name: null}));
                (
                    None,
                    json!({"kind": "style", "severity": "block", "examples": [{"passes": false, "values": values}, {"passes": true, "values": values}]}),
                )
            }
        };
        let control = rule_form::control(
            view.site(),
            &visit.engine.settings().check_types,
            rule["kind"] == "routing",
        );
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
        tried: Markup,
        faults: &[Fault],
    ) -> PageResult {
        let title = visit
            .query
            .get("key")
            .map_or("New rule".to_owned(), |key| format!("Edit the rule {key}"));
        let buttons = html! {
            @if visit.engine.settings().model.is_some() { button name="then" value="draft" formnovalidate { "Let the model draft a check" } }
            button name="then" value="try" formnovalidate { "Try it" }
        };
        let destination = visit.destination(fields, buttons).await?;
        Ok(visit.page(&title, html! {}, faults, html! {
            (tried)
            form.stack method="post" {
                (form::default_button())
                input type="hidden" name="base" value=[fields.number("base").map(|base| base as i64).or(self.base)];
                div.card.padded.stack {
                    @if self.base.is_none() { (widgets::input(fields, "key", "Key, such as no-hype", "text", true)) }
                    (self.control.render("rule", typed, &faults.iter().map(inside_the_rule).collect::<Vec<_>>()))
                }
                (destination)
            }
            (form::picker(visit.query.raw("set")))
        }))
    }
}

fn inside_the_rule(fault: &Fault) -> Fault {
    Fault {
        path: fault
            .path
            .as_deref()
            .and_then(|path| path.strip_prefix("rule."))
            .map(str::to_owned),
        ..fault.clone()
    }
}

/// A rule in the reviewer's words, whose failing example is what the set wrote and whose passing one is what it replaced.
async fn lesson_of(Visit { engine, actor, .. }: &Visit, id: &str) -> Result<Value, Failure> {
    let review = engine.review(actor, id).await?;
    let reason = match &review.change_set.undone_by {
        Some(undoing) => Some(engine.review(actor, undoing).await?.change_set.rationale),
        None => review
            .change_set
            .decisions
            .iter()
            .rev()
            .find_map(|decision| decision.reason.clone()),
    };
    let mut rule = json!({"text": reason, "kind": "style", "severity": "block"});
    let [before, after] = review.sites();
    let case = review.diffs(0).find_map(|diff| {
        let entry = after.entry(diff.item.entry().filter(|id| !id.is_media())?)?;
        let longest = diff
            .changes
            .iter()
            .max_by_key(|change| change.after.to_string().len())?;
        Some((entry, top_field(&longest.path).to_owned()))
    });
    if let Some((entry, field)) = case {
        let (new, old) = (
            entry.values.get(&field),
            before
                .entry(&entry.id)
                .and_then(|old| old.values.get(&field)),
        );
        let published = old
            .filter(|old| fluentcms_core::field_types::parse_decimal(old).is_some())
            .map(|old| json!({&field: old}));
        rule["scope"] = json!({"types": [entry.id.content_type], "fields": [field]});
        rule["examples"] = json!([{"passes": false, "values": {&field: new}, "before": published}, {"passes": true, "values": {&field: old}, "before": published}]);
    }
    Ok(rule)
}

fn backtest(findings: &[Finding]) -> Markup {
    let failing = findings.chunk_by(|a, b| a.item == b.item).count();
    html! {
        p.notice.good[failing == 0] role="status" { "Its examples behave. " (text::count(failing, "published entry", "published entries")) " would fail it." }
        @if failing > 0 { div.card.findings { @for finding in findings.iter().take(PAGE_SIZE) { (changes::finding(finding, true)) } } }
    }
}

pub async fn show(visit: Visit) -> PageResult {
    let editor = Editor::open(&visit).await?;
    editor
        .page(
            &visit,
            &Fields::default(),
            &editor.control.typed(&editor.original),
            html! {},
            &[],
        )
        .await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let (editor, Visit { engine, actor, .. }) = (Editor::open(&visit).await?, &visit);
    let (mut typed, mut faults) = (editor.control.sent(&fields, "rule"), Vec::new());
    let rule = rule_form::from_form(editor.control.value(
        &typed,
        &editor.original,
        "rule",
        &mut faults,
    ));
    let key = visit.query.get("key").or(fields.get("key"));
    let tried = match fields.get("then").filter(|_| faults.is_empty()) {
        None => Ok(html! {}),
        Some("try") => engine
            .try_rule(actor, key.unwrap_or("new"), rule)
            .await
            .map(|tried| backtest(&tried.backtest)),
        Some("draft") => engine
            .compile_rule(
                actor,
                rule["text"].as_str().unwrap_or_default(),
                rule["scope"]["types"][0].as_str(),
            )
            .await
            .map(|tried| {
                typed = editor
                    .control
                    .typed(&rule_form::to_form(json!(tried.rule.definition)));
                backtest(&tried.backtest)
            }),
        Some(_) => {
            let (key, base) = (
                key.unwrap_or_default(),
                fields.number("base").map(|base| base as i64),
            );
            match engine
                .propose_rule(
                    actor,
                    &visit.target(&fields, &format!("Propose the rule {key}")),
                    key,
                    rule,
                    base,
                )
                .await
            {
                Ok(proposed) => {
                    return visit
                        .conclude(&fields, Some(proposed.change_set), "/rules")
                        .await;
                }
                Err(error) => Err(error),
            }
        }
    };
    let tried = tried
        .map_err(|error| faults = error.into_faults())
        .unwrap_or_default();
    editor.page(&visit, &fields, &typed, tried, &faults).await
}
