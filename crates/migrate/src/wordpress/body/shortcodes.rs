//! Expands WordPress's own shortcodes. A plugin's cannot be run, so what it wraps is kept, and one
//! that wraps nothing stays as text.

use std::collections::HashMap;
use std::ops::Range;

use regex::Regex;

use super::Bodies;
use crate::html::{self, Pattern};

/// Its first two alternatives pass over code and over the insides of tags.
static SHORTCODE: Pattern = Pattern::new(|| {
    let code = r"(?is:<(?:pre|code)\b.*?(?:</pre>|</code>|\z))|<[^<>\[\]]*\[[^<>]*>";
    Regex::new(&format!(
        r"{code}|\[(/?)([A-Za-z][A-Za-z0-9_-]*)([\s=/][^\[\]]*)?\]"
    ))
    .ok()
});
static ATTRIBUTE: Pattern =
    Pattern::new(|| Regex::new(r#"([A-Za-z0-9_-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))"#).ok());
static ADDRESS: Pattern = Pattern::new(|| Regex::new(r#"https?://[^\s"'<>\[\]]+"#).ok());
static PICTURE: Pattern =
    Pattern::new(|| Regex::new(r"(?i)\A\s*(?:<a [^<>]*>\s*)?<img [^<>]*>(?:\s*</a>)?").ok());

const EMBEDS: [&str; 8] = [
    "embed",
    "audio",
    "video",
    "youtube",
    "vimeo",
    "soundcloud",
    "tweet",
    "instagram",
];

struct Shortcode<'t> {
    range: Range<usize>,
    name: &'t str,
    attributes: &'t str,
    closes: bool,
    /// Where its other half is, if it has one.
    partner: Option<Range<usize>>,
}

impl Shortcode<'_> {
    fn attribute(&self, name: &str) -> Option<&str> {
        let mut all = ATTRIBUTE.as_ref()?.captures_iter(self.attributes);
        let found = all.find(|found| found.get(1).is_some_and(|own| own.as_str() == name))?;
        Some(found.iter().skip(2).flatten().next()?.as_str())
    }

    /// What a page builder's box shows of its attributes, as HTML.
    fn header(&self) -> String {
        let filled = |name| self.attribute(name).filter(|text| !text.trim().is_empty());
        let words = |text| html::escaped(&html::to_text(text)).into_owned();
        let mut header = String::new();
        if let Some(address) = filled("image").and_then(|image| address_in(&[image])) {
            header += &html::picture(address, filled("alt").unwrap_or_default(), "");
        }
        for title in ["title", "heading", "subhead"]
            .into_iter()
            .filter_map(filled)
        {
            header += &format!("<p><strong>{}</strong></p>", words(title));
        }
        if let Some(label) = filled("button_text") {
            let address = filled("button_url").unwrap_or_default();
            header += &format!("<p>{}</p>", html::link(address, &words(label)));
        }
        header
    }
}

fn shortcodes(text: &str) -> Vec<Shortcode<'_>> {
    let mut found: Vec<Shortcode> = Vec::new();
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    for captures in SHORTCODE
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
    {
        let part = |index| captures.get(index).map_or("", |part| part.as_str());
        let mut own = Shortcode {
            range: captures.get_match().range(),
            name: part(2),
            attributes: part(3),
            closes: !part(1).is_empty(),
            partner: None,
        };
        if own.name.is_empty() {
            continue;
        }
        let namesakes = open.entry(own.name).or_default();
        if !own.closes {
            namesakes.push(found.len());
        } else if let Some(opening) = namesakes.pop().and_then(|place| found.get_mut(place)) {
            opening.partner = Some(own.range.clone());
            own.partner = Some(opening.range.clone());
        }
        found.push(own);
    }
    found
}

impl Bodies<'_, '_> {
    pub(super) fn with_shortcodes_expanded(&mut self, text: &str, post_id: &str) -> String {
        let mut shown = String::with_capacity(text.len());
        let mut done = 0;
        for shortcode in shortcodes(text) {
            let Range { start, end } = shortcode.range;
            if start < done {
                continue;
            }
            // In double brackets it is shown, and not run.
            if start > done && text[..start].ends_with('[') && text[end..].starts_with(']') {
                shown += &text[done..start - 1];
                shown += &text[start..end];
                done = end + 1;
            } else if let Some((html, read_to)) = self.expanded(text, &shortcode, post_id) {
                shown += &text[done..start];
                shown += &html;
                done = read_to;
            }
        }
        shown + &text[done..]
    }

    /// Its HTML, and where in the text that reaches to. Absent if it stays as it is.
    fn expanded(
        &mut self,
        text: &str,
        shortcode: &Shortcode,
        post_id: &str,
    ) -> Option<(String, usize)> {
        let name = shortcode.name;
        let own_end = shortcode.range.end;
        let is_caption = matches!(name, "caption" | "wp_caption");
        if shortcode.closes {
            // Side by side they are a page builder's boxes, and elsewhere part of a sentence.
            let next = &text[own_end..];
            let html = match is_caption {
                true => "</figcaption></figure>",
                false if next.starts_with('[') && !next.starts_with("[/") => "\n\n",
                false => "",
            };
            return shortcode
                .partner
                .as_ref()
                .map(|_| (html.to_owned(), own_end));
        }
        let closing = shortcode.partner.clone().unwrap_or(own_end..own_end);
        let inside = &text[own_end..closing.start];
        let wraps = shortcode.partner.is_some();
        if is_caption && wraps {
            let picture = PICTURE
                .as_ref()?
                .find(inside)
                .map_or("", |found| found.as_str());
            let caption = shortcode.attribute("caption").unwrap_or_default();
            let html = format!("<figure>{picture}<figcaption>{caption}");
            return Some((html, own_end + picture.len()));
        }
        if matches!(name, "gallery" | "playlist")
            && let Some(html) = self.gallery(shortcode, post_id)
        {
            return Some((html, own_end));
        }
        if matches!(name, "code" | "sourcecode") && wraps {
            let language = shortcode
                .attribute("language")
                .or(shortcode.attribute("lang"));
            let language = html::escaped(language.unwrap_or_default());
            let code = inside.trim_matches('\n').replace('<', "&lt;");
            return Some((
                format!("<pre><code class=\"language-{language}\">{code}</code></pre>"),
                closing.end,
            ));
        }
        if EMBEDS.contains(&name)
            && let Some(address) = address_in(&[shortcode.attributes, inside])
        {
            return Some((
                format!("<p><a href=\"{address}\">{address}</a></p>"),
                closing.end,
            ));
        }
        if wraps && is_paywall(name) {
            self.note(format!("text for members in `[{name}]`, which is left out"));
            return Some((String::new(), closing.end));
        }
        if wraps {
            self.note(format!(
                "the shortcode `[{name}]`, whose text is kept but not its settings"
            ));
            let header = is_box(name).then(|| shortcode.header());
            return Some((header.unwrap_or_default(), own_end));
        }
        let is_ours = EMBEDS.contains(&name) || matches!(name, "gallery" | "playlist" | "wpvideo");
        if is_ours || shortcode.attributes.contains('=') || name.contains(['_', '-']) {
            self.note(format!("the shortcode `[{name}]`, which stays as text"));
        }
        None
    }

    /// With no ids, it shows what was uploaded to its post.
    fn gallery(&mut self, shortcode: &Shortcode, post_id: &str) -> Option<String> {
        let listed = shortcode
            .attribute("ids")
            .or(shortcode.attribute("include"));
        let ids: Vec<&str> = match listed {
            _ if self.room == 0 => return None,
            Some(ids) => ids
                .split(',')
                .map(str::trim)
                .filter(|id| !id.is_empty())
                .collect(),
            None => {
                let attached = self
                    .library
                    .attached
                    .get(shortcode.attribute("id").unwrap_or(post_id))?;
                let excluded = shortcode.attribute("exclude").unwrap_or_default();
                let ids = attached.iter().map(|post| post.id.as_str());
                ids.filter(|id| excluded.split(',').all(|other| other.trim() != *id))
                    .collect()
            }
        };
        let mut shown = String::new();
        for id in ids {
            let Some((asset, post)) = self.library.with_id(id).zip(self.catalogue.by_id.get(id))
            else {
                self.note(format!(
                    "attachment {id} in a gallery, which is not in the export"
                ));
                continue;
            };
            let one = if shortcode.name == "playlist" {
                format!("<p>{}</p>", html::link(&asset.address, &post.title))
            } else {
                html::picture(
                    &asset.address,
                    post.meta("_wp_attachment_image_alt"),
                    &post.excerpt,
                )
            };
            if !self.has_room_for(one.len()) {
                break;
            }
            shown += &one;
        }
        Some(shown)
    }
}

/// Of Divi, WPBakery, Avada, Enfold or Shortcodes Ultimate. Another's title may be a mere hint.
fn is_box(name: &str) -> bool {
    let builders = ["et_pb_", "vc_", "fusion_", "av_", "su_"];
    let inline = ["tooltip", "popover", "button", "link"];
    builders.iter().any(|start| name.starts_with(start))
        && !inline.iter().any(|end| name.ends_with(end))
}

fn is_paywall(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = [
        "member",
        "restrict",
        "private",
        "paywall",
        "logged_in",
        "mepr",
        "pmpro",
    ];
    words.iter().any(|word| name.contains(word)) && !name.contains("team")
}

fn address_in<'t>(texts: &[&'t str]) -> Option<&'t str> {
    let pattern = ADDRESS.as_ref()?;
    // Only its start is searched, so that many unclosed ones in one another cost little.
    let starts = texts
        .iter()
        .map(|text| &text[..text.floor_char_boundary(4_000)]);
    starts
        .filter_map(|text| pattern.find(text))
        .map(|found| found.as_str())
        .next()
}
