mod properties;

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::Fault;
use crate::entry::{Entry, Fallback, Writing};
use crate::fixtures::{blocks, content_type, field, list, patch, stamp, text};
use crate::item::{Doc, Published};
use crate::locale::{Locale, Locales};
use crate::settings::TypeSettings;

const SOURCE: &str = "Buy {{tea/a#name}}. See [this](entry:page/b).";
const FRENCH: &str = "Achetez {{tea/a#name}}. Voir [ceci](entry:page/b).";
const TARGET: &str = r#"Achetez <ph id="1"/>. Voir [ceci](<ph id="2"/>)."#;

fn locales() -> Arc<Locales> {
    let stored = json!([{"code": "en"}, {"code": "fr"}, {"code": "fr-CA"}]);
    Arc::new(Locales::from_stored(&stored))
}

fn french() -> Locale {
    locales().all()[1].clone()
}

/// An entry with one localised field, `body`.
struct Page {
    entry: Entry,
    earlier: Option<Value>,
}

impl Page {
    fn markdown(source: &str) -> Self {
        Self::new(field("body", "markdown"), &[("en", json!(source))])
    }

    /// The values are written in order, each in its locale.
    fn new(mut body: Value, writes: &[(&str, Value)]) -> Self {
        body["localized"] = json!(true);
        let content_type = content_type("page", json!([body]));
        let mut doc = None;
        for (code, value) in writes {
            let writing = Writing::new(locales(), locales().find(code).cloned());
            let patch = patch(json!({"body": value}));
            let (written, faults) =
                writing.try_patch(&patch, &content_type, doc.as_ref(), &stamp());
            assert!(faults.is_empty(), "{faults:?}");
            doc = Some(written);
        }
        let published = Published::draft(Doc::Entry(Arc::new(doc.unwrap())));
        let entry = Entry::new("thé/a_1.b".into(), content_type, published);
        Self {
            entry: entry.under(&TypeSettings::with_locales(locales())),
            earlier: (writes.len() > 2).then(|| writes[0].1.clone()),
        }
    }

    fn export(&self) -> String {
        let field = &self.entry.content_type.fields[0];
        let status = self.entry.translation_status(field, &french()).unwrap();
        let mut export = Export::new(&locales().all()[0], &french(), 7);
        export.add(
            &self.entry,
            &[Wanted::new(field, status, self.earlier.clone())],
        );
        String::from_utf8(export.finish().bytes).unwrap()
    }

    /// The export, with these in place of its one segment.
    fn with_segments(&self, segments: &str) -> String {
        let file = self.export();
        let (start, _) = file.split_once("<segment").unwrap();
        let (_, end) = file.split_once("</segment>").unwrap();
        format!("{start}{segments}{end}")
    }

    fn with_target(&self, target: &str) -> String {
        let target = format!("</source><target>{target}</target>");
        self.export().replace("</source>", &target)
    }

    fn import(&self, file: impl AsRef<[u8]>) -> Result<(Value, Vec<String>), Vec<Fault>> {
        let returned = Returned::read(file.as_ref())?;
        assert_eq!(returned.entries[0].id, self.entry.id);
        let field = &self.entry.content_type.fields[0];
        let source = self.entry.source(field).unwrap();
        let present = self.entry.value_in(field, &french(), Fallback::None);
        let sides = Sides::new(&source, present.as_deref(), self.earlier.as_ref());
        returned.entries[0].fields[0].translation(field, sides, &french())
    }

    #[track_caller]
    fn reads(&self, file: impl AsRef<[u8]>, expected: &str) {
        assert_eq!(self.import(file).unwrap(), (json!(expected), Vec::new()));
    }

    #[track_caller]
    fn refuses(&self, file: impl AsRef<[u8]>, cause: &str) {
        let faults = self.import(file).unwrap_err();
        assert!(faults[0].message.contains(cause), "{cause}: {faults:?}");
    }
}

fn work(file: &str) -> Work {
    Returned::read(file.as_bytes()).unwrap().entries[0].fields[0].work(&french())
}

