//! The settings that connect an MCP client to this site, as `agent add` prints them.

use std::path::absolute;

use fluentcms_engine::Settings;
use serde_json::{Map, Value, json};

use crate::cli::Common;
use crate::output::{PLACEHOLDER, pretty, unless_secret};

/// Any other of S3's variables may be a secret.
const PLAIN_S3_VARIABLES: [&str; 8] = [
    "AWS_ALLOW_HTTP",
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_S3",
    "AWS_REGION",
    "AWS_ROLE_ARN",
    "AWS_VIRTUAL_HOSTED_STYLE_REQUEST",
];
/// They decide the way to webhooks, the model and S3, and are also read in lower case.
const PROXY_VARIABLES: [&str; 4] = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

pub fn over_http(settings: &Settings, key: &str) -> String {
    in_envelope(json!({
        "type": "http",
        "url": format!("{}/mcp", settings.public_url),
        "headers": {"Authorization": format!("Bearer {key}")},
    }))
}

pub fn over_stdio(settings: &Settings, common: &Common, key: &str) -> String {
    let program = match std::env::current_exe() {
        Ok(path) => path.display().to_string(),
        Err(_) => "fluentcms".to_owned(),
    };
    let environment = environment(settings, common, key);
    in_envelope(json!({"command": program, "args": ["mcp"], "env": environment}))
}

fn in_envelope(server: Value) -> String {
    pretty(&json!({"mcpServers": {"fluentcms": server}}))
}

/// A client starts its process in another folder, and with none of this one's variables.
fn environment(settings: &Settings, common: &Common, key: &str) -> Map<String, Value> {
    let mut variables = vec![
        ("FLUENTCMS_AGENT_KEY", key.to_owned()),
        ("FLUENTCMS_DATABASE", database(common.database())),
        ("FLUENTCMS_MEDIA", media(&settings.media)),
        ("FLUENTCMS_PUBLIC_URL", settings.public_url.clone()),
    ];
    variables.extend(common.model.variables());
    variables.extend(common.outbound.variables());
    let mut environment = Map::new();
    for (name, value) in variables {
        environment.insert(name.to_owned(), value.into());
    }
    let uses_s3 = settings.media.starts_with("s3://");
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if let Some(value) = inherited(&name, &value.to_string_lossy(), uses_s3) {
            environment.insert(name.into_owned(), value.into());
        }
    }
    environment
}

/// What to print for a variable that a library reads, if it is one.
fn inherited(name: &str, value: &str, uses_s3: bool) -> Option<String> {
    if PROXY_VARIABLES.contains(&name.to_uppercase().as_str()) {
        return Some(unless_secret(value));
    }
    if !uses_s3 || !name.starts_with("AWS_") {
        return None;
    }
    if PLAIN_S3_VARIABLES.contains(&name) {
        Some(unless_secret(value))
    } else {
        Some(PLACEHOLDER.to_owned())
    }
}

fn database(url: &str) -> String {
    match url.strip_prefix("sqlite://") {
        Some(path) => format!("sqlite://{}", from_any_folder(path)),
        None => PLACEHOLDER.to_owned(),
    }
}

fn media(place: &str) -> String {
    if place.contains("://") {
        place.to_owned()
    } else {
        from_any_folder(place)
    }
}

fn from_any_folder(path: &str) -> String {
    match absolute(path) {
        Ok(path) => path.display().to_string(),
        Err(_) => path.to_owned(),
    }
}
