//! The pages that people use. They are rendered here, and only translate between a browser and the engine.

mod assets;
mod failure;
mod fields;
mod form;
mod guard;
mod pages;
mod show;
mod visit;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use fluentcms_core::{import, media};
use fluentcms_engine::Engine;

use self::pages::*;

/// An entry of 1 MB, percent-encoded and with the names of its inputs.
const FORM_BYTES: usize = 8 << 20;

pub fn router(engine: Engine) -> Router {
    let with_file = |bytes: usize| DefaultBodyLimit::max(bytes + FORM_BYTES);
    Router::new()
        .route("/", get(queue::home))
        .route("/sets", get(queue::all))
        .route("/sets/{id}", get(set::show).post(set::act))
        .route("/entries", get(content::overview))
        .route("/entries/{slug}", get(content::list))
        .route("/entries/{slug}/{*key}", get(entry::show))
        .route(
            "/edit/{slug}",
            get(entry_editor::show).post(entry_editor::save),
        )
        .route("/delete", get(deletion::show).post(deletion::save))
        .route("/facts", get(facts::list))
        .route("/files", get(library::list))
        .route(
            "/file-editor",
            get(media_editor::show)
                .post(media_editor::save)
                .layer(with_file(media::FILE_BYTES)),
        )
        .route(
            "/import",
            get(importer::show)
                .post(importer::save)
                .layer(with_file(import::FILE_BYTES)),
        )
        .route("/types", get(types::list))
        .route(
            "/type-editor",
            get(type_editor::show).post(type_editor::save),
        )
        .route("/rules", get(rules::list))
        .route(
            "/rule-editor",
            get(rule_editor::show).post(rule_editor::save),
        )
        .route("/lookup", get(helpers::lookup))
        .route("/preview", post(helpers::preview))
        .route("/people", get(people::list).post(people::act))
        .route("/agents", get(agents::list).post(agents::act))
        .route("/tokens", get(tokens::list).post(tokens::act))
        .route("/webhooks", get(webhooks::list).post(webhooks::act))
        .route("/audit", get(logs::audit))
        .route("/audit/export", get(downloads::audit))
        .route("/calls", get(logs::calls))
        .route(
            "/backup",
            get(downloads::backup_page).post(downloads::backup),
        )
        .route("/account", get(account::show).post(account::save))
        .route(
            "/sign-in",
            get(entrance::sign_in_page).post(entrance::sign_in),
        )
        .route("/sign-out", post(account::sign_out))
        .route(
            "/setup/{secret}",
            get(entrance::setup_page).post(entrance::set_up),
        )
        .route(
            "/welcome/{secret}",
            get(entrance::welcome_page).post(entrance::welcome),
        )
        .route("/demo/{secret}", get(entrance::demo))
        .route("/assets/{name}", get(assets::serve))
        .layer(DefaultBodyLimit::max(FORM_BYTES))
        .layer(axum::middleware::from_fn_with_state(
            engine.clone(),
            guard::guard,
        ))
        .with_state(engine)
}
