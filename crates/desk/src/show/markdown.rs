//! Markdown as HTML that can neither run nor load anything: its own HTML stays text, and images are
//! only named.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{text, urls};

pub fn render(markdown: &str) -> Markup {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut link_endings = Vec::new();
    let events = Parser::new_ext(markdown, options).map(|event| harmless(event, &mut link_endings));
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    html! { div.markdown dir="auto" { (PreEscaped(rendered)) } }
}

/// `link_endings` holds the closing tag of each link that is open.
fn harmless<'a>(event: Event<'a>, link_endings: &mut Vec<&'static str>) -> Event<'a> {
    match event {
        Event::Text(words) => our_html(&text::revealed(&words, false).0),
        Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
            let code = html! { code { (text::revealed(&words, false)) } };
            our_html(&code.0)
        }
        Event::Start(Tag::Link { dest_url, .. }) => match urls::web(&dest_url) {
            Some(url) => {
                link_endings.push("</a>");
                let href = html! { (url) }.0;
                our_html(&format!(
                    r#"<a rel="noopener noreferrer nofollow" target="_blank" href="{href}">"#
                ))
            }
            None => {
                link_endings.push("</u>");
                our_html("<u>")
            }
        },
        Event::End(TagEnd::Link) => our_html(link_endings.pop().unwrap_or_default()),
        Event::Start(Tag::Image { .. }) => our_html(r#"<span class="badge">Image: "#),
        Event::End(TagEnd::Image) => our_html("</span>"),
        Event::Start(Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        // Aligned columns would need inline styles.
        Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
        // The content's headings are not the page's, and must not pass for them.
        Event::Start(Tag::Heading { .. }) => our_html(r#"<p class="heading">"#),
        Event::End(TagEnd::Heading(_)) => our_html("</p>"),
        other => other,
    }
}

fn our_html(markup: &str) -> Event<'static> {
    Event::InlineHtml(markup.to_owned().into())
}
