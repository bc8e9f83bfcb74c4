//! Keeps text that begins a line from opening a heading, a list or a table.
//!
//! The converter escapes a marker only where it begins a text node, and its tree cannot be changed.
//! So the tree is written out again, with a `<wbr>`, which shows nothing, to begin a node there.

use htmd::node::{Node, NodeType};

use super::escaped;
use super::handlers::{DROPPED, lacks_source};

const PART: &str = "<wbr>";
const ENDS_LINE: [&str; 38] = [
    "address",
    "article",
    "aside",
    "audio",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "embed",
    "figcaption",
    "figure",
    "footer",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "iframe",
    "li",
    "object",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "ul",
    "video",
];
/// These show something other than prose, or hold text in which a tag is no tag.
const OPAQUE: [&str; 7] = ["code", "iframe", "img", "noembed", "noframes", "pre", "xmp"];

struct Writer {
    html: String,
    starts_line: bool,
    has_parted: bool,
}

/// `None` if no marker needs it. This is recursive, so the tree's depth must have been checked.
pub(super) fn with_markers_apart(root: &Node) -> Option<String> {
    // Most bodies have none, and are not written out.
    root.find(may_hold_marker)?;
    let mut writer = Writer {
        html: String::new(),
        starts_line: true,
        has_parted: false,
    };
    writer.children(root);
    // No tag ends this obsolete element, so the tags written after it would become text.
    let is_endless = |node: &Node| node.tag_name() == Some("plaintext");
    (writer.has_parted && root.find(is_endless).is_none()).then_some(writer.html)
}

impl Writer {
    fn children(&mut self, parent: &Node) {
        for child in parent.children().iter() {
            if let Some(tag) = child.tag_name() {
                self.element(&child, tag);
            } else if child.node_type() == NodeType::Text {
                self.text(child.text().as_deref().unwrap_or_default());
            } else {
                self.html += &child.html();
            }
        }
    }

    fn element(&mut self, element: &Node, tag: &str) {
        let ends_line = ENDS_LINE.contains(&tag);
        let is_empty_code = tag == "code" && element.first_child().is_none();
        if DROPPED.contains(&tag) || is_empty_code || lacks_source(element) {
            self.html += &element.html();
        } else if OPAQUE.contains(&tag) {
            self.html += &element.html();
            self.starts_line = ends_line;
        } else {
            self.starts_line |= ends_line;
            self.html.extend(element.opening_tag());
            self.children(element);
            self.html.extend(element.closing_tag());
            self.starts_line |= ends_line;
        }
    }

    fn text(&mut self, text: &str) {
        let words = text.trim_start();
        let indent = &text[..text.len() - words.len()];
        let words = escaped(words);
        self.html += indent;
        if self.starts_line && is_table_rule(text) {
            self.html += &words.replacen('-', &format!("{PART}-{PART}"), 1);
            self.has_parted = true;
        } else if self.starts_line && has_indented_marker(text) {
            self.html += PART;
            self.html += &words;
            self.has_parted = true;
        } else {
            self.html += &words;
        }
        self.starts_line &= words.is_empty();
    }
}

fn may_hold_marker(node: &Node) -> bool {
    let is_marked = |text: &str| is_table_rule(text) || has_indented_marker(text);
    node.node_type() == NodeType::Text && node.text().as_deref().is_some_and(is_marked)
}

fn has_indented_marker(text: &str) -> bool {
    let is_marker = |c: char| c.is_ascii_digit() || "#>=+~-".contains(c);
    text.starts_with(char::is_whitespace) && text.trim_start().starts_with(is_marker)
}

/// Such a line would make a table's header of the one above it.
fn is_table_rule(text: &str) -> bool {
    let is_part = |c: char| c.is_whitespace() || "-|:".contains(c);
    text.chars().all(is_part) && text.contains('-') && text.contains(['|', ':'])
}
