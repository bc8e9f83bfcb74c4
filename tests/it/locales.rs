//! Locales: writing, delivering and governing translations.

mod delivery;

use crate::support::*;

/// `story/brewing` as delivery gives it for this query.
#[track_caller]
fn brewing(site: &Site, query: &str) -> Value {
    read(site, &format!("entries/story/brewing?{query}"))
}

#[track_caller]
fn read(site: &Site, route: &str) -> Value {
    let (status, body) = site.server().get(&format!("/api/v1/{route}"));
    assert_eq!(status, 200, "{route}: {body}");
    body
}
