//! The functions that build text. Each pays for its result before it makes it.

use super::budget::Budget;
use super::datum::Datum;

/// An empty separator splits into characters.
pub(super) fn split(text: &str, separator: &str, budget: &Budget) -> Result<Datum, String> {
    if separator.is_empty() {
        budget.spend(text.chars().count())?;
        let characters = text.chars().map(|c| Datum::text(&c.to_string()));
        return Ok(Datum::list(characters));
    }
    budget.spend(text.matches(separator).count())?;
    Ok(Datum::list(text.split(separator).map(Datum::text)))
}

pub(super) fn join(items: &[Datum], separator: &str, budget: &Budget) -> Result<Datum, String> {
    let mut parts: Vec<&str> = Vec::with_capacity(items.len());
    for item in items {
        let Some(text) = item.as_text() else {
            return Err(format!("`join` needs strings, not {}", item.noun()));
        };
        budget.spend(1)?;
        budget.spend_bytes(text.len() + separator.len())?;
        parts.push(text);
    }
    Ok(Datum::text(&parts.join(separator)))
}

pub(super) fn replace(text: &str, old: &str, new: &str, budget: &Budget) -> Result<Datum, String> {
    let count = text.matches(old).count();
    budget.spend(count)?;
    budget.spend_bytes(count.saturating_mul(new.len()))?;
    Ok(Datum::text(&text.replace(old, new)))
}
