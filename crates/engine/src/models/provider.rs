//! Which model to ask, and one request to its server.

use std::time::Duration;

use fluentcms_core::{Code, Fault};
use url::Url;

use super::api::{ModelApi, ModelReply, Prompt};
use crate::outbound::{Outbound, Post, Unanswered};

const PROVIDERS: [(&str, ModelApi); 2] = [
    ("anthropic/", ModelApi::Anthropic),
    ("openai/", ModelApi::OpenAi),
];
pub(super) const REPLY_BYTES: usize = 1 << 20;
/// Too many requests, unavailable, and Anthropic's "overloaded".
const BUSY: [u16; 3] = [429, 503, 529];

/// Which model to ask, and where. It holds the key, so it is not `Debug`.
#[derive(Clone)]
pub struct Model {
    /// As the administrator gave it.
    pub(super) name: String,
    pub(super) timeout: Duration,
    pub(super) api: ModelApi,
    /// As its server knows it.
    pub(super) sent_name: String,
    pub(super) endpoint: Url,
    pub(super) key: Option<String>,
}

pub(crate) enum Failure {
    TimedOut,
    Busy {
        retry_after: Option<Duration>,
        detail: String,
    },
    Failed(String),
}

impl Model {
    /// `name` is `anthropic/NAME`, `openai/NAME`, or any name that the OpenAI-compatible server at
    /// `url` knows.
    pub fn new(
        name: &str,
        url: Option<&Url>,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self, Fault> {
        let hosted = PROVIDERS
            .iter()
            .find_map(|(prefix, api)| Some((*api, name.strip_prefix(prefix)?)));
        // Other servers have models whose own names start with `openai/`.
        let is_elsewhere = url.is_some_and(|url| url.host_str() != Some("api.openai.com"));
        let (api, sent_name) = match hosted {
            Some((ModelApi::OpenAi, _)) if is_elsewhere => (ModelApi::OpenAi, name),
            Some((api, bare_name)) if !bare_name.is_empty() => (api, bare_name),
            None if url.is_some() => (ModelApi::OpenAi, name),
            _ => {
                return Err(invalid(
                    "Name the model as anthropic/NAME or openai/NAME, or give its URL.",
                ));
            }
        };
        let model = Self::speaking(api, sent_name, url, key, timeout)?;
        Ok(Self {
            name: name.to_owned(),
            ..model
        })
    }

    /// A model whose name is sent exactly as it is, to `url` or else to the API's own provider.
    pub fn speaking(
        api: ModelApi,
        name: &str,
        url: Option<&Url>,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self, Fault> {
        if url.is_none() && key.is_none() {
            return Err(invalid(
                "This model needs its provider's API key. Put it in FLUENTCMS_MODEL_KEY.",
            ));
        }
        let mut endpoint = match url {
            Some(url) => url.clone(),
            None => Url::parse(api.home()).map_err(|error| invalid(&error.to_string()))?,
        };
        let base = endpoint.path().trim_end_matches('/');
        let path = format!("{base}/{}", api.path());
        endpoint.set_path(&path);
        Ok(Self {
            name: name.to_owned(),
            timeout,
            api,
            sent_name: name.to_owned(),
            endpoint,
            key,
        })
    }

    /// As the administrator gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Another model at the same address, with the same key. Its provider's prefix is taken off if
    /// this one's was.
    pub(crate) fn sibling(&self, name: &str) -> Self {
        let prefix = self.name.strip_suffix(&self.sent_name).unwrap_or_default();
        Self {
            name: name.to_owned(),
            sent_name: name.strip_prefix(prefix).unwrap_or(name).to_owned(),
            ..self.clone()
        }
    }

    pub(super) async fn send(
        &self,
        outbound: &Outbound,
        prompt: &Prompt<'_>,
        timeout: Duration,
    ) -> Result<ModelReply, Failure> {
        let post = Post {
            url: &self.endpoint,
            headers: self.api.headers(self.key.as_deref()),
            body: self.api.request(&self.sent_name, prompt).to_string(),
            timeout,
            reply_bytes: Some(REPLY_BYTES),
        };
        let answer = match outbound.post(post).await {
            Ok(answer) => answer,
            Err(Unanswered::TimedOut) => return Err(Failure::TimedOut),
            Err(cause) => return Err(Failure::Failed(cause.to_string())),
        };
        if answer.status.is_success()
            && let Ok(mut reply) = self.api.reply(&answer.body)
        {
            reply.text = self.without_key(&reply.text);
            return Ok(reply);
        }
        let body = String::from_utf8_lossy(&answer.body);
        Err(self.failure_of(answer.status.as_u16(), &body, answer.retry_after))
    }

    /// For an answer that is no reply.
    pub(super) fn failure_of(
        &self,
        status: u16,
        body: &str,
        retry_after: Option<Duration>,
    ) -> Failure {
        let detail = self.without_key(&format!("{status}: {body}"));
        if BUSY.contains(&status) {
            return Failure::Busy {
                retry_after,
                detail,
            };
        }
        Failure::Failed(detail)
    }

    /// Servers quote a key that they refuse.
    pub(super) fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

fn invalid(message: &str) -> Fault {
    Fault::of(Code::ModelInvalid, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_prefix_is_taken_off_only_for_that_provider() {
        const OPENAI: &str = "https://api.openai.com/v1/chat/completions";
        for (name, url, sent_name, endpoint) in [
            ("openai/ft:a::b", None, "ft:a::b", OPENAI),
            ("openai/m", Some("https://api.openai.com/v1/"), "m", OPENAI),
            (
                "anthropic/m-max",
                None,
                "m-max",
                "https://api.anthropic.com/v1/messages",
            ),
            (
                "anthropic/m",
                Some("http://a.test"),
                "m",
                "http://a.test/messages",
            ),
            (
                "openai/m",
                Some("http://a.test/v1?b=c"),
                "openai/m",
                "http://a.test/v1/chat/completions?b=c",
            ),
        ] {
            let url = url.map(|url| Url::parse(url).unwrap());
            let model = Model::new(name, url.as_ref(), Some("k".into()), Duration::ZERO).unwrap();
            assert_eq!(
                (&*model.sent_name, model.endpoint.as_str()),
                (sent_name, endpoint)
            );
        }
    }
}
