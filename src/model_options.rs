//! The options that name the language model.

use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use fluentcms_engine::{Model, ModelApi};
use fluentcms_tools::Fault;
use url::Url;

use crate::cli::web_url;
use crate::output::{PLACEHOLDER, unless_secret};

#[derive(Args)]
pub struct ModelOptions {
    /// anthropic/NAME, openai/NAME, or a model at --model-url; its key goes in FLUENTCMS_MODEL_KEY
    /// [default: none]
    #[arg(long, global = true, env = "FLUENTCMS_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// The base of the model's API, such as http://127.0.0.1:8080/v1 [default: its provider's]
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_MODEL_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    #[arg(value_parser = web_url)]
    model_url: Option<Url>,
    /// The API to speak; the model's name is then sent exactly as given [default: by the name]
    #[arg(long, global = true, env = "FLUENTCMS_MODEL_API", value_name = "API")]
    model_api: Option<Api>,
    /// How long to wait for each of the model's replies
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_MODEL_TIMEOUT",
        default_value_t = 30,
        value_name = "SECONDS"
    )]
    #[arg(value_parser = value_parser!(u64).range(1..=120))]
    model_timeout: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Api {
    Anthropic,
    Openai,
}

impl ModelOptions {
    pub fn model(&self) -> Result<Option<Model>, Fault> {
        let Some(name) = self.name() else {
            return Ok(None);
        };
        let timeout = Duration::from_secs(self.model_timeout);
        let url = self.model_url.as_ref();
        let model = match self.model_api {
            Some(Api::Anthropic) => Model::speaking(ModelApi::Anthropic, name, url, key(), timeout),
            Some(Api::Openai) => Model::speaking(ModelApi::OpenAi, name, url, key(), timeout),
            None => Model::new(name, url, key(), timeout),
        };
        model.map(Some)
    }

    /// The variables that give another process the same model, without their secrets.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let Some(name) = self.name() else {
            return Vec::new();
        };
        let mut variables = vec![
            ("FLUENTCMS_MODEL", name.to_owned()),
            ("FLUENTCMS_MODEL_TIMEOUT", self.model_timeout.to_string()),
        ];
        if let Some(url) = &self.model_url {
            variables.push(("FLUENTCMS_MODEL_URL", unless_secret(url.as_str())));
        }
        if let Some(api) = self.model_api.and_then(|api| api.to_possible_value()) {
            variables.push(("FLUENTCMS_MODEL_API", api.get_name().to_owned()));
        }
        if key().is_some() {
            variables.push(("FLUENTCMS_MODEL_KEY", PLACEHOLDER.to_owned()));
        }
        variables
    }

    pub fn take_name(&mut self) -> Option<String> {
        self.model.take()
    }

    fn name(&self) -> Option<&str> {
        self.model.as_deref().filter(|name| !name.is_empty())
    }
}

/// It has no flag, since a command's arguments are visible to other users of the machine.
fn key() -> Option<String> {
    let key = std::env::var("FLUENTCMS_MODEL_KEY").ok()?;
    let key = key.trim();
    (!key.is_empty()).then(|| key.to_owned())
}
