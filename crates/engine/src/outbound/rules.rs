//! Which hosts and addresses the server may contact.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use url::{Host, Url};

use super::Unanswered;

/// By default any host may be contacted, and an address that others chose may not be private.
#[derive(Clone, Debug, Default)]
pub struct OutboundRules {
    only_hosts: Option<Vec<Host>>,
    private_places: Vec<(Host, u16)>,
}

impl OutboundRules {
    /// Narrows what may be contacted to these names and addresses, on any port.
    pub fn only(mut self, hosts: &[String]) -> Result<Self, Fault> {
        let mut parsed = Vec::new();
        for text in given(hosts) {
            let wanted = "a host such as hooks.example.com, without a scheme, a port or a wildcard";
            parsed.push(host(text).ok_or_else(|| malformed(text, wanted))?);
        }
        self.only_hosts = Some(parsed);
        Ok(self)
    }

    /// Lets an address that others chose lead to these `HOST:PORT`s, though they are private.
    pub fn with_private(mut self, places: &[String]) -> Result<Self, Fault> {
        for text in given(places) {
            let wanted = "a host and a port, such as files.internal:8080";
            let place = place(text).ok_or_else(|| malformed(text, wanted))?;
            self.private_places.push(place);
        }
        Ok(self)
    }

    pub(super) fn allows_host(&self, url: &Url) -> Result<(), Unanswered> {
        let name = url.host_str().unwrap_or_default();
        let Some(hosts) = &self.only_hosts else {
            return Ok(());
        };
        if host(name).is_some_and(|host| hosts.contains(&host)) {
            return Ok(());
        }
        Err(Unanswered::NotAllowed(clip(name, 200)))
    }

    /// Whether `url`, which others chose, may lead to `address`.
    pub(super) fn allows_address(&self, url: &Url, address: IpAddr) -> Result<(), Unanswered> {
        let name = url.host_str().unwrap_or_default();
        if is_public(address) {
            return Ok(());
        }
        if let Some(host) = host(name)
            && let Some(port) = url.port_or_known_default()
            && self.private_places.contains(&(host, port))
        {
            return Ok(());
        }
        Err(Unanswered::Private(clip(name, 200)))
    }
}

fn given(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter()
        .map(|text| text.trim())
        .filter(|text| !text.is_empty())
}

fn host(text: &str) -> Option<Host> {
    if let Ok(address) = text.parse() {
        return Some(Host::Ipv6(address));
    }
    if text.contains('*') {
        return None;
    }
    Host::parse(text.strip_suffix('.').unwrap_or(text)).ok()
}

fn place(text: &str) -> Option<(Host, u16)> {
    let (name, port) = text.rsplit_once(':')?;
    Some((host(name)?, port.parse().ok()?))
}

fn malformed(text: &str, wanted: &str) -> Fault {
    Fault::of(
        Code::ArgumentInvalid,
        format!("`{}` is not {wanted}.", clip(text, 200)),
    )
}

/// By IANA's registries of special-purpose addresses. The standard library's test is not stable.
pub(super) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 carries an IPv4 address in the last 32 bits.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
            is_public_v4(Ipv4Addr::from_bits(address.to_bits() as u32))
        }
        // Tunnels, which can lead anywhere, and examples.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x2002, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}
