//! The addresses to which a person's browser may be sent with a code.

use url::Url;

use crate::loopback::is_loopback;

const LONGEST: usize = 1_000;
/// A browser handles these itself, and hands them to no app.
const BROWSER_SCHEMES: [&str; 12] = [
    "about",
    "blob",
    "chrome",
    "data",
    "file",
    "filesystem",
    "ftp",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

#[derive(Clone, Debug)]
pub struct Redirect {
    /// As the client spelled it.
    text: String,
    url: Url,
}

/// Who gets the code, as a person is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Web,
    /// Any program on the person's computer can listen there.
    Loopback,
    /// Any installed app can claim the scheme.
    App,
}

impl Redirect {
    /// Absent unless it is HTTPS, HTTP on loopback, or an app's own scheme (RFC 8252).
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let is_plain = text.len() <= LONGEST
            && url.fragment().is_none()
            && url.username().is_empty()
            && url.password().is_none();
        let is_safe = match url.scheme() {
            "http" => is_loopback(&url),
            scheme => !BROWSER_SCHEMES.contains(&scheme),
        };
        (is_plain && is_safe).then(|| Self {
            text: text.to_owned(),
            url,
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn url(&self) -> &Url {
        &self.url
    }

    /// The match is exact, but a program on loopback takes whichever port is free.
    pub(super) fn admits(&self, asked: &Self) -> bool {
        if self.url.scheme() != "http" {
            return self.text == asked.text;
        }
        let mut on_that_port = self.url.clone();
        on_that_port.set_port(asked.url.port()).is_ok() && on_that_port == asked.url
    }

    pub fn destination(&self) -> Destination {
        match self.url.scheme() {
            "http" | "https" if is_loopback(&self.url) => Destination::Loopback,
            "https" => Destination::Web,
            _ => Destination::App,
        }
    }

    /// What follows an app's scheme is the app's to choose, and could be made to look like a site.
    pub fn host(&self) -> String {
        match self.destination() {
            Destination::App => format!("{}://", self.url.scheme()),
            _ => self.url.host_str().unwrap_or_default().to_owned(),
        }
    }
}
