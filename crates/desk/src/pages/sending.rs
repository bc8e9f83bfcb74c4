//! Sends a draft on, to review or straight to the live site, and says beforehand what that does.

use fluentcms_core::rules::{self, Routing, Rule};
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Role};
use maud::{Markup, html};

use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{text, urls};
use crate::visit::{Visit, go};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Submit,
    Publish,
}

impl Then {
    pub fn pressed(fields: &Fields) -> Option<Self> {
        match fields.raw("then") {
            "submit" => Some(Self::Submit),
            "publish" => Some(Self::Publish),
            _ => None,
        }
    }
}

/// What can be said of a change before it is written.
pub struct Outlook {
    may_publish: bool,
    /// The words of each rule that publishes without review.
    automatic: Vec<String>,
}

impl Outlook {
    pub async fn of(visit: &Visit) -> Result<Self, Failure> {
        let site = visit.engine.published().await?;
        let mut draft = visit.draft.iter();
        let mut outlook = Self {
            may_publish: visit.person.is(Role::Reviewer)
                && draft.all(|draft| draft.is_only_by(&visit.person)),
            automatic: Vec::new(),
        };
        for (rule, _) in site.rules() {
            let Some(route) = &rule.definition.routing else {
                continue;
            };
            if route.then == rules::Then::AutoPublish {
                outlook.automatic.push(rule.definition.text.clone());
            } else if always_needs_another(rule, visit.segments.get("slug")) {
                outlook.may_publish = false;
            }
        }
        Ok(outlook)
    }

    /// The script replaces it when the draft changes under an open form.
    pub fn statement(&self, visit: &Visit) -> Markup {
        let draft = visit.draft.as_ref();
        html! {
            span.quiet data-outlook {
                input type="hidden" name="draft" value=[draft.map(|draft| &draft.id)];
                input type="hidden" name="draft_edits" value=(draft.map_or(0, ChangeSet::edit_count));
                @if let Some(draft) = draft && draft.operation_count > 0 {
                    "Your draft is sent whole, with "
                    a href=(urls::set(&draft.id)) {
                        "its " (text::count(draft.operation_count, "change", "changes"))
                    }
                    ". "
                }
                @match self.automatic.as_slice() {
                    [] if self.may_publish => span.aside { "Publish counts as your approval." },
                    [] => span.aside { "Nothing goes live before it is approved." },
                    [only] => {
                        "If the rule “" (text::clipped(only, 80)) "” applies, it needs no "
                        "review, and you are asked before it goes live."
                    }
                    _ => "If a routing rule spares it review, you are asked before it goes live.",
                }
            }
        }
    }

    pub fn buttons(&self) -> Markup {
        html! {
            button.primary[!self.may_publish] name="then" value="submit" { "Submit for review" }
            @if self.may_publish {
                button.primary name="then" value="publish" { "Publish" }
            }
        }
    }
}

/// Whether the rule asks for someone else's approval, whatever is changed in the type.
fn always_needs_another(rule: &Rule, slug: &str) -> bool {
    let Some(route) = &rule.definition.routing else {
        return false;
    };
    let needs_another =
        route.not_by_author == Some(true) || route.approvals.is_some_and(|count| count > 1);
    let covers = rule.types().is_empty() || rule.covers(slug);
    needs_another && covers && route.when.trim() == "true"
}

/// Whether the form told of the draft as it was when the form arrived.
fn knew_the_draft(visit: &Visit, fields: &Fields) -> bool {
    let (Some(draft), Some(edits_seen)) = (&visit.draft, fields.serial("draft_edits")) else {
        return true;
    };
    let is_as_seen = fields.raw("draft") == draft.id && edits_seen == draft.edit_count();
    is_as_seen || draft.operation_count == 0
}

/// Where the draft cannot do what the button said, it stays a draft, and its page says why. Once it
/// is live, this leads `back`.
pub async fn send(
    visit: &Visit,
    fields: &Fields,
    set: &ChangeSet,
    then: Then,
    back: Option<&str>,
) -> PageResult {
    let Visit { engine, actor, .. } = visit;
    let page = urls::set(&set.id);
    let stop = |reason: &str| Ok(go(&urls::with(&page, &[("done", reason)])));
    if !knew_the_draft(visit, fields) {
        return stop("draft-changed");
    }
    let report = engine.checks(actor, &set.id).await?.report;
    if report.blocks() {
        return stop("blocked");
    }
    let routing = report.routing.unwrap_or_default();
    if then == Then::Submit && routing.then == rules::Then::AutoPublish {
        return stop("");
    }
    engine.submit(actor, &set.id).await?;
    if then == Then::Submit {
        return stop("");
    }

    let checked = engine.checks(actor, &set.id).await?;
    let mut set = checked.change_set;
    if set.state == State::AwaitingReview {
        let routing = checked.report.routing.unwrap_or_default();
        if !is_own_approval_enough(visit, &set, &routing) {
            return stop("needs-others");
        }
        // A page that has shown the diff names it.
        let digest = fields.get("digest").or(set.digest.as_deref());
        engine.approve(&visit.person, &set.id, digest).await?;
        // Its page says why, such as that only an admin may publish it.
        let Ok(published) = engine.publish(&visit.person, &set.id).await else {
            return stop("needs-others");
        };
        set = published;
    }
    match back {
        Some(back) if set.state == State::Published => {
            Ok(go(&urls::with(back, &[("done", "published")])))
        }
        _ => stop(""),
    }
}

/// Nobody vouches unseen for what another has written.
fn is_own_approval_enough(visit: &Visit, set: &ChangeSet, routing: &Routing) -> bool {
    visit.person.is(Role::Reviewer)
        && set.is_only_by(&visit.person)
        && routing.approvals <= 1
        && !routing.not_by_author
}
