//! Takes the block editor's comments out of a body. Most blocks have their HTML between theirs.

use regex::Regex;
use serde_json::Value;

use super::Bodies;
use crate::html::{self, Pattern};
use crate::json::{text, whole_number};

/// Of reusable blocks in one another.
const NESTING: usize = 4;
/// These show nothing that is lost.
const BLANK: [&str; 5] = ["footnotes", "shortcode", "spacer", "paragraph", "freeform"];

static COMMENT: Pattern = Pattern::new(|| Regex::new(r"(?s)<!--(.*?)(?:-->|\z)").ok());

enum Comment<'t> {
    Opens(Block<'t>),
    Closes,
    /// A block with no HTML of its own. WordPress draws it for each visit.
    Stands(Block<'t>),
    /// Its first word.
    Other(&'t str),
}

struct Block<'t> {
    name: &'t str,
    attributes: Value,
}

/// How a body is reached.
#[derive(Clone, Copy)]
struct Setting<'v> {
    depth: usize,
    /// For a reusable block: what its user has put into its named blocks.
    overrides: &'v Value,
}

impl<'t> Comment<'t> {
    fn read(inside: &'t str) -> Self {
        let inside = inside.trim();
        if inside.starts_with("/wp:") {
            return Self::Closes;
        }
        let Some(block) = inside.strip_prefix("wp:") else {
            return Self::Other(inside.split(' ').next().unwrap_or_default());
        };
        match block.strip_suffix('/') {
            Some(block) => Self::Stands(Block::read(block)),
            None => Self::Opens(Block::read(block)),
        }
    }
}

impl<'t> Block<'t> {
    fn read(text: &'t str) -> Self {
        let (name, attributes) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let attributes = serde_json::from_str(attributes).unwrap_or_default();
        Self { name, attributes }
    }

    /// By WordPress itself, by the plugin Block Visibility, or by Jetpack.
    fn is_hidden(&self) -> bool {
        self.attributes["metadata"]["blockVisibility"] == false
            || self.attributes["blockVisibility"]["hideBlock"] == true
            || self.name == "premium-content/subscriber-view"
    }

    fn link(&self) -> Option<String> {
        let url = self.attributes["url"].as_str()?;
        let words = self.attributes["label"]
            .as_str()
            .or(self.attributes["service"].as_str());
        let link = html::link(url, &html::escaped(words.unwrap_or(url)));
        let tag = if self.name == "social-link" {
            "li"
        } else {
            "p"
        };
        Some(format!("<{tag}>{link}</{tag}>"))
    }

    /// Absent unless the values say all that it shows.
    fn showing(&self, values: &Value) -> Option<String> {
        let value = |name: &str| values[name].as_str();
        Some(match self.name {
            "paragraph" => format!("<p>{}</p>", value("content")?),
            "heading" => {
                let level = whole_number(&self.attributes["level"]).unwrap_or(2);
                format!("<h{level}>{}</h{level}>", value("content")?)
            }
            "button" => format!("<p>{}</p>", html::link(value("url")?, value("text")?)),
            "image" => html::picture(
                value("url")?,
                text(&values["alt"]),
                text(&values["caption"]),
            ),
            _ => return None,
        })
    }
}

impl Bodies<'_, '_> {
    pub(super) fn without_comments(&mut self, stored: &str) -> String {
        let setting = Setting {
            depth: 0,
            overrides: &Value::Null,
        };
        self.shown(stored, setting)
    }

    fn shown(&mut self, stored: &str, setting: Setting) -> String {
        let mut shown = String::with_capacity(stored.len());
        let mut done = 0;
        // How many blocks are open, from the one whose HTML is passed over inwards.
        let mut passed_over = 0;
        for found in COMMENT
            .iter()
            .flat_map(|pattern| pattern.captures_iter(stored))
        {
            let whole = found.get_match();
            if passed_over == 0 {
                shown += &stored[done..whole.start()];
            }
            done = whole.end();
            match Comment::read(found.get(1).map_or("", |inside| inside.as_str())) {
                Comment::Opens(_) if passed_over > 0 => passed_over += 1,
                Comment::Closes if passed_over > 0 => passed_over -= 1,
                _ if passed_over > 0 => {}
                Comment::Opens(block) => {
                    if let Some(html) = self.replacement(&block, setting) {
                        shown += &html;
                        passed_over = 1;
                    }
                }
                Comment::Stands(block)
                    if block.name == "jetpack/paywall" && !self.is_for_everybody =>
                {
                    self.note("text for subscribers after its paywall, which is left out");
                    return shown;
                }
                Comment::Stands(block) => shown += &self.drawn(&block, setting),
                Comment::Other("more") => self.note("a mark for “read more”"),
                Comment::Other("nextpage") => self.note("page breaks"),
                Comment::Closes | Comment::Other(_) => {}
            }
        }
        if passed_over == 0 {
            shown += &stored[done..];
        }
        shown
    }

    /// What stands in place of the block's own HTML, if that is not shown.
    fn replacement(&mut self, block: &Block, setting: Setting) -> Option<String> {
        if block.is_hidden() {
            let name = block.name;
            self.note(format!(
                "the block `{name}`, which not everyone saw, and is left out"
            ));
            return Some(String::new());
        }
        let label = block.attributes["metadata"]["name"].as_str()?;
        let values = setting.overrides.get(label)?;
        let html = block.showing(values);
        if html.is_none() {
            self.note(format!(
                "values for `{label}` in a pattern, whose own are shown"
            ));
        }
        html.filter(|html| self.has_room_for(html.len()))
    }

    fn drawn(&mut self, block: &Block, setting: Setting) -> String {
        let drawn = match block.name {
            _ if block.is_hidden() => None,
            "block" => self.reusable(&block.attributes, setting.depth),
            "social-link" | "navigation-link" | "embed" => block.link(),
            _ => None,
        };
        if drawn.is_none() && !BLANK.contains(&block.name) {
            self.note(format!("the block `{}`", block.name));
        }
        drawn.unwrap_or_default()
    }

    fn reusable(&mut self, attributes: &Value, depth: usize) -> Option<String> {
        let block = *self.catalogue.by_id.get(&*attributes["ref"].to_string())?;
        let is_usable = block.kind == "wp_block" && block.is_public() && depth < NESTING;
        let setting = Setting {
            depth: depth + 1,
            overrides: &attributes["content"],
        };
        (is_usable && self.has_room_for(block.content.len()))
            .then(|| self.shown(&block.content, setting))
    }
}
