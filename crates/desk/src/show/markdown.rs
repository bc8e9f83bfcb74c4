//! Markdown as HTML that can run nothing, and loads only the site's own pictures: its own HTML
//! stays text, and other images are only named.

use fluentcms_core::address::Resolved;
use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, PreEscaped, html};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{text, urls, values};

pub fn render(site: &Snapshot, signer: &Signer, markdown: &str) -> Markup {
    let mut renderer = Renderer::new(site, signer);
    let events = parse(markdown).map(|event| renderer.harmless(event));
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    html! { div.markdown dir="auto" { (PreEscaped(rendered)) } }
}

pub fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
}

pub struct Renderer<'a> {
    site: &'a Snapshot,
    signer: &'a Signer,
    /// The closing tags of each link and image that is open.
    endings: Vec<&'static str>,
}

impl<'a> Renderer<'a> {
    pub fn new(site: &'a Snapshot, signer: &'a Signer) -> Self {
        Self {
            site,
            signer,
            endings: Vec::new(),
        }
    }

    pub fn harmless<'e>(&mut self, event: Event<'e>) -> Event<'e> {
        match event {
            Event::Text(words) => our_html(&text::revealed(&words, false).0),
            Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                let code = html! { code { (text::revealed(&words, false)) } };
                our_html(&code.0)
            }
            Event::Start(Tag::Link { dest_url, .. }) => our_html(&self.open_link(&dest_url)),
            Event::Start(Tag::Image { dest_url, .. }) => our_html(&self.open_image(&dest_url)),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                our_html(self.endings.pop().unwrap_or_default())
            }
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            // Aligned columns would need inline styles.
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            // The content's headings are not the page's, and must not pass for them.
            Event::Start(Tag::Heading { .. }) => our_html(r#"<p class="heading">"#),
            Event::End(TagEnd::Heading(_)) => our_html("</p>"),
            other => other,
        }
    }

    fn open_link(&mut self, address: &str) -> String {
        let title = html! { (text::flat(address)) }.0;
        let Some(url) = self.destination(address) else {
            self.endings.push("</u>");
            return format!(r#"<u title="{title}">"#);
        };
        self.endings.push("</a>");
        let href = html! { (url) }.0;
        let apart = r#"rel="noopener noreferrer nofollow" target="_blank""#;
        format!(r#"<a {apart} href="{href}" title="{title}">"#)
    }

    /// A link to an entry leads to its page in the desk.
    fn destination(&self, address: &str) -> Option<String> {
        if let Some(entry) = self.file_at(address) {
            return Some(self.signer.path(&entry.id.key, &File::of(entry)?));
        }
        if !address.starts_with('/') {
            return urls::web(address);
        }
        let Resolved::Entry(entry, _) = self.site.resolve(address)? else {
            return None;
        };
        // One that is only proposed may have no page yet.
        let is_published = entry.published.provenance.published_at.is_some();
        is_published.then(|| urls::entry(&entry.id))
    }

    /// The image's text follows it, and so is read as it was written.
    fn open_image(&mut self, address: &str) -> String {
        self.endings.push("</span>");
        match self.file_at(address) {
            Some(entry) => {
                let picture = values::picture(self.signer, entry).0;
                format!(r#"<span class="figure quiet">{picture}"#)
            }
            None => r#"<span class="badge">Image: "#.to_owned(),
        }
    }

    fn file_at(&self, address: &str) -> Option<&Entry> {
        let path = address.strip_prefix(self.site.public_url());
        let served = path.unwrap_or(address).strip_prefix("/media/");
        // A private file is given no address, so it stands as it was written.
        let rest = served.or(address.strip_prefix("media:"))?;
        let key = percent_decode_str(rest.split(['?', '#']).next()?).decode_utf8_lossy();
        let entry = self.site.entry(&EntryId::new(MEDIA, &normal_key(&key)))?;
        Some(entry)
    }
}

pub fn our_html(markup: &str) -> Event<'static> {
    Event::InlineHtml(markup.to_owned().into())
}
