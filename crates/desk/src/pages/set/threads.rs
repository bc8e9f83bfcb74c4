//! A set's threads, each beside what it is about, and the forms that write to them.

use std::collections::{HashMap, HashSet};

use fluentcms_core::item::ItemId;
use fluentcms_engine::{Comment, Correction, Decision, Thread, Verdict};
use maud::{Markup, html};

use super::commenting::POSTED;
use super::{Reading, back_to};
use crate::fields::Fields;
use crate::show::{text, widgets};

/// With no item, those on the whole set.
pub type ByItem<'a> = HashMap<Option<ItemId>, Vec<&'a Thread>>;

pub fn by_item(threads: &[Thread]) -> ByItem<'_> {
    let mut by_item = ByItem::new();
    for thread in threads {
        let item = thread.first.item.clone();
        by_item.entry(item).or_default().push(thread);
    }
    by_item
}

impl Reading<'_> {
    pub(super) fn threads_on(&self, item: &ItemId) -> &[&Thread] {
        self.threads
            .get(&Some(item.clone()))
            .map_or(&[], Vec::as_slice)
    }

    /// The decisions and the threads that stand on no card, in the order of their times.
    pub(super) fn conversation(&self) -> Markup {
        let items: HashSet<String> = self.review.operations(0).map(|it| it.item).collect();
        let mut said = Vec::new();
        for decision in &self.set.decisions {
            said.push((decision.at, decision_line(decision)));
        }
        for correction in self.corrections {
            said.push((correction.at, correction_line(correction)));
        }
        for (item, threads) in &self.threads {
            if item
                .as_ref()
                .is_none_or(|item| !items.contains(&item.to_string()))
            {
                let apart = |thread: &&Thread| (thread.first.at, self.thread_apart(thread));
                said.extend(threads.iter().map(apart));
            }
        }
        said.sort_by_key(|(at, _)| *at);
        let posted = self.typed.get(POSTED).or(self.visit.query.get(POSTED));
        html! {
            section.card.conversation #conversation aria-label="Conversation"
                data-comments-posted=[posted]
            {
                @for (_, line) in said { (line) }
                (self.open_threads())
                (self.own_form())
                template #comment-form { (self.comment_form(&Fields::default(), "")) }
            }
        }
    }

    fn thread_apart(&self, thread: &Thread) -> Markup {
        html! {
            @if let Some(item) = &thread.first.item {
                p.quiet { "On " (self.title(item)) ", which is not in this set" }
            }
            (self.thread(thread, true))
        }
    }

    /// Those on items, which may lie pages away.
    fn open_threads(&self) -> Markup {
        let threads = self.threads.values().flatten();
        let mut open: Vec<_> = threads.filter(|it| it.resolution.is_none()).collect();
        open.retain(|thread| thread.first.item.is_some());
        open.sort_by_key(|thread| thread.first.at);
        html! {
            @if !open.is_empty() {
                details.open-threads {
                    summary { (text::count(open.len(), "open thread", "open threads")) " on items" }
                    ul {
                        @for Thread { first, .. } in open {
                            li {
                                a href=(back_to(self.visit, &[("thread", &first.id)])) {
                                    @if let Some(item) = &first.item { (self.title(item)) }
                                }
                                " " span.quiet { (text::clipped(&first.text, 80)) }
                            }
                        }
                    }
                }
            }
        }
    }

    /// It also takes what has no other place: a comment begun without the script, or a refused one.
    fn own_form(&self) -> Markup {
        let Self { typed, visit, .. } = self;
        // The dialog that it was typed into is gone, since a colleague was quicker.
        let has_stray_reason =
            typed.has("reason") && !self.may_decide() && typed.raw("action") != "revert";
        html! {
            @if typed.has("text") {
                div #compose { (self.comment_form(typed, typed.raw("text"))) }
            } @else if has_stray_reason {
                div #compose {
                    p.quiet { "Your reason was not sent. You can post it as a comment." }
                    (self.comment_form(&Fields::default(), typed.raw("reason")))
                }
            } @else if let Some(about) = visit.query.get("comment") {
                div #compose { (self.comment_form(&Fields::parse(about.as_bytes()), "")) }
            }
            div data-comments-place { (self.comment_link(&[], "Comment on the set")) }
        }
    }

    /// `names_path` is for a thread that does not stand beside its field.
    pub(super) fn thread(&self, thread: &Thread, names_path: bool) -> Markup {
        let first = &thread.first;
        let body = html! {
            @if let Some(path) = &first.path {
                // Its list may have shifted since.
                @let is_dated = path.contains('[') && first.round < self.set.round();
                @if names_path || is_dated {
                    p.quiet {
                        "On " code { (text::inline(path)) }
                        @if is_dated { ", as the list stood in round " (first.round) }
                    }
                }
            }
            @for comment in thread.comments() { (self.comment(comment)) }
            div.row {
                (self.comment_link(&[("reply_to", &first.id)], "Reply"))
                @if thread.may_be_resolved_by(&self.visit.person, self.set) {
                    @if thread.resolution.is_some() {
                        button.link form="step" name="unresolve" value=(first.id) { "Open again" }
                    } @else {
                        button.link form="step" name="resolve"
                            value={ (first.id) " " (thread.replies.len()) } { "Resolve" }
                    }
                }
            }
        };
        let id = format!("thread-{}", first.id);
        let Some((by, at)) = &thread.resolution else {
            return html! { div.thread id=(id) data-comments-place { (body) } };
        };
        let has_later_reply = thread.comments().any(|comment| comment.at > *at);
        html! {
            details.thread.resolved id=(id) open[has_later_reply] data-comments-place {
                summary {
                    "Resolved by " (text::inline(&by.name)) ": " (text::clipped(&first.text, 60))
                }
                (body)
            }
        }
    }

    fn comment(&self, comment: &Comment) -> Markup {
        html! {
            div.comment {
                p.quiet {
                    strong { (widgets::actor(&comment.by)) } " · " (widgets::time(comment.at))
                    @if self.set.round() > 1 && comment.round > 0 { " · round " (comment.round) }
                }
                (text::block(&comment.text))
            }
        }
    }

    pub(super) fn item_comment_link(&self, item: &ItemId) -> Markup {
        self.comment_link(&[("item", &item.to_string())], "Comment")
    }

    pub(super) fn field_comment_link(&self, item: &ItemId, path: &str) -> Markup {
        let about = [("item", &*item.to_string()), ("path", path)];
        self.comment_link(&about, "Comment on this field")
    }

    fn comment_form(&self, about: &Fields, text: &str) -> Markup {
        let parts = ["item", "path", "reply_to"].map(|name| (name, about.raw(name)));
        html! {
            form.comment-form method="post" data-about=(subject(&parts)) {
                (self.form_marks())
                @for (name, value) in parts {
                    input type="hidden" name=(name) value=(value);
                }
                @if let Some(item) = about.get("item") {
                    p.quiet { "On " (text::inline(item)) " " (text::inline(about.raw("path"))) }
                }
                textarea name="text" rows="2" dir="auto" maxlength="4000" required
                    aria-label="Your comment" { (text) }
                div.row {
                    button.small.primary name="action" value="comment" { "Post" }
                    button.small type="reset" { "Cancel" }
                }
            }
        }
    }

    /// The script opens the form in the nearest `data-comments-place`.
    fn comment_link(&self, about: &[(&str, &str)], label: &str) -> Markup {
        let about = subject(about);
        let url = back_to(self.visit, &[("comment", &about)]);
        html! { a.write href={ (url) "#compose" } data-comment=(about) { (label) } }
    }
}

