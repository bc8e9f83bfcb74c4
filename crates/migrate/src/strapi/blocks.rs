//! The blocks editor's JSON as HTML.

use serde_json::Value;

use crate::html;
use crate::json::{items, text, whole_number};

pub fn to_html(nodes: &Value) -> String {
    items(nodes).iter().map(node).collect()
}

fn node(node: &Value) -> String {
    let inner = || to_html(&node["children"]);
    let tag = match text(&node["type"]) {
        "link" => return html::link(text(&node["url"]), &inner()),
        "code" => {
            let language = html::escaped(text(&node["language"])).replace("plaintext", "");
            let code = bare_text(node);
            return format!(
                "<pre><code class=\"language-{language}\">{}</code></pre>",
                html::escaped(&code)
            );
        }
        "image" => {
            let image = &node["image"];
            let caption = html::escaped(text(&image["caption"]));
            return html::picture(
                text(&image["url"]),
                text(&image["alternativeText"]),
                &caption,
            );
        }
        _ if node["text"].is_string() => {
            return html::marked(text(&node["text"]), |mark| node[mark] == true);
        }
        "heading" => &format!("h{}", whole_number(&node["level"]).unwrap_or(2).clamp(1, 6)),
        "list" => return list(node),
        "list-item" => "li",
        "quote" => "blockquote",
        _ => "p",
    };
    format!("<{tag}>{}</{tag}>", inner())
}

/// A nested list stands beside the item that it belongs to, and in HTML inside it.
fn list(own: &Value) -> String {
    let mut inner = String::new();
    for child in items(&own["children"]) {
        if child["type"] == "list" && inner.ends_with("</li>") {
            inner.insert_str(inner.len() - "</li>".len(), &node(child));
        } else {
            inner += &node(child);
        }
    }
    let tag = if own["format"] == "ordered" {
        "ol"
    } else {
        "ul"
    };
    format!("<{tag}>{inner}</{tag}>")
}

fn bare_text(node: &Value) -> String {
    let inner: String = items(&node["children"]).iter().map(bare_text).collect();
    text(&node["text"]).to_owned() + &inner
}
