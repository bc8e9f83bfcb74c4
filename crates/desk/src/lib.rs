//! The pages that people use. They are rendered here, and only translate between a browser and the
//! engine.

mod area;
mod assets;
mod blocking;
mod body;
mod cookies;
mod failure;
mod fields;
mod form;
mod guard;
mod handler;
mod once;
mod pages;
mod show;
mod visit;
mod zone;

use axum::Router;
use axum::middleware::from_fn_with_state;
use fluentcms_auth::oauth::paths::AUTHORIZE;
use fluentcms_engine::Engine;

use self::body::FileLimit;
use self::handler::{form, page, public_form, public_page, query, upload};
use self::pages::*;

pub fn router(engine: Engine) -> Router {
    let routes = [
        ("/", page(queue::home)),
        ("/sets", page(queue::all)),
        ("/sets/{id}", page(set::show)),
        ("/sets/{id}", form(set::act)),
        ("/sets/{id}/viewed", query(set::mark_viewed)),
        ("/waiting", page(queue::count)),
        ("/calendar", page(calendar::show)),
        ("/entries", page(content::overview)),
        ("/entries/{slug}", page(content::list)),
        ("/entries/{slug}/{*key}", page(entry::show)),
        ("/selection", form(listing::selection::act)),
        ("/edit-together", page(upkeep::edit::show)),
        ("/edit-together", form(upkeep::edit::save)),
        ("/replace", page(upkeep::replace::show)),
        ("/replace", form(upkeep::replace::save)),
        ("/search", page(search::show)),
        ("/edit/{slug}", page(entry_editor::show)),
        ("/edit/{slug}", form(entry_editor::save)),
        ("/field", page(field::show)),
        ("/translations", page(translation::overview::show)),
        ("/xliff", page(translation::xliff::show)),
        (
            "/xliff",
            upload(FileLimit::IMPORT, translation::xliff::save),
        ),
        ("/translate/{slug}", page(translation::editor::show)),
        ("/translate/{slug}", form(translation::editor::save)),
        ("/delete", page(deletion::show)),
        ("/delete", form(deletion::save)),
        ("/move", page(moving::show)),
        ("/move", form(moving::save)),
        ("/restore", page(restoring::show)),
        ("/restore", form(restoring::save)),
        ("/redirects", page(redirects::list)),
        ("/facts", page(facts::list)),
        ("/facts", form(facts::confirm)),
        ("/files", page(library::list)),
        ("/file-editor", page(media_editor::show)),
        ("/file-editor", upload(FileLimit::MEDIA, media_editor::save)),
        ("/upload", page(uploads::arrival)),
        ("/upload", upload(FileLimit::MEDIA, uploads::save)),
        ("/upload-keys", query(uploads::offer_keys)),
        ("/import", page(importer::show)),
        ("/import", upload(FileLimit::IMPORT, importer::save)),
        ("/move-in", page(moving_in::show)),
        ("/move-in", upload(FileLimit::IMPORT, moving_in::save)),
        ("/types", page(types::list)),
        ("/type-editor", page(type_editor::show)),
        ("/type-editor", form(type_editor::save)),
        ("/components", page(components::list)),
        ("/component-editor", page(component_editor::show)),
        ("/component-editor", form(component_editor::save)),
        ("/settings", page(settings::show)),
        ("/settings-editor", page(settings_editor::show)),
        ("/settings-editor", form(settings_editor::save)),
        ("/rules", page(rules::list)),
        ("/site-check", page(site_audit::show)),
        ("/rule-editor", page(rule_editor::show)),
        ("/rule-editor", form(rule_editor::save)),
        ("/draft", page(drafts::show)),
        ("/draft", form(drafts::act)),
        ("/autosave", query(autosave::keep)),
        ("/lookup", page(lookup::choices)),
        ("/preview", query(rendering::preview)),
        ("/describe", query(prose::describe)),
        ("/ask", page(asking::ask::show)),
        ("/ask", form(asking::ask::act)),
        ("/requests", page(asking::requests::list)),
        ("/requests/{id}", page(asking::request::show)),
        ("/requests/{id}", form(asking::request::act)),
        ("/tasks", page(asking::tasks::list)),
        ("/tasks", form(asking::tasks::act)),
        ("/task-editor", page(asking::task_editor::show)),
        ("/task-editor", form(asking::task_editor::save)),
        ("/runs", page(asking::runs::list)),
        ("/runs/{id}", page(asking::run::show)),
        ("/runs/{id}", form(asking::run::act)),
        ("/people", page(people::list)),
        ("/people", form(people::act)),
        ("/agents", page(agents::list)),
        ("/agents", form(agents::act)),
        ("/connections", page(connections::list)),
        ("/connections", form(connections::act)),
        (AUTHORIZE, page(consent::show)),
        (AUTHORIZE, form(consent::decide)),
        ("/tokens", page(tokens::list)),
        ("/tokens", form(tokens::act)),
        ("/webhooks", page(webhooks::list)),
        ("/webhooks", form(webhooks::act)),
        ("/audit", page(logs::audit)),
        ("/audit/export", page(downloads::audit)),
        ("/unreviewed", page(unreviewed::list)),
        ("/calls", page(logs::calls)),
        ("/backup", page(downloads::backup_page)),
        ("/backup", form(downloads::backup)),
        ("/account", page(account::show)),
        ("/account", form(account::save)),
        ("/account/{change}", page(own_sign_in::show)),
        ("/account/{change}", form(own_sign_in::act)),
        ("/signing-in", page(signing_in::show)),
        ("/signing-in", form(signing_in::act)),
        ("/sign-out", form(account::sign_out)),
        ("/sign-in", public_page(entrance::sign_in_page)),
        ("/sign-in", public_form(entrance::sign_in)),
        ("/sign-in/code", public_page(challenge::show)),
        ("/sign-in/code", public_form(challenge::answer)),
        ("/sign-in/sso", public_page(sso::leave)),
        ("/sign-in/sso/return", public_page(sso::come_back)),
        ("/forgot", public_page(entrance::forgot_page)),
        ("/forgot", public_form(entrance::forgot)),
        ("/setup/{secret}", public_page(entrance::setup_page)),
        ("/setup/{secret}", public_form(entrance::set_up)),
        ("/welcome/{secret}", public_page(entrance::welcome_page)),
        ("/welcome/{secret}", public_form(entrance::welcome)),
        ("/demo/{secret}", public_page(entrance::demo)),
        ("/assets/{*path}", public_page(assets::serve)),
    ];
    let mut router = Router::new();
    for (path, handler) in routes {
        router = router.route(path, handler.into_route());
    }
    router
        .layer(from_fn_with_state(engine.clone(), guard::guard))
        .with_state(engine)
}
