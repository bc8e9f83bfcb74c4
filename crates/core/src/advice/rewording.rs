//! A message as a person at the desk reads it: with no tool, argument or flag in it.
//!
//! Findings are stored with their messages, and one message may quote another. So this goes by
//! phrase, and not by code. The test in `survey.rs` holds every message to it.

use std::sync::LazyLock;

use regex::Regex;

use super::drop_version_advice;
use crate::Code;

/// What an agent or a shell is told, and what a person is. `{}` stands for any name.
type Phrase = (&'static str, &'static str);

const STEPS: &[Phrase] = &[
    ("then call submit_change_set.", "then submit it."),
    (
        "Call get_change_set_checks, which waits for the result.",
        "Wait for its checks.",
    ),
    (
        "Read get_change_set_checks, call reopen_change_set, fix it, and submit again.",
        "Reopen it, mend what the checks found, and submit it again.",
    ),
    ("call withdraw_change_set.", "withdraw it."),
    ("Its `decisions` say why", "Its page says why"),
    ("The set is checks_running", "The set is being checked"),
    (
        "The set is checks_failed",
        "The set is waiting to be mended",
    ),
    ("The set is awaiting_review", "The set is awaiting review"),
    (
        "only when checks_failed",
        "only when its checks have failed",
    ),
    ("only when awaiting_review", "only when awaiting review"),
    (
        "open or checks_running or checks_failed or awaiting_review or approved",
        "it is not decided yet",
    ),
    (
        "The set's diff does not have that digest: it has changed since you read it, or the \
         digest is mistyped.",
        "The set has changed since you read it.",
    ),
    ("Remove the operation.", "Leave it out of the set."),
    ("or remove this operation.", "or leave this change out."),
    ("Take that operation out,", "Leave that change out,"),
    ("The set has no operation on", "The set does not change"),
    ("already has an operation on", "already changes"),
    ("send the same call again.", "try again."),
];

const VALUES: &[Phrase] = &[
    ("in `facts.{}.source`.", "under Source."),
    (
        "set a later `facts.{}.valid_until`.",
        "confirm it under Facts with a later date.",
    ),
    (
        "set `facts.{}.verified_at` to \"now\".",
        "confirm it under Facts.",
    ),
    (
        "before `valid_from`.",
        "before the day from which it is valid.",
    ),
    (" Give it a value of type {}.", ""),
    (" Leave out `facts`.", ""),
    ("use null to leave the field empty", "leave the field empty"),
    (
        " Leave out `version` to read the current one, which is",
        " The current one is",
    ),
    (
        " Leave out `version` to read version",
        " The current one is",
    ),
    (" Leave out `change_set`.", ""),
    ("The file is empty. Send its bytes.", "The file is empty."),
    (
        "Ask for a lower `depth` or `limit`, or quote less.",
        "Quote less.",
    ),
    (
        " Pass `next_cursor` as it was given, or leave `cursor` out.",
        "",
    ),
    ("field inside it, or use `exists`.", "field inside it."),
    (
        " Use `eq`, `gte` or the like.",
        " Compare it in another way.",
    ),
];

const TYPES: &[Phrase] = &[
    (", with any `renamed_from`", ", renaming its fields there"),
    (
        "take no `name`, `private` or `renamed_from`. Put them on the list.",
        "have no name, and cannot be private or renamed. Do that to the list.",
    ),
    (
        "Keep `renamed_from` on one of them.",
        "Remove one, and add it as a new field.",
    ),
    (
        "`renamed_from` must name a field of the version being revised, and",
        "A renamed field must be one that the type has now, and",
    ),
    ("can be `unique`. Remove `unique`.", "can be unique."),
    ("Remove `from`.", "Make the slug from no other field."),
    (
        "either `fields`, or `use` with a component's name.",
        "either fields of its own, or a component.",
    ),
    ("needs `fields`.", "needs a field."),
    ("`preview_url` must be", "The preview address must be"),
    (
        "left out beside `targets`",
        "left out when there are several targets",
    ),
    ("or change `target`", "or choose another target"),
    ("Give that type `entity: true`", "Make that type an entity"),
    (
        "a `url` in the site's settings",
        "an address in the site's settings",
    ),
    (
        "Set `types.{}` to null in this set,",
        "Remove its settings in this set,",
    ),
    (
        "or rebase it on the published version.",
        "or make the change again on the published version.",
    ),
];

const LOCALES: &[Phrase] = &[
    (
        "or make the field `localized`.",
        "or make the field localised.",
    ),
    (
        "Only a top-level field can be `localized`. Move `localized` to the field that holds \
         this one.",
        "Only a top-level field can be localised. Localise the field that holds this one.",
    ),
    ("have no `locales` yet.", "have no locales yet."),
    (
        "Keep it first in `locales`.",
        "Keep it first among the locales.",
    ),
];

