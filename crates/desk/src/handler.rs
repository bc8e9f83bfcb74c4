//! Takes a request to its page: first the session, and only then the body.
//!
//! Pages are boxed functions behind one axum handler. As handlers of their own, each would be
//! compiled with its own copy of axum's extractors and services.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Caller, Engine};

use crate::body::{self, FileLimit};
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload};
use crate::once::{self, Once};
use crate::visit::{Segments, Stranger, Visit, go, go_to_sign_in};

pub type PageFuture = Pin<Box<dyn Future<Output = PageResult> + Send>>;

pub enum Handler {
    PublicPage(Box<dyn Fn(Stranger) -> PageFuture + Send + Sync>),
    PublicForm(Box<dyn Fn(Stranger, Fields) -> PageFuture + Send + Sync>),
    Page(Box<dyn Fn(Visit) -> PageFuture + Send + Sync>),
    Form(Box<dyn Fn(Visit, Fields) -> PageFuture + Send + Sync>),
    Query(Box<dyn Fn(Visit, Fields) -> PageFuture + Send + Sync>),
    Upload(
        FileLimit,
        Box<dyn Fn(Visit, Upload) -> PageFuture + Send + Sync>,
    ),
}

/// A GET that needs no session.
pub fn public_page<F>(show: fn(Stranger) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::PublicPage(Box::new(move |stranger| Box::pin(show(stranger))))
}

/// A POST that needs no session.
pub fn public_form<F>(act: fn(Stranger, Fields) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::PublicForm(Box::new(move |stranger, fields| {
        Box::pin(act(stranger, fields))
    }))
}

/// A GET by someone who is signed in.
pub fn page<F>(show: fn(Visit) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::Page(Box::new(move |visit| Box::pin(show(visit))))
}

/// A POST by someone who is signed in, which may be repeated without harm.
pub fn query<F>(answer: fn(Visit, Fields) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::Query(Box::new(move |visit, fields| {
        Box::pin(answer(visit, fields))
    }))
}

/// A POST by someone who is signed in, which acts once.
pub fn form<F>(act: fn(Visit, Fields) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::Form(Box::new(move |visit, fields| Box::pin(act(visit, fields))))
}

/// A POST with a file, by someone who is signed in.
pub fn upload<F>(limit: FileLimit, act: fn(Visit, Upload) -> F) -> Handler
where
    F: Future<Output = PageResult> + Send + 'static,
{
    Handler::Upload(
        limit,
        Box::new(move |visit, upload| Box::pin(act(visit, upload))),
    )
}

impl Handler {
    pub fn into_route(self) -> MethodRouter<Engine> {
        let method = match self {
            Self::PublicPage(_) | Self::Page(_) => MethodFilter::GET,
            Self::PublicForm(_) | Self::Form(_) | Self::Query(_) | Self::Upload(..) => {
                MethodFilter::POST
            }
        };
        let handler = Arc::new(self);
        let route = on(
            method,
            move |State(engine): State<Engine>,
                  Path(segments): Path<HashMap<String, String>>,
                  request: Request| async move {
                handler.answer(engine, Segments(segments), request).await
            },
        );
        if method == MethodFilter::POST {
            return route.fallback(without_a_page);
        }
        route
    }

    async fn answer(&self, engine: Engine, segments: Segments, request: Request) -> PageResult {
        let uri = request.uri().clone();
        let stranger = Stranger::new(engine, &uri, request.headers(), segments);
        match self {
            Self::PublicPage(show) => show(stranger).await,
            Self::PublicForm(act) => act(stranger, body::read_public_form(request).await?).await,
            Self::Page(show) => {
                let Some(mut visit) = stranger.recognise().await? else {
                    return Ok(go_to_sign_in(&uri));
                };
                visit.receipt = once::receipt(&visit).await?;
                while_signed_in(visit, show).await
            }
            Self::Query(answer) => {
                let Some(visit) = stranger.recognise().await? else {
                    return Ok(go("/sign-in"));
                };
                let fields = body::read_form(request).await?;
                while_signed_in(visit, |visit| answer(visit, fields)).await
            }
            Self::Form(act) => {
                let Some(mut visit) = stranger.recognise().await? else {
                    return Ok(go_to_sign_in(&uri));
                };
                let fields = body::read_form(request).await?;
                visit.follow(&fields).await?;
                Once::new(&visit, &fields, &[])
                    .run(act(visit, fields))
                    .await
            }
            Self::Upload(limit, act) => {
                let Some(mut visit) = stranger.recognise().await? else {
                    return Ok(go_to_sign_in(&uri));
                };
                let upload = body::read_upload(request, *limit).await?;
                visit.follow(&upload.fields).await?;
                let file = upload.file.as_ref().map_or(&[][..], |file| &file.bytes);
                let once = Once::new(&visit, &upload.fields, file);
                once.run(act(visit, upload)).await
            }
        }
    }
}

/// The page's costly work takes the visitor's turns, and stops when their session ends.
async fn while_signed_in(visit: Visit, page: impl FnOnce(Visit) -> PageFuture) -> PageResult {
    let engine = visit.engine.clone();
    let session = visit.session.clone();
    let caller = Caller::of(&visit.actor);
    caller
        .run_until(engine.session_ended(&session), page(visit))
        .await
}

/// For an address that only takes forms, to which a browser's history or a sign-in may yet lead.
async fn without_a_page(method: Method) -> Response {
    if method == Method::GET {
        return go("/");
    }
    let message = "This address does not take that kind of request.";
    Failure::from(Fault::of(Code::MethodNotAllowed, message)).into_response()
}
