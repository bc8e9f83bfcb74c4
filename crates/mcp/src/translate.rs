//! Our tools, resources and results as the SDK's types.

use axum::http::StatusCode;
use fluentcms_tools::{Code, Picture, Resource, Tool, ToolError, ToolResult};
use rmcp::ErrorData;
use rmcp::model::{
    self, CallToolResult, ContentBlock, ErrorCode, ResourceContents, ToolAnnotations,
};
use serde_json::Value;

/// Declares no output schema: some clients would hold a failure's `errors` to it, and throw.
pub fn tool(tool: &Tool) -> model::Tool {
    let schema = tool.input_schema.as_object().cloned().unwrap_or_default();
    let hints = tool.hints();
    let annotations = ToolAnnotations::with_title(&tool.title)
        .read_only(tool.read_only)
        .destructive(hints.destructive)
        .idempotent(hints.idempotent)
        .open_world(hints.open_world);
    model::Tool::new(tool.name.clone(), tool.description.clone(), schema)
        .with_title(&tool.title)
        .with_annotations(annotations)
}

pub fn tool_result(result: ToolResult) -> CallToolResult {
    match result {
        Ok(mut value) => {
            let picture = Picture::take_from(&mut value);
            let mut result = CallToolResult::structured(value);
            if let Some(picture) = picture {
                let image = ContentBlock::image(picture.base64, picture.media_type);
                result.content.push(image);
            }
            result
        }
        Err(error) => CallToolResult::structured_error(error.to_json()),
    }
}

pub fn resource(resource: &Resource) -> model::Resource {
    model::Resource::new(&resource.uri, &resource.name)
        .with_description(&resource.description)
        .with_mime_type(&resource.media_type)
}

pub fn resource_template(resource: &Resource) -> model::ResourceTemplate {
    model::ResourceTemplate::new(&resource.uri, &resource.name)
        .with_description(&resource.description)
        .with_mime_type(&resource.media_type)
}

pub fn contents(uri: &str, media_type: &str, document: Value) -> ResourceContents {
    let text = match document {
        Value::String(text) if !media_type.ends_with("json") => text,
        json => json.to_string(),
    };
    ResourceContents::text(text, uri).with_mime_type(media_type)
}

/// A failure where MCP has no result to carry it. `data` holds the usual `errors`.
pub fn protocol_error(error: impl Into<ToolError>) -> ErrorData {
    let error = error.into();
    let code = match error.errors.first() {
        None => ErrorCode::INTERNAL_ERROR,
        Some(fault) if fault.is(Code::InternalError) => ErrorCode::INTERNAL_ERROR,
        Some(fault) if fault.is(Code::ToolNotFound) => ErrorCode::INVALID_PARAMS,
        Some(fault) if fault.is(Code::PromptNotFound) => ErrorCode::INVALID_PARAMS,
        Some(fault) if fault.status() == StatusCode::NOT_FOUND => ErrorCode::RESOURCE_NOT_FOUND,
        Some(_) => ErrorCode::INVALID_REQUEST,
    };
    ErrorData::new(code, error.to_string(), Some(error.to_json()))
}

#[cfg(test)]
mod tests {
    use fluentcms_tools::{Fault, Hints};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_has_its_title_and_annotations_and_no_output_schema() {
        let handler = |_, _: Value| async { Ok(json!({})) };
        let read = Tool::read("a", "A", "B.", handler);
        let write = Tool::write("a", "A", "B.", handler);
        let proposal = write.clone().hinting(Hints::HARMLESS);
        for (ours, [read_only, destructive, idempotent, open_world]) in [
            (read, [true, false, true, true]),
            (write, [false, true, false, true]),
            (proposal, [false, false, true, false]),
        ] {
            let expected = json!({
                "name": "a",
                "title": "A",
                "description": "B.",
                "inputSchema": ours.input_schema,
                "annotations": {
                    "title": "A",
                    "readOnlyHint": read_only,
                    "destructiveHint": destructive,
                    "idempotentHint": idempotent,
                    "openWorldHint": open_world,
                },
            });
            assert_eq!(json!(tool(&ours)), expected);
        }
    }

    #[test]
    fn a_result_is_the_same_json_as_structure_and_as_text() {
        let failure = ToolError::from(Fault::new("key_taken", "Choose another key."));
        for (result, body) in [
            (Ok(json!({"a": 1})), json!({"a": 1})),
            (Err(failure.clone()), failure.to_json()),
        ] {
            let failed = result.is_err();
            let reply = json!(tool_result(result));
            assert_eq!(reply["isError"], failed);
            assert_eq!(reply["structuredContent"], body);
            assert_eq!(
                reply["content"],
                json!([{"type": "text", "text": body.to_string()}])
            );
        }
    }

    #[test]
    fn only_json_resources_quote_a_string() {
        assert_eq!(
            json!(contents("a://b", "text/markdown", json!("# Hi")))["text"],
            "# Hi"
        );
        assert_eq!(
            json!(contents("a://b", "application/json", json!("Hi")))["text"],
            "\"Hi\""
        );
    }

    #[test]
    fn protocol_errors_have_the_standard_codes_and_keep_ours() {
        for (ours, theirs) in [
            ("tool_not_found", -32602),
            ("resource_not_found", -32002),
            ("content_type_not_found", -32002),
            ("agent_cap_exceeded", -32600),
            ("internal_error", -32603),
        ] {
            let data = json!({"errors": [{"code": ours, "message": "Do this."}]});
            let expected = json!({"code": theirs, "message": "Do this.", "data": data});
            assert_eq!(
                json!(protocol_error(Fault::new(ours, "Do this."))),
                expected
            );
        }
    }
}
