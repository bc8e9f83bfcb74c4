//! Decides which field each column feeds.

use std::collections::HashMap;

use super::Options;
use super::names::{field_names, folded};
use super::options::invalid_option;
use super::table::Table;
use crate::fault::{Fault, clip, suggest, unless_faults};
use crate::schema::{ContentType, Field};

/// The column that an option names.
pub(super) fn find(table: &Table, name: &str, flag: &str, option: &str) -> Result<usize, Fault> {
    let wanted = folded(name);
    let alike: Vec<usize> = (0..table.columns.len())
        .filter(|index| folded(&table.columns[*index]) == wanted)
        .collect();
    let exact = table
        .columns
        .iter()
        .position(|column| column == name.trim());
    exact
        .or(alike.first().copied().filter(|_| alike.len() == 1))
        .ok_or_else(|| {
            let advice = suggest(name, table.columns.iter().map(String::as_str));
            invalid_option(
                option,
                format!(
                    "{flag}: the file has no column `{}`. {advice}",
                    clip(name, 80)
                ),
            )
        })
}

/// For each column, the field that `--map` gives it.
pub(super) fn mapped<'a>(
    table: &Table,
    options: &'a Options,
) -> Result<Vec<Option<&'a str>>, Vec<Fault>> {
    let (mut targets, mut faults) = (vec![None; table.columns.len()], Vec::new());
    for (column, field) in &options.mapping {
        match find(table, column, "--map", "mapping") {
            Ok(index) => targets[index] = Some(field.trim()),
            Err(fault) => faults.push(fault),
        }
    }
    unless_faults(targets, faults)
}

/// For each column, whether `--only` lets it through, by its own name or by that of its field.
pub(super) fn selected(
    table: &Table,
    fields: &[Option<&str>],
    options: &Options,
) -> Result<Vec<bool>, Vec<Fault>> {
    let (mut selected, mut faults) = (vec![options.only.is_none(); fields.len()], Vec::new());
    for name in options.only.iter().flatten() {
        let by_field = fields
            .iter()
            .position(|field| field.is_some_and(|field| field.eq_ignore_ascii_case(name)));
        match by_field.map_or_else(|| find(table, name, "--only", "only"), Ok) {
            Ok(index) => selected[index] = true,
            Err(fault) => faults.push(fault),
        }
    }
    unless_faults(selected, faults)
}

/// How a column names a field. Where two name the same one, the surer wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Mapped,
    Exact,
    AsInferred,
    Alike,
}

pub(super) fn fields_fed<'a>(
    table: &Table,
    content_type: &'a ContentType,
    options: &Options,
) -> Result<Vec<Option<&'a Field>>, Vec<Fault>> {
    let claims = claims(table, content_type, options)?;
    let mut surest = HashMap::<&str, Claim>::new();
    for (claim, field) in claims.iter().flatten() {
        surest
            .entry(&field.name)
            .and_modify(|best| *best = (*best).min(*claim))
            .or_insert(*claim);
    }
    let winner = |(claim, field): (Claim, &'a Field)| {
        (surest[field.name.as_str()] == claim).then_some(field)
    };
    let mut fields: Vec<_> = claims.iter().map(|claim| claim.and_then(winner)).collect();
    let names: Vec<_> = fields
        .iter()
        .map(|field| field.map(|field| field.name.as_str()))
        .collect();
    for (field, is_selected) in fields.iter_mut().zip(selected(table, &names, options)?) {
        *field = field.filter(|_| is_selected);
    }
    let (mut feeders, mut faults) = (HashMap::new(), Vec::new());
    for (column, field) in table
        .columns
        .iter()
        .zip(&fields)
        .filter_map(|(column, field)| Some((column, (*field)?)))
    {
        if let Some(first) = feeders.insert(&field.name, column) {
            let (first, second, field) = (clip(first, 80), clip(column, 80), &field.name);
            let message = format!(
                "The columns `{first}` and `{second}` both feed `{field}`. Choose one with --map."
            );
            faults.push(invalid_option("mapping", message));
        }
    }
    if feeders.is_empty() && table.columns.len() > 1 {
        let advice = suggest(
            "",
            content_type.fields.iter().map(|field| field.name.as_str()),
        );
        let (columns, slug) = (clip(&table.columns.join(", "), 400), &content_type.slug);
        let message = format!(
            "No column ({columns}) feeds a field of `{slug}`. Give --map 'COLUMN=field'. {advice}"
        );
        faults.push(invalid_option("mapping", message));
    }
    unless_faults(fields, faults)
}

type Claims<'a> = Vec<Option<(Claim, &'a Field)>>;

fn claims<'a>(
    table: &Table,
    content_type: &'a ContentType,
    options: &Options,
) -> Result<Claims<'a>, Vec<Fault>> {
    // Fields such as `a_b` and `ab` are alike, and neither is meant more than the other.
    let mut by_folded = HashMap::new();
    for field in &content_type.fields {
        by_folded
            .entry(folded(&field.name))
            .and_modify(|found| *found = None)
            .or_insert(Some(field));
    }
    let alike = |name: &str| by_folded.get(&folded(name)).copied().flatten();
    let mut faults = Vec::new();
    let mut claim = |((column, inferred), target): ((&String, String), Option<&str>)| match target {
        Some(name) => {
            let field = content_type
                .known_field(name)
                .or_else(|fault| alike(name).ok_or(fault));
            let mut refuse = |fault: Fault| {
                faults.push(Fault {
                    message: format!("--map: {}", fault.message),
                    ..fault
                })
            };
            field
                .map(|field| (Claim::Mapped, field))
                .map_err(&mut refuse)
                .ok()
        }
        None => (content_type
            .field(column)
            .map(|field| (Claim::Exact, field)))
        .or_else(|| {
            content_type
                .field(&inferred)
                .map(|field| (Claim::AsInferred, field))
        })
        .or_else(|| alike(column).map(|field| (Claim::Alike, field))),
    };
    let columns = table
        .columns
        .iter()
        .zip(field_names(&table.columns))
        .zip(mapped(table, options)?);
    let claims = columns.map(&mut claim).collect();
    unless_faults(claims, faults)
}
