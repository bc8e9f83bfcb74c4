//! The options that say what the server may contact.

use clap::Args;
use fluentcms_engine::OutboundRules;
use fluentcms_tools::{Code, Fault};

#[derive(Args)]
pub struct OutboundOptions {
    /// The only hosts that webhooks, models and downloads may reach; '' for none [default: any]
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
}

fn misused(flag: &str, fault: &Fault) -> Fault {
    Fault::of(Code::Usage, format!("{flag}: {}", fault.message))
}
