//! Two Markdown texts as they read: the blocks that differ side by side, with their changed words
//! marked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use fluentcms_core::links::{Prose, Resolver};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::Event;
use similar::DiffTag;

use super::markdown::{self, Renderer, our_html};
use super::word_diff;

/// A word, or a part of the markup around words.
struct Piece {
    harmless: Event<'static>,
    is_word: bool,
    /// A word in another link, picture or style is another word.
    identity: String,
}

/// A paragraph, a list, a table or the like.
struct Block {
    pieces: Vec<Piece>,
    html: String,
}

/// Each pair is before and after.
pub fn render(
    sites: [&Snapshot; 2],
    signer: &Signer,
    texts: [&str; 2],
    deadline: Instant,
) -> Markup {
    let old = blocks(sites[0], signer, texts[0]);
    let new = blocks(sites[1], signer, texts[1]);
    let old_html: Vec<&str> = old.iter().map(|block| block.html.as_str()).collect();
    let new_html: Vec<&str> = new.iter().map(|block| block.html.as_str()).collect();
    if old.is_empty() {
        return html! { div.markdown dir="auto" { (PreEscaped(new_html.concat())) } };
    }
    html! {
        div.prose-diff {
            @for operation in word_diff::operations(&old_html, &new_html, deadline) {
                @let (tag, old_range, new_range) = operation.as_tag_tuple();
                @if tag == DiffTag::Equal {
                    div.markdown dir="auto" { (PreEscaped(new_html[new_range].concat())) }
                } @else {
                    (side_by_side(&old[old_range], &new[new_range], deadline))
                }
            }
        }
    }
}

fn blocks(site: &Snapshot, signer: &Signer, written: &str) -> Vec<Block> {
    let resolved = Resolver::new(site).text(written, Prose::Markdown);
    let mut renderer = Renderer::new(site, signer);
    let mut blocks = Vec::new();
    let mut pieces = Vec::new();
    // For each element that is open: a hash of it and of those around it.
    let mut contexts: Vec<u64> = Vec::new();
    for event in markdown::parse(resolved.as_deref().unwrap_or(written)) {
        let context = contexts.last().copied().unwrap_or_default();
        let mut piece = |event: Event, is_word: bool| {
            let harmless = renderer.harmless(event).into_static();
            Piece {
                identity: format!("{context} {harmless:?}"),
                harmless,
                is_word,
            }
        };
        match &event {
            Event::Text(text) => {
                for word in word_diff::words(text) {
                    pieces.push(piece(Event::Text(word.into()), true));
                }
            }
            Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => {
                pieces.push(piece(event, true))
            }
            Event::Start(_) => {
                let start = piece(event, false);
                let mut hasher = DefaultHasher::new();
                start.identity.hash(&mut hasher);
                contexts.push(hasher.finish());
                pieces.push(start);
            }
            Event::End(_) => {
                contexts.pop();
                pieces.push(piece(event, false));
            }
            _ => pieces.push(piece(event, false)),
        }
        if contexts.is_empty() {
            let html = to_html(pieces.iter().map(|piece| piece.harmless.clone()));
            let pieces = std::mem::take(&mut pieces);
            blocks.push(Block { pieces, html });
        }
    }
    blocks
}

fn side_by_side(old: &[Block], new: &[Block], deadline: Instant) -> Markup {
    let old: Vec<&Piece> = old.iter().flat_map(|block| &block.pieces).collect();
    let new: Vec<&Piece> = new.iter().flat_map(|block| &block.pieces).collect();
    let old_identities: Vec<&str> = old.iter().map(|piece| piece.identity.as_str()).collect();
    let new_identities: Vec<&str> = new.iter().map(|piece| piece.identity.as_str()).collect();
    let mut before = Vec::new();
    let mut after = Vec::new();
    for operation in word_diff::operations(&old_identities, &new_identities, deadline) {
        let is_change = operation.tag() != DiffTag::Equal;
        let old_mark = is_change.then_some(["<del>", "</del>"]);
        let new_mark = is_change.then_some(["<ins>", "</ins>"]);
        push_marked(&mut before, &old[operation.old_range()], old_mark);
        push_marked(&mut after, &new[operation.new_range()], new_mark);
    }
    html! {
        div.sides {
            (side("bad", "Before", before))
            (side("good", "After", after))
        }
    }
}

/// A mark never spans markup, so each side keeps its own structure.
fn push_marked(events: &mut Vec<Event<'static>>, pieces: &[&Piece], mark: Option<[&str; 2]>) {
    for run in pieces.chunk_by(|a, b| a.is_word == b.is_word) {
        let mark = mark.filter(|_| run[0].is_word);
        events.extend(mark.map(|[start, _]| our_html(start)));
        events.extend(run.iter().map(|piece| piece.harmless.clone()));
        events.extend(mark.map(|[_, end]| our_html(end)));
    }
}

fn side(tone: &str, label: &str, events: Vec<Event<'static>>) -> Markup {
    html! {
        div {
            span.badge.(tone) { (label) }
            @if events.is_empty() {
                p.quiet { i { "nothing" } }
            } @else {
                div.markdown dir="auto" { (PreEscaped(to_html(events.into_iter()))) }
            }
        }
    }
}

fn to_html(events: impl Iterator<Item = Event<'static>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
