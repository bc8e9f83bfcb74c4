//! What can be learnt of a rule before it is proposed.

use std::collections::BTreeSet;

use super::routing::is_match;
use super::{Assessment, Bench, Routing, Rule};
use crate::expression::{Expression, Mention, Role};
use crate::fault::{clip, suggest};
use crate::hidden::REDIRECT;
use crate::media::MEDIA;
use crate::proposal::Proposal;
use crate::snapshot::Snapshot;

/// What a routing rule would make of one set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoutingTrial {
    /// The number of the set's changes for which it is true.
    pub matched: usize,
    /// Why it has no answer, for the first change for which it has none.
    pub unanswered: Option<String>,
    /// By the published rules.
    pub without: Routing,
    /// By those, with this one added or in place of its published version.
    pub with: Routing,
}

impl Bench<'_> {
    pub fn try_routing(
        &self,
        rule: &Rule,
        proposal: &Proposal,
        assessment: &Assessment,
        admins: u32,
    ) -> RoutingTrial {
        let mut rules = self.routing_rules();
        let (without, _) = self.route_by(&rules, proposal, assessment, admins);
        rules.retain(|published| published.key != rule.key);
        rules.push(rule);
        let (with, _) = self.route_by(&rules, proposal, assessment, admins);

        let mut matched = 0;
        let mut unanswered = None;
        for effect in &proposal.effects {
            let mut is_matched = false;
            self.each_edit(proposal, effect, &mut |edit| {
                let applies = rule.when.is_some() && rule.covers(edit.content_type);
                match applies.then(|| is_match(rule, edit, self.published, assessment)) {
                    Some(Ok(true)) => is_matched = true,
                    Some(Err(cause)) if unanswered.is_none() => {
                        unanswered = Some(format!("{}: {}", effect.item, clip(&cause, 200)));
                    }
                    _ => {}
                }
            });
            matched += usize::from(is_matched);
        }
        RoutingTrial {
            matched,
            unanswered,
            without,
            with,
        }
    }
}

impl Rule {
    /// A sentence on each name in its scope or its expression that names nothing on the site.
    pub fn unknown_names(&self, site: &Snapshot) -> Vec<String> {
        let hidden = [MEDIA, REDIRECT].map(|slug| site.collection(slug));
        let mut slugs = Vec::new();
        let mut fields = BTreeSet::new();
        for collection in site.collections().chain(hidden.into_iter().flatten()) {
            let content_type = &collection.content_type;
            slugs.push(&*content_type.slug);
            if self.covers(&content_type.slug) {
                fields.extend(content_type.fields.iter().map(|field| field.name.as_str()));
            }
        }
        let fields: Vec<&str> = fields.into_iter().collect();

        let mut warnings = Vec::new();
        for code in self.locales() {
            warnings.extend(site.locales().known(code).err().map(|fault| fault.message));
        }
        for (role, name) in self.mentions() {
            let (problem, known): (&str, &[&str]) = match role {
                // Rules, components and the settings have no type.
                Role::Type if name.is_empty() => continue,
                Role::Type => ("There is no type", &slugs),
                Role::Field => ("No type that the rule applies to has a field", &fields),
                Role::KindOfChange => ("No change is of the kind", &["create", "update", "delete"]),
                Role::KindOfInitiator => ("Nobody is of the kind", &["agent", "person", "system"]),
            };
            if !known.contains(&name.as_str()) {
                let advice = suggest(&name, known.iter().copied());
                warnings.push(format!("{problem} `{}`. {advice}", clip(&name, 80)));
            }
        }
        warnings
    }

    /// Whether it uses the name where a top-level field stands, or in a way that cannot be told.
    pub(super) fn may_mean_field(&self, name: &str) -> bool {
        let check = self.definition.check.as_ref();
        let is_readable =
            self.faults.is_empty() && check.is_none_or(|check| check.type_name == "expression");
        !is_readable || self.mentions().contains(&(Role::Field, name.to_owned()))
    }

    fn mentions(&self) -> BTreeSet<Mention> {
        let mut mentions = BTreeSet::new();
        mentions.extend(self.types().iter().map(|slug| (Role::Type, slug.clone())));
        mentions.extend(self.fields().iter().map(|name| (Role::Field, name.clone())));
        if let Some(when) = &self.when {
            mentions.extend(when.mentions());
        }
        if let Some(check) = &self.definition.check
            && check.type_name == "expression"
            && let Some(source) = check.settings.get("expression").and_then(|it| it.as_str())
            && let Ok(expression) = Expression::compile(source)
        {
            mentions.extend(expression.mentions());
        }
        mentions
    }
}
