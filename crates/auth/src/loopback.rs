//! Addresses on the same machine, for which plain HTTP will do.

use url::{Host, Url};

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn is_http_on_loopback(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}
