//! Black-box tests: everything goes through the built binary, by its command line, MCP or delivery.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[macro_use]
mod support;

mod agent_keys;
mod architecture;
mod arguments;
mod audit;
mod blast_radius;
mod blocks;
mod bulk;
mod caps;
mod checks;
mod command_line;
mod content_types;
mod delivery;
mod demo;
mod entries;
mod entry_resource;
mod facts;
mod field_types;
mod history;
mod import_command;
mod import_jobs;
mod merges;
mod models;
mod paging;
mod plugin;
mod protocol;
mod references;
mod repricing;
mod retries;
mod revert;
mod review;
mod routing;
mod rule_book;
mod rule_enforcement;
mod schema_changes;
mod schema_document;
mod schema_reverts;
mod scope_secrecy;
mod scopes;
mod sessions;
mod size_limits;
mod tokens;
mod transitions;
mod type_proposals;
mod whole_loop;
