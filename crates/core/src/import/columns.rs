//! Decides which field each column feeds.

use std::collections::HashMap;

use super::names::{field_names, folded};
use super::options::invalid_option;
use super::table::Table;
use super::{Options, group};
use crate::fault::{Fault, clip, suggest, unless_faults};
use crate::schema::{ContentType, Field};

/// The column that an option names.
pub(super) fn find(table: &Table, name: &str, flag: &str, option: &str) -> Result<usize, Fault> {
    let columns = &table.columns;
    if let Some(exact) = columns.iter().position(|column| column == name.trim()) {
        return Ok(exact);
    }
    let wanted = folded(name);
    let alike: Vec<usize> = (0..columns.len())
        .filter(|index| folded(&columns[*index]) == wanted)
        .collect();
    if let [only] = alike[..] {
        return Ok(only);
    }
    let advice = suggest(name, columns.iter().map(String::as_str));
    let message = format!(
        "{flag}: the file has no column `{}`. {advice}",
        clip(name, 80)
    );
    Err(invalid_option(option, message))
}

/// For each column, the field that `--map` gives it.
pub(super) fn mapped<'a>(
    table: &Table,
    options: &'a Options,
) -> Result<Vec<Option<&'a str>>, Vec<Fault>> {
    let mut targets = vec![None; table.columns.len()];
    let mut faults = Vec::new();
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
    let mut selected = vec![options.only.is_none(); fields.len()];
    let mut faults = Vec::new();
    for name in options.only.iter().flatten() {
        let mut is_a_field = false;
        for (index, field) in fields.iter().enumerate() {
            if field.is_some_and(|field| is_or_lies_in(field, name)) {
                selected[index] = true;
                is_a_field = true;
            }
        }
        if is_a_field {
            continue;
        }
        match find(table, name, "--only", "only") {
            Ok(index) => selected[index] = true,
            Err(fault) => faults.push(fault),
        }
    }
    unless_faults(selected, faults)
}

fn is_or_lies_in(field: &str, name: &str) -> bool {
    let list = group::split_path(field).map(|(list, _)| list);
    field.eq_ignore_ascii_case(name) || list.is_some_and(|list| list.eq_ignore_ascii_case(name))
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
    let mut fields = surest(&claims(table, content_type, options)?);
    let names: Vec<_> = fields
        .iter()
        .map(|field| field.map(|field| field.name.as_str()))
        .collect();
    for (field, is_selected) in fields.iter_mut().zip(selected(table, &names, options)?) {
        if !is_selected {
            *field = None;
        }
    }
    if table.columns.len() > 1 && fields.iter().all(Option::is_none) {
        return Err(nothing_fed(table, content_type).into());
    }
    let faults = fed_twice(table, &fields);
    unless_faults(fields, faults)
}

/// For each column, the field that it claims, unless another has a surer claim to it.
fn surest<'a>(claims: &Claims<'a>) -> Vec<Option<&'a Field>> {
    let mut surest = HashMap::<&str, Claim>::new();
    for &(claim, field) in claims.iter().flatten() {
        let best = surest.entry(&field.name).or_insert(claim);
        *best = claim.min(*best);
    }
    let mut fields = Vec::new();
    for claimed in claims {
        fields.push(match *claimed {
            Some((claim, field)) if claim == surest[field.name.as_str()] => Some(field),
            _ => None,
        });
    }
    fields
}

fn nothing_fed(table: &Table, content_type: &ContentType) -> Fault {
    let names = content_type.fields.iter().map(|field| field.name.as_str());
    let advice = suggest("", names);
    let columns = clip(&table.columns.join(", "), 400);
    let slug = &content_type.slug;
    let message = format!(
        "No column ({columns}) feeds a field of `{slug}`. Give --map 'COLUMN=field'. {advice}"
    );
    invalid_option("mapping", message)
}

