//! Turns HTML into Markdown, or into its bare text.

mod handlers;
mod markers;
mod table;
#[cfg(test)]
mod tests;
mod tidy;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use htmd::HtmlToMarkdown;
use htmd::node::{Node, NodeType, Tree};
use regex::Regex;

pub use self::handlers::as_text;

/// Converting is recursive, so deeper markup is taken as its text.
const NESTING: usize = 100;
/// Parsing takes time with the square of the depth, so markup that opens this many more elements
/// than it closes is not parsed as such.
const UNCLOSED: usize = 2_000;
const HIDDEN: [&str; 4] = ["script", "style", "template", "title"];
/// Browsers close these by themselves, or they hold nothing.
const SELF_CLOSING: [&str; 16] = [
    "p", "li", "td", "th", "tr", "dt", "dd", "option", "br", "hr", "img", "input", "source", "col",
    "meta", "wbr",
];

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(handlers::converter);

/// A tag's slash and name, or a comment.
pub static TAG: Pattern =
    Pattern::new(|| Regex::new(r"(?s)<!--.*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9-]*)[^<>]*>").ok());

/// It is `None` only if it is mistyped, which any test of its module shows.
pub type Pattern = LazyLock<Option<Regex>>;

pub struct Converted {
    pub markdown: String,
    /// Each completes the sentence "It had …".
    pub dropped: BTreeSet<String>,
}

pub fn to_markdown(html: &str) -> Converted {
    let mut dropped = BTreeSet::new();
    if let Some(tree) = parse(html)
        && note_losses(tree.root(), &mut dropped)
        && let Ok(markdown) = CONVERTER.convert(with_markers_apart(tree))
    {
        let markdown = tidy::tidied(&markdown);
        return Converted { markdown, dropped };
    }
    let lost = format!("markup nested over {NESTING} levels deep, of which the text is kept");
    let text = CONVERTER.convert(format!("<body>{}", without_tags(html)));
    Converted {
        markdown: tidy::tidied(&text.unwrap_or_default()),
        dropped: BTreeSet::from([lost]),
    }
}

/// What a reader sees of it, on one line.
pub fn to_text(html: &str) -> String {
    let mut text = String::new();
    if !html.contains(['<', '&']) {
        text += html;
    } else if let Some(tree) = parse(html).or_else(|| parse(&without_tags(html))) {
        let mut nodes = vec![tree.root()];
        while let Some(node) = nodes.pop() {
            let tag = node.tag_name().unwrap_or_default();
            nodes.extend(node.next_sibling());
            if matches!(tag, "p" | "br" | "div" | "li") {
                text.push(' ');
            }
            if node.node_type() == NodeType::Text {
                text += node.text().as_deref().unwrap_or_default();
            } else if !HIDDEN.contains(&tag) {
                nodes.extend(node.first_child());
            }
        }
    }
    let words: Vec<&str> = text.split_ascii_whitespace().collect();
    words.join(" ")
}

/// Text as it stands in an element or an attribute.
pub fn escaped(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(text)
}

pub fn link(address: &str, inner_html: &str) -> String {
    format!("<a href=\"{}\">{inner_html}</a>", escaped(address))
}

/// A run of rich text, with the marks that it `has`. Contentful and Strapi name them alike.
pub fn marked(text: &str, has: impl Fn(&str) -> bool) -> String {
    let mut html = escaped(text).into_owned();
    if has("code") && text.trim().contains('\n') {
        return format!("<pre><code>{html}</code></pre>");
    }
    html = html.replace('\n', "<br>");
    for (mark, tag) in [
        ("code", "code"),
        ("subscript", "sub"),
        ("superscript", "sup"),
        ("underline", "u"),
        ("strikethrough", "del"),
        ("italic", "em"),
        ("bold", "strong"),
    ] {
        if has(mark) && !text.is_empty() {
            html = format!("<{tag}>{html}</{tag}>");
        }
    }
    html
}

/// The caption is HTML.
pub fn picture(address: &str, alt: &str, caption: &str) -> String {
    let address = escaped(address);
    let alt = escaped(alt);
    format!(
        "<figure><img src=\"{address}\" alt=\"{alt}\"><figcaption>{caption}</figcaption></figure>"
    )
}

fn parse(html: &str) -> Option<Tree> {
    let mut open = Vec::new();
    for tag in TAG.as_ref()?.captures_iter(html) {
        let Some(name) = tag.get(2).map(|name| name.as_str()) else {
            continue;
        };
        let is_same = |other: &&str| other.eq_ignore_ascii_case(name);
        if tag.get(1).is_some_and(|slash| !slash.is_empty()) {
            if let Some(place) = open.iter().rposition(is_same) {
                open.remove(place);
            }
        } else if !SELF_CLOSING.iter().any(is_same) {
            open.push(name);
        }
        if open.len() > UNCLOSED {
            return None;
        }
    }
    // Without it, a leading script or comment would go to the document's head.
    CONVERTER.html_to_tree(&format!("<body>{html}")).ok()
}

fn with_markers_apart(tree: Tree) -> Tree {
    let html = markers::with_markers_apart(&tree.root());
    html.and_then(|html| parse(&html)).unwrap_or(tree)
}

fn without_tags(html: &str) -> String {
    let text = TAG.as_ref().map(|tag| tag.replace_all(html, " "));
    text.unwrap_or_default().replace('<', "&lt;")
}

/// False if the tree is too deep.
fn note_losses(root: Node, dropped: &mut BTreeSet<String>) -> bool {
    let mut nodes = vec![(root, 0)];
    while let Some((node, depth)) = nodes.pop() {
        if depth > NESTING {
            return false;
        }
        nodes.extend(node.next_sibling().map(|sibling| (sibling, depth)));
        nodes.extend(node.first_child().map(|child| (child, depth + 1)));
        let tag = node.tag_name().unwrap_or_default();
        if handlers::DROPPED.contains(&tag) || tag == "form" {
            dropped.insert(format!("a `<{tag}>`"));
        } else if tag == "a" && handlers::runs_script(&node) {
            dropped.insert("a link that runs a script".to_owned());
        } else if handlers::lacks_source(&node) {
            dropped.insert("an `<img>` without a `src`".to_owned());
        }
    }
    true
}
