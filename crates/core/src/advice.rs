//! What to do about a fault, in the words of whoever reads it.
//!
//! The engine says what is wrong, and names no tool or flag. Each edge adds the advice for its own
//! reader, last. Advice that holds for one tool or command alone stands beside that. Where
//! advice to an agent is part of a message, as when it gives a version, a person gets it reworded.

mod rewording;
#[cfg(test)]
mod survey;

use self::rewording::reworded;
use crate::finding::Finding;
use crate::item::ItemId;
use crate::{Code, Fault};

/// Ends a fault of any code about an import's keys, where its rows may belong together.
pub(crate) const SHARED_KEYS: &str =
    "Rows that share a key can be grouped into one entry, or several columns can make the key.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reader {
    /// Whoever calls tools.
    Agent,
    /// Someone at the desk.
    Person,
    /// Someone at the command line.
    Shell,
}

impl Reader {
    const ALL: [Self; 3] = [Self::Agent, Self::Person, Self::Shell];

    fn advice(self, code: Code) -> Option<&'static str> {
        match self {
            Self::Agent => for_agent(code),
            Self::Person => for_person(code),
            Self::Shell => for_shell(code),
        }
    }

    fn advice_on_shared_keys(self) -> &'static str {
        match self {
            Self::Agent => {
                "Give options.group (--group) as COLUMN=field, such as Handle=variants, or \
                 key_column (--key) as a+b."
            }
            Self::Person => "Fill in “Group rows”, or write a+b under “Key column”.",
            Self::Shell => "Give --group COLUMN=field, such as Handle=variants, or --key a+b.",
        }
    }
}

impl Fault {
    /// Adds the advice for this reader, unless an edge further in has advised it already.
    pub fn advised(mut self, reader: Reader) -> Self {
        let Some(code) = Code::named(&self.code) else {
            return self;
        };
        if reader == Reader::Person {
            self.message = reworded(code, &self.message);
        }
        if self.message.ends_with(SHARED_KEYS) {
            return self.advise(reader.advice_on_shared_keys());
        }
        if self.message.contains(SHARED_KEYS) {
            return self;
        }
        let mut every_advice = Reader::ALL.iter().filter_map(|each| each.advice(code));
        let is_advised = every_advice.any(|advice| self.message.ends_with(advice));
        match reader.advice(code) {
            Some(advice) if !is_advised => self.advise(advice),
            _ => self,
        }
    }
}

impl Finding {
    /// Adds the advice for this reader. What is stored has none.
    pub fn advised(mut self, reader: Reader) -> Self {
        let Some(code) = Code::named(&self.code) else {
            return self;
        };
        if reader == Reader::Person {
            self.message = reworded(code, &self.message);
        }
        let Some(item) = self.item.as_ref().and_then(|item| item.parse().ok()) else {
            return self;
        };
        let advice = match reader {
            Reader::Agent => for_agent_on(code, &item),
            Reader::Person => for_person_on(code, &item),
            Reader::Shell => {
                drop_version_advice(&mut self.message);
                None
            }
        };
        if let Some(advice) = advice {
            self.message = format!("{} {advice}", self.message);
        }
        self
    }
}

/// A conflict ends with the version to write on, which only the engine knows and which a
/// reviewer never has to name.
fn drop_version_advice(message: &mut String) {
    if let Some((problem, last_sentence)) = message.rsplit_once(". ")
        && last_sentence.contains("base_version")
    {
        *message = format!("{problem}.");
    }
}

fn for_agent(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::AgentNotChangeSetOwner => "Open your own with open_change_set, or use a session_id.",
        Code::AgentScopeDenied => "get_my_access shows the key's scopes.",
        Code::ChangeSetNotFound => "Call list_change_sets for the ids.",
        Code::ComponentNotFound => "propose_component adds one; get_schema_document lists them.",
        Code::ContentTypeNotFound => {
            "list_content_types shows them all; to read one that is only proposed, pass its \
             change_set_id."
        }
        Code::EntryNotFound => {
            "Call list_entries, or list_media, for the keys; to read one that is only proposed, \
             pass its change_set_id."
        }
        Code::ImportPending => "Call get_job with that id, which waits for it.",
        Code::JobNotFound => "Use the id that import_entries gave.",
        Code::KeyNotAccepted => "Ask an administrator for a new one.",
        Code::RequestNotFound => "Call list_requests for the ids.",
        Code::OutsideArea => "get_my_access shows the area.",
        Code::ModelUnavailable => "list_rules gives the check types.",
        Code::OperationNotFound => "Call get_change_set for those it has.",
        _ => return None,
    })
}

