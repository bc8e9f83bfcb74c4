//! `sign-in`: the rules for signing in.

use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand};
use fluentcms_engine::{Engine, Role, Roles, SignInRules, WaysIn};
use serde_json::json;

use super::administrator;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless};

#[derive(Subcommand)]
pub enum Command {
    /// Show the provider, and what the site requires
    Show,
    /// Change what the site requires, and who may join it
    Set(Changes),
    /// List how each person signs in
    List,
    /// Part a person from their account at the provider, so that their address links them anew
    Unlink { email: String },
    /// Remove the second factor of someone who has lost it
    ResetFactor { email: String },
}

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Changes {
    /// Whether single sign-on is the only way in: yes or no
    #[arg(long, value_parser = BoolishValueParser::new(), value_name = "YES|NO")]
    #[arg(hide_possible_values = true)]
    require_sso: Option<bool>,
    /// Whoever has a verified address at one of these may join; '' for none
    #[arg(long, value_delimiter = ',', value_name = "DOMAIN,…")]
    domains: Option<Vec<String>>,
    /// The role of those who join so: author or reviewer
    #[arg(long, value_name = "ROLE")]
    join_as: Option<Role>,
    /// Whose password needs a second factor: nobody, admins, reviewers (admins too) or everyone
    #[arg(long, value_name = "WHO")]
    require_factor: Option<Roles>,
}

impl Changes {
    fn apply(self, rules: &mut SignInRules) -> fluentcms_engine::Result<()> {
        rules.sso_required = self.require_sso.unwrap_or(rules.sso_required);
        rules.join_as = self.join_as.unwrap_or(rules.join_as);
        rules.factor_required_of = self.require_factor.unwrap_or(rules.factor_required_of);
        if let Some(domains) = self.domains {
            rules.domains = domains;
        }
        Ok(())
    }
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    let by = by.as_ref();
    match command {
        Command::Show => Ok(shown(engine, &engine.sign_in_rules().await?)),
        Command::Set(changes) => {
            let changing = engine.change_sign_in_rules(by, |rules| changes.apply(rules));
            Ok(shown(engine, &changing.await?))
        }
        Command::List => {
            let headings = ["EMAIL", "PASSWORD", "SECOND FACTOR", "LINKED"];
            let has_provider = engine.sso_issuer().is_some();
            let everyone = engine.ways_in().await?;
            Ok(Output::list(&everyone, headings, |ways| {
                row(ways, has_provider)
            }))
        }
        Command::Unlink { email } => {
            let changed = engine.unlink(by, &email).await?;
            let text = if changed {
                "is unlinked"
            } else {
                "was not linked"
            };
            Ok(outcome(&email, changed, text))
        }
        Command::ResetFactor { email } => {
            let changed = engine.reset_second_factor(by, &email).await?;
            let text = if changed {
                "no longer has a second factor"
            } else {
                "had no second factor"
            };
            Ok(outcome(&email, changed, text))
        }
    }
}

/// What a server says at its start, if nobody could sign in to it.
pub async fn warning(engine: &Engine, run: &str) -> fluentcms_engine::Result<Option<String>> {
    let is_shut = engine.sso_issuer().is_none() && engine.sign_in_rules().await?.sso_required;
    Ok(is_shut.then(|| {
        format!(
            "Nobody can sign in: the site requires single sign-on, and this server has no \
             --oidc-issuer.\nTo allow passwords again:  {run} sign-in set --require-sso no"
        )
    }))
}

fn shown(engine: &Engine, rules: &SignInRules) -> Output {
    let issuer = engine.sso_issuer();
    let redirect_uri = engine.sso_return_url();
    let joiners = if rules.domains.is_empty() {
        "only those who are invited".to_owned()
    } else {
        format!("{}, as {}s", rules.domains.join(", "), rules.join_as.name())
    };
    let lines = [
        format!("Provider:                {}", issuer.unwrap_or("none")),
        format!("Redirect URI:            {redirect_uri}"),
        format!("Single sign-on required: {}", yes_or_no(rules.sso_required)),
        format!("May join:                {joiners}"),
        format!(
            "Need a second factor:    {}",
            rules.factor_required_of.name()
        ),
    ];
    let json = json!({"issuer": issuer, "redirect_uri": redirect_uri, "rules": rules});
    Output::new(json, lines.join("\n"))
}

fn row(ways: &WaysIn, has_provider: bool) -> [String; 4] {
    let linked = if has_provider {
        yes_or_no(ways.linked_at.is_some())
    } else {
        "no provider"
    };
    [
        &ways.person.email,
        yes_or_no(ways.person.has_password),
        yes_or_no(ways.has_second_factor),
        linked,
    ]
    .map(str::to_owned)
}

fn outcome(email: &str, changed: bool, text: &str) -> Output {
    let text = format!("{} {text}.", harmless(email));
    Output::new(json!({"changed": changed}), text)
}

fn yes_or_no(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "no" }
}
