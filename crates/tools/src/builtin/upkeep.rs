//! Finding, changing and auditing what exists, without retyping it.

use std::collections::BTreeMap;

use fluentcms_core::editing::TextSearch;
use fluentcms_engine::{Audited, EntriesUpdate, Matches, Selection};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Paging;
use super::entry_reads::field_names;
use super::paging::{Listing, PAGE_BYTES};
use super::rewritten::RewrittenView;
use super::set_names::AsOfSet;
use super::target::Rehearsable;
use super::translations::InLocale;
use super::views::advised_finding;
use crate::{Code, Context, Fault, Hints, Tool, ToolProvider, ToolResult};

/// These lists are read for a sample and a total, more than for every item.
const SAMPLE: u32 = 20;

pub struct Upkeep;

impl ToolProvider for Upkeep {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "find_text",
                "Find text",
                "Finds text as stored, with totals. It skips {{…}} and link targets \
                 unless `find` names them, with a / : # { or a host.",
                find,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "replace_text",
                "Replace text",
                "Replaces what find_text finds, all or none. It saves retyping prose.",
                replace,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_entries",
                "Update by filter",
                "Sets or computes fields, all or none: in every entry, unless keys or a filter \
                 choose.",
                update,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "audit_site",
                "Audit site",
                "Gives what the rules, or a trial rule, find in published entries.",
                audit,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// The text.
    find: String,
    /// `find` is a regex.
    regex: Option<bool>,
    /// Else any case matches.
    match_case: Option<bool>,
    /// Not inside longer words.
    whole_word: Option<bool>,
    /// Only this type.
    #[serde(rename = "type")]
    slug: Option<String>,
    /// Such as seo.title.
    fields: Option<Vec<String>>,
    #[serde(flatten)]
    choice: Choice,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    /// Only these entries.
    keys: Option<Vec<String>>,
    /// As in list_entries.
    filter: Option<Map<String, Value>>,
}

impl Choice {
    fn among(self, slug: Option<String>) -> Selection {
        let mut selection = Selection::default();
        selection.slug = slug;
        selection.keys = self.keys;
        selection.filter = json!(self.filter.filter(|filter| !filter.is_empty()));
        selection
    }
}

impl Search {
    fn read(self) -> (Selection, TextSearch) {
        let mut search = TextSearch::default();
        search.find = self.find;
        search.regex = self.regex == Some(true);
        search.match_case = self.match_case == Some(true);
        search.whole_word = self.whole_word == Some(true);
        let fields = self.fields.unwrap_or_default();
        search.fields = field_names(&fields)
            .into_iter()
            .map(str::to_owned)
            .collect();
        (self.choice.among(self.slug), search)
    }
}

#[derive(Serialize)]
struct MatchesView {
    /// The commonest of the texts that matched, each with its count.
    matched: Map<String, Value>,
    /// How many matches are of other texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    other_matches: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_in_links: Option<usize>,
}

