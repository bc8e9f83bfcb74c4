//! Applies a JSON merge patch to the settings.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::{LOCALES, invalid_setting, to_json};
use crate::address::Pattern;
use crate::entry::EntryDoc;
use crate::fault::{clip, quote, unless_faults};
use crate::form::{Form, Subject};
use crate::item::Version;
use crate::locale::{Locales, normal_code};
use crate::proposal::Operation;
use crate::schema::is_slug;
use crate::{Code, Fault, limits};

const SITE_URL_BYTES: usize = 500;

#[derive(Deserialize, JsonSchema)]
struct Site {
    site_url: Option<String>,
    /// Each is like {"code": "fr"}.
    locales: Option<Vec<Value>>,
    /// By slug.
    types: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
struct OfType {
    url: Option<Value>,
    title: Option<String>,
    singleton: Option<bool>,
    listed: Option<bool>,
}

/// The settings as one writer finds them in the site and in the set that it writes to.
pub struct SettingsWrite<'a> {
    published: Option<&'a Version>,
    pending: Option<&'a Operation>,
}

impl<'a> SettingsWrite<'a> {
    pub fn new(published: Option<&'a Version>, pending: Option<&'a Operation>) -> Self {
        Self { published, pending }
    }

    /// The set's changes so far, laid over what is published, and those that another set has
    /// changed too.
    pub fn standing(&self) -> (EntryDoc, Vec<Arc<str>>) {
        let present = doc_of(self.published);
        let Some(pending) = self.pending else {
            return (EntryDoc::clone(&present), Vec::new());
        };
        doc_of(pending.proposed.as_ref()).merged(&doc_of(pending.base.as_ref()), &present)
    }

    /// The settings after `patch`, built on the published version. Naming a setting settles
    /// its conflict.
    pub fn apply(&self, patch: &Value) -> Result<EntryDoc, Vec<Fault>> {
        let (start, mut contested) = self.standing();
        let doc = patched(&start, patch)?;
        contested.retain(|path| !names(patch, path));
        let faults = contested
            .iter()
            .map(|path| conflict(Code::VersionConflict, path, self.published));
        unless_faults(doc, faults.collect())
    }
}

fn doc_of(version: Option<&Version>) -> Arc<EntryDoc> {
    version
        .and_then(Version::entry)
        .cloned()
        .unwrap_or_default()
}

/// Whether the patch sets or clears the setting.
fn names(mut patch: &Value, path: &str) -> bool {
    for step in path.split('.') {
        match patch.get(step) {
            Some(Value::Null) => return true,
            Some(inner) => patch = inner,
            None => return false,
        }
    }
    true
}

pub(crate) fn conflict(code: Code, path: &str, published: Option<&Version>) -> Fault {
    let value = doc_of(published)
        .values
        .get(path)
        .map_or("unset".to_owned(), quote);
    let version = published.map_or(0, |published| published.number);
    let message = format!(
        "Another set has since made `{path}` {value}. Write the settings again with base_version: \
         {version}, naming the value that should stand."
    );
    Fault::of(code, message).at(path)
}

/// As far as they can be judged without the site's types.
fn patched(start: &EntryDoc, patch: &Value) -> Result<EntryDoc, Vec<Fault>> {
    static FORM: Form<Site> = Form::new(Subject::SETTING);
    if limits::depth(patch) > limits::NESTING || patch.to_string().len() > limits::ITEM_BYTES {
        let message = "The settings may take 1 MB, and nest 32 levels deep, at most.";
        return Err(Fault::of(Code::LimitExceeded, message)
            .at("settings")
            .into());
    }
    let mut merged = to_json(start);
    json_patch::merge(&mut merged, patch);
    let site = FORM.read(merged, "")?;

    let mut doc = EntryDoc::default();
    let mut faults = Vec::new();
    if let Some(site_url) = site.site_url {
        if !is_site_url(&site_url) {
            let wanted = "a web address with no `?` or `#`, such as \"https://example.com\"";
            faults.push(invalid_setting("site_url", wanted));
        }
        doc.values.insert("site_url".into(), site_url.into());
    }
    match site.locales.map(Locales::normal_setting) {
        Some(Ok(locales)) => {
            doc.values.insert(LOCALES.into(), locales);
        }
        Some(Err(found)) => faults.extend(found),
        None => {}
    }
    for (slug, given) in site.types.unwrap_or_default() {
        if let Err(found) = add_type(&mut doc, &slug, given) {
            faults.extend(found);
        }
    }
    unless_faults(doc, faults)
}

fn add_type(doc: &mut EntryDoc, slug: &str, given: Value) -> Result<(), Vec<Fault>> {
    static FORM: Form<OfType> = Form::new(Subject::SETTING);
    let path = format!("types.{}", clip(slug, 80));
    if !is_slug(slug) {
        return Err(
            invalid_setting(&path, "under a content type's slug, such as `article`").into(),
        );
    }
    let own = FORM.read(given, &path)?;
    let url = match own.url {
        Some(url) => normal_url(url, &format!("{path}.url"))?,
        None => Value::Null,
    };
    let settings = [
        ("url", url),
        ("title", Value::from(own.title)),
        ("singleton", Value::from(own.singleton)),
        ("listed", Value::from(own.listed)),
    ];
    for (name, value) in settings {
        if !value.is_null() {
            doc.values.insert(format!("{path}.{name}").into(), value);
        }
    }
    Ok(())
}

/// A pattern, or an object with one for each of some locales.
fn normal_url(given: Value, path: &str) -> Result<Value, Fault> {
    let check = |pattern: &Value, path: &str| {
        let text = pattern.as_str().unwrap_or_default();
        Pattern::read(text).map_err(|wanted| invalid_setting(path, wanted))
    };
    let Value::Object(by_locale) = given else {
        check(&given, path)?;
        return Ok(given);
    };
    let mut normal = Map::new();
    for (code, pattern) in by_locale {
        let path = format!("{path}.{}", clip(&code, 80));
        let Some(code) = normal_code(&code) else {
            return Err(invalid_setting(
                &path,
                "under a locale's code, such as `fr`",
            ));
        };
        check(&pattern, &path)?;
        normal.insert(code, pattern);
    }
    Ok(if normal.is_empty() {
        Value::Null
    } else {
        normal.into()
    })
}

fn is_site_url(text: &str) -> bool {
    let has_scheme = text.starts_with("https://") || text.starts_with("http://");
    let is_plain =
        !text.contains(|c: char| c.is_whitespace() || c.is_control() || "?#".contains(c));
    has_scheme && is_plain && text.len() <= SITE_URL_BYTES && Url::parse(text).is_ok()
}
