//! The tools that read, try and propose rules, and the rule book as a resource.

use fluentcms_core::entry::Patch;
use fluentcms_core::scope::Power;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Paging;
use super::paging::{Listing, PAGE_BYTES, shorten};
use super::set_names::AsOfSet;
use super::target::Destination;
use super::translations::InLocale;
use super::views::{Backtest, RuleView, Written, first_findings};
use crate::{Context, Hints, Resource, ResourceProvider, Tool, ToolProvider, ToolResult};

pub struct Rules;

impl ToolProvider for Rules {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_rules",
                "List rules",
                "Lists the rules and check types. Checks hold your sets to the `enforced` rules; \
                 follow the others too.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "check_draft",
                "Check a draft",
                "Runs the checks on these values.",
                check_draft,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "propose_rule",
                "Propose a rule",
                "Proposes or revises a rule, and backtests it. One with a `check` needs a passing \
                 and a failing example; one without is advice. {\"retired\": true} ends a rule.",
                propose,
            )
            .hinting(Hints::HARMLESS.but_open_world()),
            Tool::read(
                "compile_rule",
                "Draft a check",
                "Has the site's model draft a `rule` for propose_rule from plain words.",
                compile,
            )
            .hinting(Hints::HARMLESS.but_not_idempotent().but_open_world())
            .needing(Power::Write)
            .needing_a_model(),
        ]
    }
}

impl ResourceProvider for Rules {
    fn resources(&self) -> Vec<Resource> {
        vec![Resource::new(
            "fluentcms://rules",
            "rules",
            "The published rule book, whole.",
            "application/json",
            |context, _| whole_book(context),
        )]
    }
}

/// It has the keys of a list, though it is never paged.
#[derive(Serialize)]
struct RuleBook<'a> {
    total: usize,
    items: Vec<RuleView<'a>>,
    next_cursor: (),
    check_types: Value,
}

async fn whole_book(context: Context) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, None).await?;
    let items: Vec<RuleView> = view
        .rules(None)?
        .into_iter()
        .map(|(rule, version)| RuleView::new(rule, version))
        .collect();
    Ok(json!(RuleBook {
        total: items.len(),
        items,
        next_cursor: (),
        check_types: engine.settings().check_types.describe(),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only the rules for this content type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct RuleListing {
    #[serde(flatten)]
    rules: Listing,
    check_types: Value,
}

async fn list(context: Context, arguments: List) -> ToolResult {
    const BYTES: usize = PAGE_BYTES * 2 / 3;
    const SHORTENED: &str = "The resource fluentcms://rules gives it whole.";
    let offset = arguments.paging.offset()?;
    let (engine, _) = context.site()?;
    let view = arguments.as_of.view(&context).await?;
    let rules = view.rules(arguments.slug.as_deref())?;
    let items = rules
        .iter()
        .skip(offset)
        .map(|(rule, version)| shorten(json!(RuleView::new(rule, *version)), BYTES, SHORTENED));
    let page = arguments.paging.take_from(offset, BYTES, items);
    Ok(json!(RuleListing {
        rules: page.listing(rules.len()),
        check_types: engine.settings().check_types.describe(),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct CheckDraft {
    /// Type slug.
    #[serde(rename = "type")]
    slug: String,
    /// Values by field name.
    values: Map<String, Value>,
    /// An existing entry that the values would update.
    key: Option<String>,
    /// As in create_entry.
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    as_of: AsOfSet,
}

#[derive(Serialize)]
struct DraftChecked {
    findings: Vec<Value>,
    total: usize,
}

async fn check_draft(context: Context, arguments: CheckDraft) -> ToolResult {
    let context = arguments.locale.read(context);
    let (engine, actor) = context.site()?;
    let set = arguments.as_of.read(&context).await?;
    let key = arguments.key.as_deref();
    let patch = Patch {
        values: arguments.values,
        facts: arguments.facts.unwrap_or_default(),
        ..Patch::default()
    };
    let findings = engine
        .check_draft(actor, set.as_deref(), &arguments.slug, key, patch)
        .await?;
    Ok(json!(DraftChecked {
        findings: first_findings(&findings, PAGE_BYTES),
        total: findings.len(),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Propose {
    /// The rule's permanent name.
    #[schemars(example = &"no-hype")]
    key: String,
    /// {text, kind: style|fact|structure, severity?: block|warn, scope?: {types, fields, locales},
    /// check?: {type, settings},
    /// examples?: [{values, passes, before?, facts?, entries?: [{type, key, values}]}]}
    #[schemars(example = json!({"text": "No boasts.", "kind": "style", "scope": {"types": ["page"]},
        "check": {"type": "banned_terms", "settings": {"terms": ["unbeatable"]}},
        "examples": [{"values": {"body": "Unbeatable!"}, "passes": false},
            {"values": {"body": "Good."}, "passes": true}]}))]
    rule: Map<String, Value>,
    /// From list_rules, to change a rule.
    base_version: Option<u32>,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Serialize)]
struct RuleWritten {
    #[serde(flatten)]
    written: Written,
    rule: Value,
    backtest: Backtest,
}

async fn propose(context: Context, arguments: Propose) -> ToolResult {
    const SHORTENED: &str = "list_rules with change_set_id gives more of it.";
    let (context, target) = arguments.target.read(context)?;
    let definition = arguments.rule.into();
    let base_version = arguments.base_version.map(i64::from);
    let (engine, actor) = context.site()?;
    let proposed = engine
        .propose_rule(actor, &target, &arguments.key, definition, base_version)
        .await?;
    let mut rule = RuleView::new(&proposed.tried.rule, proposed.version);
    if actor.scope().hides_content() {
        rule = rule.without_examples();
    }
    Ok(json!(RuleWritten {
        written: Written::new(engine, actor, &proposed.change_set),
        rule: shorten(json!(rule), PAGE_BYTES / 3, SHORTENED),
        backtest: Backtest::new(&proposed.tried.backtest),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Compile {
    /// The rule in plain words.
    text: String,
    /// The content type that it is about.
    #[serde(rename = "type")]
    slug: Option<String>,
}

#[derive(Serialize)]
struct Compiled {
    rule: Value,
    backtest: Backtest,
    next: &'static str,
}

async fn compile(context: Context, Compile { text, slug }: Compile) -> ToolResult {
    let (engine, actor) = context.site()?;
    let tried = engine.compile_rule(actor, &text, slug.as_deref()).await?;
    Ok(json!(Compiled {
        rule: tried.rule.to_json(),
        backtest: Backtest::new(&tried.backtest),
        next: "Nothing is stored. Read the check and its backtest, then call propose_rule.",
    }))
}
