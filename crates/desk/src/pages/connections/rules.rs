//! The form in which an admin sets who may connect, and the most that they get.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ConnectionRules, Limits, Result, Roles};
use maud::{Markup, html};

use crate::fields::Fields;
use crate::once;
use crate::pages::policy_form;
use crate::show::widgets;
use crate::visit::Visit;

const WHO: &str = "who";
const ALSO: &str = "also";

pub fn form(visit: &Visit, rules: &ConnectionRules, typed: Option<Fields>) -> Markup {
    let stored = shown(rules);
    let typed = typed.as_ref().unwrap_or(&stored);
    let roles = [
        (Roles::Everyone.name(), "Everyone"),
        (Roles::Reviewers.name(), "Reviewers and admins"),
        (Roles::Admins.name(), "Admins"),
        (Roles::Nobody.name(), "Nobody, by their role"),
    ];
    let people = html! {
        (policy_form::mark(&stored))
        div.inputs {
            (widgets::select(typed, WHO, "Who may connect", &roles))
            (widgets::input(typed, ALSO, "And these addresses, with commas", "text", false))
        }
    };
    let question = "Connections that this no longer allows end or narrow at once. Go on?";
    html! {
        h2 #rules { "Who may connect, and the most that they get" }
        form.card.padded.stack method="post" data-confirm=(question) {
            (once::mark())
            (policy_form::render(visit, people, typed))
            p.quiet {
                "A person's connections share these caps. None gets more than its person agreed to."
            }
            div { button.primary name="action" value="rules" { "Save" } }
        }
    }
}

/// An `Err` is the form to show again, and why.
pub async fn save(visit: &Visit, sent: Fields) -> std::result::Result<(), (Fields, Vec<Fault>)> {
    let rules = match visit.engine.connection_rules().await {
        Ok(rules) => rules,
        Err(error) => return Err((sent, error.into_faults())),
    };
    if let Some(merged) = policy_form::overtaken(&sent, shown(&rules), &[WHO, ALSO]) {
        let fault = Fault::of(Code::VersionConflict, policy_form::OVERTAKEN);
        return Err((merged, fault.into()));
    }
    let stored = store(visit, &sent, rules).await;
    stored.map_err(|error| (sent, error.into_faults()))
}

async fn store(visit: &Visit, sent: &Fields, mut rules: ConnectionRules) -> Result<()> {
    let unchosen = |_| Fault::of(Code::ArgumentInvalid, "Choose who may connect.");
    rules.who = sent.raw(WHO).parse().map_err(unchosen)?;
    rules.also = sent.raw(ALSO).split(',').map(str::to_owned).collect();
    let policy = policy_form::read(visit, sent, &rules.most.policy).await?;
    let locales = policy_form::locales(sent).or(rules.most.locales);
    rules.most = Limits::new(policy, locales.unwrap_or_default());
    let by = Some(&*visit.person);
    visit.engine.set_connection_rules(by, rules).await?;
    Ok(())
}

fn shown(rules: &ConnectionRules) -> Fields {
    let mut fields = policy_form::of_limits(&rules.most);
    fields.insert(WHO, rules.who.name());
    fields.insert(ALSO, &rules.also.join(", "));
    fields
}
