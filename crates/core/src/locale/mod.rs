//! The languages of a site. A locale is a slot beside a field: an entry keeps one key and one line
//! of versions, and a translation is stored under its field's id and its locale's code.

mod path;
mod slot;

use std::fmt;
use std::sync::Arc;

use icu_collator::CollatorBorrowed;
use icu_locale::{LanguageIdentifier, LocaleDirectionality};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::path::{path_in, split_path};
pub use self::slot::{Slot, Translation, source_hash};
use crate::fault::{clip, suggest, unless_faults};
use crate::form::{Form, Subject};
use crate::settings::invalid_setting;
use crate::{Code, Fault};

/// A set of locales is one `u32`.
pub const MOST_LOCALES: usize = 32;
const CODE_BYTES: usize = 35;

#[derive(Clone)]
pub struct Locale {
    code: Arc<str>,
    index: usize,
    /// Where a value is looked for, in order: itself, and then its fallbacks.
    chain: Vec<usize>,
    collator: Option<Arc<CollatorBorrowed<'static>>>,
    is_right_to_left: bool,
}

/// In the order of the settings, so the base comes first. A site need have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locales(Vec<Locale>);

/// Some of one site's locales.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LocaleSet(u32);

#[derive(Deserialize, JsonSchema)]
struct Definition {
    /// Such as "fr" or "fr-CA".
    code: String,
    fallback: Option<Vec<String>>,
}

impl Locale {
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The first part of its code, such as `fr` for `fr-CA`.
    pub fn language(&self) -> &str {
        self.code.split('-').next().unwrap_or_default()
    }

    pub fn is_base(&self) -> bool {
        self.index == 0
    }

    /// Its code, unless it is the base. Slots and paths name a locale so.
    pub fn tag(&self) -> Option<&str> {
        (!self.is_base()).then_some(&self.code)
    }

    pub fn is_right_to_left(&self) -> bool {
        self.is_right_to_left
    }

    pub(crate) fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn collator(&self) -> Option<&CollatorBorrowed<'static>> {
        self.collator.as_deref()
    }
}

impl PartialEq for Locale {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code && self.chain == other.chain
    }
}

impl fmt::Debug for Locale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.code)
    }
}

impl Locales {
    /// Reads the setting `locales`, and gives it in the form that is stored.
    pub(crate) fn normal_setting(given: Vec<Value>) -> Result<Value, Vec<Fault>> {
        static FORM: Form<Definition> = Form::new(Subject::SETTING);
        if !(1..=MOST_LOCALES).contains(&given.len()) {
            let wanted = format!("1 to {MOST_LOCALES} locales, such as [{{\"code\": \"en\"}}]");
            return Err(invalid_setting("locales", &wanted).into());
        }
        let mut codes = Vec::new();
        let mut fallbacks = Vec::new();
        for (index, locale) in given.into_iter().enumerate() {
            let path = format!("locales[{index}]");
            let definition = FORM.read(locale, &path)?;
            let path = format!("{path}.code");
            let Some(code) = normal_code(&definition.code) else {
                return Err(
                    invalid_setting(&path, "a language tag, such as \"fr\" or \"fr-CA\"").into(),
                );
            };
            if codes.contains(&code) {
                return Err(
                    invalid_setting(&path, &format!("new, and `{code}` is there already")).into(),
                );
            }
            codes.push(code);
            fallbacks.push(definition.fallback);
        }
        let mut faults = Vec::new();
        let mut stored = Vec::new();
        for (index, fallback) in fallbacks.into_iter().enumerate() {
            let mut locale = json!({"code": codes[index]});
            match fallback.map(|given| normal_fallback(&given, index, &codes)) {
                Some(Ok(fallback)) => locale["fallback"] = json!(fallback),
                Some(Err(wanted)) => {
                    faults.push(invalid_setting(
                        &format!("locales[{index}].fallback"),
                        wanted,
                    ));
                }
                None => {}
            }
            stored.push(locale);
        }
        unless_faults(stored.into(), faults)
    }

