//! Keeps replies small enough for a model's context.

use std::ops::Range;
use std::str::FromStr;

use fluentcms_core::cursor;
use fluentcms_core::fault::clip;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shapes;
use crate::Fault;

/// A result travels twice, as structured content and as escaped text, and the two must stay under
/// 60 KB.
pub const PAGE_BYTES: usize = 23_000;

const ENDS_EARLY: &str =
    "The page ends early to keep the reply small. Pass next_cursor as `cursor` for the rest.";

/// Ever shorter lengths for text and for lists. Text is never cut below the longest key, so that
/// the item can still be looked up.
const CUTS: [(usize, usize); 5] = [(2_000, 200), (280, 50), (280, 12), (280, 3), (280, 0)];

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// Page size.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// next_cursor.
    cursor: Option<String>,
}

pub struct Page {
    pub items: Vec<Value>,
    pub next_cursor: Option<String>,
    cut_short: bool,
}

/// The result of a tool that lists.
#[derive(Serialize)]
pub struct Listing {
    pub items: Vec<Value>,
    #[serde(flatten)]
    pub end: PageEnd,
}

/// The keys that follow a page's items.
#[derive(Serialize)]
pub struct PageEnd {
    total: usize,
    pub next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(50) as usize
    }

    /// The same, with another limit for a caller who gave none.
    pub(super) fn or_limit(mut self, limit: u32) -> Self {
        self.limit.get_or_insert(limit);
        self
    }

    /// The positions of the page's items, and of one more, which tells whether the list goes on.
    pub(super) fn window(&self) -> Result<Range<usize>, Fault> {
        let offset = self.offset()?;
        Ok(offset..offset + self.limit() + 1)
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
        let mut used = 0;
        let mut last_place = None;
        for (place, item) in items {
            used += weight(&item);
            let is_full = page.items.len() == self.limit();
            if is_full || (used > bytes && last_place.is_some()) {
                page.next_cursor = last_place.map(cursor::encode);
                page.cut_short = !is_full;
                break;
            }
            page.items.push(item);
            last_place = Some(place);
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
        let listing = self.listing(total);
        let mut reply = json!({key: listing.items});
        shapes::extend(&mut reply, json!(listing.end));
        reply
    }

    pub(super) fn listing(self, total: usize) -> Listing {
        Listing {
            items: self.items,
            end: PageEnd {
                total,
                next_cursor: self.next_cursor,
                note: self.cut_short.then_some(ENDS_EARLY),
            },
        }
    }
}

/// Bytes as JSON, counting those that the text form escapes again.
pub fn weight(value: &Value) -> usize {
    let json = value.to_string();
    let escaped = json.bytes().filter(|byte| matches!(byte, b'"' | b'\\'));
    json.len() + escaped.count() / 2
}

/// Cuts long text and lists in an object until it fits `bytes`, and then says so in its
/// `shortened` key.
pub fn shorten(mut item: Value, bytes: usize, how_to_get_it_whole: &str) -> Value {
    if weight(&item) <= bytes {
        return item;
    }
    for (characters, members) in CUTS {
        cut_members(&mut item, characters, members);
        if weight(&item) <= bytes {
            break;
        }
    }
    shapes::extend(&mut item, json!({"shortened": how_to_get_it_whole}));
    item
}

fn cut(value: &mut Value, characters: usize, members: usize) {
    match value {
        Value::String(text) => *text = clip(text, characters),
        Value::Array(items) => {
            items.truncate(members);
            for item in items {
                cut(item, characters, members);
            }
        }
        Value::Object(object) => {
            *object = std::mem::take(object).into_iter().take(members).collect();
            cut_members(value, characters, members);
        }
        _ => {}
    }
}

/// Cuts what an object holds, and keeps all of its keys.
fn cut_members(object: &mut Value, characters: usize, members: usize) {
    if let Value::Object(object) = object {
        for member in object.values_mut() {
            cut(member, characters, members);
        }
    }
}
