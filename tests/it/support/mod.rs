//! The test harness. A test is a function of `&Site` (or of `&Database`, to start from nothing)
//! that is named in its file's `on_both_databases!`. One that is left out is dead code, which fails
//! the lint.

mod assistant;
mod bilingual;
mod blog;
mod caller;
mod change_set;
mod command;
mod database;
mod desk;
mod faults;
mod files;
mod fixtures;
mod form;
mod http;
mod mailpit;
mod properties;
mod relay;
mod rules;
mod seeder;
mod server;
mod site;
mod stand_in;
mod start;
mod stdio;
mod timing;
mod values;

pub use assistant::{Assistant, CALLBACK, EVERY_POWER, VERIFIER, attribute_after, parameter};
pub use bilingual::{locales, story, tea};
pub use blog::{article, moved_to, seo_fields};
pub use caller::{Caller, Mcp};
pub use change_set::ChangeSet;
pub use command::Run;
pub use database::Database;
pub use desk::{PASSWORD, Visitor};
pub use faults::Faults;
pub use files::{png, root, upload};
pub use fixtures::{category, page, product, product_with, product_without};
pub use http::{Agent, http_client};
pub use mailpit::{Mail, Mailpit, free_address};
pub use properties::seeded;
pub use relay::Relay;
pub use rules::{STOCK_ONLY, auto_publishing, banning, field_rule, no_hype, routing_rule};
pub use serde_json::{Value, json};
pub use server::Server;
pub use site::{EDITOR, Site};
pub use stand_in::{Answer, Received, StandIn};
pub use start::{Start, on_postgres, on_postgres_from};
pub use timing::{PROPAGATION, eventually, race};
pub use values::{Json, merged};

/// Runs each named function as `name::sqlite` and `name::postgres`, on a fresh database.
macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use $crate::support::{Start, on_postgres_from};

            #[test]
            fn sqlite() {
                super::$test(&Start::on_sqlite());
            }

            #[test]
            fn postgres() {
                on_postgres_from(|start| super::$test(&start));
            }
        }
    )+};
}
