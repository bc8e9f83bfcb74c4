//! What a caller can do about a request that is too large.
//!
//! Such a body is dropped unread, so its tool is not known, and the advice covers each kind.

use fluentcms_tools::{Actor, Code, ToolError};

const BY_A_PERSON: &str =
    "ask a person to upload it in the desk's media library, or with `fluentcms media import DIR`";
const FOR_THE_REST: &str = "For import_entries, send fewer rows in each call, or ask a person to \
                            import the file in the desk, or with `fluentcms import`. For other \
                            tools, send fewer entries or values in each call.";

pub fn advised(error: ToolError, actor: &Actor) -> ToolError {
    let ways = if actor.may_download() {
        format!("give upload_media its `url` instead, or {BY_A_PERSON}")
    } else if actor.is_connection() {
        BY_A_PERSON.to_owned()
    } else {
        format!(
            "{BY_A_PERSON}, or to let this key give upload_media a `url`, with `fluentcms agent \
             edit NAME --downloads`"
        )
    };
    let advice = format!("For a media file of over 3 MB, {ways}. {FOR_THE_REST}");
    error.advising(Code::RequestTooLarge, &advice)
}
