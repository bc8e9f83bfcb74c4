//! Operations that a routing rule lets off only if it names them.

use super::Rule;
use crate::check_types::Edit;
use crate::hidden::Class;
use crate::item::ItemId;
use crate::media::is_private;

/// Why the rule lets this operation off nothing, if its author cannot have had it in mind.
pub(super) fn unforeseen(rule: &Rule, item: &ItemId, edit: &Edit) -> Option<&'static str> {
    // A redirect can send every visitor of a path anywhere.
    if rule.types().is_empty() && item.entry().is_some_and(|id| id.class() == Class::Redirect) {
        return Some("A redirect is reviewed in full, unless a rule names `_redirect`.");
    }
    // A move is a deletion too.
    if edit.before.is_some_and(is_private) && !edit.after.is_some_and(is_private) {
        return Some("Making a private file public, moving it or deleting it is reviewed in full.");
    }
    unnamed_writing(rule, edit)
}

/// The same for words that its author may be unable to read, and for an assistant that anybody can
/// connect.
pub(super) fn unnamed_writing(rule: &Rule, edit: &Edit) -> Option<&'static str> {
    let when = rule.when.as_ref()?;
    if edit.locale().is_some_and(|locale| !locale.is_base()) && !when.reads_locales() {
        return Some("A translation is reviewed in full, unless a rule names `locales`.");
    }
    if !edit.initiator["sponsor"].is_null() && !when.reads_sponsor() {
        return Some("An assistant's set is reviewed in full, unless a rule names `sponsor`.");
    }
    None
}
