use std::time::{Duration, Instant};

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser};

use super::*;

fn read_back(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut text = String::new();
    for event in Parser::new_ext(markdown, options) {
        if let Event::Text(words) | Event::Code(words) = event {
            text += &words;
        }
    }
    text.split_whitespace().collect()
}

#[test]
fn elements_become_their_markdown() {
    let cases = [
        (
            "<b>$5</b> <p>a_b &amp; &amp;lt; <code>\\$ a\\_b</code>",
            "**$5**\n\na_b & \\&lt; `\\$ a\\_b`",
        ),
        ("<h2>A</h2><ul><li>b<li>c</ul>", "## A\n\n- b\n- c"),
        (
            "<del>old</del> m<sup>2</sup> <kbd>Ctrl</kbd>",
            "~~old~~ m<sup>2</sup> `Ctrl`",
        ),
        (
            "<b>Note:</b>this <b>and</b> that",
            "<strong>Note:</strong>this **and** that",
        ),
        (
            "<figure><img src=a.png alt=A><figcaption>By me</figcaption></figure>",
            "![A](a.png)\n\n*By me*",
        ),
        (
            "<blockquote><p>Tea</p><cite>Lu Yu</cite></blockquote>",
            "> Tea\n>\n> Lu Yu",
        ),
        (
            "<iframe src='//video.test/e/1'></iframe>",
            "<https://video.test/e/1>",
        ),
        (
            "<video title='A [b]'><source src='/a b.mp4'></video>",
            "[A \\[b\\]](/a%20b.mp4)",
        ),
        (
            "<div style='background-image:url(/a.png)'>Hi</div>",
            "![](/a.png)\n\nHi",
        ),
        ("<pre>a *b*\n  c</pre>", "```\na *b*\n  c\n```"),
        (
            "<a href=/a>One</a><a href=/b>Two</a>",
            "[One](/a) [Two](/b)",
        ),
        (
            "<a href=/a><h2>Tea</h2><p>A drink</p></a>",
            "[Tea A drink](/a)",
        ),
        ("<dl><dt>Tea<dd>A drink</dl>", "**Tea**\n\nA drink"),
        (
            "<b>Tea</b> - a drink<br />\n===<br> # 1<!-- <p> - hidden -->",
            "**Tea** - a drink  \n \\===  \n \\# 1",
        ),
        ("<pre>a<br> - b\n - c</pre>", "```\na  \n - b\n - c\n```"),
        (
            "<img src=a.png alt='a > 5<br> - b'><br><!-- -->&#32;# c<br>",
            "![a > 5\\<br> - b](a.png)  \n \\# c",
        ),
        (
            "a | b<br>:-- | --<br>1 | 2 | 3",
            "a | b  \n:\\-\\- | --  \n1 | 2 | 3",
        ),
        (" # a<code><plaintext><b>", "\\# a`<b>`"),
        ("&lt;1_a@b&gt; c_d", "<1\\_a@b> c_d"),
        ("<del><s>old</s></del>", "<del>~~old~~</del>"),
    ];
    for (html, markdown) in cases {
        let converted = to_markdown(html);
        assert_eq!(converted.markdown, markdown);
        assert!(converted.dropped.is_empty(), "{html}");
    }
}

#[test]
fn a_table_keeps_every_cell_in_its_column() {
    let cases = [
        (
            "<table><tr><th>A<th>B<tr><th>1<td>x | y<br>z</table>",
            "| A | B |\n| --- | --- |\n| 1 | x \\| y<br>z |",
        ),
        (
            r"<table><tr><th>a\|b<th><code>grep 'a\|b'</code></table>",
            "| a\\\\\\|b | `grep 'a\\\\|b'` |\n| --- | --- |",
        ),
        (
            "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>",
            "|  |  |  |\n| --- | --- | --- |\n| a | b |  |\n|  | c | d |",
        ),
        (
            "<table><tr><td><h2>Left</h2><td>Right</table>",
            "## Left\n\nRight",
        ),
    ];
    for (html, markdown) in cases {
        assert_eq!(to_markdown(html).markdown, markdown);
    }
}

