//! Who asks for a page, and at which address. Only a session's cookie signs someone in: no header
//! or key does.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use fluentcms_core::locale::{Locale, Locales};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Actor, Caller, ChangeSet, Engine, Person, View};
use maud::Markup;

use crate::cookies::{Cookies, SESSION, SecretCookie};
use crate::failure::Failure;
use crate::fields::Fields;
use crate::show::urls;
use crate::zone::Zone;

/// The parts of the path that a route names, such as `{id}`.
pub struct Segments(pub HashMap<String, String>);

impl Segments {
    /// Empty if the route has no such part.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }
}

/// A request by someone who need not be signed in.
pub struct Stranger {
    pub engine: Engine,
    path: String,
    raw_query: String,
    cookies: Cookies,
    pub segments: Segments,
    pub query: Fields,
}

/// A request by someone who is signed in.
pub struct Visit {
    pub engine: Engine,
    pub person: Arc<Person>,
    pub actor: Actor,
    pub path: String,
    pub segments: Segments,
    pub query: Fields,
    /// As it was sent, with any name that comes twice.
    pub raw_query: String,
    pub session: String,
    /// The draft of their own that they work in.
    pub draft: Option<ChangeSet>,
    /// How many sets need them.
    pub waiting: usize,
    /// How many of their requests have an answer that they have not seen.
    pub answers: usize,
    /// The live site has a locale to translate into.
    pub has_translations: bool,
    /// The live site's.
    pub locales: Arc<Locales>,
    pub zone: Zone,
    /// What the form that led here has left to be shown.
    pub receipt: Option<Markup>,
}

impl Stranger {
    pub fn new(engine: Engine, uri: &Uri, headers: &HeaderMap, segments: Segments) -> Self {
        Self {
            engine,
            path: uri.path().to_owned(),
            raw_query: uri.query().unwrap_or_default().to_owned(),
            cookies: Cookies::of(headers),
            segments,
            query: Fields::parse(uri.query().unwrap_or_default().as_bytes()),
        }
    }

    pub fn secret(&self, cookie: SecretCookie) -> Option<String> {
        cookie.read(&self.engine, &self.cookies)
    }

    /// Where they are on their way to, within the desk.
    pub fn next(&self) -> &str {
        urls::ours(self.query.raw("next")).unwrap_or("/")
    }

    pub async fn signed_in(&self) -> Result<Option<Person>, Failure> {
        match self.secret(SESSION) {
            Some(session) => Ok(self.engine.session_holder(&session).await?),
            None => Ok(None),
        }
    }

    /// Their visit, if their cookie holds a session that has not ended.
    pub async fn recognise(self) -> Result<Option<Visit>, Failure> {
        let Some(session) = self.secret(SESSION) else {
            return Ok(None);
        };
        let Some(person) = self.engine.session_holder(&session).await? else {
            return Ok(None);
        };
        let person = Arc::new(person);
        // An address with days in it names their zone.
        let zone = match self.query.get("zone") {
            Some(name) => Zone::named(name),
            None => Zone::named(&self.cookies.get("zone").unwrap_or_default()),
        };
        let locales = self.engine.published().await?.locales().clone();
        let actor = Actor::Person(person.clone());
        let counting = Caller::of(&actor).run(self.engine.count_waiting(&person));
        let waiting = counting.await?;
        Ok(Some(Visit {
            draft: self.engine.current_draft(&person).await?,
            waiting,
            answers: self.engine.count_unread_answers(&person).await?,
            has_translations: !locales.others().is_empty(),
            locales,
            zone,
            receipt: None,
            engine: self.engine,
            actor,
            person,
            path: self.path,
            segments: self.segments,
            query: self.query,
            raw_query: self.raw_query,
            session,
        }))
    }
}

impl Visit {
    /// Takes the zone and the draft that a form named, though another tab may have changed them.
    pub async fn follow(&mut self, form: &Fields) -> Result<(), Failure> {
        self.follow_zone(form);
        if let Some(id) = form.get("draft")
            && self.draft.as_ref().is_none_or(|draft| draft.id != id)
            && let Some(named) = self.engine.own_draft(&self.person, id).await?
        {
            self.draft = Some(named);
        }
        Ok(())
    }

    pub fn follow_zone(&mut self, form: &Fields) {
        if let Some(name) = form.get("zone") {
            self.zone = Zone::named(name);
        }
    }

    /// The set that pages show and forms write to: the one in the query, or else their draft.
    pub fn set_id(&self) -> Option<&str> {
        let draft = self.draft.as_ref().map(|draft| draft.id.as_str());
        self.query.get("set").or(draft)
    }

    /// The site as that set would leave it.
    pub async fn view(&self) -> Result<View, Failure> {
        Ok(self.engine.site_view(&self.actor, self.set_id()).await?)
    }

    /// The same in the locale that the address names.
    pub async fn view_in_locale(&self) -> Result<View, Failure> {
        let engine = self.engine_in_locale();
        Ok(engine.site_view(&self.actor, self.set_id()).await?)
    }

    /// The locale that the address names, unless that is the base.
    pub fn locale_in<'a>(&self, site: &'a Snapshot) -> Result<Option<&'a Locale>, Failure> {
        let named = self
            .query
            .get("locale")
            .map(|code| site.locales().known(code));
        Ok(named.transpose()?.filter(|locale| !locale.is_base()))
    }

    /// The engine in the locale that the address names.
    pub fn engine_in_locale(&self) -> Engine {
        self.engine.in_locale(self.query.get("locale"))
    }

    /// This page, with these parameters changed. An empty value takes one out.
    pub fn here(&self, changes: &[(&str, &str)]) -> String {
        let mut pairs: BTreeMap<&str, &str> = self.query.all().collect();
        pairs.remove("done");
        pairs.remove("receipt");
        for (name, value) in changes {
            pairs.insert(name, value);
        }
        let pairs: Vec<_> = pairs.into_iter().collect();
        urls::with(&self.path, &pairs)
    }

    /// The page that this parameter asks for, from 1.
    pub fn page_number(&self, parameter: &str) -> usize {
        self.query.number(parameter).unwrap_or(1).max(1) as usize
    }

    /// How many items lie before the page that this parameter asks for.
    pub fn offset(&self, parameter: &str, page_size: usize) -> usize {
        (self.page_number(parameter) - 1) * page_size
    }
}

pub fn go(url: &str) -> Response {
    Redirect::to(url).into_response()
}

/// Goes to the sign-in page, which then leads back to `wanted`.
pub fn go_to_sign_in(wanted: &Uri) -> Response {
    let next = match wanted.path_and_query().map(|wanted| wanted.as_str()) {
        None | Some("/" | "/sign-out") => "",
        Some(wanted) => wanted,
    };
    // A browser leaves a backslash in a query as it is, and `urls::ours` takes none.
    let next = next.replace('\\', "%5C");
    go(&urls::with("/sign-in", &[("next", &next)]))
}

/// Goes to `url` with this session or, if it is empty, with none.
pub fn go_with_session(engine: &Engine, session: &str, url: &str) -> Response {
    SESSION.set(engine, session, go(url))
}
