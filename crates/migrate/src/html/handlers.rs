//! What becomes of the elements that the converter would drop or spell badly by itself.

use htmd::HtmlToMarkdown;
use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, HrStyle, LinkStyle, Options};
use url::Url;

use super::table::table;

pub(super) const DROPPED: [&str; 9] = [
    "script", "style", "template", "svg", "canvas", "input", "select", "textarea", "title",
];

const BREAK: &str = "&#10;";

type Written = Option<HandlerResult>;

pub(super) fn converter() -> HtmlToMarkdown {
    let options = Options {
        hr_style: HrStyle::Dashes,
        link_style: LinkStyle::InlinedPreferAutolinks,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        bare_pre_as_code_block: true,
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .scripting_enabled(false)
        .skip_tags(DROPPED.to_vec())
        .add_handler(vec!["a"], anchor)
        .add_handler(
            vec!["b", "strong", "i", "em", "del", "s", "strike"],
            emphasis,
        )
        .add_handler(vec!["sub", "sup", "u"], kept_as_html)
        .add_handler(vec!["kbd", "samp", "tt"], typed)
        .add_handler(vec!["q"], quotation)
        .add_handler(vec!["cite"], citation)
        .add_handler(vec!["figcaption", "caption"], caption)
        .add_handler(vec!["dt", "summary"], term)
        .add_handler(vec!["iframe", "video", "audio", "embed", "object"], embed)
        .add_handler(vec!["div"], division)
        .add_handler(vec!["table"], table)
        .build()
}

pub(super) fn block(markdown: &str) -> Written {
    Some(format!("\n\n{}\n\n", markdown.trim()).into())
}

fn inner(handlers: &dyn Handlers, element: &Element) -> String {
    handlers.walk_children_content(element.node, element.context)
}

pub(super) fn runs_script(node: &Node) -> bool {
    let address = node.attr("href").and_then(|href| Url::parse(&href).ok());
    address.is_some_and(|url| matches!(url.scheme(), "javascript" | "vbscript" | "data"))
}

/// A picture that only a script would load, as by `data-src`.
pub(super) fn lacks_source(node: &Node) -> bool {
    node.tag_name() == Some("img") && node.attr("src").is_none()
}

fn anchor(handlers: &dyn Handlers, element: &Element) -> Written {
    let leads_nowhere = element.node.attr("href").is_none_or(|href| href.is_empty());
    if leads_nowhere || runs_script(element.node) {
        return Some(inner(handlers, element).into());
    }
    let link = handlers.fallback(element)?;
    if element.node.children().iter().any(is_block) && !element.context.literal {
        return block(&on_one_line(&link.content));
    }
    // Two links with nothing between are buttons side by side, and their words must not join.
    let next = element.node.next_sibling();
    let touches_link = next.is_some_and(|next| next.tag_name() == Some("a"));
    if touches_link && !element.context.literal {
        return Some(format!("{} ", link.content).into());
    }
    Some(link)
}

fn is_block(node: Node) -> bool {
    let blocks = ["p", "div", "figure", "h1", "h2", "h3", "h4", "h5", "h6"];
    node.tag_name().is_some_and(|tag| blocks.contains(&tag))
}

/// The converter spells the breaks between a link's paragraphs as character references.
fn on_one_line(link: &str) -> String {
    let mut line = String::new();
    for part in link.split(BREAK).filter(|part| !part.is_empty()) {
        if line.ends_with('\\') {
            line += BREAK;
        } else if !line.is_empty() && !line.ends_with('[') && !part.starts_with("](") {
            line.push(' ');
        }
        line += part;
    }
    line
}

fn emphasis(handlers: &dyn Handlers, element: &Element) -> Written {
    let content = inner(handlers, element);
    let words = content.trim();
    if words.is_empty() || element.context.literal || words.contains("\n\n") {
        return Some(content.into());
    }
    let (mark, tag) = match element.tag {
        "b" | "strong" => ("**", "strong"),
        "i" | "em" => ("*", "em"),
        _ => ("~~", "del"),
    };
    let before = &content[..content.len() - content.trim_start().len()];
    let after = &content[content.trim_end().len()..];
    // A mark between a letter and punctuation is no emphasis in Markdown.
    let opens_badly = before.is_empty()
        && !words.starts_with(char::is_alphanumeric)
        && touches(element.node.prev_sibling(), |text| text.chars().next_back());
    let closes_badly = after.is_empty()
        && !words.ends_with(char::is_alphanumeric)
        && touches(element.node.next_sibling(), |text| text.chars().next());
    // Three tildes in a row strike nothing, and may open a block of code.
    let joins_tildes = tag == "del" && (words.starts_with('~') || words.ends_with('~'));
    if opens_badly || closes_badly || joins_tildes {
        return Some(format!("{before}<{tag}>{words}</{tag}>{after}").into());
    }
    Some(format!("{before}{mark}{words}{mark}{after}").into())
}

/// Whether the neighbour may have a letter or a digit at that edge.
fn touches(neighbour: Option<Node>, edge: fn(&str) -> Option<char>) -> bool {
    let Some(neighbour) = neighbour else {
        return false;
    };
    match neighbour.tag_name() {
        Some(tag) => !matches!(tag, "br" | "img" | "p" | "div" | "ul" | "ol"),
        None => neighbour
            .text()
            .and_then(|text| edge(&text))
            .is_some_and(char::is_alphanumeric),
    }
}

/// Markdown has no marks for these.
fn kept_as_html(handlers: &dyn Handlers, element: &Element) -> Written {
    let content = inner(handlers, element);
    if element.context.literal || content.trim().is_empty() || content.contains('\n') {
        return Some(content.into());
    }
    let tag = element.tag;
    Some(format!("<{tag}>{content}</{tag}>").into())
}

fn typed(handlers: &dyn Handlers, element: &Element) -> Written {
    let literally = Context {
        literal: true,
        ..Context::INLINE
    };
    let only_text = element
        .node
        .children()
        .iter()
        .all(|child| child.tag_name().is_none());
    if only_text && !element.context.literal {
        let text = handlers.walk_children_content(element.node, literally);
        if text.trim() == text && !text.is_empty() && !text.contains(['`', '\n']) {
            return Some(format!("`{text}`").into());
        }
    }
    Some(inner(handlers, element).into())
}

fn quotation(handlers: &dyn Handlers, element: &Element) -> Written {
    Some(format!("“{}”", inner(handlers, element)).into())
}

/// That of a block quotation stands on a line of its own.
fn citation(handlers: &dyn Handlers, element: &Element) -> Written {
    let content = inner(handlers, element);
    let parent = element.node.parent();
    if parent.is_some_and(|parent| parent.tag_name() == Some("blockquote")) {
        return block(&content);
    }
    Some(content.into())
}

fn caption(handlers: &dyn Handlers, element: &Element) -> Written {
    marked_paragraph(&inner(handlers, element), "*")
}

fn term(handlers: &dyn Handlers, element: &Element) -> Written {
    marked_paragraph(&inner(handlers, element), "**")
}

fn marked_paragraph(content: &str, mark: &str) -> Written {
    let words = content.trim();
    if words.is_empty() || words.contains(['*', '\n']) || words.starts_with(['#', '-', '>']) {
        return block(words);
    }
    block(&format!("{mark}{words}{mark}"))
}

/// A link on a line of its own, which a front end may show as a player.
fn embed(handlers: &dyn Handlers, element: &Element) -> Written {
    let node = element.node;
    let source = node.find(|inside| inside.tag_name() == Some("source"));
    let own = node.attr("src").or_else(|| node.attr("data"));
    let address = own.or_else(|| source.as_ref()?.attr("src"));
    let Some(address) = address.as_deref().and_then(destination) else {
        return block(&inner(handlers, element));
    };
    let title = node.attr("title").or_else(|| node.attr("aria-label"));
    let words = match title.as_deref().map(str::trim) {
        Some(title) if !title.is_empty() => title,
        _ if address.starts_with("http") => return block(&format!("<{address}>")),
        _ => &address,
    };
    block(&format!("[{}]({address})", as_text(words)))
}

/// An older cover block has its picture only as a background.
fn division(handlers: &dyn Handlers, element: &Element) -> Written {
    let style = element.node.attr("style");
    let background = style.as_deref().and_then(|style| {
        let (_, rest) = style.split_once("background-image:")?;
        let (address, _) = rest.trim_start().strip_prefix("url(")?.split_once(')')?;
        destination(address.trim_matches(['\'', '"', ' ']))
    });
    match background {
        Some(address) => block(&format!(
            "![]({address})\n\n{}",
            inner(handlers, element).trim()
        )),
        None => handlers.fallback(element),
    }
}

/// A web address or a path, spelled so that it ends nothing in Markdown.
fn destination(address: &str) -> Option<String> {
    let address = address.trim();
    let whole = match address.strip_prefix("//") {
        Some(rest) => format!("https://{rest}"),
        None => address.to_owned(),
    };
    if Url::parse(&whole).is_ok_and(|url| !matches!(url.scheme(), "http" | "https")) {
        return None;
    }
    let mut spelled = String::new();
    for c in whole.chars() {
        if c.is_ascii_control() || " <>()\\\"".contains(c) {
            spelled += &format!("%{:02X}", c as u32);
        } else {
            spelled.push(c);
        }
    }
    (!spelled.is_empty()).then_some(spelled)
}

/// Spelled so that Markdown reads no markup in it.
pub fn as_text(words: &str) -> String {
    let mut text = String::new();
    for c in words.chars() {
        if "\\`*_[]<>&~".contains(c) {
            text.push('\\');
        }
        text.push(if c.is_control() { ' ' } else { c });
    }
    text
}
