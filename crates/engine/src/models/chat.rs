//! Sending a dialogue, through `genai` and the server's own client.

use genai::adapter::AdapterKind;
use genai::chat::{CacheControl, ChatMessage, ChatOptions, ChatResponse, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, Headers, ModelIden, ServiceTarget, webc};

use super::api::ModelApi;
use super::dialogue::{Dialogue, Spoken, WantedCall, estimate};
use super::provider::{Failure, Model, REPLY_BYTES};
use crate::outbound::{Outbound, Unanswered, retry_after};

/// A step may write whole entries, and a ruling is one sentence.
const TIMES_THE_TIMEOUT: u32 = 4;
const CALLS_IN_A_REPLY: usize = 50;
const UNREADABLE: &str = "could not be read";

pub(crate) enum ChatFailure {
    Unanswered(Failure),
    Unusable {
        /// What follows "The reply".
        problem: &'static str,
        tokens: Option<i64>,
    },
}

impl Model {
    /// A usable reply joins the dialogue.
    pub(crate) async fn chat(
        &self,
        outbound: &Outbound,
        dialogue: &mut Dialogue,
        reply_tokens: i64,
    ) -> Result<Spoken, ChatFailure> {
        let failed = |cause: String| ChatFailure::Unanswered(Failure::Failed(cause));
        let http = outbound.client_for(&self.endpoint);
        let http = http.map_err(|cause| failed(cause.to_string()))?;
        let client = Client::builder().with_reqwest(http).build();
        let client = client.map_err(|error| failed(error.to_string()))?;
        let reply_tokens = u32::try_from(reply_tokens).unwrap_or(u32::MAX);
        let mut options = ChatOptions::default().with_max_tokens(reply_tokens);
        if self.api == ModelApi::Anthropic {
            // Every step sends the same tools. Other providers cache them unasked.
            options = options.with_cache_control(CacheControl::Ephemeral);
        }
        // `genai` would take a suffix such as `-max` for an effort, and `a::` for a namespace.
        let options = options.with_extra_body(serde_json::json!({"model": self.sent_name}));
        let asking = client.exec_chat(self.target(), dialogue.request.clone(), Some(&options));
        match tokio::time::timeout(self.timeout * TIMES_THE_TIMEOUT, Box::pin(asking)).await {
            Ok(Ok(response)) => self.read(response, dialogue),
            Ok(Err(error)) => Err(self.failure(error)),
            Err(_) => Err(ChatFailure::Unanswered(Failure::TimedOut)),
        }
    }

    fn target(&self) -> ServiceTarget {
        let kind = match self.api {
            ModelApi::Anthropic => AdapterKind::Anthropic,
            ModelApi::OpenAi => AdapterKind::OpenAI,
        };
        let mut headers = Vec::new();
        for (name, value) in self.api.headers(self.key.as_deref()) {
            headers.push((name.to_owned(), value));
        }
        // It learns from this name only which cap on tokens to send.
        let family = self.sent_name.strip_prefix("openai/");
        let family = format!("{}-as-named", family.unwrap_or(&self.sent_name));
        ServiceTarget {
            endpoint: Endpoint::from_static(self.api.home()),
            auth: AuthData::RequestOverride {
                url: self.endpoint.to_string(),
                headers: Headers::from(headers),
            },
            model: ModelIden::new(kind, family),
        }
    }

    fn read(&self, response: ChatResponse, dialogue: &mut Dialogue) -> Result<Spoken, ChatFailure> {
        let bytes = response.content.size();
        let counted = |tokens: Option<i32>| tokens.filter(|it| *it > 0).map(i64::from);
        let usage = &response.usage;
        let tokens = counted(usage.prompt_tokens).unwrap_or(dialogue.estimated_tokens())
            + counted(usage.completion_tokens).unwrap_or(estimate(bytes));
        let text = self.without_key(response.texts().join("\n").trim());
        let mut calls = Vec::new();
        for call in response.tool_calls() {
            calls.push(WantedCall {
                id: call.call_id.clone(),
                tool: call.fn_name.clone(),
                arguments: call.fn_arguments.clone(),
            });
        }
        let problem = match &response.stop_reason {
            Some(StopReason::MaxTokens(_)) => Some("was cut off at its limit of tokens"),
            Some(StopReason::ContentFilter(_)) => Some("was withheld by its provider"),
            _ if bytes > REPLY_BYTES => Some("was over a megabyte long"),
            _ if calls.len() > CALLS_IN_A_REPLY => Some("had over 50 calls"),
            _ if text.is_empty() && calls.is_empty() => Some("had neither words nor a call"),
            _ => None,
        };
        if let Some(problem) = problem {
            let tokens = Some(tokens);
            return Err(ChatFailure::Unusable { problem, tokens });
        }
        let reply = response.into_assistant_message_for_tool_use();
        let reply = reply.unwrap_or_else(|| ChatMessage::assistant(text.clone()));
        dialogue.add_reply(reply, tokens);
        Ok(Spoken {
            text,
            calls,
            tokens,
        })
    }

    /// `genai`'s own messages hold the whole prompt, and the address.
    fn failure(&self, error: genai::Error) -> ChatFailure {
        let unreadable = ChatFailure::Unusable {
            problem: UNREADABLE,
            tokens: None,
        };
        let failure = match error {
            genai::Error::WebModelCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus {
                    status,
                    body,
                    headers,
                } => self.failure_of(status.as_u16(), &body, retry_after(&headers)),
                webc::Error::Reqwest(error) => Failure::Failed(Unanswered::from(error).to_string()),
                _ => return unreadable,
            },
            _ => return unreadable,
        };
        ChatFailure::Unanswered(failure)
    }
}
