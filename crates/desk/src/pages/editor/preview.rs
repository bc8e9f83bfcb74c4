//! The front end's own page, in a frame beside the form.

use axum::response::Response;
use fluentcms_core::media::key_in_url;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use url::Url;

use crate::guard;
use crate::show::urls;
use crate::visit::Visit;

pub struct Preview {
    origin: String,
    /// Absent until the entry is saved.
    url: Option<String>,
    is_own_origin: bool,
}

impl Preview {
    /// `pattern` must be from the type as published, so that no draft chooses what is framed. For
    /// the same reason, there is none if a key could change its origin.
    pub fn new(pattern: &str, key: Option<&str>, set: &str, public_url: &str) -> Option<Self> {
        let fill = |key: &str, set: &str| {
            let url = pattern.replace("{key}", &key_in_url(key));
            urls::web(&url.replace("{change_set}", &key_in_url(set)))
        };
        let origin = origin_of(&fill("a", "a")?)?;
        let url = key.and_then(|key| fill(key, set));
        for other in [fill("b", "b")?].iter().chain(&url) {
            if origin_of(other)? != origin {
                return None;
            }
        }
        Some(Self {
            is_own_origin: Some(&origin) == origin_of(public_url).as_ref(),
            origin,
            url,
        })
    }

    /// Absent unless the type, as it is in `live`, has a preview address.
    pub fn of_entry(visit: &Visit, live: &Snapshot, slug: &str, key: Option<&str>) -> Option<Self> {
        let pattern = live.content_type(slug)?.preview_url.as_ref()?;
        let set = visit.set_id().unwrap_or_default();
        Self::new(pattern, key, set, &visit.engine.settings().public_url)
    }

    pub fn in_locale(self, code: &str) -> Self {
        let url = self.url.and_then(|url| urls::web_in(&url, code));
        Self { url, ..self }
    }

    pub(super) fn switch(&self) -> Markup {
        html! {
            button.with-script type="button" data-preview-switch aria-pressed="false" { "Preview" }
        }
    }

    pub(super) fn pane(&self) -> Markup {
        // With our own origin, its scripts could act as the person.
        let sandbox = if self.is_own_origin {
            "allow-scripts"
        } else {
            "allow-scripts allow-same-origin"
        };
        html! {
            aside.card.preview aria-label="Preview" {
                @if let Some(url) = &self.url {
                    div.row.spread {
                        span.quiet { "As last saved" }
                        a href=(url) target="_blank" rel="noopener noreferrer" { "Open in a tab" }
                    }
                    iframe title="The page on the site" data-src=(url) sandbox=(sandbox)
                        referrerpolicy="no-referrer" {}
                } @else {
                    p.quiet { "Save it, and its page appears here." }
                }
            }
        }
    }

    pub(super) fn allow_in(&self, page: &mut Response) {
        guard::allow_frame(page, &self.origin);
    }
}

/// Only one that can stand in a policy as it is.
fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin().ascii_serialization();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-:/".contains(c);
    origin.chars().all(is_plain).then_some(origin)
}

#[cfg(test)]
mod tests {
    use super::Preview;

    #[test]
    fn only_a_fixed_and_plain_origin_is_framed() {
        for (pattern, expected) in [
            ("https://a.example/{key}", Some("https://a.example")),
            ("https://{key}.example/", None),
            ("https://a.example{key}", None),
            ("https://a.example;script-src/", None),
        ] {
            let preview = Preview::new(pattern, Some("x"), "", "");
            let origin = preview.map(|preview| preview.origin);
            assert_eq!(origin.as_deref(), expected, "{pattern}");
        }
    }
}
