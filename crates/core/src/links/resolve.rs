//! Entries as the public reads them: references and tokens resolved, and private fields left out.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::escape::push_as_text;
use super::part::{Part, Wanted};
use super::{Prose, Token, tokens};
use crate::Code;
use crate::entry::{BLOCK_KEY, Entry, Fallback};
use crate::fault::Fault;
use crate::item::EntryId;
use crate::locale::Locale;
use crate::media::{self, File, Focus};
use crate::schema::{Field, Shape};
use crate::snapshot::Snapshot;

/// How large one resolved reply may grow. References can fan out, so the entries' own limit does
/// not bound it.
pub const REPLY_BYTES: usize = 16 << 20;
/// How many facts may quote one another in a row.
pub const QUOTES: usize = 8;
/// What a value, or a visit to an entry, is charged besides its text, so that empty ones are not
/// free.
const VALUE_BYTES: usize = 8;
const ENTRY_BYTES: usize = 200;

/// Renders one reply.
pub struct Resolver<'a> {
    pub(super) site: &'a Snapshot,
    bytes_left: usize,
    failure: Option<Fault>,
    /// About everything read for the entry in hand.
    trust: Trust,
    extras: Option<&'a dyn Extras>,
    looked_up: BTreeSet<EntryId>,
}

/// What only some readers get.
pub trait Extras {
    /// An address that works though the file is not published.
    fn media_url(&self, _key: &str, _file: &File) -> Option<String> {
        None
    }

    /// More members for the entry's `provenance`.
    fn provenance(&self, _entry: &Entry) -> Map<String, Value> {
        Map::new()
    }
}

#[derive(Clone, Copy, Default)]
struct Trust {
    ai_involved: bool,
    unreviewed: bool,
}

#[derive(Clone, Copy)]
struct Reach<'a> {
    /// Levels of whole entries still to embed.
    depth: usize,
    /// Facts quoted on the way here.
    hops: usize,
    wanted: Wanted<'a>,
}

