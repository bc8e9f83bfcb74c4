use std::sync::Arc;

use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use super::*;
use crate::entry::EntryDoc;
use crate::fixtures::{entity, entry, field, put, site, text, version};
use crate::item::Doc;

/// The pages `a` and `b c`, which are at `/KEY`, and the file `p.png`.
fn two_pages() -> Snapshot {
    let page = entity(
        "page",
        json!([text("name"), text("link"), field("body", "markdown")]),
    );
    let values = json!({"name": "Salt & pepper_(fine)", "link": "https://example.com/a_b c?d=1&e"});
    let pages = ["a", "b c"].map(|key| (key, entry(&page, 1, None, values.clone())));
    let mut settings = EntryDoc::default();
    settings
        .values
        .insert("types.page.url".into(), "/{key}".into());
    let file =
        json!({"file": {"sha256": "0123456789abcdef00", "content_type": "image/png", "size": 1}});
    let updates = vec![
        put("settings/site", version(1, Doc::Entry(Arc::new(settings)))),
        put(
            "media/p.png",
            entry(&crate::media::content_type(), 1, None, file),
        ),
    ];
    site(&page, pages).with(2, updates)
}

fn delivered(markdown: &str) -> String {
    Resolver::new(&two_pages())
        .text(markdown, Prose::Markdown)
        .unwrap()
}

fn relinked(markdown: &str, from: &str, to: Option<&str>) -> String {
    let site = two_pages();
    let from = from.parse::<crate::item::ItemId>().unwrap();
    let body = site.content_type("page").unwrap().field("body").unwrap();
    let relink = Relink::new(&site, from.entry().unwrap(), to);
    relink.value(body.leaf().unwrap(), markdown, None).unwrap()
}

#[test]
fn every_way_to_write_a_link_is_resolved() {
    for (written, expected) in [
        ("[x](entry:page/a)", "[x](/a)"),
        ("[x](entry:page/a?q=1#top \"T\")", "[x](/a?q=1#top \"T\")"),
        (
            "[x](<entry:page/b c>) [y](entry:page/b%20c)",
            "[x](</b%20c>) [y](/b%20c)",
        ),
        (
            "[`]` entry:page/a][r]\n\n[r]: entry:page/a",
            "[`]` entry:page/a][r]\n\n[r]: /a",
        ),
        ("> [x](\n> entry:page/a)", "> [x](\n> /a)"),
        ("<entry:page/a>", "[/a](/a)"),
        ("x[^1]\n\n[^1]: [y](entry:page/a)", "x[^1]\n\n[^1]: [y](/a)"),
        (
            "[![p][]](entry:page/a)\n\n[p]: /p",
            "[![p][]](/a)\n\n[p]: /p",
        ),
        ("[r\\]: x]: entry:page/a", "[r\\]: x]: /a"),
        (
            "<img srcset='/x 1x, media:p.png 2x'>",
            "<img srcset='/x 1x, /media/p.png?v=0123456789abcdef 2x'>",
        ),
        (
            "<a class=x href='entry:page/a#b'>x</a>",
            "<a class=x href='/a#b'>x</a>",
        ),
        (
            "[![p](media:p.png?w=40#f)](entry:page/a)",
            "[![p](/media/p.png?v=0123456789abcdef&w=40#f)](/a)",
        ),
    ] {
        assert_eq!(delivered(written), expected);
    }
}

#[test]
fn what_is_no_link_to_the_site_stays_as_written() {
    for written in [
        "`[x](entry:page/a)` entry:page/a \\[x](entry:page/a)",
        "```\n![p](media:p.png)\n```",
        "![p](/media/p.png?w=40) [x](entry:page/gone)",
    ] {
        assert_eq!(delivered(written), written);
    }
}