#[test]
fn a_unit_reads_the_same_however_it_is_cut_and_annotated() {
    let page = Page::markdown(SOURCE);
    let first = r#"<source>Buy <ph id="1"/>.</source>"#;
    let second = r#"<source>See [this](<ph id="2"/>).</source>"#;
    let space = "<ignorable><source> </source></ignorable>";
    for segments in [
        format!(
            r#"<segment>{first}<target>Achetez <ph id="1"/>.</target></segment>{space}
               <segment>{second}<target>Voir [ceci](<ph id="2"/>).</target></segment>"#
        ),
        format!(
            r#"<segment>{first}<target order="3">Voir [ceci](<ph id="2"/>).</target></segment>
               {space}<segment>{second}<target order="1">Achetez <ph id="1"/>.</target></segment>"#
        ),
        r#"<m:matches xmlns:m="urn:oasis:names:tc:xliff:matches:2.0"><m:match>
           <source>Sell <ph id="9"/></source><target>Vendez</target></m:match></m:matches>
           <segment><source>Buy <ph id="x"/>. See [this](<ph id="1"></ph>).</source>
           <target><mrk id="m"><![CDATA[Ache]]>t&#101;z</mrk> <sm id="s"/><ph id="x"/><em
           startRef="s"/>.<!-- ! --> Voir [ceci](<ph id="1"/>).</target></segment>"#
            .to_owned(),
    ] {
        page.reads(page.with_segments(&segments), FRENCH);
    }
    let half = format!(
        r#"<segment>{first}<target>Achetez <ph id="1"/>.</target></segment>
           <segment>{second}<target/></segment>"#
    );
    assert_eq!(page.import(page.with_segments(&half)).unwrap().1, ["body"]);
}

