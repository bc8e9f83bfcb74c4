//! The two forms in which servers take a prompt and give a reply.

use serde::Deserialize;
use serde_json::{Value, json};

const ANTHROPIC_VERSION: &str = "2023-06-01";
/// These refuse `max_tokens`, which is all that many other servers know.
const NEWER_OPENAI_MODELS: [&str; 5] = ["gpt-5", "gpt-6", "o1", "o3", "o4"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelApi {
    /// Anthropic's Messages.
    Anthropic,
    /// OpenAI's Chat Completions, which most other servers also speak.
    OpenAi,
}

pub(super) struct Prompt<'a> {
    pub instructions: &'a str,
    pub text: &'a str,
    pub reply_tokens: u32,
}

pub(super) struct ModelReply {
    pub text: String,
    /// It ended at a limit on tokens, not where the model would have.
    pub is_cut_off: bool,
    /// Each is 0 when the server does not count.
    pub prompt_tokens: u32,
    pub reply_tokens: u32,
}

impl ModelApi {
    pub(super) fn home(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Anthropic => "messages",
            Self::OpenAi => "chat/completions",
        }
    }

    pub(super) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = Vec::new();
        if self == Self::Anthropic {
            headers.push(("anthropic-version", ANTHROPIC_VERSION.to_owned()));
        }
        if let Some(key) = key {
            headers.push(match self {
                Self::Anthropic => ("x-api-key", key.to_owned()),
                Self::OpenAi => ("authorization", format!("Bearer {key}")),
            });
        }
        headers
    }

    pub(super) fn request(self, model: &str, prompt: &Prompt) -> Value {
        let user = json!({"role": "user", "content": prompt.text});
        match self {
            Self::Anthropic => json!({
                "model": model,
                "system": prompt.instructions,
                "messages": [user],
                "max_tokens": prompt.reply_tokens,
            }),
            Self::OpenAi => {
                let bare_name = model.strip_prefix("openai/").unwrap_or(model);
                let is_newer = NEWER_OPENAI_MODELS
                    .iter()
                    .any(|start| bare_name.starts_with(start));
                let cap = if is_newer {
                    "max_completion_tokens"
                } else {
                    "max_tokens"
                };
                let system = json!({"role": "system", "content": prompt.instructions});
                json!({"model": model, "messages": [system, user], cap: prompt.reply_tokens})
            }
        }
    }

    pub(super) fn reply(self, body: &[u8]) -> serde_json::Result<ModelReply> {
        Ok(match self {
            Self::Anthropic => serde_json::from_slice::<Message>(body)?.into(),
            Self::OpenAi => serde_json::from_slice::<Completion>(body)?.into(),
        })
    }
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Part>,
    stop_reason: Option<String>,
    usage: Option<MessageUsage>,
}

/// A part that holds the model's thinking has no `text`.
#[derive(Deserialize)]
struct Part {
    text: Option<String>,
}

#[derive(Default, Deserialize)]
struct MessageUsage {
    input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

impl From<Message> for ModelReply {
    fn from(message: Message) -> Self {
        let usage = message.usage.unwrap_or_default();
        let read = [
            usage.input_tokens,
            usage.cache_creation_input_tokens,
            usage.cache_read_input_tokens,
        ];
        Self {
            text: text_of(message.content),
            is_cut_off: matches!(
                message.stop_reason.as_deref(),
                Some("max_tokens" | "model_context_window_exceeded")
            ),
            prompt_tokens: read.into_iter().flatten().fold(0, u32::saturating_add),
            reply_tokens: usage.output_tokens.unwrap_or(0),
        }
    }
}

#[derive(Deserialize)]
struct Completion {
    /// One is asked for.
    choices: [Choice; 1],
    usage: Option<CompletionUsage>,
}

#[derive(Deserialize)]
struct Choice {
    message: ChoiceMessage,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct ChoiceMessage {
    content: Option<Content>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Default, Deserialize)]
struct CompletionUsage {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
}

impl From<Completion> for ModelReply {
    fn from(completion: Completion) -> Self {
        let [choice] = completion.choices;
        let usage = completion.usage.unwrap_or_default();
        Self {
            text: match choice.message.content {
                Some(Content::Text(text)) => text,
                Some(Content::Parts(parts)) => text_of(parts),
                None => String::new(),
            },
            is_cut_off: matches!(
                choice.finish_reason.as_deref(),
                Some("length" | "model_length")
            ),
            prompt_tokens: usage.prompt_tokens.unwrap_or(0),
            reply_tokens: usage.completion_tokens.unwrap_or(0),
        }
    }
}

fn text_of(parts: Vec<Part>) -> String {
    parts.into_iter().filter_map(|part| part.text).collect()
}
