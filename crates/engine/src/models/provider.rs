//! One request to a provider's HTTP API.

use std::time::Duration;

use fluentcms_core::Fault;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatResponse};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget, webc};
use reqwest::header::RETRY_AFTER;
use reqwest::{StatusCode, Url, redirect};

const PROVIDERS: [(&str, AdapterKind, &str); 2] = [
    (
        "anthropic/",
        AdapterKind::Anthropic,
        "https://api.anthropic.com/v1/",
    ),
    ("openai/", AdapterKind::OpenAI, "https://api.openai.com/v1/"),
];

/// Which model to ask, and where. It holds the key, so it is not `Debug`.
#[derive(Clone)]
pub struct Model {
    pub(super) name: String,
    pub(super) timeout: Duration,
    identity: ModelIden,
    base_url: String,
    key: Option<String>,
}

pub(super) struct Reply {
    pub text: String,
    /// Absent when the server does not count them.
    pub tokens: Option<i64>,
}

pub(super) enum Failure {
    TimedOut,
    RateLimited {
        retry_after: Option<Duration>,
        detail: String,
    },
    Failed(String),
}

impl Model {
    /// `name` is `anthropic/NAME`, `openai/NAME`, or any name that the OpenAI-compatible server at `url` knows.
    pub fn new(
        name: &str,
        url: Option<&Url>,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self, Fault> {
        let invalid = |message: &str| Fault::new("model_invalid", message);
        let hosted = PROVIDERS
            .iter()
            .find_map(|(prefix, api, home)| Some((*api, name.strip_prefix(prefix)?, *home)));
        let (api, short_name, base_url) = match (hosted, url.map(Url::as_str)) {
            (Some((api, short_name, home)), url) if !short_name.is_empty() => {
                (api, short_name, url.unwrap_or(home))
            }
            (None, Some(url)) => (AdapterKind::OpenAI, name, url),
            _ => {
                return Err(invalid(
                    "Give --model as anthropic/NAME or openai/NAME, or add --model-url.",
                ));
            }
        };
        if url.is_none() && key.is_none() {
            return Err(invalid(
                "This model needs its provider's API key. Put it in FLUENTCMS_MODEL_KEY.",
            ));
        }
        let base_url = format!("{}/", base_url.trim_end_matches('/'));
        Ok(Self {
            name: name.to_owned(),
            timeout,
            identity: ModelIden::new(api, short_name),
            base_url,
            key,
        })
    }

    pub(super) async fn send(
        &self,
        instructions: &str,
        prompt: &str,
        reply_tokens: u32,
        timeout: Duration,
    ) -> Result<Reply, Failure> {
        // Naming the whole target keeps the library from guessing a provider or reading other keys in the environment.
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(self.base_url.as_str()),
            auth: AuthData::from_single(self.key.as_deref().unwrap_or("none")),
            model: self.identity.clone(),
        };
        let request = ChatRequest::from_user(prompt).with_system(instructions);
        let options = ChatOptions::default().with_max_tokens(reply_tokens);
        let client = client().map_err(Failure::Failed)?;
        match tokio::time::timeout(timeout, client.exec_chat(target, request, Some(&options))).await
        {
            Ok(Ok(response)) => Ok(self.reply(&response)),
            Ok(Err(error)) => Err(self.failure(error)),
            Err(_) => Err(Failure::TimedOut),
        }
    }

    fn reply(&self, response: &ChatResponse) -> Reply {
        let counts = [
            response.usage.prompt_tokens,
            response.usage.completion_tokens,
        ];
        let tokens: i64 = counts
            .into_iter()
            .flatten()
            .map(|count| i64::from(count.max(0)))
            .sum();
        Reply {
            text: self.without_key(&response.texts().concat()),
            tokens: (tokens > 0).then_some(tokens),
        }
    }

    fn failure(&self, error: genai::Error) -> Failure {
        let detail = match error {
            genai::Error::WebModelCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus {
                    status,
                    body,
                    headers,
                } => {
                    let detail = self.without_key(&format!("{status}: {body}"));
                    if status != StatusCode::TOO_MANY_REQUESTS {
                        return Failure::Failed(detail);
                    }
                    let seconds = headers
                        .get(RETRY_AFTER)
                        .and_then(|value| value.to_str().ok()?.parse().ok());
                    return Failure::RateLimited {
                        retry_after: seconds.map(Duration::from_secs),
                        detail,
                    };
                }
                // The address may hold a password.
                webc::Error::Reqwest(error) => with_causes(&error.without_url()),
                other => other.to_string(),
            },
            genai::Error::ChatResponseGeneration { cause, .. } => cause,
            other => other.to_string(),
        };
        Failure::Failed(self.without_key(&detail))
    }

    /// Servers quote a key that they refuse.
    fn without_key(&self, text: &str) -> String {
        self.key
            .as_ref()
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

fn client() -> Result<Client, String> {
    // A redirect would carry the key and the content to an address that nobody configured.
    let http = reqwest::Client::builder()
        .redirect(redirect::Policy::none())
        .build();
    Client::builder()
        .with_reqwest(http.map_err(|error| with_causes(&error))?)
        .build()
        .map_err(|error| error.to_string())
}

fn with_causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
