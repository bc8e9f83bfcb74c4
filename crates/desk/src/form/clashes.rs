//! A value that two have changed: both are shown, and the person chooses.

use std::time::{Duration, Instant};

use maud::{Markup, html};

use super::{Control, Place, Typed};
use crate::fields::Fields;
use crate::show::{locales, text, word_diff};

const MINE: &str = "mine";

/// Bytes past which two texts are hard to compare by eye.
const LONG_TEXT: usize = 200;
const TIME_TO_COMPARE: Duration = Duration::from_millis(100);

pub struct Clash {
    label: String,
    /// The name of its buttons. It follows their value, so an answer holds only for what was seen.
    question: String,
    answer: String,
    /// The answer that drops my value. It follows that, so later typing is not dropped with it.
    giving_way: String,
    mine: Markup,
    /// Absent where the field is gone.
    theirs: Option<Markup>,
    difference: Option<Markup>,
}

impl Clash {
    pub(super) fn new(
        control: &Control,
        place: &Place,
        mine: &Typed,
        theirs: &Typed,
        answers: &Fields,
    ) -> Self {
        let question = format!("clash-{}", digest(&place.name, theirs));
        let within = |markup| locales::within(place.locale.as_ref(), markup);
        Self {
            label: place.trail.join(" › "),
            answer: answers.raw(&question).to_owned(),
            question,
            giving_way: digest("", mine),
            mine: within(readable(control, mine)),
            theirs: Some(within(readable(control, theirs))),
            difference: difference(theirs.text(), mine.text()).map(within),
        }
    }

    pub(super) fn stray(mine: &Typed, answers: &Fields) -> Self {
        let question = format!("clash-{}", digest("", mine));
        Self {
            label: "A field that has been removed, or given another type".to_owned(),
            answer: answers.raw(&question).to_owned(),
            question,
            giving_way: digest("", mine),
            mine: text::block(&mine.texts().join("\n")),
            theirs: None,
            difference: None,
        }
    }

    pub(super) fn takes_theirs(&self) -> bool {
        self.answer == self.giving_way
    }

    pub fn is_open(&self) -> bool {
        self.answer != MINE && !self.takes_theirs()
    }

    fn side(&self, answer: &str, label: &str, value: &Markup) -> Markup {
        html! {
            div.version {
                label.check {
                    input type="radio" name=(self.question) value=(answer)
                        checked[self.answer == answer];
                    " " (label)
                }
                div.value tabindex="0" { (value) }
            }
        }
    }
}

fn digest(name: &str, seen: &Typed) -> String {
    let seen = seen.fingerprint();
    Fields::default().digest(&[name.as_bytes(), seen.as_bytes()])
}

fn difference(theirs: &str, mine: &str) -> Option<Markup> {
    if theirs.len().min(mine.len()) <= LONG_TEXT {
        return None;
    }
    let deadline = Instant::now() + TIME_TO_COMPARE;
    Some(word_diff::render(theirs, mine, &[], deadline))
}

pub fn render_clashes(clashes: &[Clash]) -> Markup {
    html! {
        @if !clashes.is_empty() {
            section.card.padded.stack.clashes aria-label="Conflicts" {
                h2 { "Someone else has changed this too" }
                p.quiet { "Choose what stands, then save. All other changes are kept, yours and theirs." }
                @for clash in clashes {
                    fieldset.plain {
                        legend { (text::inline(&clash.label)) }
                        div.versions {
                            @if let Some(theirs) = &clash.theirs {
                                (clash.side(MINE, "Keep mine", &clash.mine))
                                (clash.side(&clash.giving_way, "Take theirs", theirs))
                            } @else {
                                (clash.side(&clash.giving_way, "Go on without this", &clash.mine))
                            }
                        }
                        @if let Some(difference) = &clash.difference {
                            p.quiet { "Keeping yours changes theirs like this:" }
                            (difference)
                        }
                    }
                }
            }
        }
    }
}

fn readable(control: &Control, typed: &Typed) -> Markup {
    if typed.is_blank() {
        return html! { span.quiet { "Empty" } };
    }
    if let Some(inputs) = control.members_of(typed) {
        let filled = inputs.iter().filter(|input| {
            !typed.member(&input.key).is_blank() && !matches!(input.control, Control::Hidden)
        });
        return html! {
            dl.facts {
                @for input in filled {
                    dt { (input.label) }
                    dd { (readable(&input.control, typed.member(&input.key))) }
                }
            }
        };
    }
    match control {
        Control::List(of) => html! {
            ol.values {
                @for row in typed.rows() { li { (readable(of, &row.typed)) } }
            }
        },
        _ => text::block(control.spoken(typed.text())),
    }
}