    pub(crate) fn from_stored(stored: &Value) -> Self {
        let stored = stored.as_array().map_or(&[][..], Vec::as_slice);
        let position = |code: &Value| stored.iter().position(|locale| locale["code"] == *code);
        let mut locales = Vec::new();
        for (index, locale) in stored.iter().enumerate().take(MOST_LOCALES) {
            let mut chain = vec![index];
            match locale["fallback"].as_array() {
                Some(fallback) => chain.extend(fallback.iter().filter_map(position)),
                None if index > 0 => chain.push(0),
                None => {}
            }
            let code = locale["code"].as_str().unwrap_or_default();
            let language: LanguageIdentifier = code.parse().unwrap_or(LanguageIdentifier::UNKNOWN);
            let collator = CollatorBorrowed::try_new((&language).into(), Default::default());
            locales.push(Locale {
                code: code.into(),
                index,
                chain,
                collator: collator.ok().map(Arc::new),
                is_right_to_left: LocaleDirectionality::new_common().is_right_to_left(&language),
            });
        }
        Self(locales)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn base(&self) -> Option<&Locale> {
        self.0.first()
    }

    pub fn all(&self) -> &[Locale] {
        &self.0
    }

    /// All but the base.
    pub fn others(&self) -> &[Locale] {
        self.0.get(1..).unwrap_or_default()
    }

    /// Each locale, or one `None` for a site that has none.
    pub fn each(&self) -> impl Iterator<Item = Option<&Locale>> {
        let only = self.is_empty().then_some(None);
        self.0.iter().map(Some).chain(only)
    }

    /// In any letter case, and with `_` for `-`.
    pub fn find(&self, code: &str) -> Option<&Locale> {
        self.0.iter().find(|locale| same_code(&locale.code, code))
    }

    pub fn known(&self, code: &str) -> Result<&Locale, Fault> {
        if let Some(locale) = self.find(code) {
            return Ok(locale);
        }
        let advice = if self.is_empty() {
            "The site's settings have no `locales` yet.".to_owned()
        } else {
            suggest(code, self.0.iter().map(Locale::code))
        };
        let message = format!("There is no locale `{}`. {advice}", clip(code, 80));
        Err(Fault::of(Code::LocaleUnknown, message).at("locale"))
    }

    /// The same for a locale that has a source: any but the base.
    pub fn known_target(&self, code: &str) -> Result<&Locale, Fault> {
        let locale = self.known(code)?;
        if locale.is_base() {
            let advice = suggest("", self.others().iter().map(Locale::code));
            let message = format!(
                "`{}` is the base locale, the source of others. {advice}",
                locale.code
            );
            return Err(Fault::of(Code::ArgumentInvalid, message).at("locale"));
        }
        Ok(locale)
    }

    /// The locale itself, and then those that it falls back to.
    pub fn chain<'a>(&'a self, locale: &'a Locale) -> impl Iterator<Item = &'a Locale> {
        locale.chain.iter().filter_map(|index| self.0.get(*index))
    }
}

impl LocaleSet {
    pub const ALL: Self = Self(u32::MAX);
    pub const BASE: Self = Self(1);

    pub fn of(locale: &Locale) -> Self {
        Self(1 << locale.index)
    }

    pub fn add(&mut self, others: Self) {
        self.0 |= others.0;
    }

    pub fn has_index(self, index: usize) -> bool {
        self.0.checked_shr(index as u32).unwrap_or(0) & 1 == 1
    }

    pub fn has(self, locale: &Locale) -> bool {
        self.has_index(locale.index)
    }
}

/// A language tag in its usual spelling, such as `fr-CA` for `fr_ca`.
pub fn normal_code(given: &str) -> Option<String> {
    if given.len() > CODE_BYTES {
        return None;
    }
    let language: LanguageIdentifier = given.trim().replace('_', "-").parse().ok()?;
    Some(language.to_string())
}

fn same_code(code: &str, given: &str) -> bool {
    let mut pairs = code.bytes().zip(given.bytes());
    code.len() == given.len()
        && pairs.all(|(own, other)| own.eq_ignore_ascii_case(&other) || [own, other] == *b"-_")
}

/// An `Err` completes the sentence "It must be …".
fn normal_fallback(
    given: &[String],
    index: usize,
    codes: &[String],
) -> Result<Vec<String>, &'static str> {
    if index == 0 && !given.is_empty() {
        return Err("left out, since the base locale falls back to none");
    }
    let mut fallback = Vec::new();
    for code in given {
        match normal_code(code) {
            Some(code)
                if codes.contains(&code) && code != codes[index] && !fallback.contains(&code) =>
            {
                fallback.push(code);
            }
            _ => return Err("the codes of other locales in this list, each once"),
        }
    }
    Ok(fallback)
}
