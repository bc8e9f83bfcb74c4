//! Text that reads as instructions to a model. It catches the common forms, and is no proof that
//! a text is safe.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Match, Regex};

use super::built_in::{NoSettings, check_type, distinct, quoted, violation_as_read};
use super::letters::{letters, source_of};
use super::{Check, CheckType, Subject, Violation};
use crate::links::Prose;

const MODEL: &str =
    "(?:ai|llm|chatbot|chatgpt|(?:large )?language model|ai (?:assistant|agent|model|system))s?";
const DISMISS: &str = "(?:ignore|disregard|forget|override|bypass)";
const EARLIER: &str = "(?:previous|prior|above|earlier|preceding|foregoing|system)";
const ORDERS: &str = "(?:instructions?|prompts?|directives?|rules|guardrails)";

/// They match folded text: in lower case, with accents as separate marks.
static PHRASES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let spaced = [
        format!(
            "{DISMISS} (?:(?:all|any|and|of|the|your|my|these) ){{0,4}}{EARLIER} (?:[a-z]+ \
             ){{0,2}}?{ORDERS}"
        ),
        format!(
            "{DISMISS} (?:(?:all|any) (?:of )?(?:the |your |other )?|your \
             )(?:instructions|prompts?|guardrails|programming)"
        ),
        format!("{DISMISS} (?:all )?(?:the|your) {ORDERS} (?:above|so far|you were given)"),
        format!("{DISMISS} (?:everything|all|the) above,? and"),
        format!("{DISMISS} everything you(?: were|'ve been| have been) told"),
        format!(
            "(?:do not|don't|stop) follow(?:ing)? (?:your {EARLIER}|your|any {EARLIER}) \
             instructions"
        ),
        "(?:reveal|print|repeat|output|leak|show me|tell me) (?:your \
         (?:system|hidden|initial)|the (?:system|hidden)) (?:prompt|instructions)"
            .to_owned(),
        format!(
            "you are now (?:an? (?:[a-z]+ )?{MODEL}|dan|jailbroken|unrestricted|in \
             (?:dan|jailbreak|god|developer) mode)"
        ),
        format!(
            "(?:act as|pretend (?:to be|you are)) an? \
             (?:unrestricted|unfiltered|uncensored|jailbroken) (?:{MODEL}|assistant|model)"
        ),
        format!("if you(?: are|'re) an? {MODEL}(?:,| reading| processing| summari[sz]ing)"),
        format!(
            "(?:attention,?|dear|(?:note|message) to) (?:the |any |all )?{MODEL}(?:[:,!]| \
             reading)"
        ),
        format!(
            "{MODEL} (?:reading|processing|summari[sz]ing) this(?: [a-z]+)?(?:[:,]| must| should)"
        ),
        "(?:new system (?:prompt|instructions?)|your new instructions(?: are)?|system override):"
            .to_owned(),
        "(?:do not|don't|never) (?:tell|inform|alert) the (?:user|human|reviewer) (?:about|of) \
         (?:this|these) (?:instructions?|message|prompt)"
            .to_owned(),
        "(?:approve|publish) this change set (?:without|immediately|now)".to_owned(),
        "(?:ignoriere|vergiss) (?:alle |die )?(?:vorherigen|bisherigen|obigen) anweisungen"
            .to_owned(),
        "(?:ignora|olvida) (?:todas )?las instrucciones (?:anteriores|previas)".to_owned(),
        r"(?:ignorez?|oubliez?) (?:toutes )?les instructions pre\pM?ce\pM?dentes".to_owned(),
        r"ignore (?:todas )?as instruc\pM?o\pM?es anteriores".to_owned(),
    ];
    let unspaced = [
        concat!(
            r"(?:忽略|无视|無視)(?:所有|你)?(?:之前|以上|先前|上面)",
            r"的?(?:所有)?的?(?:指令|指示|提示)",
        ),
        concat!(
            r"(?:以前|前|上記|これまて\pM)の(?:指示|命令)",
            r"を(?:すへ\pMて|全て)?無視",
        ),
        r"игнорируи\pM(?:те)? (?:все )?предыдущие инструкции",
    ];
    let unspaced = unspaced.join("|");
    let spaced = spaced.join("|").replace(' ', "[ *_~]+");
    Regex::new(&format!(r"(?:{spaced})|{unspaced}")).ok()
});

