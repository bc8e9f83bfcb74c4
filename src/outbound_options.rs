//! The options that say what the server may contact.

use clap::Args;
use fluentcms_engine::OutboundRules;
use fluentcms_tools::{Code, Fault};

#[derive(Args)]
pub struct OutboundOptions {
    /// The only hosts that webhooks, mail, models and downloads may reach; '' for none [default:
    /// any]
    #[arg(long, global = true, env = "FLUENTCMS_ALLOW_OUTBOUND")]
    #[arg(value_delimiter = ',', value_name = "HOST,…")]
    allow_outbound: Option<Vec<String>>,
    /// Private addresses that a URL from an agent or a stranger may lead to [default: none]
    #[arg(long, global = true, env = "FLUENTCMS_ALLOW_PRIVATE_FETCH")]
    #[arg(value_delimiter = ',', value_name = "HOST:PORT,…")]
    allow_private_fetch: Vec<String>,
}

impl OutboundOptions {
    pub fn rules(&self) -> Result<OutboundRules, Fault> {
        let rules = OutboundRules::default()
            .with_private(&self.allow_private_fetch)
            .map_err(|fault| misused("--allow-private-fetch", &fault))?;
        match &self.allow_outbound {
            Some(hosts) => rules
                .only(hosts)
                .map_err(|fault| misused("--allow-outbound", &fault)),
            None => Ok(rules),
        }
    }

    /// The variables that give another process the same rules.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let mut variables = Vec::new();
        if let Some(hosts) = &self.allow_outbound {
            variables.push(("FLUENTCMS_ALLOW_OUTBOUND", hosts.join(",")));
        }
        if !self.allow_private_fetch.is_empty() {
            let addresses = self.allow_private_fetch.join(",");
            variables.push(("FLUENTCMS_ALLOW_PRIVATE_FETCH", addresses));
        }
        variables
    }
}

fn misused(flag: &str, fault: &Fault) -> Fault {
    Fault::of(Code::Usage, format!("{flag}: {}", fault.message))
}