impl MatchesView {
    fn new(matches: Matches) -> Self {
        let listed: usize = matches.spellings.iter().map(|(_, count)| count).sum();
        let spellings = matches.spellings.into_iter();
        Self {
            other_matches: (matches.total > listed).then(|| matches.total - listed),
            matched: spellings
                .map(|(text, count)| (text, count.into()))
                .collect(),
            skipped_in_links: (matches.skipped > 0).then_some(matches.skipped),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Find {
    #[serde(flatten)]
    search: Search,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    listing: Listing,
    entries: usize,
    #[serde(flatten)]
    matches: MatchesView,
}

async fn find(context: Context, arguments: Find) -> ToolResult {
    let context = arguments.locale.read(context);
    let paging = arguments.paging.or_limit(SAMPLE);
    let window = paging.window()?;
    let (selection, search) = arguments.search.read();
    let view = arguments.as_of.view(&context).await?;
    let found = view.find_text(selection, search, window.clone()).await?;
    let items = found.places.iter().map(|place| {
        json!({
            "type": place.id.content_type,
            "key": place.id.key,
            "path": place.path,
            "context": place.context.concat(),
        })
    });
    Ok(json!(Found {
        listing: paging
            .take_from(window.start, PAGE_BYTES, items)
            .listing(found.matches.total),
        entries: found.entries,
        matches: MatchesView::new(found.matches),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Replace {
    #[serde(flatten)]
    search: Search,
    /// Written as given, whatever the match's case. With regex, ${1} is a group and $$ a dollar.
    replace: String,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Rehearsable,
}

#[derive(Serialize)]
struct Replaced {
    #[serde(flatten)]
    rewritten: RewrittenView,
    #[serde(flatten)]
    matches: MatchesView,
}

async fn replace(context: Context, arguments: Replace) -> ToolResult {
    let context = arguments.locale.read(context);
    let (context, target, mode) = arguments.target.read(context).await?;
    let (selection, search) = arguments.search.read();
    let (engine, actor) = context.site()?;
    let replaced = engine
        .replace_text(actor, &target, selection, search, arguments.replace, mode)
        .await?;
    Ok(json!(Replaced {
        rewritten: RewrittenView::new(engine, actor, &replaced.rewritten, mode),
        matches: MatchesView::new(replaced.matches),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// Type slug.
    #[serde(rename = "type")]
    slug: String,
    #[serde(flatten)]
    choice: Choice,
    /// The same for each; null clears.
    values: Option<Map<String, Value>>,
    /// By field, CEL over `entry` and `key`, with round, split, join, replace, trim, map and
    /// filter. has(entry.x) tests for an empty field.
    #[schemars(example = json!({"price": "round(entry.price * 1.1, 2)"}))]
    compute: Option<BTreeMap<String, String>>,
    /// As in update_entry.
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Rehearsable,
}

async fn update(context: Context, arguments: Update) -> ToolResult {
    let context = arguments.locale.read(context);
    let mut update = EntriesUpdate::default();
    update.patch.values = arguments.values.unwrap_or_default();
    update.patch.facts = arguments.facts.unwrap_or_default();
    update.compute = arguments.compute.unwrap_or_default();
    if update.patch.values.is_empty() && update.patch.facts.is_empty() && update.compute.is_empty()
    {
        let message = "Say what changes: add `values`, `compute` or `facts`.";
        return Err(Fault::of(Code::ArgumentMissing, message)
            .at("values")
            .into());
    }
    let (context, target, mode) = arguments.target.read(context).await?;
    let selection = arguments.choice.among(Some(arguments.slug));
    let (engine, actor) = context.site()?;
    let rewritten = engine
        .update_entries(actor, &target, selection, update, mode)
        .await?;
    Ok(json!(RewrittenView::new(engine, actor, &rewritten, mode)))
}

#[derive(Deserialize, JsonSchema)]
struct Audit {
    /// A trial rule, as in propose_rule. It needs only `check`, and perhaps `scope`.
    rule: Option<Map<String, Value>>,
    /// Only this published rule.
    rule_key: Option<String>,
    /// Only this type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct AuditView {
    #[serde(flatten)]
    listing: Listing,
    entries: usize,
    by_rule: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_judged: Vec<String>,
}

async fn audit(context: Context, arguments: Audit) -> ToolResult {
    let audited = match (arguments.rule, arguments.rule_key) {
        (None, None) => Audited::RuleBook,
        (None, Some(key)) => Audited::Rule(key),
        (Some(rule), None) => Audited::Trial(rule),
        (Some(_), Some(_)) => {
            let message = "Give `rule` or `rule_key`, not both.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("rule_key")
                .into());
        }
    };
    let paging = arguments.paging.or_limit(SAMPLE);
    let window = paging.window()?;
    let (engine, actor) = context.site()?;
    let audit = engine
        .audit_site(actor, audited, arguments.slug, window.clone())
        .await?;
    let findings = audit.findings.iter().map(advised_finding);
    Ok(json!(AuditView {
        listing: paging
            .take_from(window.start, PAGE_BYTES, findings)
            .listing(audit.total),
        entries: audit.entries,
        by_rule: audit.by_rule,
        not_judged: audit.not_judged,
    }))
}
