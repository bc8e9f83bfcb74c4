//! The example plugin, run as the program that it is.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;

use crate::support::*;

fn the_example_plugin_adds_a_tool_and_a_resource(site: &Site) {
    let examples = Path::new(env!("CARGO_BIN_EXE_fluentcms")).with_file_name("examples");
    let plugin = examples.join(format!("word_count{EXE_SUFFIX}"));
    if !plugin.exists() {
        return eprintln!("skipped: the example is not built; scripts/test builds it");
    }
    site.seed_shop();
    let key = site.issue_key("reader", &["--deny-fields", "product.price"]);
    let server =
        Server::start(
            Command::new(plugin)
                .env_clear()
                .args(["serve", "--database", &site.url]),
        );
    let agent = server.connect(&key);

    // The plugin knows nothing of scopes, yet the price is not counted.
    let counted = json!({"words": 1, "fields": {"title": 1, "stock": 0}});
    assert_eq!(
        agent.call("count_words", json!({"type": "product", "key": "mug"})),
        counted
    );
    assert_eq!(agent.resource("wordcount://product/mug"), counted);
    agent
        .refused("count_words", json!({"type": "product"}))
        .is("argument_missing");
}

on_both_databases!(the_example_plugin_adds_a_tool_and_a_resource);
