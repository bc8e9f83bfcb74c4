//! A plugin with one tool and one resource. It is the whole of `fluentcms`, plus those two:
//!
//! ```sh
//! cargo run --example word_count -- serve --demo
//! ```

use std::process::ExitCode;

use fluentcms::tools::{
    Context, Resource, ResourceProvider, Tool, ToolProvider, ToolResult, UriParams,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

fn main() -> ExitCode {
    fluentcms::App::new()
        .tools(WordCount)
        .resources(WordCount)
        .run()
}

struct WordCount;

impl ToolProvider for WordCount {
    fn tools(&self) -> Vec<Tool> {
        let description = "Counts the words of a published entry. Returns the total and the count \
                           for each field.";
        vec![Tool::read(
            "count_words",
            "Count an entry's words",
            description,
            count_words,
        )]
    }
}

impl ResourceProvider for WordCount {
    fn resources(&self) -> Vec<Resource> {
        let description = "The number of words in a published entry, in total and by field.";
        vec![Resource::new(
            "wordcount://{type}/{key}",
            "word_count",
            description,
            "application/json",
            read_word_count,
        )]
    }
}

// The doc comments on the fields are what a model reads.
#[derive(Deserialize, JsonSchema)]
struct EntryAddress {
    /// The slug of the entry's content type.
    #[serde(rename = "type")]
    #[schemars(example = &"product")]
    type_slug: String,
    /// The entry's key, as `list_entries` gives it.
    key: String,
}

async fn count_words(context: Context, address: EntryAddress) -> ToolResult {
    let (engine, actor) = context.site()?;
    let site = engine.site_view(actor, None).await?;
    let entry = site.entry(&address.type_slug, &address.key)?;
    let mut total = 0;
    let mut fields = Map::new();
    for (name, value) in entry.values.iter() {
        let words = words_in(value);
        total += words;
        fields.insert(name.clone(), json!(words));
    }
    Ok(json!({ "words": total, "fields": fields }))
}

async fn read_word_count(context: Context, params: UriParams) -> ToolResult {
    let address = EntryAddress {
        type_slug: params.get("type").to_owned(),
        key: params.get("key").to_owned(),
    };
    count_words(context, address).await
}

fn words_in(value: &Value) -> usize {
    match value {
        Value::String(text) => text.split_whitespace().count(),
        Value::Array(items) => items.iter().map(words_in).sum(),
        Value::Object(fields) => fields.values().map(words_in).sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use fluentcms::tools::conformance;

    use super::WordCount;

    #[tokio::test]
    async fn the_plugin_conforms() {
        assert_eq!(
            conformance::check_tools(&WordCount).await,
            Vec::<String>::new()
        );
        assert_eq!(
            conformance::check_resources(&WordCount).await,
            Vec::<String>::new()
        );
    }
}
