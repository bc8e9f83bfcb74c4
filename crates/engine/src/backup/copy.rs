//! What a copy of a site goes without, so that it opens to none of the original's keys and tells
//! nobody of what is done in it. `docs/backup.md` lists the same.

use std::collections::BTreeMap;

use fluentcms_store::{NoticeChoiceRow, Tx};

use crate::gate::new_key;
use crate::jobs::JobKind;
use crate::writer::Writer;
use crate::{NoticeChoices, Pace, Result, Topic};

/// Their rows are never loaded, since a database keeps the bytes of deleted rows for a while.
pub(super) const LEFT_OUT: [&str; 10] = [
    "secrets",
    "second_factors",
    "unfinished_sign_ins",
    "oauth_clients",
    "oauth_codes",
    "oauth_tokens",
    "webhooks",
    "sent_forms",
    "notices",
    "mail_senders",
];

impl Writer {
    /// For the tables that are loaded.
    pub(super) async fn cut_ties(&mut self) -> Result<()> {
        self.revoke_every_agent().await?;
        for kind in JobKind::ALL.into_iter().filter(|kind| sends_word(*kind)) {
            self.tx.remove_jobs_of_kind(kind.name()).await?;
        }
        stop_mail(&mut self.tx).await?;
        stop_requiring_sso(&mut self.tx).await
    }

    /// Each keeps its name and its scopes, for a new key.
    async fn revoke_every_agent(&mut self) -> Result<()> {
        for mut agent in self.tx.agents().await? {
            (_, agent.key_hash) = new_key()?;
            agent.revoked_at.get_or_insert(self.now.as_microsecond());
            self.tx.save_agent(agent).await?;
        }
        Ok(())
    }
}

fn sends_word(kind: JobKind) -> bool {
    match kind {
        JobKind::Webhook | JobKind::Mail | JobKind::Chat | JobKind::StaleFacts => true,
        JobKind::Checks | JobKind::Import | JobKind::Schedule => false,
        // Their agents are revoked.
        JobKind::Run | JobKind::Timer => false,
    }
}

/// It holds even if the copy's server is given the original's mail server.
async fn stop_mail(tx: &mut Tx) -> Result<()> {
    let never: BTreeMap<Topic, Pace> = Topic::ALL.iter().map(|it| (*it, Pace::Never)).collect();
    let paces = serde_json::to_string(&never)?;
    let chosen = tx.notice_choices().await?;
    for person in tx.people().await? {
        let zone = match chosen.iter().find(|row| row.person_id == person.id) {
            Some(row) => row.zone.clone(),
            None => NoticeChoices::default().zone,
        };
        let choice = NoticeChoiceRow {
            person_id: person.id,
            paces: paces.clone(),
            zone,
        };
        tx.save_notice_choice(choice).await?;
    }
    Ok(())
}

/// The provider does not know the copy's address, so nobody could get in. The passwords that the
/// requirement had put out of use go with it: their holders may have left long ago.
async fn stop_requiring_sso(tx: &mut Tx) -> Result<()> {
    let Some(mut rules) = tx.sign_in_rules().await?.filter(|it| it.sso_required) else {
        return Ok(());
    };
    rules.sso_required = false;
    tx.save_sign_in_rules(rules).await?;
    for mut person in tx.people().await? {
        person.password_hash = None;
        tx.save_person(person).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::LEFT_OUT;

    /// Whoever adds a table must decide whether it holds a credential or a message to be sent.
    #[test]
    fn every_table_is_copied_or_left_out_on_purpose() {
        let copied = "people sign_in_rules identities agents connection_rules change_sets versions \
                      operations publications former_paths check_reports jobs import_files \
                      audit_events tool_calls model_calls model_rulings media_files current_drafts \
                      autosaves comments amendments looks viewed_items notice_choices stale_facts \
                      move_marks downloads requests tasks task_proposals runs run_steps";
        let mut decided: Vec<&str> = copied.split_whitespace().chain(LEFT_OUT).collect();
        let mut all = fluentcms_store::TABLES.to_vec();
        decided.sort_unstable();
        all.sort_unstable();
        assert_eq!(decided, all);
    }
}