#[test]
fn a_file_reads_the_same_in_any_encoding_version_and_prefix() {
    let page = Page::markdown("Green\ntea");
    let file = page.with_target("Thé\nvert");
    let prefixed = regex::Regex::new("<(/?)([a-z])").unwrap();
    let prefixed = prefixed.replace_all(&file, "<${1}x:$2");
    let marked = format!("\u{feff}{file}");
    let latin = file.replace("UTF-8", "ISO-8859-1");
    let files: [Vec<u8>; 9] = [
        prefixed.replace("xmlns=", "xmlns:x=").into(),
        file.replace('\n', "\r\n").into(),
        file.replace("2.0", "2.2").into(),
        file.replace("\"2.0\"", "\"2.1\"").into(),
        file.replace("UTF-8", "utf-16").into(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        file.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        latin.chars().map(|c| c as u8).collect(),
        marked.clone().into(),
    ];
    for file in files {
        page.reads(file, "Thé\nvert");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_told_why() {
    let page = Page::markdown(SOURCE);
    let file = page.with_target(TARGET);
    let unit = &file[file.find("<unit").unwrap()..file.find("</group>").unwrap()];
    for (file, cause) in [
        (file.replace("\"2.0\"", "\"1.2\""), "version `1.2`"),
        (file.replace("<xliff", "<!DOCTYPE x><xliff"), "DOCTYPE"),
        (file.replace("Achetez", "&nbsp;"), "`&nbsp;`"),
        (
            file.replace("Achetez", "<cp hex=\"D800\"/>"),
            "no character",
        ),
        (file.replace("</xliff>", ""), "cut off"),
        (file.replace("</target>", ""), "line 15"),
        (file.replace("id=\"fr.7", "id=\"u"), "ids must come back"),
        (file.replace(unit, &unit.repeat(2)), "twice"),
        (file.replace(unit, &"<group>".repeat(100_000)), "64 levels"),
        (file.repeat(2), "second document"),
        ("key,title".to_owned(), "not an XLIFF file"),
        ("PK\u{3}\u{4}".to_owned(), "zip"),
    ] {
        page.refuses(file, cause);
    }
    page.refuses(b"<xliff>\xff", "not valid UTF-8");
}

#[test]
fn tokens_and_addresses_come_only_from_the_source() {
    let page = Page::markdown(SOURCE);
    let file = page.with_target(TARGET);
    page.reads(file.replace("page/b", "page/other"), FRENCH);
    let copied = page.with_target(&format!(r#"{TARGET} <ph id="3" copyOf="1"/>"#));
    page.reads(copied, &format!("{FRENCH} {{{{tea/a#name}}}}"));
    let token = r#"<ph id="1"/>"#;
    for (target, cause) in [
        (TARGET.replace(token, ""), "lacks placeholder 1"),
        (
            TARGET.replace(token, "{{tea/a#name}}"),
            "lacks placeholder 1",
        ),
        (
            format!("{TARGET} {{{{tea/a#cost}}}}"),
            "`{{tea/a#cost}}` typed",
        ),
        (format!("{TARGET} www.x.example"), "`www.x.example` typed"),
        (TARGET.replace(").", "c)."), "into `entry:page/bc`"),
        (TARGET.replace(token, &format!("\\{token}")), "into `\\{{"),
        (TARGET.replace(token, &format!("`{token}`")), "no longer"),
        (TARGET.replace("](", "] ("), "no longer"),
        (format!(r#"{TARGET}<ph id="8"/>"#), r#"`<ph id="8">`"#),
        (format!(r#"<pc id="8">{TARGET}</pc>"#), "`<pc>`"),
    ] {
        page.refuses(page.with_target(&target), cause);
    }
    let stripped = "<segment><source>Buy</source><target>Achetez</target></segment>";
    page.refuses(page.with_segments(stripped), "has 2 placeholders");
}

#[test]
fn an_outdated_target_counts_once_it_is_changed_or_confirmed() {
    let writes = [("en", "Tea"), ("fr", "Thé"), ("en", "Teas")];
    let page = Page::new(text("body"), &writes.map(|(code, v)| (code, json!(v))));
    let file = page.export();
    assert!(file.contains("The source was: Tea<"), "{file}");
    assert_eq!(work(&file), Work::Unconfirmed);
    assert_eq!(work(&file.replace(">Thé<", "> <")), Work::None);
    page.reads(file.replace(">Thé<", ">Thés<"), "Thés");
    for state in ["translated", "reviewed", "final"] {
        page.reads(file.replace("initial", state), "Thé");
    }
    let echoed = file.replace(">Thé<", ">Teas<");
    assert_eq!(page.import(&echoed).unwrap().1, ["body"]);
    page.reads(echoed.replace("initial", "final"), "Teas");
}

#[test]
fn a_translation_with_other_placeholders_goes_out_as_a_note() {
    let writes = [("en", "Tea"), ("fr", "Thé"), ("en", SOURCE)];
    let writes = writes.map(|(code, value)| (code, json!(value)));
    let file = Page::new(field("body", "markdown"), &writes).export();
    assert!(file.contains("The translation so far: Thé<"), "{file}");
    assert!(!file.contains("<target"), "{file}");
}

#[test]
fn translations_and_private_members_follow_their_blocks() {
    let memo = json!({"name": "memo", "type": "text", "private": true});
    let body = blocks(
        "body",
        "step",
        json!([text("say"), field("n", "number"), memo]),
    );
    let step = |say: &str, memo: &str| json!({"_block": "step", "say": say, "n": 1, "memo": memo});
    let page = Page::new(
        body,
        &[
            (
                "en",
                json!([step("Boil", "secret"), step("Pour", "secret")]),
            ),
            (
                "fr",
                json!([step("Bouillir", "un"), step("Verser", "deux")]),
            ),
            (
                "en",
                json!([
                    step("Buy", "secret"),
                    step("Pour", "secret"),
                    step("Boil", "secret")
                ]),
            ),
        ],
    );
    let file = page.export();
    assert!(!file.contains("secret") && !file.contains("deux"), "{file}");
    assert_eq!(page.import(&file).unwrap().1, ["body[0].say"]);
    let file = file.replace("Buy</source>", "Buy</source><target>Acheter</target>");
    let expected = json!([
        step("Acheter", "secret"),
        step("Verser", "deux"),
        step("Bouillir", "un")
    ]);
    assert_eq!(page.import(&file).unwrap(), (expected.clone(), Vec::new()));

    let field = &page.entry.content_type.fields[0];
    let source = json!([step("Buy", "secret")]);
    let sides = Sides::new(&source, Some(&expected), None);
    assert!(sides.loses_own_values(field, &source));
    assert!(!sides.loses_own_values(field, &expected));
}

#[test]
fn the_locale_may_come_back_in_another_spelling_but_not_as_another() {
    let file = Page::markdown("Tea").with_target("Thé");
    for (stated, expected) in [
        ("FR", Some("fr")),
        ("fr-FR", Some("fr")),
        ("fr_fr", Some("fr")),
        ("", Some("fr")),
        ("fr-CA", None),
        ("fry", None),
        ("de", None),
    ] {
        let file = file.replace("trgLang=\"fr\"", &format!("trgLang=\"{stated}\""));
        let returned = Returned::read(file.as_bytes()).unwrap();
        let locales = locales();
        let found = returned.locale(&locales).ok().map(Locale::code);
        assert_eq!(found, expected, "{stated}");
    }
}

#[test]
fn a_translation_of_another_shape_than_its_source_is_not_paired() {
    let writes = [
        ("en", json!(["A", "B"])),
        ("fr", json!(["a", "b", "c"])),
        ("en", json!(["New", "A", "B"])),
    ];
    let file = Page::new(list(text("body")), &writes).export();
    assert_eq!(file.matches("<unit ").count(), 3);
    assert!(!file.contains("<target"), "{file}");
}
