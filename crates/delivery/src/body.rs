//! A reply's bytes, and the pieces from which they are joined.

use bytes::Bytes;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::gzip::{Encoding, Joiner};

pub const JSON: &str = "application/json";
/// Less is sent in one packet anyway, and in a list compresses far better with its neighbours.
const COMPRESSED_FROM: usize = 1_000;
/// What is compressed, and what is copied, in under a millisecond.
const QUICK_TEXT_BYTES: usize = 32 << 10;
const QUICK_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Body {
    pub bytes: Bytes,
    pub encoding: Encoding,
    /// Before it was compressed.
    pub text_bytes: usize,
    /// Of the text alone, so the `ETag` is the same on every server and changes only when the reply
    /// does.
    pub hash: u128,
    pub content_type: &'static str,
}

impl Body {
    pub fn new(text: String, content_type: &'static str) -> Self {
        Self {
            hash: xxh3_128(text.as_bytes()),
            text_bytes: text.len(),
            bytes: without_spare_room(text.into_bytes()),
            encoding: Encoding::Plain,
            content_type,
        }
    }

    pub fn json(value: &Value) -> Self {
        Self::new(value.to_string(), JSON)
    }
}

/// A body is weighed by its length. Shrinking a buffer in place would leave a gap behind it.
fn without_spare_room(bytes: Vec<u8>) -> Bytes {
    let spare = bytes.capacity() - bytes.len();
    if spare > bytes.len() / 64 {
        return Bytes::copy_from_slice(&bytes);
    }
    bytes.into()
}

/// A reply that is yet to be joined and compressed: its items, with a separator between them.
pub struct Pieces {
    start: &'static str,
    items: Vec<Body>,
    separator: &'static str,
    end: String,
    content_type: &'static str,
    /// It would be the same for as long as its site is, and so may be remembered.
    pub is_lasting: bool,
    /// Its items are remembered one by one, and were quick to choose.
    pub is_quick_to_gather: bool,
}

impl From<Body> for Pieces {
    fn from(body: Body) -> Self {
        Self {
            content_type: body.content_type,
            ..Self::of_json(vec![body])
        }
    }
}

impl Pieces {
    pub fn of_json(items: Vec<Body>) -> Self {
        Self {
            start: "",
            items,
            separator: ",",
            end: String::new(),
            content_type: JSON,
            is_lasting: true,
            is_quick_to_gather: false,
        }
    }

    pub fn between(self, start: &'static str, end: String) -> Self {
        Self { start, end, ..self }
    }

    /// Adds each item to one of these objects, none of which is empty. Its bytes are not read, so
    /// it stays compressed.
    pub fn into_members_of(self, objects: &[Value], name: &str) -> Self {
        let mut items = Vec::with_capacity(2 * self.items.len() + 1);
        let mut text = String::new();
        for (object, item) in objects.iter().zip(self.items) {
            text += &object.to_string();
            text.pop();
            text += &format!(",\"{name}\":");
            items.extend([Body::new(text, JSON), item]);
            text = "},".to_owned();
        }
        text.pop();
        items.push(Body::new(text, JSON));
        Self {
            items,
            separator: "",
            ..self
        }
    }

    /// `{items, total, next_cursor}`, which lists and search both give.
    pub fn into_page(self, total: usize, next_cursor: Option<String>) -> Self {
        let end = format!(
            "],\"total\":{total},\"next_cursor\":{}}}",
            json!(next_cursor)
        );
        self.between("{\"items\":[", end)
    }

    /// Of the items' hashes, so their text is not read.
    pub fn hash(&self) -> u128 {
        if let Some(only) = self.only() {
            return only.hash;
        }
        let mut hashes = Vec::with_capacity(size_of::<u128>() * self.items.len() + self.end.len());
        for item in &self.items {
            hashes.extend(item.hash.to_le_bytes());
        }
        hashes.extend_from_slice(self.end.as_bytes());
        xxh3_128(&hashes)
    }

    pub fn are_quick_to_join(&self, encoding: Encoding) -> bool {
        if self.ready(encoding).is_some() {
            return true;
        }
        let plain = self.items.iter().filter(|item| item.encoding != encoding);
        let to_compress: usize = plain.map(|item| item.text_bytes).sum();
        to_compress <= QUICK_TEXT_BYTES && self.bytes() <= QUICK_BYTES
    }

    /// No item may be compressed unless `encoding` is.
    pub fn join(&self, encoding: Encoding) -> Result<Body, Fault> {
        if let Some(ready) = self.ready(encoding) {
            return Ok(ready.clone());
        }
        let encoding = self.worth(encoding);
        let bytes = match encoding {
            Encoding::Plain => self.plain(),
            Encoding::Gzip => self.gzipped().map_err(|error| {
                let message = format!("The reply cannot be compressed: {error}.");
                Fault::of(Code::InternalError, message)
            })?,
        };
        Ok(Body {
            bytes: without_spare_room(bytes),
            encoding,
            text_bytes: self.text_bytes(),
            hash: self.hash(),
            content_type: self.content_type,
        })
    }

    /// The same as one piece, which is ready to be sent.
    pub fn joined(&self, encoding: Encoding) -> Result<Self, Fault> {
        Ok(Self {
            is_lasting: self.is_lasting,
            ..self.join(encoding)?.into()
        })
    }

    fn only(&self) -> Option<&Body> {
        match &self.items[..] {
            [only] if self.start.is_empty() && self.end.is_empty() => Some(only),
            _ => None,
        }
    }

    fn ready(&self, encoding: Encoding) -> Option<&Body> {
        self.only()
            .filter(|only| only.encoding == self.worth(encoding))
    }

    fn worth(&self, encoding: Encoding) -> Encoding {
        if self.text_bytes() < COMPRESSED_FROM {
            return Encoding::Plain;
        }
        encoding
    }

    fn glue_bytes(&self) -> usize {
        let separators = self.items.len().saturating_sub(1) * self.separator.len();
        self.start.len() + separators + self.end.len()
    }

    fn text_bytes(&self) -> usize {
        let items: usize = self.items.iter().map(|item| item.text_bytes).sum();
        items + self.glue_bytes()
    }

    fn bytes(&self) -> usize {
        let items: usize = self.items.iter().map(|item| item.bytes.len()).sum();
        items + self.glue_bytes()
    }

    fn plain(&self) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.bytes());
        text.extend_from_slice(self.start.as_bytes());
        for (index, item) in self.items.iter().enumerate() {
            if index > 0 {
                text.extend_from_slice(self.separator.as_bytes());
            }
            text.extend_from_slice(&item.bytes);
        }
        text.extend_from_slice(self.end.as_bytes());
        text
    }

    fn gzipped(&self) -> std::io::Result<Vec<u8>> {
        let mut joiner = Joiner::with_capacity(self.bytes(), self.items.len() + 1);
        joiner.add_text(self.start.as_bytes());
        for (index, item) in self.items.iter().enumerate() {
            if index > 0 {
                joiner.add_text(self.separator.as_bytes());
            }
            match item.encoding {
                Encoding::Plain => joiner.add_text(&item.bytes),
                Encoding::Gzip => joiner.add_file(&item.bytes)?,
            }
        }
        joiner.add_text(self.end.as_bytes());
        joiner.finish()
    }
}
