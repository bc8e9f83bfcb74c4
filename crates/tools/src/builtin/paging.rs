//! Keeps replies small enough for a model's context.

use std::str::FromStr;

use fluentcms_core::cursor;
use fluentcms_core::fault::clip;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Fault;

/// A result travels twice, as structured content and as escaped text, and the two must stay under 60 KB.
pub const PAGE_BYTES: usize = 23_000;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// The most items to return; 50 if left out.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// next_cursor from the previous page.
    cursor: Option<String>,
}

pub struct Page {
    pub items: Vec<Value>,
    pub next_cursor: Option<String>,
    cut_short: bool,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(50) as usize
    }

    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    /// Where the page starts, in whatever terms the list gave its cursor.
    pub fn place<T: FromStr>(&self) -> Result<Option<T>, Fault> {
        cursor::decode(self.cursor.as_deref())
    }

    /// How many items to skip, in a list paged by position.
    pub fn offset(&self) -> Result<usize, Fault> {
        Ok(self.place::<u32>()?.unwrap_or(0) as usize)
    }

    /// Takes items until the limit or `bytes` is reached. Each comes with the place just after it.
    pub fn take<P: ToString>(&self, bytes: usize, items: impl Iterator<Item = (P, Value)>) -> Page {
        let mut page = Page {
            items: Vec::new(),
            next_cursor: None,
            cut_short: false,
        };
        let (mut used, mut last) = (0, None);
        for (place, item) in items {
            used += weight(&item);
            let is_full = page.items.len() == self.limit();
            if is_full || (used > bytes && last.is_some()) {
                (page.next_cursor, page.cut_short) = (last.map(cursor::encode), !is_full);
                break;
            }
            page.items.push(item);
            last = Some(place);
        }
        page
    }

    /// `take` for a list paged by position, whose items start at `offset`.
    pub fn take_from(
        &self,
        offset: usize,
        bytes: usize,
        items: impl Iterator<Item = Value>,
    ) -> Page {
        self.take(bytes, (offset + 1..).zip(items))
    }
}

impl Page {
    /// `{items, total, next_cursor}`, with the items under `key`.
    pub fn into_json(self, key: &str, total: usize) -> Value {
        let mut reply = json!({key: self.items, "total": total, "next_cursor": self.next_cursor});
        if self.cut_short {
            reply["note"] = json!(
                "The page ends early to keep the reply small. Pass next_cursor as `cursor` for the rest."
            );
        }
        reply
    }
}

/// Bytes as JSON, counting those that the text form escapes again.
pub fn weight(value: &Value) -> usize {
    let json = value.to_string();
    json.len()
        + json
            .bytes()
            .filter(|byte| matches!(byte, b'"' | b'\\'))
            .count()
            / 2
}

/// Cuts long text and lists in an object until it fits `bytes`, and then says so in its `shortened` key.
pub fn shorten(mut item: Value, bytes: usize, how_to_get_it_whole: &str) -> Value {
    if weight(&item) <= bytes {
        return item;
    }
    // Text is never cut below the longest key, so that the item can still be looked up.
    for (characters, members) in [(2_000, 200), (280, 50), (280, 12), (280, 3)] {
        item.as_object_mut()
            .into_iter()
            .flatten()
            .for_each(|(_, member)| cut(member, characters, members));
        if weight(&item) <= bytes {
            break;
        }
    }
    if weight(&item) > bytes {
        item.as_object_mut()
            .into_iter()
            .flatten()
            .for_each(|(_, member)| cut(member, 280, 0));
    }
    item["shortened"] = json!(how_to_get_it_whole);
    item
}

fn cut(value: &mut Value, characters: usize, members: usize) {
    match value {
        Value::String(text) => *text = clip(text, characters),
        Value::Array(items) => {
            items.truncate(members);
            items
                .iter_mut()
                .for_each(|item| cut(item, characters, members));
        }
        Value::Object(object) => {
            *object = std::mem::take(object).into_iter().take(members).collect();
            object
                .values_mut()
                .for_each(|member| cut(member, characters, members));
        }
        _ => {}
    }
}
