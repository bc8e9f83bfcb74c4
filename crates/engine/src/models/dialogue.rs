//! A conversation in which the model calls tools.

use genai::chat::{ChatMessage, ChatRequest, ContentPart, MessageContent, Tool, ToolResponse};
use serde_json::Value;

use super::call::BYTES_PER_TOKEN;

/// Providers count a picture by its pixels. This is ample for a small one.
const PICTURE_TOKENS: i64 = 1_000;

pub struct Dialogue {
    pub(super) request: ChatRequest,
    /// What the provider last counted, and an estimate of what has been added since.
    tokens: i64,
}

/// A usable reply: words, calls, or both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spoken {
    pub text: String,
    pub calls: Vec<WantedCall>,
    /// Of its prompt too.
    pub tokens: i64,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WantedCall {
    pub id: String,
    pub tool: String,
    pub arguments: Value,
}

impl Dialogue {
    pub(crate) fn new(instructions: String) -> Self {
        Self {
            tokens: estimate(instructions.len()),
            request: ChatRequest::from_system(instructions),
        }
    }

    pub fn offer(&mut self, name: &str, description: &str, schema: &Value) {
        let tool = Tool::new(name)
            .with_description(description)
            .with_schema(schema.clone());
        self.tokens += estimate(tool.size());
        self.request.tools.get_or_insert_default().push(tool);
    }

    /// Both APIs want a result for each call of a reply, together, before anything else.
    pub fn add_results(&mut self, results: Vec<(String, String)>) {
        let mut content = MessageContent::default();
        for (call_id, result) in results {
            self.tokens += estimate(result.len());
            content.push(ToolResponse::new(call_id, result));
        }
        self.request.messages.push(ChatMessage::tool(content));
    }

    /// As a message of its own, since Chat Completions takes none in a result.
    pub fn add_picture(&mut self, label: &str, media_type: &str, base64: &str) {
        self.tokens += PICTURE_TOKENS;
        let picture = ContentPart::from_binary_base64(media_type, base64, None);
        let parts = vec![ContentPart::from_text(label), picture];
        self.request.messages.push(ChatMessage::user(parts));
    }

    pub(crate) fn add_input(&mut self, text: String) {
        self.tokens += estimate(text.len());
        self.request.messages.push(ChatMessage::user(text));
    }

    /// `tokens` are those of the whole dialogue, with this reply.
    pub(super) fn add_reply(&mut self, reply: ChatMessage, tokens: i64) {
        self.tokens = tokens;
        self.request.messages.push(reply);
    }

    pub(crate) fn estimated_tokens(&self) -> i64 {
        self.tokens
    }
}

pub(super) fn estimate(bytes: usize) -> i64 {
    (bytes / BYTES_PER_TOKEN) as i64
}
