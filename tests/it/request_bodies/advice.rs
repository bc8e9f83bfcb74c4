//! What a caller is told to do with a file that does not fit in a request.

use crate::support::*;

fn large_upload() -> Value {
    let target = json!({"session_id": "film", "rationale": "A film"});
    merged(upload("film.bin", &vec![0; 3_900_000]), target)
}

fn refusal(agent: &Agent) -> Faults {
    let call = json!({"name": "upload_media", "arguments": large_upload()});
    Faults::of(&agent.rpc("tools/call", call))
}

#[test]
fn each_caller_is_told_the_ways_that_are_open_to_it() {
    let site = Site::from(Database::sqlite());
    let plain = refusal(&site.agent("plain"));
    let fetcher = refusal(&site.agent_with("fetcher", &["--downloads"]));
    let connection = refusal(&site.connected("Claude", &site.visitor("admin")));
    for told in [&plain, &fetcher, &connection] {
        told.is("request_too_large")
            .says("4 MiB")
            .says("media library")
            .says("`fluentcms media import DIR`")
            .says("`fluentcms import`");
    }
    plain.says("--downloads");
    fetcher.says("its `url`");
    assert!(!fetcher.0.to_string().contains("--downloads"));
    assert!(!connection.0.to_string().contains("url"));
}

#[test]
fn only_a_call_over_http_has_the_limit() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("bot", &[]);
    let call = |options: &[&str]| {
        let mut command = site.command(&["call", "upload_media", "-", "--json"]);
        command.args(options).env("FLUENTCMS_AGENT_KEY", &key);
        Run::with_input(&mut command, &large_upload().to_string())
    };
    call(&["--url", &site.server().url])
        .refused()
        .is("request_too_large")
        .says("media library");
    assert_eq!(call(&[]).done()["media"]["size"], 3_900_000);
    let written = site.stdio(&key).call("upload_media", large_upload());
    assert_eq!(written["media"]["size"], 3_900_000);
}
