//! Black-box tests: everything goes through the built binary, by its command line, MCP or delivery.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[macro_use]
mod support;

mod agent_keys;
mod architecture;
mod arguments;
mod audit;
mod caps;
mod checks;
mod command_line;
mod content_types;
mod delivery;
mod demo;
mod entries;
mod field_types;
mod merges;
mod paging;
mod protocol;
mod retries;
mod review;
mod schema_changes;
mod schema_document;
mod sessions;
mod transitions;
mod type_proposals;
mod whole_loop;