fn fed_twice(table: &Table, fields: &[Option<&Field>]) -> Vec<Fault> {
    let mut feeders = HashMap::new();
    let mut faults = Vec::new();
    for (column, field) in table.columns.iter().zip(fields) {
        if let Some(field) = field
            && let Some(earlier) = feeders.insert(&field.name, column)
        {
            let message = format!(
                "The columns `{}` and `{}` both feed `{}`. Choose one with --map.",
                clip(earlier, 80),
                clip(column, 80),
                field.name
            );
            faults.push(invalid_option("mapping", message));
        }
    }
    faults
}

/// One for each column.
type Claims<'a> = Vec<Option<(Claim, &'a Field)>>;

fn claims<'a>(
    table: &Table,
    content_type: &'a ContentType,
    options: &Options,
) -> Result<Claims<'a>, Vec<Fault>> {
    let fields = FieldsByName::of(content_type);
    let inferred = field_names(&table.columns);
    let mut claims = Vec::new();
    let mut faults = Vec::new();
    for (index, target) in mapped(table, options)?.into_iter().enumerate() {
        let Some(name) = target else {
            match fields.claimed_by(&table.columns[index], &inferred[index]) {
                Ok(claim) => claims.push(claim),
                Err(fault) => faults.push(fault),
            }
            continue;
        };
        match fields.mapped(name) {
            Ok(field) => claims.push(Some((Claim::Mapped, field))),
            Err(fault) => faults.push(Fault {
                message: format!("--map: {}", fault.message),
                ..fault
            }),
        }
    }
    unless_faults(claims, faults)
}

struct FieldsByName<'a> {
    content_type: &'a ContentType,
    /// `None` for fields such as `a_b` and `ab`, of which neither is meant more than the other.
    by_folded: HashMap<String, Option<&'a Field>>,
    /// Where rows are grouped, the fields of the items: by their own names, and by those after the
    /// list's, such as `variantprice`.
    members: HashMap<String, Option<&'a Field>>,
}

fn add_name<'a>(names: &mut HashMap<String, Option<&'a Field>>, name: String, field: &'a Field) {
    names
        .entry(name)
        .and_modify(|found| *found = None)
        .or_insert(Some(field));
}

impl<'a> FieldsByName<'a> {
    fn of(content_type: &'a ContentType) -> Self {
        let mut by_folded = HashMap::new();
        let mut members = HashMap::new();
        for field in &content_type.fields {
            add_name(&mut by_folded, folded(&field.name), field);
            if let Some((list, member)) = group::split_path(&field.name) {
                add_name(&mut members, folded(member), field);
                add_name(&mut members, group::singular(list) + &folded(member), field);
            }
        }
        Self {
            content_type,
            by_folded,
            members,
        }
    }

    fn member(&self, name: &str) -> Option<&'a Field> {
        *self.members.get(&folded(name))?
    }

    fn alike(&self, name: &str) -> Option<&'a Field> {
        *self.by_folded.get(&folded(name))?
    }

    fn mapped(&self, name: &str) -> Result<&'a Field, Fault> {
        self.content_type
            .known_field(name)
            .or_else(|fault| self.alike(name).or(self.member(name)).ok_or(fault))
    }

    fn claimed_by(
        &self,
        column: &str,
        inferred_name: &str,
    ) -> Result<Option<(Claim, &'a Field)>, Fault> {
        let member = self.member(column).or(self.member(inferred_name));
        match (self.claimed_by_name(column, inferred_name), member) {
            (Some((_, own)), Some(member)) if own.name != member.name => {
                let message = format!(
                    "The column `{}` could feed `{}` or `{}`. Map it to one of them.",
                    clip(column, 80),
                    own.name,
                    member.name
                );
                Err(invalid_option("mapping", message))
            }
            (claim, member) => Ok(claim.or(member.map(|member| (Claim::Alike, member)))),
        }
    }

    fn claimed_by_name(&self, column: &str, inferred_name: &str) -> Option<(Claim, &'a Field)> {
        if let Some(field) = self.content_type.field(column) {
            return Some((Claim::Exact, field));
        }
        if let Some(field) = self.content_type.field(inferred_name) {
            return Some((Claim::AsInferred, field));
        }
        Some((Claim::Alike, self.alike(column)?))
    }
}
