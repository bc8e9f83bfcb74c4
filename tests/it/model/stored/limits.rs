//! What the rules and the scopes forbid a publish to do.

use super::accounting::Publish;
use super::content::{BANNED, Rule};
use super::reading::{children, differ_in, read_members};
use super::steps::Author;
use crate::support::*;

impl Publish<'_> {
    /// A set is judged by the rules that were live before it.
    pub fn assert_rules_held(&self) {
        for item in self.before.changed_items(self.after) {
            let fields = self.changed_fields(item);
            if self.approvals == 0 {
                assert!(
                    self.before.has_rule(Rule::SizeNeedsNoReview) && fields == ["size"],
                    "{item} went live unreviewed, with {fields:?}"
                );
                self.tally.count("published: by a routing rule");
            }
            if self.before.has_rule(Rule::SeoNeedsTwo) && fields.contains(&"seo") {
                assert!(self.approvals >= 2, "{item} lacked its second approval");
                self.tally.count("published: with two approvals");
            }
            // Rules only warn on a revert.
            if self.is_revert || !item.starts_with("entries/page/") {
                continue;
            }
            if self.before.has_rule(Rule::NoDeleting) {
                assert_ne!(self.kind_of_change(item), "delete", "routing blocks this");
            }
            if self.before.has_rule(Rule::BanInBlocks) && fields.contains(&"body") {
                let values =
                    read_members(self.after.type_of(item), &self.after.get(item)["values"]);
                let body = values["body"].to_string();
                assert!(!body.contains(BANNED), "{item} broke a rule: {body}");
            }
        }
    }

    pub fn assert_scopes_held(&self) {
        for item in self.before.changed_items(self.after) {
            match self.author {
                Author::WithoutSecret => self.assert_secret_is_kept(item),
                Author::PagesOnly => {
                    assert!(
                        item == "schema/page" || item.starts_with("entries/page/"),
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

    /// The key may delete a whole entry, and the secret then goes with it.
    fn assert_secret_is_kept(&self, item: &str) {
        assert_ne!(
            item, "schema/page",
            "a key revised a type that it sees in part"
        );
        if self.kind_of_change(item) == "delete" {
            return;
        }
        assert!(
            !self.changed_fields(item).contains(&"secret"),
            "a key changed a denied field of {item}"
        );
        let values = read_members(self.after.type_of(item), &self.after.get(item)["values"]);
        if !values["secret"].is_null() {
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
