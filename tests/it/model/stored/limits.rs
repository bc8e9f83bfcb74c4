//! What the rules and the scopes forbid a publish to do.

use super::accounting::Publish;
use super::content::{BANNED, Rule};
use super::steps::Author;
use crate::model::reading::{children, differ_in, leaves_of, read_members};
use crate::support::*;

/// The steps write nothing into these that concerns another type.
const OF_PAGES: [&str; 3] = ["schema/page", "components/person", "settings/site"];

impl Publish<'_> {
    /// A set is judged by the rules that were live before it.
    pub fn assert_rules_held(&self) {
        for item in self.before.changed_items(self.after) {
            let fields = self.changed_fields(item);
            if self.approvals == 0 {
                assert!(
                    self.before.has_rule(Rule::SizeNeedsNoReview.key()) && fields == ["size"],
                    "{item} went live unreviewed, with {fields:?}"
                );
                self.tally.count("published: by a routing rule");
            }
            if self.before.has_rule(Rule::SeoNeedsTwo.key()) && fields.contains(&"seo") {
                assert!(self.approvals >= 2, "{item} lacked its second approval");
                self.tally.count("published: with two approvals");
            }
            // Rules only warn on a revert.
            if self.is_revert || !item.starts_with("entries/page/") {
                continue;
            }
            if self.before.has_rule(Rule::NoDeleting.key()) {
                assert_ne!(self.kind_of_change(item), "delete", "routing blocks this");
            }
            if self.before.has_rule(Rule::BanInBlocks.key()) && fields.contains(&"body") {
                let values =
                    read_members(self.after.type_of(item), &self.after.get(item)["values"]);
                let body = values["body"].to_string();
                assert!(
                    !body.contains(BANNED) || self.has_moved_body(item),
                    "{item} broke a rule: {body}"
                );
            }
        }
    }

    /// A violation that is published already moves with its page, and only warns.
    fn has_moved_body(&self, item: &str) -> bool {
        let body = |stored: &Value| {
            read_members(self.after.type_of(item), &stored["values"])["body"].clone()
        };
        let mut changed = self.before.changed_items(self.after).into_iter();
        self.kind_of_change(item) == "create"
            && changed.any(|origin| {
                origin.starts_with("entries/page/")
                    && self.kind_of_change(origin) == "delete"
                    && body(self.before.get(origin)) == body(self.after.get(item))
            })
    }

    pub fn assert_scopes_held(&self) {
        for item in self.before.changed_items(self.after) {
            match self.author {
                Author::WithoutSecret => self.assert_secret_is_kept(item),
                Author::PagesOnly => {
                    assert!(
                        OF_PAGES.contains(&item) || item.starts_with("entries/page/"),
                        "a key changed {item}, outside its types"
                    );
                    assert_ne!(self.kind_of_change(item), "delete", "the key may not");
                    self.tally
                        .count("published: by a key that is held to a type");
                }
                Author::First | Author::Second | Author::Admin => {}
            }
        }
    }

    /// The key may delete, move or restore a whole entry, and the secret then goes with it.
    fn assert_secret_is_kept(&self, item: &str) {
        assert_ne!(
            item, "schema/page",
            "a key revised a type that it sees in part"
        );
        if self.kind_of_change(item) == "delete" {
            return;
        }
        if !item.starts_with("entries/") {
            return;
        }
        let definition = self.after.type_of(item);
        let Some(secret) = children(definition)
            .iter()
            .find(|it| it["name"] == "secret")
        else {
            return;
        };
        let earlier = self.before.get(self.origin(item));
        let stored = self.after.get(item);
        if self.restores && earlier.is_null() {
            assert!(
                self.history_of(item)
                    .is_superset(&leaves_of(secret, stored)),
                "a key restored {item} with a denied value that it never had"
            );
        } else {
            assert!(
                !differ_in(secret, earlier, stored),
                "a key changed a denied field of {item}"
            );
        }
        if !stored["values"][secret["id"].text()].is_null() {
            self.tally.count("published: beside a denied value");
        }
    }

    /// By name. A type or a rule has none.
    fn changed_fields(&self, item: &str) -> Vec<&str> {
        if !item.starts_with("entries/") {
            return Vec::new();
        }
        children(self.after.type_of(item))
            .iter()
            .filter(|field| differ_in(field, self.before.get(item), self.after.get(item)))
            .map(|field| field["name"].text())
            .collect()
    }
}
