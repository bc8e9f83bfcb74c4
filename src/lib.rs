//! Configuration, wiring and the command line. A plugin is a `main` that adds to an [`App`] and
//! runs it.

mod app;
mod cli;
mod commands;
mod demo;
mod logging;
mod mail_options;
mod model_options;
mod outbound_options;
mod output;
mod remote;
mod server;
mod sso_options;

pub use {fluentcms_core as core, fluentcms_engine as engine, fluentcms_tools as tools};

pub use self::app::App;
