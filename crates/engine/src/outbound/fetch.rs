//! Downloads from an address that an agent or a stranger chose.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use fluentcms_core::{Code, Fault};
use headers::{CacheControl, HeaderMapExt};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode};
use url::{Host, Url};

use super::{Outbound, Unanswered, new_client, read_body};
use crate::{Engine, Result};

const TIMEOUT: Duration = Duration::from_secs(60);
const DOCUMENT_TIMEOUT: Duration = Duration::from_secs(10);
const REDIRECTS: usize = 5;

#[derive(Debug)]
#[non_exhaustive]
pub struct Download {
    pub bytes: Vec<u8>,
    /// What its server said, which is no proof.
    pub content_type: Option<String>,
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
        let Some(url) = Url::parse(url).ok().filter(is_web_address) else {
            let message = "Give an address that starts with http:// or https://.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("url").into());
        };
        let fetching = self.0.outbound.fetch(url, limit, &SystemResolver);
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
        Ok(client.get(url.clone()).send().await?)
    }
}

fn is_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