#[test]
fn what_would_run_is_dropped_and_named() {
    let html = "<script>alert(1)</script><a href=' JavaScript:alert(1)'>Go</a> &lt;b&gt;\
                <iframe src='javascript:alert(1)'></iframe><script></script> # c";
    let converted = to_markdown(html);
    assert_eq!(read_back(&converted.markdown), "Go<b>#c");
    assert!(!converted.markdown.contains("alert"));
    assert_eq!(
        Vec::from_iter(converted.dropped),
        ["a `<script>`", "a link that runs a script"]
    );
}

#[test]
fn a_picture_without_a_source_is_named_and_hides_no_marker() {
    let converted = to_markdown("a<br><img data-src=a.png> - b<br><code></code> # c");
    assert_eq!(converted.markdown, "a  \n \\- b  \n \\# c");
    assert_eq!(
        Vec::from_iter(converted.dropped),
        ["an `<img>` without a `src`"]
    );
}

#[test]
fn deep_markup_is_quickly_taken_as_its_text() {
    for (tag, depth) in [("<div>", 150), ("<div>", 100_000), ("<div></x>", 50_000)] {
        let start = Instant::now();
        let converted = to_markdown(&format!("{}deep", tag.repeat(depth)));
        assert_eq!(converted.markdown, "deep");
        assert_eq!(converted.dropped.len(), 1);
        assert!(start.elapsed() < Duration::from_secs(20));
    }
}

#[test]
fn a_marker_changes_nothing_else_in_its_body() {
    for html in [
        "<p title='a > 1'><a href='/?a=1&amp;b' title='Home > 2020'>A &lt;b&gt;</a><br>b</p>",
        "<xmp><p> 1 &amp;</xmp>",
        "<pre><code class=language-sh>a &lt; b\n - c</code></pre><hr>",
        "<table><tr><td>a<td><img src=a.png></table><!-- <p> - hidden -->",
        "<ol start=3><li>a<ul><li>b</ul></ol><noscript><b>c</b></noscript>",
    ] {
        let beside_marker = to_markdown(&format!("{html}<p><span> # x")).markdown;
        let alone = to_markdown(html).markdown;
        assert_eq!(beside_marker.strip_suffix("\\# x").unwrap().trim(), alone);
    }
}

#[test]
fn a_title_loses_its_markup_and_its_entities() {
    assert_eq!(
        to_text("Tea <em>&amp;</em>\n cake &#8211; 1 < 2"),
        "Tea & cake – 1 < 2"
    );
}

/// The markup before and after a text.
const AROUND: &[(&str, &str)] = &[
    ("<p>", "</p>"),
    ("<p><span> ", "</span></p>"),
    ("<p><br> ", "</p>"),
    ("<p><br><code></code><img alt=a> ", "</p>"),
    ("<div>&nbsp;", "</div>"),
    ("<h2>", "</h2>"),
    ("<ul><li>", "</ul>"),
    ("<blockquote>", "</blockquote>"),
    ("<table><tr><td>", "</table>"),
    ("<table><tr><td><code>", "</code></table>"),
    ("<figcaption>", "</figcaption>"),
    ("<dt>", "</dt>"),
    ("<strong>", "</strong>"),
    ("<em>", "</em>"),
    ("<del>", "</del>"),
    ("<sup>", "</sup>"),
    ("<kbd>", "</kbd>"),
    ("<a href=/a>", "</a>"),
    ("<pre>", "</pre>"),
];
/// Any printable text, or a short run of the characters that Markdown gives a meaning.
const TEXT: &str = r"[ -~]{0,30}|[\\|`*_~&;#<>\[\]()!:=+.@ a1$-]{0,8}";

proptest! {
    #[test]
    fn text_stays_text_in_any_element(
        text in TEXT,
        (before, after) in prop::sample::select(AROUND),
    ) {
        let markdown = to_markdown(&format!("{before}{}{after}", escaped(&text))).markdown;
        let words: String = text.split_whitespace().collect();
        prop_assert_eq!(read_back(&markdown), words, "{}", markdown);
    }
}
