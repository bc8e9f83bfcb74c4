//! Every link, picture and reference is delivered as the address of what it names.

use fluentcms::core::snapshot::Snapshot;

use super::atlas::{Answer, Atlas, answer_of};
use super::content::{content, item, parts};
use crate::model::reading::{children, read_members};
use crate::model::rows::Documents;
use crate::model::tally::Tally;
use crate::support::*;

/// The steps write each link on a line of its own, as `[words](destination)`.
pub fn destination(line: &str) -> Option<&str> {
    line.split_once("](")?.1.strip_suffix(')')
}

/// The item that a destination names, and its `?` or `#`.
pub fn named(destination: &str) -> (String, &str) {
    let end = destination.find(['?', '#']).unwrap_or(destination.len());
    let (address, suffix) = destination.split_at(end);
    let item = address
        .replace("/media/", "media/")
        .replace("media:", "media/")
        .replace("entry:", "entries/");
    (item, suffix)
}

/// The item that the value of a `reference` or `media` field names.
pub fn referred(field: &Value, value: &str) -> String {
    if field["type"] == "media" {
        return item("_media", value);
    }
    match field["settings"]["target"].as_str() {
        Some(slug) => item(slug, value),
        None => format!("entries/{value}"),
    }
}

/// A snapshot, with what it should hold.
pub struct Delivery<'a> {
    pub site: &'a Snapshot,
    pub live: &'a Documents,
    pub atlas: &'a Atlas,
}

impl Delivery<'_> {
    pub fn assert_is_whole(&self) {
        self.atlas.assert_is_followed_by(self.site);
        for item in content(self.live) {
            let (slug, key) = parts(item);
            let entry = self.site.known_entry(slug, key).unwrap();
            let rendered = self.site.rendered(entry).unwrap();
            let delivered: Value = serde_json::from_slice(&rendered.json).unwrap();
            assert_eq!(delivered["url"].as_str(), self.atlas.url(item), "{item}");
            let definition = self.live.type_of(item);
            let stored = read_members(definition, &self.live.get(item)["values"]);
            self.assert_members(item, definition, &stored, &delivered["values"]);
        }
    }

    fn assert_members(&self, holder: &str, parent: &Value, stored: &Value, delivered: &Value) {
        for field in children(parent) {
            let name = field["name"].text();
            self.assert_value(holder, field, &stored[name], &delivered[name]);
        }
    }

    fn assert_value(&self, holder: &str, field: &Value, stored: &Value, delivered: &Value) {
        match (field["type"].text(), stored) {
            ("component", Value::Object(_)) => {
                self.assert_members(holder, field, stored, delivered);
            }
            ("list", Value::Array(items)) => {
                assert_eq!(items.len(), delivered.list().len(), "a list of {holder}");
                for (stored, delivered) in items.iter().zip(delivered.list()) {
                    self.assert_value(holder, &field["settings"]["of"], stored, delivered);
                }
            }
            ("reference", Value::String(value)) => {
                let target = referred(field, value);
                assert!(self.live.has(&target), "{holder} lost {target}");
                let (slug, key) = parts(&target);
                let expected = json!([slug, key, self.atlas.url(&target)]);
                assert_eq!(
                    delivered.pick(&["type", "key", "url"]),
                    expected,
                    "{holder}"
                );
            }
            ("media", Value::String(value)) => {
                let url = self.file_url(holder, &referred(field, value));
                assert_eq!(delivered["url"], url, "a picture of {holder}");
            }
            ("markdown", Value::String(text)) => {
                let lines: Vec<String> = text.lines().map(|line| self.line(holder, line)).collect();
                let delivered: Vec<&str> = delivered.text().lines().collect();
                assert_eq!(delivered, lines, "the prose of {holder}");
            }
            _ => assert_eq!(delivered, stored, "{} of {holder}", field["name"]),
        }
    }

    /// As it should be delivered.
    fn line(&self, holder: &str, line: &str) -> String {
        let Some(written) = destination(line) else {
            return line.to_owned();
        };
        let (target, suffix) = named(written);
        let address = if written.starts_with("entry:") {
            let Some(url) = self.atlas.url(&target) else {
                panic!("{holder} has a broken link to {target}");
            };
            assert_eq!(answer_of(self.site, url), Answer::Entry(target));
            format!("{url}{suffix}")
        } else if written.starts_with("media:") {
            self.file_url(holder, &target) + &suffix.replace('?', "&")
        } else {
            written.to_owned()
        };
        line.replace(written, &address)
    }

    fn file_url(&self, holder: &str, file: &str) -> String {
        assert!(self.live.has(file), "{holder} has a broken picture: {file}");
        let hash = self.live.get(file)["values"]["file"]["json"]["sha256"].text();
        format!("{}/{file}?v={}", self.site.public_url(), &hash[..16])
    }
}

/// `/media/KEY` may be a file of the front end's, so it is broken only by losing a file of ours.
pub fn assert_plain_addresses_hold(before: &Documents, after: &Documents, tally: &Tally) {
    for holder in content(after) {
        let values = read_members(after.type_of(holder), &after.get(holder)["values"]);
        let body = values["body"].as_str().unwrap_or_default();
        for written in body.lines().filter_map(destination) {
            let (target, _) = named(written);
            if written.starts_with("entry:") {
                tally.count("link: to a page");
            } else if written.starts_with("media:") {
                tally.count("link: to a file");
            } else if before.has(&target) {
                assert!(after.has(&target), "{holder} has a broken {written}");
                tally.count("link: by a plain address");
            }
        }
    }
}