impl Reach<'_> {
    fn whole(depth: usize, hops: usize) -> Self {
        Self {
            depth,
            hops,
            wanted: Wanted::ALL,
        }
    }

    /// A sentence needs the fact that it quotes, so a quote always falls back.
    fn fallback(self, site: &Snapshot) -> Fallback {
        if self.hops > 0 {
            Fallback::Used
        } else {
            site.fallback()
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn new(site: &'a Snapshot) -> Self {
        Self {
            site,
            bytes_left: REPLY_BYTES,
            failure: None,
            trust: Trust::default(),
            extras: None,
            looked_up: BTreeSet::new(),
        }
    }

    pub fn with(self, extras: &'a dyn Extras) -> Self {
        Self {
            extras: Some(extras),
            ..self
        }
    }

    /// Renders no more than about this many bytes, for a caller who has another way to get more.
    pub fn within(self, bytes: usize) -> Self {
        Self {
            bytes_left: bytes.min(self.bytes_left),
            ..self
        }
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left
    }

    pub(crate) fn looked_up(self) -> BTreeSet<EntryId> {
        self.looked_up
    }

    fn file(&mut self, entry: &Entry, hops: usize) -> Option<Value> {
        let file = File::of(entry).filter(|_| !media::is_private(entry))?;
        self.spend(ENTRY_BYTES)?;
        let url = self.url(entry, &file);
        let [alt, caption] = media::DELIVERED_FIELDS.map(|name| {
            let field = entry.content_type.field(name)?;
            self.read(entry, field, Reach::whole(0, hops))
        });
        let mut delivered = json!({
            "key": entry.id.key,
            "url": url,
            "alt": alt.unwrap_or("".into()),
            "caption": caption,
            "content_type": file.content_type,
            "width": file.width,
            "height": file.height,
        });
        if let Some(field) = entry.content_type.field("focus")
            && entry.values.contains_key(&field.name)
            && let Some(focus) = self.read(entry, field, Reach::whole(0, hops))
        {
            delivered["focus"] = focus;
        }
        Some(delivered)
    }

    pub(super) fn url(&mut self, entry: &Entry, file: &File) -> String {
        self.trust.unreviewed |= entry.published.provenance.unreviewed.contains("file");
        self.signed_url(entry, file).unwrap_or_else(|| {
            let public_url = self.site.public_url();
            media::focused_url(public_url, &entry.id.key, file, Focus::of(entry))
        })
    }

    /// For a file that is only proposed, and a reader who may see it.
    pub(super) fn signed_url(&self, entry: &Entry, file: &File) -> Option<String> {
        if entry.published.provenance.published_at.is_some() {
            return None;
        }
        let url = self.extras?.media_url(&entry.id.key, file)?;
        // A signature names only the bytes, so the server cannot look the focus up.
        Some(match Focus::of(entry) {
            Some(focus) => format!("{url}&focus={focus}"),
            None => url,
        })
    }

    pub(super) fn look_up(&mut self, id: &EntryId) -> Option<&'a Entry> {
        self.looked_up.insert(id.clone());
        self.site.stored_entry(id).map(|entry| &**entry)
    }

    /// `{type, key, version, values, provenance, url?}`, with `depth` levels of references embedded.
    /// A reader who names a locale also gets `locale`, `fallbacks` and `alternates`.
    pub fn entry(&mut self, entry: &Entry, depth: usize) -> Result<Value, Fault> {
        self.portion(entry, depth, Part::WHOLE)
    }

    /// The same, with only the fields whose names are wanted.
    pub fn part_of(
        &mut self,
        entry: &Entry,
        depth: usize,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Value, Fault> {
        self.portion(
            entry,
            depth,
            &Part::of_fields(&entry.content_type, is_wanted),
        )
    }

    /// The same, with only this part. A reference that it looks inside is followed at any `depth`.
    pub fn portion(&mut self, entry: &Entry, depth: usize, part: &Part) -> Result<Value, Fault> {
        let delivered = self.deliver(entry, depth, Wanted::of(part));
        self.take_failure()?;
        Ok(delivered)
    }

    /// One field as it reads, even a private one. Inside it, private fields are left out.
    pub fn field(
        &mut self,
        entry: &Entry,
        field: &Field,
        depth: usize,
    ) -> Result<Option<Value>, Fault> {
        let value = self.read(entry, field, Reach::whole(depth, 0));
        self.take_failure()?;
        Ok(value)
    }

    /// The text of a `text` or `markdown` value with its tokens and links replaced.
    pub fn text(&mut self, text: &str, prose: Prose) -> Result<String, Fault> {
        let text = self.interpolate(text, prose, 0);
        self.take_failure()?;
        Ok(text)
    }

    fn take_failure(&mut self) -> Result<(), Fault> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn deliver(&mut self, entry: &Entry, depth: usize, wanted: Wanted) -> Value {
        let outer = std::mem::take(&mut self.trust);
        self.trust.ai_involved = entry.published.provenance.ai_involved;
        self.spend(ENTRY_BYTES + entry.id.key.len());
        let mut values = Map::new();
        for field in &entry.content_type.fields {
            if !field.private
                && let Some(wanted) = wanted.member(&field.name)
                && let Some(value) = self.read(
                    entry,
                    field,
                    Reach {
                        depth,
                        hops: 0,
                        wanted,
                    },
                )
            {
                values.insert(field.name.clone(), value);
            }
        }
        // Otherwise a draft of which no value is read would pass for reviewed.
        if values.is_empty() {
            for field in entry
                .content_type
                .fields
                .iter()
                .filter(|field| !field.private)
            {
                self.note_trust(entry, field, self.site.fallback());
            }
        }
        let trust = self.trust;
        self.trust.ai_involved |= outer.ai_involved;
        self.trust.unreviewed |= outer.unreviewed;
        let mut delivered = json!({
            "type": entry.id.content_type,
            "key": entry.id.key,
            "version": entry.version(),
            "values": null,
            "provenance": {
                "ai_involved": trust.ai_involved,
                "human_reviewed": !trust.unreviewed,
                "published_at": entry.published.provenance.published_at,
            },
        });
        // Moved in afterwards, because `json!` would copy it.
        delivered["values"] = values.into();
        if let Some(url) = self.site.url(entry) {
            self.spend(url.len());
            delivered["url"] = url.into();
        }
        if let Some(locale) = self.site.named_locale() {
            delivered["locale"] = locale.code().into();
            delivered["fallbacks"] = fallbacks(entry, locale, &delivered["values"]).into();
            let alternates = self.site.alternates(entry);
            self.spend(
                alternates
                    .values()
                    .filter_map(Value::as_str)
                    .map(str::len)
                    .sum(),
            );
            delivered["alternates"] = alternates.into();
        }
        if let Some(extras) = self.extras
            && let Some(provenance) = delivered["provenance"].as_object_mut()
        {
            provenance.extend(extras.provenance(entry));
        }
        delivered
    }

    fn note_trust(&mut self, entry: &Entry, field: &Field, fallback: Fallback) {
        let (ai_involved, unreviewed) = entry.trust_in(field, self.site.locale(), fallback);
        self.trust.ai_involved |= ai_involved;
        self.trust.unreviewed |= unreviewed;
    }

    fn read(&mut self, entry: &Entry, field: &Field, reach: Reach) -> Option<Value> {
        let fallback = reach.fallback(self.site);
        self.note_trust(entry, field, fallback);
        if self.failure.is_some() {
            return None;
        }
        let value = self.site.value_with(entry, field, fallback)?;
        self.value(field, &value, reach)
    }

    fn value(&mut self, field: &Field, value: &Value, reach: Reach) -> Option<Value> {
        match &field.shape {
            Shape::Leaf(_) => self.leaf(field, value, reach),
            Shape::Object(fields) => self.object(fields, value, reach),
            Shape::List { .. } | Shape::Blocks(_) => {
                let items = value.as_array()?.iter();
                let items =
                    items.filter_map(|item| self.value(field.item_field(item)?, item, reach));
                Some(items.collect())
            }
        }
    }

    fn object(&mut self, fields: &[Field], object: &Value, reach: Reach) -> Option<Value> {
        self.spend(VALUE_BYTES)?;
        let mut members = Map::new();
        if let Some(kind) = object.get(BLOCK_KEY) {
            members.insert(BLOCK_KEY.to_owned(), kind.clone());
        }
        for field in fields {
            if !field.private
                && let Some(member) = object.get(&field.name)
                && let Some(wanted) = reach.wanted.member(&field.name)
                && let Some(value) = self.value(field, member, Reach { wanted, ..reach })
            {
                members.insert(field.name.clone(), value);
            }
        }
        Some(members.into())
    }

    fn leaf(&mut self, field: &Field, value: &Value, reach: Reach) -> Option<Value> {
        let size = match value {
            Value::String(text) => text.len(),
            other => other.to_string().len(),
        };
        self.spend(VALUE_BYTES + field.name.len() + size)?;
        let (Some(leaf), Some(text)) = (field.leaf(), value.as_str()) else {
            return Some(value.clone());
        };
        if let Some(prose) = leaf.prose() {
            return Some(self.interpolate(text, prose, reach.hops).into());
        }
        let Some(target) = leaf.referred(text) else {
            return Some(value.clone());
        };
        let quoted = leaf
            .reference()
            .and_then(|reference| reference.field.as_deref());
        self.follow(&target, quoted, reach)
    }

    fn follow(&mut self, target: &EntryId, quoted: Option<&str>, reach: Reach) -> Option<Value> {
        let entry = self.look_up(target);
        if target.is_media() {
            return self.file(entry?, reach.hops);
        }
        if let Some(name) = quoted {
            return self.quote(target, name, reach.hops);
        }
        if let Some(entry) = entry
            && (reach.depth > 0 || reach.wanted.looks_inside())
            && self.site.shows(entry)
        {
            return Some(self.deliver(entry, reach.depth.saturating_sub(1), reach.wanted));
        }
        Some(json!({"type": target.content_type, "key": target.key}))
    }

    fn quote(&mut self, target: &EntryId, name: &str, hops: usize) -> Option<Value> {
        if hops >= QUOTES {
            let message = format!(
                "Facts quote one another in a circle, or more than {QUOTES} deep, at \
                 `{target}#{name}`. Write one of them out."
            );
            self.failure
                .get_or_insert(Fault::of(Code::ReferenceBroken, message));
            return None;
        }
        self.spend(ENTRY_BYTES)?;
        let entry = self.look_up(target)?;
        let field = entry
            .content_type
            .field(name)
            .filter(|field| !field.private)?;
        self.read(entry, field, Reach::whole(0, hops + 1))
    }

    fn interpolate(&mut self, text: &str, prose: Prose, hops: usize) -> String {
        // Links come first, so that a fact's value can never become one.
        let text = match prose {
            Prose::Markdown => &*self.with_addresses(text),
            Prose::Plain => text,
        };
        let mut result = String::with_capacity(text.len());
        let mut done = 0;
        for token in tokens(text, prose) {
            if self.failure.is_some() {
                break;
            }
            result.push_str(&text[done..token.range.start]);
            done = token.range.end;
            match self.quoted_text(&token, hops) {
                None => result.push_str(text[token.range].trim_start_matches('\\')),
                Some(value) if prose == Prose::Markdown => {
                    push_as_text(&mut result, &value, &text[done..], token.in_html)
                }
                Some(value) => result.push_str(&value),
            }
        }
        result + &text[done..]
    }

    /// `None` for a token that stays as it is written.
    pub(super) fn quoted_text(&mut self, token: &Token, hops: usize) -> Option<String> {
        if token.escaped {
            return None;
        }
        match self.quote(&token.target, token.field, hops)? {
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        }
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Option<()> {
        if let Some(left) = self.bytes_left.checked_sub(bytes) {
            self.bytes_left = left;
            return Some(());
        }
        self.bytes_left = 0;
        let message = "With its references resolved this is over 16 MB. Ask for a lower `depth` or \
                       `limit`, or quote less.";
        self.failure
            .get_or_insert_with(|| Fault::of(Code::LimitExceeded, message));
        None
    }
}

/// By name, the locale that each of these values comes from, where that is another.
fn fallbacks(entry: &Entry, locale: &Locale, values: &Value) -> Map<String, Value> {
    let mut fallbacks = Map::new();
    for field in entry.content_type.localized_fields() {
        if values.get(&field.name).is_some()
            && let Some(origin) = entry.origin(field, locale)
            && origin.code() != locale.code()
        {
            fallbacks.insert(field.name.clone(), origin.code().into());
        }
    }
    fallbacks
}