const RULES: &[Phrase] = &[
    (
        r#", such as [{"values": {"body": "…"}, "passes": false}, {"values": {"body": "…"}, "passes": true}]."#,
        ".",
    ),
    (
        "whose `kind` is \"routing\" takes `routing`.",
        "that is made as a routing rule can route sets.",
    ),
    (
        "and not_by_author go only with \"review\".",
        "and “Not by its author” go only with a review.",
    ),
    (
        "needs `scope.fields`: the fields that it is about.",
        "needs the fields that it is about. Choose them under Scope.",
    ),
    (
        "needs `routing`: {when, then}.",
        "must say when it applies, and what happens then.",
    ),
    ("takes no `check`.", "takes no check."),
    ("takes no `examples`.", "takes no examples."),
    ("fields in `when`,", "fields under When,"),
    ("a rule names `_redirect`.", "a rule names redirects."),
    ("terms that are in `terms`,", "terms that are banned,"),
    ("unless `min` is", "unless a minimum is"),
    ("no more than `max`", "no more than the maximum"),
    ("unless `amount` is", "unless an amount is"),
    ("Add the key ", "Fill in "),
    ("Add the setting ", "Fill in "),
];

/// These name the inputs of the desk's import page.
const IMPORTS: &[Phrase] = &[
    (
        "Give --map 'COLUMN=field'.",
        "Choose a field for each column.",
    ),
    ("Choose one with --map.", "Choose another field for one."),
    ("--map: the file", "The file"),
    ("--only: the file", "The file"),
    ("--map: ", ""),
    ("--key: the file", "“Key column”: the file"),
    (
        "--key COLUMN lists the rows at fault",
        "name one under “Key column” to see the rows at fault",
    ),
    ("column with --key.", "column under “Key column”."),
    ("with --decimal '.'", "with a decimal point"),
    (
        "with --decimal ','. Give one of them.",
        "with a decimal comma. Choose one under “Decimal mark”.",
    ),
    ("--decimal", "“Decimal mark”"),
    (
        "give --date-format dmy or mdy.",
        "choose one under “Date order”.",
    ),
    ("with --date-format dmy", "with the day first"),
    (
        "with --date-format mdy. Give one of them.",
        "with the month first. Choose one under “Date order”.",
    ),
    ("--date-format", "“Date order”"),
    ("--list-separator", "“List separator”"),
    (
        "Give --encoding one such as",
        "Under “Encoding”, give one such as",
    ),
    (
        "its encoding, such as --encoding",
        "its encoding under “Encoding”, such as",
    ),
    ("--sheet: there is", "There is"),
    ("Choose one with --sheet.", "Name one under “Sheet”."),
    ("use a date_time field.", "use a field for a date and time."),
    ("use the format jsonl.", "end the file's name in .jsonl."),
    ("Use the format json.", "End the file's name in .json."),
    (
        "Leave out `confirm`.",
        "Untick “Count unchanged facts as verified”.",
    ),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let mut patterns = Vec::new();
    for (theirs, ours) in [STEPS, VALUES, TYPES, LOCALES, RULES, IMPORTS].concat() {
        let source = regex::escape(theirs).replace(r"\{\}", r"[^\s`]+");
        if let Ok(pattern) = Regex::new(&source) {
            patterns.push((pattern, ours));
        }
    }
    patterns
});

pub(super) fn reworded(code: Code, message: &str) -> String {
    let mut message = message.to_owned();
    // These are a reviewer's own words.
    if code == Code::ChangesRequested {
        return message;
    }
    drop_version_advice(&mut message);
    for (pattern, ours) in PATTERNS.iter() {
        if pattern.is_match(&message) {
            message = pattern.replace_all(&message, *ours).into_owned();
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{State, Step};

    #[test]
    fn no_refused_step_names_a_tool_or_a_stored_state() {
        let decided = [State::Published, State::Rejected, State::Discarded];
        for step in [Step::Submit, Step::Reopen, Step::Withdraw, Step::Reject] {
            for state in State::UNDECIDED.into_iter().chain(decided) {
                if let Err(fault) = step.allowed_from(state) {
                    let message = reworded(Code::TransitionNotAllowed, &fault.message);
                    assert!(!message.contains(['_', '`']), "{message}");
                }
            }
        }
    }

    #[test]
    fn a_reviewers_words_stay_as_they_are() {
        let message = "Ann asks for changes: Not so. Pass --decimal, and a base_version.";
        assert_eq!(reworded(Code::ChangesRequested, message), message);
    }
}
