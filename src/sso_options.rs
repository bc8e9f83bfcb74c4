//! The options that name the provider of single sign-on.

use clap::Args;
use fluentcms_engine::Engine;
use fluentcms_tools::{Code, Fault, ToolError};

#[derive(Args)]
pub struct SsoOptions {
    /// The OpenID Connect provider, exactly as it names itself [default: no single sign-on]
    #[arg(long, global = true, env = "FLUENTCMS_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,
    /// This site's id there; its secret is read from FLUENTCMS_OIDC_SECRET
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_OIDC_CLIENT_ID",
        value_name = "ID"
    )]
    oidc_client_id: Option<String>,
}

impl SsoOptions {
    pub fn apply(&self, engine: &Engine) -> Result<(), ToolError> {
        let secret = std::env::var("FLUENTCMS_OIDC_SECRET").ok();
        match (given(&self.oidc_issuer), given(&self.oidc_client_id)) {
            (None, None) => Ok(()),
            (Some(issuer), Some(id)) => Ok(engine.use_sso(issuer, id, given(&secret))?),
            _ => {
                let message = "Single sign-on needs both --oidc-issuer and --oidc-client-id.";
                Err(Fault::of(Code::Usage, message).into())
            }
        }
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    let value = value.as_deref()?.trim();
    (!value.is_empty()).then_some(value)
}
