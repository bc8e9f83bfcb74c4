//! Finds the rules that a set would leave naming something that is not there.

use super::Rule;
use crate::Code;
use crate::fault::{Fault, suggest};
use crate::finding::Finding;
use crate::hidden::REDIRECT;
use crate::item::ItemId;
use crate::proposal::Proposal;
use crate::renames::Renames;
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
        let changes_locales = proposal.before.locales() != proposal.after.locales();
        if !is_written && !changes_schema && !changes_locales {
            continue;
        }
        let cause = missing(rule, &proposal.after);
        let Some(cause) = cause.or_else(|| left_behind(rule, proposal, is_written)) else {
            continue;
        };
        let message = format!("The rule names {cause} Correct or retire it in this set.");
        findings.push(Finding {
            rule: Some(rule.key.to_string()),
            ..Finding::blocking(&item, Fault::of(Code::RuleOutdated, message))
        });
    }
    findings
}

fn types_of<'a>(rule: &Rule, site: &'a Snapshot) -> Vec<&'a ContentType> {
    let names_redirects = rule.types().iter().any(|slug| slug == REDIRECT);
    site.collections()
        .chain(site.collection(REDIRECT).filter(|_| names_redirects))
        .map(|collection| &*collection.content_type)
        .filter(|content_type| rule.covers(&content_type.slug))
        .collect()
}

/// The first type, locale or field in the rule's scope that the site lacks.
fn missing(rule: &Rule, site: &Snapshot) -> Option<String> {
    for slug in rule.types() {
        if site.known_collection(slug).is_err() {
            return Some(format!("the type `{slug}`, which would not exist."));
        }
    }
    if let Some(code) = rule
        .locales()
        .iter()
        .find(|code| site.locales().find(code).is_none())
    {
        return Some(format!(
            "the locale `{code}`, which the site would not have."
        ));
    }
    let known: Vec<&str> = types_of(rule, site)
        .into_iter()
        .flat_map(|content_type| &content_type.fields)
        .map(|field| field.name.as_str())
        .collect();
    let name = rule
        .fields()
        .iter()
        .find(|name| !known.contains(&name.as_str()))?;
    let advice = suggest(name, known);
    Some(format!(
        "the field `{name}`, which no type in its scope would have. {advice}"
    ))
}

/// The first field that the rule names and that the set renames or removes, in the types that the
/// rule is about.
fn left_behind(rule: &Rule, proposal: &Proposal, is_written: bool) -> Option<String> {
    let mut names = rule.names();
    let mut old_types = types_of(rule, &proposal.before);
    // An expression that names types is taken to be about those alone.
    let names_types = old_types.iter().any(|old| names.contains(&*old.slug));
    if names_types {
        old_types.retain(|old| names.contains(&*old.slug));
    }
    let is_general = !names_types && rule.types().is_empty();
    names.extend(rule.fields().iter().cloned());

    let new_types = types_of(rule, &proposal.after);
    for old in old_types {
        let slug = &old.slug;
        let Some(new) = proposal.after.content_type(slug) else {
            continue;
        };
        if !is_written
            && let Some(old) = proposal.before.content_type(slug)
            && let Some((path, new_name)) = rule.renamed_inside(&Renames::of(old, new), old)
        {
            return Some(renamed(&path, slug, &new_name));
        }
        for field in &old.fields {
            let name = &field.name;
            if !names.contains(name) {
                continue;
            }
            // Another field may have taken the old name, so only ids can tell.
            if !is_written
                && let Some(later) = new.field_by_id(&field.id)
                && later.name != *name
            {
                return Some(renamed(name, slug, &later.name));
            }
            if new.field(name).is_some() {
                continue;
            }
            let is_elsewhere = new_types.iter().any(|other| other.field(name).is_some());
            if is_elsewhere && is_written {
                continue;
            }
            if let Some(later) = new.field_by_id(&field.id) {
                // A rule that has been rewritten may keep the word as text, or for another field.
                if is_written && !rule.may_mean_field(name) {
                    continue;
                }
                return Some(renamed(name, slug, &later.name));
            }
            if !(is_elsewhere && is_general) {
                return Some(format!("`{name}` of `{slug}`, which this set removes."));
            }
        }
    }
    None
}

fn renamed(name: &str, slug: &str, new_name: &str) -> String {
    format!("`{name}` of `{slug}`, which this set renames to `{new_name}`.")
}
