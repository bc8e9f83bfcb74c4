//! The one client for requests that the server makes: to webhooks, models, the mail server and the
//! provider of single sign-on, and for downloads.
//!
//! It holds the administrator's allow-list, and gives every request a time-out and a size limit.

mod address;
mod fetch;
mod rules;
mod smtp;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, StatusCode, redirect};
use url::Url;

pub(crate) use self::address::Address;
pub use self::fetch::Download;
pub use self::rules::OutboundRules;
pub use self::smtp::Mailer;
pub(crate) use self::smtp::{Letter, Undelivered};
use crate::now;
use crate::turns::Lane;

/// Each may hold a whole media file in memory.
const FILES_AT_ONCE: usize = 4;

pub(crate) struct Outbound {
    rules: OutboundRules,
    /// Made on first use, since that reads the system's certificates.
    client: OnceLock<Result<Client, Unanswered>>,
    pub file_downloads: Lane,
}

/// JSON for an address that an administrator chose.
pub(crate) struct Post<'a> {
    pub url: &'a Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    pub timeout: Duration,
    /// The largest reply that is read. With none, only its status is.
    pub reply_bytes: Option<usize>,
}

/// A request for JSON, to a provider that an administrator chose.
pub(crate) struct Question<'a> {
    pub url: &'a Url,
    /// The value of that header.
    pub authorization: Option<String>,
    /// With one it is a POST, and otherwise a GET.
    pub form: Option<String>,
    pub timeout: Duration,
    pub reply_bytes: usize,
}

pub(crate) struct Answer {
    pub status: StatusCode,
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

/// Why a request has no answer. It never holds the address, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unanswered {
    #[error("{0} is not among the hosts that this server may contact")]
    NotAllowed(String),
    #[error("{0} is a private address")]
    Private(String),
    #[error("there was no answer in time")]
    TimedOut,
    #[error("the reply is over {0} bytes")]
    TooLarge(usize),
    #[error("{0}")]
    Failed(String),
}

impl From<reqwest::Error> for Unanswered {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::TimedOut;
        }
        let error = error.without_url();
        let mut cause: &dyn std::error::Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        Self::Failed(cause.to_string())
    }
}

impl Outbound {
    pub fn new(rules: OutboundRules) -> Self {
        Self {
            rules,
            client: OnceLock::new(),
            file_downloads: Lane::with_slots(FILES_AT_ONCE),
        }
    }

    pub fn allows(&self, url: &Url) -> Result<(), Unanswered> {
        self.rules.allows_host(url)
    }

    pub async fn post(&self, post: Post<'_>) -> Result<Answer, Unanswered> {
        let mut request = self
            .client_for(post.url)?
            .post(post.url.clone())
            .timeout(post.timeout)
            .header(CONTENT_TYPE, "application/json")
            .body(post.body);
        for (name, value) in post.headers {
            request = request.header(name, value);
        }
        send(request, post.reply_bytes).await
    }

    pub async fn ask(&self, question: Question<'_>) -> Result<Answer, Unanswered> {
        let client = self.client_for(question.url)?;
        let url = question.url.clone();
        let mut request = match question.form {
            Some(form) => client
                .post(url)
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form),
            None => client.get(url),
        };
        if let Some(credentials) = question.authorization {
            request = request.header(AUTHORIZATION, credentials);
        }
        let request = request
            .header(ACCEPT, "application/json")
            .timeout(question.timeout);
        send(request, Some(question.reply_bytes)).await
    }

    /// For a library that makes its own requests, to this address alone.
    pub fn client_for(&self, url: &Url) -> Result<Client, Unanswered> {
        self.allows(url)?;
        let client = self.client.get_or_init(|| Ok(new_client().build()?));
        client.clone()
    }
}

async fn send(request: RequestBuilder, reply_bytes: Option<usize>) -> Result<Answer, Unanswered> {
    let response = request.send().await?;
    let status = response.status();
    let retry_after = retry_after(response.headers());
    let body = match reply_bytes {
        Some(limit) => read_body(response, limit).await?,
        None => Vec::new(),
    };
    Ok(Answer {
        status,
        retry_after,
        body,
    })
}

/// It follows no redirect, which would carry keys and content to an address that nobody checked.
fn new_client() -> ClientBuilder {
    Client::builder()
        .redirect(redirect::Policy::none())
        // Nor does it unpack anything, so a file arrives as it was sent.
        .no_gzip()
        .user_agent("fluentcms")
}

async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, Unanswered> {
    if let Some(length) = response.content_length()
        && length > limit as u64
    {
        return Err(Unanswered::TooLarge(limit));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(Unanswered::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// RFC 9110 allows a number of seconds, or a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(date.duration_since(now()).try_into().unwrap_or_default())
}
