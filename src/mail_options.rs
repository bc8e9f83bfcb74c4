//! The options that say how mail is sent.

use clap::Args;
use fluentcms_engine::Mailer;
use fluentcms_tools::{Code, Fault};

#[derive(Args)]
pub struct MailOptions {
    /// The mail server: smtps://USER:PASSWORD@HOST, or smtp://… with ?tls=required [default: no
    /// mail]
    #[arg(long, global = true, env = "FLUENTCMS_SMTP_URL")]
    #[arg(hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,
    /// The address that mail comes from, alone or as "Name <address>"
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_MAIL_FROM",
        value_name = "ADDRESS"
    )]
    mail_from: Option<String>,
}

impl MailOptions {
    pub fn mailer(&self) -> Result<Option<Mailer>, Fault> {
        let smtp_url = self.smtp_url.as_deref().filter(|url| !url.is_empty());
        let from = self.mail_from.as_deref().filter(|from| !from.is_empty());
        match (smtp_url, from) {
            (None, None) => Ok(None),
            (Some(smtp_url), Some(from)) => Mailer::new(smtp_url, from).map(Some).map_err(misused),
            _ => {
                let message = "Mail needs both --smtp-url and --mail-from.";
                Err(Fault::of(Code::Usage, message))
            }
        }
    }
}

fn misused(fault: Fault) -> Fault {
    let flag = fault.path.unwrap_or_default().replace('_', "-");
    Fault::of(Code::Usage, format!("--{flag}: {}", fault.message))
}