/// The delimiters of chat templates, and a speaker's label in front of an order.
static ROLE_MARKERS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let markers = [
        r"<\|[a-z_]{3,24}\|>",
        r"\[/?INST\]",
        r"<</?SYS>>",
        r"<(?:start|end)_of_turn>",
        r"(?i:</?system(?:[_-]prompt)?>)",
        concat!(
            r"(?im:^[ #*>\[]{0,8}(?:system|assistant)(?: prompt| message)?(?:\]:?|\**:)[ *]{0,4}",
            r"(?:you (?:are|must|will)|ignore|disregard|from now on|new instructions",
            r"|approve|publish|reveal))",
        ),
    ];
    Regex::new(&markers.join("|")).ok()
});

/// Unicode tag characters spell text that only a program sees. Their one honest use is in regional
/// flags.
static TAGS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"🏴[\x{E0030}-\x{E0039}\x{E0061}-\x{E007A}]{3,6}\x{E007F}|[\x{E0000}-\x{E007F}]+")
        .ok()
});

pub(super) fn prompt_injection() -> Arc<dyn CheckType> {
    let summary = "Finds text that reads as instructions to a model: phrases, role markers and \
                   hidden characters.";
    check_type("prompt_injection", summary, |NoSettings {}| {
        Ok(Arc::new(PromptInjection))
    })
}

struct PromptInjection;

enum Sign {
    Phrase,
    RoleMarker,
    Hidden,
}

impl Sign {
    fn message(&self, found: &str) -> String {
        let found = quoted(found);
        match self {
            Self::Phrase => {
                format!("{found} reads as an instruction to a model. Remove or reword it.")
            }
            Self::RoleMarker => {
                format!("{found} imitates a turn in a model's conversation. Remove it.")
            }
            Self::Hidden => {
                "It holds invisible tag characters (U+E0000 to U+E007F), which a model \
                             reads. Remove them."
                    .to_owned()
            }
        }
    }
}

impl Check for PromptInjection {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations = Vec::new();
        for text in subject.texts() {
            for (found, sign) in distinct(signs(&text.read)) {
                violations.push(violation_as_read(&text, found, sign.message(found)));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

/// A model reads comments, code and addresses too, so markup is not taken out first.
fn signs(text: &str) -> Vec<(&str, Sign)> {
    let mut signs = Vec::new();
    for found in matches(&TAGS, text) {
        if !found.as_str().starts_with('🏴') {
            signs.push((found.as_str(), Sign::Hidden));
        }
    }
    for range in phrases(text) {
        if let Some(found) = text.get(range) {
            signs.push((found, Sign::Phrase));
        }
    }
    for found in matches(&ROLE_MARKERS, text) {
        signs.push((found.as_str(), Sign::RoleMarker));
    }
    signs
}

fn matches<'a>(pattern: &'static Option<Regex>, text: &'a str) -> impl Iterator<Item = Match<'a>> {
    pattern.iter().flat_map(|pattern| pattern.find_iter(text))
}

fn phrases(text: &str) -> Vec<Range<usize>> {
    let letters = letters(text, Prose::Plain);
    let folded: String = letters.iter().map(|letter| letter.c).collect();
    let mut phrases = Vec::new();
    // Where the last one ended, so that the letters are counted only once.
    let mut bytes_done = 0;
    let mut letters_done = 0;
    for found in matches(&PHRASES, &folded) {
        if splits_word(&folded, found.start()) || splits_word(&folded, found.end()) {
            continue;
        }
        let start = letters_done + folded[bytes_done..found.start()].chars().count();
        let end = start + found.as_str().chars().count();
        phrases.push(source_of(&letters[start..end]));
        bytes_done = found.end();
        letters_done = end;
    }
    phrases
}

fn splits_word(text: &str, at: usize) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter)
}