#[test]
fn a_fact_in_an_address_is_percent_encoded() {
    let name = "Salt%20%26%20pepper_%28fine%29";
    let link = "https://example.com/a_b%20c?d=1&e";
    for (written, expected) in [
        ("[x](/s?q={{page/a#name}})", format!("/s?q={name}")),
        ("[x](</s/{{page/b c#name}}> \"T\")", format!("/s/{name}")),
        ("![x](/s_(1)/{{page/a#name}})", format!("/s_(1)/{name}")),
        (
            "<https://example.com/{{page/a#name}}>",
            format!("https://example.com/{name}"),
        ),
        ("[x]\n\n[x]: /s/{{page/a#name}}", format!("/s/{name}")),
        ("[x](entry:page/a#{{page/a#name}})", format!("/a#{name}")),
        ("[x]({{page/a#link}})", link.to_owned()),
        ("<{{page/a#link}}>", link.to_owned()),
    ] {
        let read = delivered(written);
        let address = Parser::new(&read).find_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url)
            }
            _ => None,
        });
        assert_eq!(address.as_deref(), Some(&*expected), "{read}");
    }
    let bare = delivered("See https://example.com/{{page/a#name}} now");
    assert_eq!(bare, format!("See https://example.com/{name} now"));
    for (before, after) in [
        ("[x](https://example.com),", ""),
        ("[Note]: ", " is fine"),
        ("a <", ""),
        ("[Note]: ", ""),
        ("见https://example.com/，价", "元"),
        ("www.example.com,", ""),
    ] {
        let read = delivered(&format!("{before}{{{{page/a#name}}}}{after}"));
        assert_eq!(read, format!("{before}Salt & pepper\\_(fine){after}"));
    }
}

#[test]
fn repointing_changes_the_key_and_nothing_else() {
    let written = "[x](entry:page/a#top) [y](entry:page/ab) {{ page/a#name }} \\{{page/a#name}}";
    assert_eq!(
        relinked(written, "entries/page/a", Some("n (1)")),
        "[x](entry:page/n%20%281%29#top) [y](entry:page/ab) {{page/n (1)#name}} \\{{page/a#name}}"
    );
    assert_eq!(
        relinked(
            "![p](media:p.png) ![q](/media/p.png?w=9)",
            "media/p.png",
            Some("q.png")
        ),
        "![p](media:q.png) ![q](/media/q.png?w=9)"
    );
}

#[test]
fn a_link_that_is_taken_out_leaves_its_words() {
    for (written, from, expected) in [
        (
            "A [*b* c](entry:page/a \"T\").",
            "entries/page/a",
            "A *b* c.",
        ),
        (
            "[x][r] [r][] [r]\n\n[r]: entry:page/a",
            "entries/page/a",
            "x r r\n\n",
        ),
        (
            "[![p](media:p.png)](entry:page/a)",
            "entries/page/a",
            "![p](media:p.png)",
        ),
        (
            "A![p](media:p.png)<img src=\"/media/p.png\">B",
            "media/p.png",
            "AB",
        ),
        (
            "Is {{page/a#name}}.",
            "entries/page/a",
            "Is Salt & pepper\\_(fine).",
        ),
    ] {
        assert_eq!(relinked(written, from, None), expected);
    }
}

proptest! {
    #[test]
    fn whatever_a_parser_takes_for_a_link_is_resolved(
        parts in prop::collection::vec(
            prop::sample::select(vec![
                "[", "]", "](", ")", "(", "![", "<", ">", "entry:page/a", "](entry:page/a)", "]: ",
                " ", "\n", "\n\n", "\\", "`", "é", "\"", "[]", "![p][]", "\n\n[p]: x\n", "*", "> ", "- ", "\t",
            ]),
            0..14,
        ),
    ) {
        let written = parts.concat();
        let read = delivered(&written);
        for event in Parser::new(&read) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                prop_assert_ne!(&*dest_url, "entry:page/a", "{:?}", written);
            }
        }
        relinked(&written, "entries/page/a", None);
    }
}
