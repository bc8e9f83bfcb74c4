//! Splits a cell into the items of a list.

use std::borrow::Cow;

use super::delimited::closing_quote;

/// An item that holds the separator is in quotes, as a cell of CSV is. An `Err` completes a
/// sentence about the cell.
pub(super) fn items<'a>(text: &'a str, separator: &str) -> Result<Vec<Cow<'a, str>>, String> {
    let mut items = Vec::new();
    let mut rest = Some(text);
    while let Some(text) = rest {
        let (item, after) = first_item(text.trim_start(), separator)?;
        if !item.trim().is_empty() {
            items.push(item);
        }
        rest = after;
    }
    Ok(items)
}

/// With what follows its separator, if it has one.
fn first_item<'a>(
    text: &'a str,
    separator: &str,
) -> Result<(Cow<'a, str>, Option<&'a str>), String> {
    if let Some(opened) = text.strip_prefix('"') {
        let end = closing_quote(opened).ok_or_else(unclosed)?;
        let inside = &opened[..end];
        let after = &opened[end + 1..];
        let rest = after.strip_prefix(separator);
        let rest = rest.or_else(|| after.trim_start().strip_prefix(separator));
        if rest.is_some() || after.trim().is_empty() {
            return Ok((inside.replace("\"\"", "\"").into(), rest));
        }
        // Within one item, as in `"Big" belt`, the quotes are part of the text.
        if inside.contains(separator) {
            return Err(unclosed());
        }
    }
    Ok(match text.split_once(separator) {
        Some((item, rest)) => (item.trim_end().into(), Some(rest)),
        None => (text.trim_end().into(), None),
    })
}

fn unclosed() -> String {
    "has a quote that opens an item and does not close it. Close it, and double each quote inside."
        .to_owned()
}
