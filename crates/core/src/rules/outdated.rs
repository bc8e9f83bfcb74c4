//! Finds the rules that a set would leave naming something that is not there.

use super::Rule;
use crate::Code;
use crate::fault::{Fault, suggest};
use crate::finding::Finding;
use crate::item::ItemId;
use crate::proposal::Proposal;
use crate::schema::ContentType;
use crate::snapshot::Snapshot;

pub(crate) fn outdated(proposal: &Proposal) -> Vec<Finding> {
    let changes_schema = proposal
        .effects
        .iter()
        .any(|effect| matches!(effect.item, ItemId::Schema(_)));
    let mut findings = Vec::new();
    for (rule, version) in proposal.after.rules() {
        let item = ItemId::Rule(rule.key.clone());
        let is_written = proposal
            .before
            .item(&item)
            .is_none_or(|before| before.version.number != version);
        if is_written || changes_schema {
            let causes = missing(rule, &proposal.after)
                .into_iter()
                .chain(left_behind(rule, proposal, is_written));
            findings.extend(causes.take(1).map(|cause| {
                let message = format!("The rule names {cause} Correct or retire it in this set.");
                Finding {
                    rule: Some(rule.key.to_string()),
                    ..Finding::blocking(&item, Fault::of(Code::RuleOutdated, message))
                }
            }));
        }
    }
    findings
}

fn types_of<'a>(rule: &'a Rule, site: &'a Snapshot) -> impl Iterator<Item = &'a ContentType> {
    site.collections()
        .map(|collection| &*collection.content_type)
        .filter(|each| rule.covers(&each.slug))
}

fn missing(rule: &Rule, site: &Snapshot) -> Vec<String> {
    let types = rule
        .types()
        .iter()
        .filter(|slug| site.content_type(slug).is_none());
    let names = || {
        types_of(rule, site)
            .flat_map(|each| &each.fields)
            .map(|field| field.name.as_str())
    };
    let fields = rule
        .fields()
        .iter()
        .filter(|name| names().all(|each| each != *name));
    types
        .map(|slug| format!("the type `{slug}`, which would not exist."))
        .chain(fields.map(|name| {
            format!(
                "the field `{name}`, which no type in its scope would have. {}",
                suggest(name, names())
            )
        }))
        .collect()
}

/// The fields that the rule names and that the set renames or removes, in the types that the rule is about.
fn left_behind(rule: &Rule, proposal: &Proposal, is_written: bool) -> Vec<String> {
    let mut names = rule.names();
    // An expression that names types is taken to be about those alone.
    let named_types: Vec<&ContentType> = types_of(rule, &proposal.before)
        .filter(|each| names.contains(&*each.slug))
        .collect();
    let is_general = named_types.is_empty() && rule.types().is_empty();
    let types = if named_types.is_empty() {
        types_of(rule, &proposal.before).collect()
    } else {
        named_types
    };
    names.extend(rule.fields().iter().cloned());
    let mut causes = Vec::new();
    for (old, new) in types
        .into_iter()
        .filter_map(|old| Some((old, proposal.after.content_type(&old.slug)?)))
    {
        for field in old
            .fields
            .iter()
            .filter(|field| names.contains(&field.name) && new.field(&field.name).is_none())
        {
            let is_elsewhere =
                types_of(rule, &proposal.after).any(|each| each.field(&field.name).is_some());
            let (name, slug) = (&field.name, &old.slug);
            match new.field_by_id(&field.id) {
                _ if is_elsewhere && is_written => {}
                Some(renamed) => causes.push(format!(
                    "`{name}` of `{slug}`, which this set renames to `{}`.",
                    renamed.name
                )),
                None if is_elsewhere && is_general => {}
                None => causes.push(format!("`{name}` of `{slug}`, which this set removes.")),
            }
        }
    }
    causes
}
