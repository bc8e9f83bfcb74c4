//! Which tools a run's model may call.

use fluentcms_engine::Brief;
use fluentcms_tools::{Actor, Tool, Toolbox};

/// A task's list need not name these, for its agent to talk about a set that it has made.
const FOR_FOLLOW_UPS: [&str; 4] = [
    "list_comments",
    "add_comment",
    "get_change_set_diff",
    "get_change_set_checks",
];
/// A draft's owner decides what becomes of it.
const NOT_FOR_DRAFTS: [&str; 8] = [
    "open_change_set",
    "submit_change_set",
    "reopen_change_set",
    "withdraw_change_set",
    "discard_change_set",
    "update_change_set",
    "remove_operation",
    "add_comment",
];

/// Never more than the agent's scopes allow.
pub fn tools_for<'a>(toolbox: &'a Toolbox, actor: &Actor, brief: &Brief) -> Vec<&'a Tool> {
    let mut tools = toolbox.tools_for(actor);
    tools.retain(|tool| is_allowed(tool, brief));
    tools
}

pub fn works_in_a_draft(brief: &Brief) -> bool {
    let request = brief.request.as_ref();
    request.is_some_and(|request| request.draft.is_some())
}

fn is_allowed(tool: &Tool, brief: &Brief) -> bool {
    let name = tool.name.as_str();
    let run = &brief.run;
    let is_follow_up = run.trigger.is_follow_up();
    if is_follow_up && FOR_FOLLOW_UPS.contains(&name) {
        return true;
    }
    if brief.only_answers && !tool.read_only {
        return false;
    }
    if works_in_a_draft(brief) && NOT_FOR_DRAFTS.contains(&name) {
        return false;
    }
    if matches!(name, "list_requests" | "answer_request") {
        return brief.request.is_some() && !is_follow_up;
    }
    run.tools.is_empty() || run.tools.iter().any(|allowed| allowed == name)
}