/// Names what a comment is about, in an address and to the script.
fn subject(about: &[(&str, &str)]) -> String {
    let mut fields = Fields::default();
    fields.insert("on", "set");
    for (name, value) in about.iter().filter(|(_, value)| !value.is_empty()) {
        fields.insert(name, value);
    }
    fields.encode()
}

fn decision_line(decision: &Decision) -> Markup {
    let (tone, verdict) = match decision.decision {
        Verdict::Approved => ("good", "Approved"),
        Verdict::ChangesRequested => ("warn", "Sent back"),
        Verdict::Rejected => ("bad", "Rejected"),
    };
    html! {
        div.comment.decision {
            p.quiet {
                span.badge.(tone) { (verdict) } " "
                strong { (widgets::actor(&decision.by)) } " · " (widgets::time(decision.at))
                @if decision.has_lapsed() {
                    " " span.badge.warn { "No longer counts" }
                } @else if !decision.area().is_everywhere() {
                    " · for " (text::inline(&decision.area().to_string()))
                }
            }
            @if let Some(reason) = &decision.reason { (text::block(reason)) }
        }
    }
}

fn correction_line(correction: &Correction) -> Markup {
    let [old_sources, sources] = correction.sources.each_ref().map(|list| list.join("\n"));
    let [old_rationale, rationale] = &correction.rationales;
    html! {
        div.comment {
            p.quiet {
                span.badge.info { "Reasons changed" } " "
                strong { (widgets::actor(&correction.by)) } " · " (widgets::time(correction.at))
            }
            @for (old, new) in [(old_rationale, rationale), (&old_sources, &sources)] {
                @if old != new {
                    div.text dir="auto" {
                        @if !old.is_empty() { del { (text::revealed(old, true)) } }
                        @if !new.is_empty() { ins { (text::revealed(new, true)) } }
                    }
                }
            }
        }
    }
}
