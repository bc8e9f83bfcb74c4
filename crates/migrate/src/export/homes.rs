//! Tells the old site's addresses from others, and gives each one spelling.

use url::Url;

use super::names;

/// Stands for the old site when the export does not name it. Nothing is ever sent there.
const UNNAMED: &str = "http://old-site.invalid/";

/// Where the old site was read, the main one first.
#[derive(Clone, Default)]
pub struct Homes(pub Vec<Url>);

impl Homes {
    /// The web address that a link means on the page at the path `from`.
    pub fn resolve(&self, address: &str, from: Option<&str>) -> Option<Url> {
        let mut page = self.0.first().cloned().or(Url::parse(UNNAMED).ok())?;
        if let Some(path) = from {
            page.set_path(&names::encoded(path));
        }
        let url = page.join(address.trim()).ok()?;
        matches!(url.scheme(), "http" | "https").then_some(url)
    }

    pub fn has_host_of(&self, url: &Url) -> bool {
        self.0.iter().any(|home| host(home) == host(url))
    }

    /// Whether it lies under a home, and is not that itself.
    pub fn holds(&self, url: &Url) -> bool {
        self.0.iter().any(|home| {
            let rest = url.path().strip_prefix(home.path().trim_end_matches('/'));
            host(home) == host(url) && rest.is_some_and(|rest| rest.len() > 1)
        })
    }

    /// The same for any scheme, with or without `www.`, a last slash or percent-encoding. With no
    /// home the host is left out, since a file's then varies.
    pub fn spelling(&self, url: &Url) -> String {
        let path = spelled_path(&names::decoded(url.path()));
        if self.0.is_empty() || self.has_host_of(url) {
            return path;
        }
        format!("{}{path}", host(url))
    }

    /// The same for an export's own word for an address, which may be just a query such as `?p=1`.
    pub fn spelling_of(&self, address: &str) -> Option<String> {
        if address.starts_with('?') {
            return Some(address.to_owned());
        }
        Some(self.spelling(&self.resolve(address, None)?))
    }
}

/// Of a path that is not percent-encoded.
pub fn spelled_path(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    format!("/{}", parts.join("/"))
}

fn host(url: &Url) -> &str {
    let host = url.authority();
    host.strip_prefix("www.").unwrap_or(host)
}

/// An address as Markdown or HTML spells it, without the escapes.
pub fn unescaped(written: &str) -> String {
    written.replace('\\', "").replace("&amp;", "&")
}