fn for_agent_on(code: Code, item: &ItemId) -> Option<&'static str> {
    Some(match (code, item) {
        (Code::BaseVersionStale | Code::SlugTaken, ItemId::Schema(_)) => {
            "To rebase, read get_content_type, and call revise_content_type with amend: true."
        }
        (Code::BaseVersionStale, ItemId::Rule(_)) => "list_rules gives that version.",
        (Code::BaseVersionStale, _) if item.is_structure() => {
            "get_settings and get_schema_document give the published versions."
        }
        (Code::BaseVersionStale | Code::KeyTaken, ItemId::Entry(_)) => {
            "update_entry writes it again, and remove_operation takes it out of the set."
        }
        (Code::ContentTypeInUse, _) => "delete_content_type adds them all.",
        (Code::SettingsOutdated, _) => "update_settings changes them.",
        (Code::RuleOutdated, _) => "propose_rule does either.",
        _ => return None,
    })
}

fn for_person(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::ChangeSetNotFound => "The queue lists them.",
        Code::KeyTaken => "Choose another key.",
        Code::PersonNotFound => "People lists everyone.",
        Code::OperationNotFound | Code::WebhookNotFound => "Reload the page.",
        _ => return None,
    })
}

fn for_person_on(code: Code, item: &ItemId) -> Option<&'static str> {
    Some(match (code, item) {
        (Code::BaseVersionStale, ItemId::Entry(_)) => {
            "Edit the item to choose what stands, or leave it out."
        }
        (Code::KeyTaken, ItemId::Entry(_)) => "Leave it out, or send the set back.",
        (Code::BaseVersionStale | Code::SlugTaken, ItemId::Schema(_)) => {
            "Leave it out, and make the change again on the published type."
        }
        _ => return None,
    })
}

fn for_shell(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::ChangeSetNotFound => "`fluentcms review list --all` shows the ids.",
        Code::DatabaseUnavailable => "Check --database.",
        Code::KeyNotAccepted => "`fluentcms agent add` and `fluentcms agent rotate` issue keys.",
        Code::MediaUnavailable => "Check --media.",
        Code::ModelInvalid => "See --model, --model-url and --model-api.",
        Code::OutboundDenied => "--allow-outbound lists the hosts that may be contacted.",
        Code::PersonNotFound => "See `fluentcms user list`.",
        Code::PersonRequired => {
            "`fluentcms user add EMAIL` adds a person, and --as EMAIL names one."
        }
        Code::SiteNotEmpty => "Name an empty one with --database.",
        Code::SsoNotSetUp => "Give --oidc-issuer and --oidc-client-id, as the server has them.",
        Code::WebhookNotFound => "Give an id from `fluentcms webhook list`.",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_gets_its_own_advice_once() {
        let fault = Fault::of(Code::ChangeSetNotFound, "No such set.");
        for (reader, expected) in [
            (
                Reader::Agent,
                "No such set. Call list_change_sets for the ids.",
            ),
            (Reader::Person, "No such set. The queue lists them."),
            (
                Reader::Shell,
                "No such set. `fluentcms review list --all` shows the ids.",
            ),
        ] {
            let advised = fault.clone().advised(reader);
            assert_eq!(advised.message, expected);
            assert_eq!(advised.advised(Reader::Shell).message, expected);
        }
    }

    #[test]
    fn a_person_is_told_of_no_tool_and_no_flag() {
        for advice in Code::ALL.iter().filter_map(|code| for_person(*code)) {
            assert!(!advice.contains('_') && !advice.contains("--"), "{advice}");
        }
    }

    #[test]
    fn a_person_is_not_told_which_version_to_name() {
        let message = "`a/b` exists. Choose another key, or update it with base_version: 2.";
        let fault = Fault::of(Code::KeyTaken, message);
        assert_eq!(fault.clone().advised(Reader::Agent).message, message);
        assert_eq!(
            fault.advised(Reader::Person).message,
            "`a/b` exists. Choose another key."
        );
    }

    #[test]
    fn a_plugins_own_code_is_left_alone() {
        let fault = Fault::new("price_not_found", "No such price.");
        assert_eq!(fault.clone().advised(Reader::Agent), fault);
        assert_eq!(fault.status(), 404);
    }
}
