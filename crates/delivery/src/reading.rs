//! Which edition of the site a request reads, and who reads it.

use std::sync::Arc;

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::HeaderMap;
use axum::response::Response;
use fluentcms_core::fault::suggest;
use fluentcms_core::hidden::Class;
use fluentcms_core::snapshot::{Collection, Purpose, Snapshot};
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;

use crate::body::Body;
use crate::gzip::Encoding;
use crate::memory::{Audience, Key, Reader};
use crate::reply;
use crate::{Access, DeliveryResult, Parameters, Source, admit, token_required};

/// The parameters that choose one.
pub const EDITION: [&str; 3] = ["revision", "change_set", "at"];
/// Those, and the ones that choose a locale.
pub const IN_LOCALE: [&str; 5] = ["revision", "change_set", "at", "locale", "fallback"];
pub const LARGEST: usize = i32::MAX as usize;

pub struct Reading<S: Source> {
    pub site: Arc<Snapshot>,
    pub audience: Audience,
    pub encoding: Encoding,
    pub signer: Option<S::Signer>,
    /// The time that a preview looks ahead to.
    at: Option<Timestamp>,
}

impl<S: Source> Reading<S> {
    pub async fn of(
        source: &S,
        headers: &HeaderMap,
        parameters: &Parameters<'_>,
    ) -> DeliveryResult<Self> {
        let access = admit(source, headers).await?;
        let revision = parameters.number("revision", 0..=LARGEST)?;
        let change_set = parameters.text("change_set");
        let time = parameters.text("at");
        let previews = usize::from(change_set.is_some()) + usize::from(time.is_some());
        check_edition(revision.is_some(), previews, access)?;
        let at = time.map(|time| source.moment(time)).transpose()?;
        let mut signer = None;
        // Boxed, since these futures are large, and every request would carry their size.
        let site = if let Some(revision) = revision {
            Box::pin(source.at_revision(revision as i64)).await?
        } else if let Some(id) = change_set {
            let (site, preview_signer) = Box::pin(source.after_change_set(id)).await?;
            signer = Some(preview_signer);
            site
        } else if let Some(time) = at {
            let (site, preview_signer) = Box::pin(source.as_of(time)).await?;
            signer = Some(preview_signer);
            site
        } else {
            source.published()
        };
        let audience = match access {
            None => Audience::Public,
            Some(_) if previews > 0 => Audience::Previewer,
            Some(_) => Audience::TokenHolder,
        };
        Ok(Self {
            site: in_locale(site, parameters)?,
            audience,
            encoding: Encoding::accepted(headers),
            signer,
            at,
        })
    }

    /// What `now` means in a filter.
    pub fn now(&self) -> Timestamp {
        self.at.unwrap_or_else(Timestamp::now)
    }

    pub fn reader(&self) -> Reader {
        Reader {
            audience: self.audience,
            lens: self.site.lens(),
            encoding: self.encoding,
        }
    }

    /// Under which the reply to this request is remembered.
    pub fn key(&self, parameters: &Parameters) -> Key {
        Key::Reply(self.reader(), parameters.address())
    }

    pub fn answer(&self, request: &HeaderMap, body: DeliveryResult<Body>) -> Response {
        let is_personal = self.audience != Audience::Public;
        reply::answer(self.site.revision, is_personal, request, body)
    }
}

/// The site as the request's `locale` and `fallback` have it.
fn in_locale(site: Arc<Snapshot>, parameters: &Parameters) -> Result<Arc<Snapshot>, Fault> {
    // To a site with no locales, these are as unknown as `utm_source`.
    if parameters.ignores_unknown && site.locales().is_empty() {
        return Ok(site);
    }
    let language = Language::read(parameters)?;
    if language.code.is_none() && site.locales().is_empty() {
        return Ok(site);
    }
    language.apply(&site)
}

/// What a reader has asked for.
pub struct Language {
    pub code: Option<String>,
    pub falls_back: bool,
}

impl Language {
    pub fn read(parameters: &Parameters) -> Result<Self, Fault> {
        let fallback = parameters.text("fallback");
        if fallback.is_some_and(|fallback| fallback != "none") {
            let message = "`fallback` must be `none`, or be left out.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("fallback"));
        }
        Ok(Self {
            code: parameters.text("locale").map(str::to_owned),
            falls_back: fallback.is_none(),
        })
    }

    pub fn apply(&self, site: &Arc<Snapshot>) -> Result<Arc<Snapshot>, Fault> {
        Ok(match &self.code {
            Some(code) => site.seen_in(Some(site.locales().known(code)?), self.purpose()),
            None if self.falls_back => site.seen_in(None, Purpose::PlainDelivery),
            None => site.seen_in(None, Purpose::PlainStrictDelivery),
        })
    }

    /// Of a reader who is in some locale.
    pub fn purpose(&self) -> Purpose {
        if self.falls_back {
            Purpose::Delivery
        } else {
            Purpose::StrictDelivery
        }
    }
}

fn check_edition(is_revision: bool, previews: usize, access: Option<Access>) -> Result<(), Fault> {
    let is_preview = previews > 0;
    if usize::from(is_revision) + previews > 1 {
        let message = "Give only one of `revision`, `change_set` and `at`.";
        return Err(Fault::of(Code::ArgumentInvalid, message));
    }
    if (is_revision || is_preview) && access.is_none() {
        return Err(token_required("Reading a revision or a preview"));
    }
    if is_preview && access != Some(Access::Preview) {
        let message =
            "This token reads only what is published. Use one from `token add NAME --preview`.";
        return Err(Fault::of(Code::PreviewDenied, message));
    }
    Ok(())
}

pub fn collection<'a>(site: &'a Snapshot, slug: &str) -> Result<&'a Collection, Fault> {
    if Class::of(slug) != Class::Content {
        let known = site.collections().map(|known| &*known.content_type.slug);
        let message = format!("`{slug}` is not a content type. {}", suggest(slug, known));
        return Err(Fault::of(Code::ContentTypeNotFound, message));
    }
    site.known_collection(slug)
}

pub fn decoded<T>(path: Result<Path<T>, PathRejection>) -> Result<T, Fault> {
    let Ok(Path(parts)) = path else {
        let message = "The path must be percent-encoded UTF-8.";
        return Err(Fault::of(Code::ArgumentInvalid, message));
    };
    Ok(parts)
}
