use fluentcms_core::entry::Patch;
use fluentcms_core::scope::{DeniedField, Power};
use fluentcms_engine::ProposedRule;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::{Paging, TargetArguments, shapes};
use crate::{Context, Resource, ResourceProvider, Tool, ToolProvider, ToolResult};

pub struct Rules;

impl ToolProvider for Rules {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_rules",
                "List the rules",
                "Lists the rule book. Checks hold your sets to the `enforced` rules; follow the others too. Also gives the \
                 check types, for writing a rule. To obey them, get_schema_document is enough.",
                list,
            ),
            Tool::read(
                "check_draft",
                "Check a draft",
                "Tells what the schema and the rules would find in these values. It stores nothing.",
                check_draft,
            ),
            Tool::write(
                "propose_rule",
                "Propose a rule",
                "Proposes a rule or a new version of one, and backtests it on the published entries. One with a `check` \
                 needs a passing and a failing example; one without is advice. {\"retired\": true} ends a rule.",
                propose,
            ),
            Tool::read(
                "compile_rule",
                "Draft a rule's check",
                "Has the site's model, if there is one, draft a check and examples for a rule in plain words. Pass the \
                 `rule` that it gives to propose_rule.",
                compile,
            )
            .needing(Power::Write),
            Tool::read(
                "get_my_access",
                "Read your access",
                "Gives your scopes, your caps and what is left of them.",
                access,
            ),
        ]
    }
}

impl ResourceProvider for Rules {
    fn resources(&self) -> Vec<Resource> {
        let description = "The published rule book, whole.";
        vec![Resource::new(
            "fluentcms://rules",
            "rules",
            description,
            "application/json",
            |context, _| whole_book(context),
        )]
    }
}

async fn whole_book(context: Context) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, None).await?;
    let items: Vec<Value> = view
        .rules(None)?
        .into_iter()
        .map(|(rule, version)| shapes::rule(rule, version))
        .collect();
    Ok(
        json!({"total": items.len(), "items": items, "next_cursor": null, "check_types": engine.settings().check_types.describe()}),
    )
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only the rules for this content type.
    #[serde(rename = "type")]
    slug: Option<String>,
    /// Read the rule book as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    context: Context,
    List {
        slug,
        change_set_id,
        paging,
    }: List,
) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let (rules, bytes) = (view.rules(slug.as_deref())?, PAGE_BYTES * 2 / 3);
    let whole = "The resource fluentcms://rules gives it whole.";
    let items = rules
        .iter()
        .skip(offset)
        .map(|(rule, version)| shorten(shapes::rule(rule, *version), bytes, whole));
    let mut reply = paging
        .take_from(offset, bytes, items)
        .into_json("items", rules.len());
    reply["check_types"] = engine.settings().check_types.describe();
    Ok(reply)
}

#[derive(Deserialize, JsonSchema)]
struct CheckDraft {
    /// The content type's slug.
    #[serde(rename = "type")]
    slug: String,
    /// Values by field name.
    values: Map<String, Value>,
    /// An existing entry that the values would update.
    key: Option<String>,
    /// As in create_entry.
    facts: Option<Map<String, Value>>,
    /// Check it on the site as this set would leave it.
    change_set_id: Option<String>,
}

async fn check_draft(
    context: Context,
    CheckDraft {
        slug,
        values,
        key,
        facts,
        change_set_id,
    }: CheckDraft,
) -> ToolResult {
    let (engine, actor) = context.site()?;
    let patch = Patch {
        values,
        facts: facts.unwrap_or_default(),
        ..Patch::default()
    };
    let findings = engine
        .check_draft(
            actor,
            change_set_id.as_deref(),
            &slug,
            key.as_deref(),
            patch,
        )
        .await?;
    Ok(json!({"findings": shapes::first_findings(&findings, PAGE_BYTES), "total": findings.len()}))
}

#[derive(Deserialize, JsonSchema)]
struct Propose {
    /// The rule's permanent name.
    #[schemars(example = &"no-hype")]
    key: String,
    /// {text, kind: style|fact|structure, severity?: block|warn, scope?: {types, fields}, check?: {type, settings},
    /// examples?: [{values, passes, before?, facts?, entries?: [{type, key, values}]}]}
    #[schemars(example = json!({"text": "No boasts.", "kind": "style", "scope": {"types": ["page"]},
        "check": {"type": "banned_terms", "settings": {"terms": ["unbeatable"]}},
        "examples": [{"values": {"body": "Unbeatable!"}, "passes": false}, {"values": {"body": "Good."}, "passes": true}]}))]
    rule: Map<String, Value>,
    /// The `version` that list_rules gave, when changing a rule.
    base_version: Option<u32>,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn propose(
    context: Context,
    Propose {
        key,
        rule,
        base_version,
        target,
    }: Propose,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let ProposedRule {
        change_set,
        version,
        tried,
    } = engine
        .propose_rule(
            actor,
            &target,
            &key,
            rule.into(),
            base_version.map(i64::from),
        )
        .await?;
    let mut rule = shapes::rule(&tried.rule, version);
    if actor.scope().hides_content() {
        rule.as_object_mut()
            .map(|rule| rule.shift_remove("examples"));
    }
    let rule = shorten(
        rule,
        PAGE_BYTES / 3,
        "list_rules with change_set_id gives more of it.",
    );
    Ok(shapes::written(
        engine,
        actor,
        &change_set,
        json!({"rule": rule, "backtest": shapes::backtest(&tried.backtest)}),
    ))
}

#[derive(Deserialize, JsonSchema)]
struct Compile {
    /// The rule in plain words.
    text: String,
    /// The content type that it is about.
    #[serde(rename = "type")]
    slug: Option<String>,
}

async fn compile(context: Context, Compile { text, slug }: Compile) -> ToolResult {
    let (engine, actor) = context.site()?;
    let tried = engine.compile_rule(actor, &text, slug.as_deref()).await?;
    Ok(
        json!({"rule": tried.rule.definition, "backtest": shapes::backtest(&tried.backtest),
        "next": "Nothing is stored. Read the check and its backtest, then call propose_rule."}),
    )
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

async fn access(context: Context, _: Nothing) -> ToolResult {
    let (engine, actor) = context.site()?;
    let scope = actor.scope();
    let site = engine.published().await?;
    let as_named_now = |denied: &DeniedField| {
        let field = site
            .content_type(&denied.slug)
            .and_then(|content_type| content_type.field_by_id(&denied.id));
        format!(
            "{}.{}",
            denied.slug,
            field.map_or(&denied.name, |field| &field.name)
        )
    };
    let denied: Vec<String> = scope.deny_fields.iter().map(as_named_now).collect();
    let mut reply = json!({"agent": null, "scopes": scope, "caps": null, "remaining": null});
    reply["scopes"]["deny_fields"] = json!(denied);
    if let Some(agent) = actor.agent() {
        reply["agent"] =
            json!({"id": agent.id, "name": agent.name, "expires_at": agent.expires_at});
        reply["caps"] = json!(agent.policy);
        reply["caps"]
            .as_object_mut()
            .map(|caps| caps.shift_remove("scopes"));
        reply["remaining"] = json!(engine.remaining(agent).await?);
    }
    Ok(reply)
}
