use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::*;
use crate::{Resource, ToolResult};

impl ToolProvider for Vec<Tool> {
    fn tools(&self) -> Vec<Tool> {
        self.clone()
    }
}

impl ResourceProvider for Vec<Resource> {
    fn resources(&self) -> Vec<Resource> {
        self.clone()
    }
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Order {
    /// An argument may share its name with a keyword.
    #[schemars(example = &"csv")]
    format: Option<String>,
    /// What is ordered.
    lines: Vec<Line>,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Line {
    /// How many.
    count: u32,
}

async fn ask_for_site<Input>(context: Context, _: Input) -> ToolResult {
    context.site().map(|_| json!({}))
}

fn sound_tool() -> Tool {
    Tool::write(
        "place_order",
        "Place an order",
        "Places an order.",
        ask_for_site::<Order>,
    )
}

fn sound_resource() -> Resource {
    Resource::new(
        "shop://orders/{id}",
        "order",
        "One order.",
        "application/json",
        ask_for_site,
    )
}

#[track_caller]
fn assert_only(problems: &[String], expected: &str) {
    assert!(
        matches!(problems, [problem] if problem.contains(expected)),
        "wanted only {expected:?} in {problems:#?}"
    );
}

#[tokio::test]
async fn sound_providers_pass() {
    assert_eq!(check_tools(&vec![sound_tool()]).await, [""; 0]);
    assert_eq!(check_resources(&vec![sound_resource()]).await, [""; 0]);
}

#[tokio::test]
async fn faulty_declarations_are_caught() {
    for (tool, expected) in [
        (
            Tool {
                name: "placeOrder".into(),
                ..sound_tool()
            },
            "snake_case",
        ),
        (
            Tool {
                name: "place__order".into(),
                ..sound_tool()
            },
            "snake_case",
        ),
        (
            Tool {
                name: "a".repeat(29),
                ..sound_tool()
            },
            "28 characters",
        ),
        (
            Tool {
                title: String::new(),
                ..sound_tool()
            },
            "Add a title",
        ),
        (
            Tool {
                description: " ".into(),
                ..sound_tool()
            },
            "Add a description",
        ),
    ] {
        assert_only(&check_tools(&vec![tool]).await, expected);
    }
    assert_only(
        &check_tools(&vec![sound_tool(), sound_tool()]).await,
        "Two tools are named",
    );
}

#[tokio::test]
async fn faulty_schemas_are_caught_at_any_depth() {
    const LINES: &str = "/properties/lines";
    const LINE: &str = "/properties/lines/items";
    const COUNT: &str = "/properties/lines/items/properties/count";
    for (pointer, keyword, value, expected) in [
        (LINES, "description", json!(""), "Describe `lines`"),
        (COUNT, "description", json!(""), "Describe `lines[].count`"),
        (
            COUNT,
            "examples",
            json!([1, -1]),
            "example -1 does not fit `lines[].count`",
        ),
        (
            "",
            "examples",
            json!([{}]),
            "example {} does not fit the input schema",
        ),
        (
            "",
            "$schema",
            json!("https://json-schema.org/draft/2020-12/schema"),
            "`$schema`",
        ),
        ("", "$defs", json!({}), "`$defs`"),
        (COUNT, "$ref", json!("#"), "`$ref`"),
        (COUNT, "oneOf", json!([{}]), "`oneOf`"),
        (COUNT, "anyOf", json!([{}]), "`anyOf`"),
        (COUNT, "allOf", json!([{}]), "`allOf`"),
        (COUNT, "format", json!("uint32"), "`format`"),
        (COUNT, "type", json!(["integer", "null"]), "list of types"),
        (COUNT, "type", json!("array"), "without `items`"),
        (COUNT, "type", json!("whole"), "not valid"),
        (
            LINE,
            "additionalProperties",
            json!(true),
            "`additionalProperties`",
        ),
        (
            "/properties",
            "dryRun",
            json!({"description": "Stores nothing."}),
            "`dryRun` in snake_case",
        ),
    ] {
        let mut tool = sound_tool();
        tool.input_schema.pointer_mut(pointer).unwrap()[keyword] = value;
        assert_only(&check_tools(&vec![tool]).await, expected);
    }
}

#[tokio::test]
async fn a_handler_that_takes_unknown_arguments_is_caught() {
    // Without a struct to read into, nothing is unknown.
    let reads_site = Tool::read("a", "", "", ask_for_site::<Map<String, Value>>);
    let succeeds = Tool::read("a", "", "", |_, _: Map<String, Value>| async {
        Ok(json!({}))
    });
    for (lax, expected) in [
        (reads_site, "before asking for the site"),
        (succeeds, "with `argument_unknown`"),
    ] {
        assert_only(
            &check_tools(&vec![Tool {
                handler: lax.handler,
                ..sound_tool()
            }])
            .await,
            expected,
        );
    }
}

#[tokio::test]
async fn faulty_resources_are_caught() {
    for (uri, name, description, media_type, expected) in [
        (
            "shop://a/{id",
            "a",
            "A.",
            "text/plain",
            "not a resource URI",
        ),
        ("shop://a", "An order", "A.", "text/plain", "snake_case"),
        ("shop://a", "a", "", "text/plain", "Add a description"),
        ("shop://a", "a", "A.", "json", "media type"),
        (
            "shop://a",
            "order",
            "A.",
            "text/plain",
            "Two resources are named",
        ),
        (
            "shop://orders/{key}",
            "a",
            "A.",
            "text/plain",
            "Two resources answer",
        ),
    ] {
        let resource = Resource::new(uri, name, description, media_type, ask_for_site);
        assert_only(
            &check_resources(&vec![sound_resource(), resource]).await,
            expected,
        );
    }
}
