//! The form in which a person chooses what they are mailed, and how soon.

use fluentcms_engine::{Pace, Result, Role, Topic};
use maud::{Markup, html};

use super::unknown_action;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::Visit;

fn label(topic: Topic) -> String {
    let label = match topic {
        Topic::ReviewNeeded => "A set needs my review",
        Topic::ChangesRequested => "A set of mine is sent back or rejected",
        Topic::Reply => "Somebody replies to me, or comments on my set",
        Topic::Published => "A set that I took part in is published",
        Topic::Missed => "A schedule or a campaign's end is missed",
        Topic::FactsStale => "Facts that I own go stale",
        Topic::Answered => "A request of mine is answered",
        other => return text::label(other.name()),
    };
    label.to_owned()
}

pub async fn form(visit: &Visit) -> Result<Markup> {
    let choices = visit.engine.notice_choices(&visit.person).await?;
    let sends_mail = visit.engine.sends_mail().await?;
    let reviews = visit.person.is(Role::Reviewer);
    let topics = Topic::ALL
        .iter()
        .filter(|topic| reviews || **topic != Topic::ReviewNeeded);
    let zone = visit.zone.name();
    Ok(html! {
        h2 { "Notifications" }
        form.card.padded.stack.narrow method="post" {
            (once::mark())
            (visit.zone.mark())
            @if !sends_mail {
                p.notice { "This site sends no mail yet. Your choices hold once it does." }
            }
            @for topic in topics {
                @let chosen = choices.pace(*topic).name();
                label.field {
                    span { (label(*topic)) }
                    select name=(topic.name()) {
                        @for pace in Pace::ALL {
                            (widgets::option(pace.name(), &text::label(pace.name()), chosen))
                        }
                    }
                }
            }
            p.quiet {
                "The daily mail is sent at 08:00, " (choices.zone) "."
                @if choices.zone != zone { " Saving makes that " (zone) "." }
            }
            div { button.primary name="action" value="notify" { "Save my choices" } }
        }
    })
}

pub async fn save(visit: &Visit, fields: &Fields) -> Result<()> {
    let Visit { engine, person, .. } = visit;
    let mut choices = engine.notice_choices(person).await?;
    for topic in Topic::ALL {
        if let Some(pace) = fields.get(topic.name()) {
            let pace = pace.parse().map_err(|_| unknown_action())?;
            choices.paces.insert(*topic, pace);
        }
    }
    choices.zone = visit.zone.name().to_owned();
    engine.choose_notices(Some(person), person, &choices).await
}
