//! Markdown as HTML that can neither run nor load anything: its own HTML stays text, and images are only named.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{text, urls};

pub fn render(markdown: &str) -> Markup {
    let ours = |markup: &str| Event::InlineHtml(markup.to_owned().into());
    let mut closings = Vec::new();
    let events = Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
    .map(|event| match event {
        Event::Text(words) => ours(&text::revealed(&words, false).0),
        Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
            ours(&html! { code { (text::revealed(&words, false)) } }.0)
        }
        Event::Start(Tag::Link { dest_url, .. }) => {
            let url = urls::web(&dest_url);
            closings.push(if url.is_some() { "</a>" } else { "</u>" });
            ours(&url.map_or("<u>".to_owned(), |url| {
                format!(
                    "<a rel=\"noopener noreferrer nofollow\" target=\"_blank\" href=\"{}\">",
                    html! { (url) }.0
                )
            }))
        }
        Event::End(TagEnd::Link) => ours(closings.pop().unwrap_or_default()),
        Event::Start(Tag::Image { .. }) => ours("<span class=\"badge\">Image: "),
        Event::End(TagEnd::Image) => ours("</span>"),
        Event::Start(Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        // Aligned columns would need inline styles.
        Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
        // The content's headings are not the page's, and must not pass for them.
        Event::Start(Tag::Heading { .. }) => ours("<p class=\"heading\">"),
        Event::End(TagEnd::Heading(_)) => ours("</p>"),
        other => other,
    });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    html! { div.markdown dir="auto" { (PreEscaped(rendered)) } }
}
