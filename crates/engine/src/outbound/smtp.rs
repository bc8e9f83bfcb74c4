//! Handing a mail to the administrator's mail server.

use std::net::IpAddr;
use std::time::Duration;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use url::Url;

use crate::new_id;

/// For the whole exchange. The library's own covers only the connecting.
const TIMEOUT: Duration = Duration::from_secs(20);
const URL_FORMS: &str = "Give smtps://USER:PASSWORD@HOST, smtp://USER:PASSWORD@HOST?tls=required \
                         or, for a relay without TLS, smtp://HOST:PORT.";

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    /// Without the credentials.
    host: Url,
    from: Mailbox,
}

pub(crate) struct Letter {
    pub to: String,
    pub subject: String,
    /// Plain text.
    pub body: String,
}

pub(crate) struct Undelivered {
    pub cause: String,
    /// Time alone will not help. It may still be the mail server's fault, or ours, and be mended.
    pub is_refusal: bool,
}

impl Undelivered {
    pub fn for_now(cause: impl ToString) -> Self {
        Self {
            cause: clip(&cause.to_string(), 300),
            is_refusal: false,
        }
    }

    fn refused(cause: impl ToString) -> Self {
        Self {
            is_refusal: true,
            ..Self::for_now(cause)
        }
    }
}

impl Mailer {
    /// `from` is an address, alone or as `Name <address>`. No fault quotes the URL, which may hold
    /// a password.
    pub fn new(smtp_url: &str, from: &str) -> Result<Self, Fault> {
        let invalid =
            |path: &str, message: String| Fault::of(Code::ArgumentInvalid, message).at(path);
        let bad_url = |cause: String| invalid("smtp_url", format!("{cause}. {URL_FORMS}"));
        let mut host = Url::parse(smtp_url).map_err(|cause| bad_url(cause.to_string()))?;
        let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(smtp_url);
        let builder = builder.map_err(|cause| bad_url(cause.to_string()))?;
        if exposes_password(&host) {
            return Err(bad_url("its password could travel unencrypted".to_owned()));
        }
        host.set_password(None).ok();
        let from = from.parse().map_err(|_| {
            let message =
                "Give an address such as desk@example.com, or \"Desk <desk@example.com>\".";
            invalid("mail_from", message.to_owned())
        })?;
        Ok(Self {
            transport: builder.build(),
            host,
            from,
        })
    }

    pub(crate) fn host(&self) -> &Url {
        &self.host
    }

    pub(crate) fn sender(&self) -> String {
        self.from.email.to_string()
    }

    pub(crate) async fn send(&self, letter: Letter) -> Result<(), Undelivered> {
        let to: Address = letter.to.parse().map_err(Undelivered::refused)?;
        // RFC 3834: an out-of-office reply is not sent to such a mail.
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let message = Message::builder()
            .from(self.from.clone())
            .to(to.into())
            .subject(letter.subject)
            .message_id(Some(format!("<{}@{}>", new_id(), self.from.email.domain())))
            .raw_header(HeaderValue::new(automatic, "auto-generated".to_owned()))
            .header(ContentType::TEXT_PLAIN)
            .body(letter.body)
            .map_err(Undelivered::refused)?;
        match tokio::time::timeout(TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) if error.is_permanent() => Err(Undelivered::refused(error)),
            Ok(Err(error)) => Err(Undelivered::for_now(error)),
            Err(_) => Err(Undelivered::for_now(
                "the mail server did not answer in time",
            )),
        }
    }
}

fn exposes_password(url: &Url) -> bool {
    let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let is_encrypted = url.scheme() == "smtps" || url.query() == Some("tls=required");
    url.password().is_some() && !is_encrypted && !is_local
}
