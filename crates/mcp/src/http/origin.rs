//! Which `Host` and `Origin` a request may name, so that another site's page cannot reach the
//! server.

use url::Url;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// On any port, and always with loopback: a proxy in front may rewrite either.
pub fn allowed_hosts(public_url: &Url) -> Vec<&str> {
    let mut hosts = LOOPBACK.to_vec();
    if let Some(host) = public_url.host_str()
        && !hosts.contains(&host)
    {
        hosts.push(host);
    }
    hosts
}

/// The public origin, under each of its names if it is loopback.
pub fn allowed_origins(public_url: &Url) -> Vec<String> {
    let Some(host) = public_url.host_str() else {
        return Vec::new();
    };
    let Some(port) = public_url.port_or_known_default() else {
        return Vec::new();
    };
    let names = if LOOPBACK.contains(&host) {
        LOOPBACK.to_vec()
    } else {
        vec![host]
    };
    // The port is always written, because the SDK takes an origin without one to mean any.
    names
        .iter()
        .map(|name| format!("{}://{name}:{port}", public_url.scheme()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_site_allows_its_own_origin_only() {
        let url = Url::parse("https://cms.example.com/admin").unwrap();
        assert_eq!(
            allowed_hosts(&url),
            ["localhost", "127.0.0.1", "[::1]", "cms.example.com"]
        );
        assert_eq!(allowed_origins(&url), ["https://cms.example.com:443"]);
    }

    #[test]
    fn a_local_site_allows_each_loopback_name_on_its_port() {
        let url = Url::parse("http://127.0.0.1:8420").unwrap();
        assert_eq!(allowed_hosts(&url), LOOPBACK);
        assert_eq!(
            allowed_origins(&url),
            [
                "http://localhost:8420",
                "http://127.0.0.1:8420",
                "http://[::1]:8420"
            ]
        );
    }
}
