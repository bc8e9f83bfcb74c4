//! Downloads from an address that an agent or a stranger chose.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use fluentcms_core::{Code, Fault};
use headers::{CacheControl, HeaderMapExt};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode};
use url::{Host, Url};

use super::address::{Address, is_web_address};
use super::{Outbound, Unanswered, new_client, read_body};
use crate::{Engine, Result};

const TIMEOUT: Duration = Duration::from_secs(60);
const DOCUMENT_TIMEOUT: Duration = Duration::from_secs(10);
const REDIRECTS: usize = 5;
/// Other words in `Content-Encoding`, such as `utf-8`, are mistakes that change no byte.
const COMPRESSIONS: [&str; 5] = ["gzip", "deflate", "br", "zstd", "compress"];

#[derive(Debug)]
#[non_exhaustive]
pub struct Download {
    pub bytes: Vec<u8>,
    /// What its server said, which is no proof.
    pub content_type: Option<String>,
}

impl Download {
    /// A sign-in page or a “not found” may come with the status 200. `name` is the file's.
    pub(crate) fn into_file(self, name: &str) -> Result<Vec<u8>> {
        let said_type = self.content_type.unwrap_or_default().to_lowercase();
        let is_page = name.ends_with(".html") || name.ends_with(".htm");
        if said_type.starts_with("text/html") && !is_page {
            let message = "Its server answered with a web page, and not with the file. Give the \
                           file's own address.";
            return Err(Fault::of(Code::FileInvalid, message).at("url").into());
        }
        Ok(self.bytes)
    }
}

/// Finds a name's addresses.
pub(super) trait Resolver: Sync {
    fn addresses(&self, name: &str) -> impl Future<Output = std::io::Result<Vec<IpAddr>>> + Send;
}

struct SystemResolver;

impl Resolver for SystemResolver {
    async fn addresses(&self, name: &str) -> std::io::Result<Vec<IpAddr>> {
        let found = tokio::net::lookup_host((name, 0)).await?;
        Ok(found.map(|place| place.ip()).collect())
    }
}

impl Engine {
    /// Downloads up to `limit` bytes from an address that someone other than an administrator
    /// chose.
    pub async fn download(&self, url: &str, limit: usize) -> Result<Download> {
        self.download_from(Address::parse(url)?, limit).await
    }

    pub(crate) async fn download_from(&self, address: Address, limit: usize) -> Result<Download> {
        let fetching = self.0.outbound.fetch(address.0, limit, &SystemResolver);
        match tokio::time::timeout(TIMEOUT, fetching).await {
            Ok(Ok(download)) => Ok(download),
            Ok(Err(cause)) => Err(not_downloaded(cause).into()),
            Err(_) => Err(not_downloaded(Unanswered::TimedOut).into()),
        }
    }
}

fn not_downloaded(cause: Unanswered) -> Fault {
    let code = match cause {
        Unanswered::NotAllowed(_) | Unanswered::Private(_) => Code::OutboundDenied,
        Unanswered::TooLarge(_) => Code::LimitExceeded,
        Unanswered::TimedOut | Unanswered::Failed(_) => Code::FileUnreadable,
    };
    let message = format!("Nothing was downloaded: {cause}. Give another address.");
    Fault::of(code, message).at("url")
}

/// A small file that describes whoever serves it.
pub(crate) struct Document {
    pub bytes: Vec<u8>,
    pub fresh_for: Duration,
}

impl Outbound {
    /// It follows no redirect, since a document speaks only for its own address.
    pub(crate) async fn document(
        &self,
        url: &Url,
        limit: usize,
    ) -> std::result::Result<Document, Unanswered> {
        let fetching = async {
            let response = self.get_checked(url, &SystemResolver).await?;
            let status = response.status();
            if status != StatusCode::OK {
                return Err(Unanswered::Failed(format!("its server answered {status}")));
            }
            let caching = response.headers().typed_get::<CacheControl>();
            let caching = caching.filter(|it| !it.no_store() && !it.no_cache());
            Ok(Document {
                fresh_for: caching.and_then(|it| it.max_age()).unwrap_or_default(),
                bytes: read_body(response, limit).await?,
            })
        };
        let fetched = tokio::time::timeout(DOCUMENT_TIMEOUT, fetching).await;
        fetched.unwrap_or(Err(Unanswered::TimedOut))
    }

    pub(super) async fn fetch(
        &self,
        mut url: Url,
        limit: usize,
        resolver: &impl Resolver,
    ) -> std::result::Result<Download, Unanswered> {
        for _ in 0..=REDIRECTS {
            let response = self.get_checked(&url, resolver).await?;
            let header = |name| response.headers().get(name)?.to_str().ok();
            let status = response.status();
            if status.is_success() {
                let encoding = header(CONTENT_ENCODING).unwrap_or_default().to_lowercase();
                if COMPRESSIONS.iter().any(|name| encoding.contains(name)) {
                    let cause = "its server compressed it, though asked not to";
                    return Err(Unanswered::Failed(cause.to_owned()));
                }
                let content_type = header(CONTENT_TYPE).map(str::to_owned);
                let bytes = read_body(response, limit).await?;
                return Ok(Download {
                    bytes,
                    content_type,
                });
            }
            if status.is_redirection()
                && let Some(location) = header(LOCATION)
                && let Ok(next) = url.join(location)
                && is_web_address(&next)
            {
                url = next;
            } else {
                return Err(Unanswered::Failed(format!("its server answered {status}")));
            }
        }
        Err(Unanswered::Failed(format!(
            "it redirects more than {REDIRECTS} times"
        )))
    }

    async fn get_checked(
        &self,
        url: &Url,
        resolver: &impl Resolver,
    ) -> std::result::Result<Response, Unanswered> {
        self.allows(url)?;
        let addresses = match url.host() {
            Some(Host::Ipv4(address)) => vec![address.into()],
            Some(Host::Ipv6(address)) => vec![address.into()],
            Some(Host::Domain(name)) => resolver.addresses(name).await.unwrap_or_default(),
            None => Vec::new(),
        };
        if addresses.is_empty() {
            return Err(Unanswered::Failed("its host has no address".to_owned()));
        }
        let mut checked = Vec::new();
        for address in addresses {
            self.rules.allows_address(url, address)?;
            // Port 0 stands for the URL's own.
            checked.push(SocketAddr::new(address, 0));
        }
        // Asking for the name again, here or in a proxy, could give an address that was not
        // checked.
        let name = url.host_str().unwrap_or_default();
        let client = new_client()
            .no_proxy()
            .resolve_to_addrs(name, &checked)
            .build()?;
        let request = client.get(url.clone()).header(ACCEPT_ENCODING, "identity");
        Ok(request.send().await?)
    }
}
