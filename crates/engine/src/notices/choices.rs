//! How soon each person wants to hear of what.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, NoticeChoiceRow};
use jiff::Timestamp;
use jiff::civil::{Time, time};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Mailing;
use crate::audit::Event;
use crate::jobs::Job;
use crate::{ActorRef, Engine, Person, Result, Role};

const DAILY_AT: Time = time(8, 0, 0, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    ReviewNeeded,
    ChangesRequested,
    Reply,
    Published,
    Missed,
    FactsStale,
    Answered,
}

impl Topic {
    pub const ALL: &[Self] = &[
        Self::ReviewNeeded,
        Self::ChangesRequested,
        Self::Reply,
        Self::Published,
        Self::Missed,
        Self::FactsStale,
        Self::Answered,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReviewNeeded => "review_needed",
            Self::ChangesRequested => "changes_requested",
            Self::Reply => "reply",
            Self::Published => "published",
            Self::Missed => "missed",
            Self::FactsStale => "facts_stale",
            Self::Answered => "answered",
        }
    }
}

impl FromStr for Topic {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let name = name.replace('-', "_");
        let topic = Self::ALL.iter().find(|topic| topic.name() == name);
        topic.copied().ok_or(
            "use review_needed, changes_requested, reply, published, missed, facts_stale or \
             answered",
        )
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pace {
    #[default]
    AtOnce,
    Daily,
    Never,
}

impl Pace {
    pub const ALL: &[Self] = &[Self::AtOnce, Self::Daily, Self::Never];

    pub fn name(self) -> &'static str {
        match self {
            Self::AtOnce => "at_once",
            Self::Daily => "daily",
            Self::Never => "never",
        }
    }
}

impl FromStr for Pace {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let name = name.replace('-', "_");
        let pace = Self::ALL.iter().find(|pace| pace.name() == name);
        pace.copied().ok_or("use at_once, daily or never")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoticeChoices {
    pub paces: BTreeMap<Topic, Pace>,
    /// The time zone in whose morning the daily mail is sent.
    pub zone: String,
}

impl Default for NoticeChoices {
    fn default() -> Self {
        let paces = Topic::ALL.iter().map(|topic| (*topic, Pace::default()));
        Self {
            paces: paces.collect(),
            zone: "UTC".to_owned(),
        }
    }
}

impl NoticeChoices {
    /// By a person's id, for those who have chosen.
    pub(super) async fn of_all(db: &mut Db) -> Result<HashMap<String, Self>> {
        let mut all = HashMap::new();
        for row in db.notice_choices().await? {
            let choices = Self {
                paces: serde_json::from_str(&row.paces)?,
                zone: row.zone,
            };
            all.insert(row.person_id, choices);
        }
        Ok(all)
    }

    pub(super) async fn of(db: &mut Db, person_id: &str) -> Result<Self> {
        let mut all = Self::of_all(db).await?;
        Ok(all.remove(person_id).unwrap_or_default())
    }

    pub fn pace(&self, topic: Topic) -> Pace {
        self.paces.get(&topic).copied().unwrap_or_default()
    }

    /// When a message at this pace is first due.
    pub(super) fn next_time(&self, pace: Pace, now: Timestamp) -> Timestamp {
        if pace != Pace::Daily {
            return now;
        }
        let zone = TimeZone::get(&self.zone).unwrap_or(TimeZone::UTC);
        let local = zone.to_datetime(now);
        let mut day = local.date();
        if local.time() >= DAILY_AT {
            day = day.tomorrow().unwrap_or(day);
        }
        zone.to_timestamp(day.to_datetime(DAILY_AT)).unwrap_or(now)
    }
}

impl Engine {
    pub async fn notice_choices(&self, person: &Person) -> Result<NoticeChoices> {
        NoticeChoices::of(&mut self.0.store.read().await?, &person.id).await
    }

    /// `by` is the person themselves, an admin, or whoever has the database at hand.
    pub async fn choose_notices(
        &self,
        by: Option<&Person>,
        person: &Person,
        choices: &NoticeChoices,
    ) -> Result<()> {
        if TimeZone::get(&choices.zone).is_err() {
            let message = format!(
                "`{}` is not a time zone. Give one such as Europe/Paris.",
                clip(&choices.zone, 80)
            );
            return Err(Fault::of(Code::ArgumentInvalid, message).at("zone").into());
        }
        let is_own = by.is_some_and(|by| by.id == person.id);
        let role = if is_own { Role::Author } else { Role::Admin };
        let mut writer = self.writer_as(by, role).await?;
        if NoticeChoices::of(&mut writer.tx, &person.id).await? == *choices {
            return Ok(());
        }
        let row = NoticeChoiceRow {
            person_id: person.id.clone(),
            paces: serde_json::to_string(&choices.paces)?,
            zone: choices.zone.clone(),
        };
        writer.tx.save_notice_choice(row).await?;
        // What has gathered for tomorrow follows the new choice.
        let daily = Mailing::digest_id(&person.id, Pace::Daily);
        if let Some(mut job) = Job::<Mailing>::load(&mut writer.tx, &daily).await? {
            let keeps_daily = choices.paces.values().any(|pace| *pace == Pace::Daily);
            let pace = if keeps_daily {
                Pace::Daily
            } else {
                Pace::AtOnce
            };
            job.due_at = Some(choices.next_time(pace, writer.now));
            writer.save_job(&job).await?;
        }
        let details = json!({"email": person.email, "paces": choices.paces, "zone": choices.zone});
        let event = Event::new("notices.chosen", ActorRef::administrator(by), details);
        writer.audit(event).await?;
        writer.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_daily_mail_is_due_at_the_next_eight_in_the_persons_zone() {
        for (zone, now, due) in [
            ("UTC", "2030-01-10T07:59:00Z", "2030-01-10T08:00:00Z"),
            ("UTC", "2030-01-10T08:00:00Z", "2030-01-11T08:00:00Z"),
            ("Asia/Tokyo", "2030-01-10T22:00:00Z", "2030-01-10T23:00:00Z"),
            // The clocks go forward in that night.
            (
                "Europe/Paris",
                "2030-03-30T07:00:00Z",
                "2030-03-31T06:00:00Z",
            ),
        ] {
            let choices = NoticeChoices {
                zone: zone.to_owned(),
                ..NoticeChoices::default()
            };
            let next = choices.next_time(Pace::Daily, now.parse().unwrap());
            assert_eq!(next.to_string(), due, "{zone} at {now}");
        }
    }
}
