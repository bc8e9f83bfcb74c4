//! Lets a form act once, however often and to whichever server it is sent.
//!
//! An outcome may hold a new key. So it is sealed with its sender's session, of which the database
//! has only a hash.

use std::time::{Duration, Instant};

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use fluentcms_store::SentFormRow;
use sha2::{Digest, Sha256};

use crate::gate::hash_key;
use crate::reads::DAY_MICROS;
use crate::{Engine, Error, Result, now};

const FIRST_AWAITED_FOR: Duration = Duration::from_secs(30);
const POLLED_EVERY: Duration = Duration::from_millis(50);

#[non_exhaustive]
pub enum Sending {
    /// Act on it, then call `finish_form` or `release_form`.
    First,
    /// With the outcome of the first.
    Repeat(String),
    /// The first has not ended, or its server stopped.
    Unfinished,
}

impl Engine {
    /// A repeat waits for the outcome of the first.
    pub async fn claim_form(&self, session: &str, id: &str) -> Result<Sending> {
        let store = &self.0.store;
        let row_id = row_id(session, id);
        let started = Instant::now();
        while started.elapsed() < FIRST_AWAITED_FOR {
            let row = store.read().await?.sent_form(&row_id).await?;
            let now = now().as_microsecond();
            match row.map(|row| row.outcome) {
                Some(Some(sealed)) => return Ok(Sending::Repeat(unseal(session, &sealed)?)),
                Some(None) => tokio::time::sleep(POLLED_EVERY).await,
                None => {
                    if store.add_sent_form(&row_id, now, now - DAY_MICROS).await? {
                        return Ok(Sending::First);
                    }
                }
            }
        }
        Ok(Sending::Unfinished)
    }

    pub async fn finish_form(&self, session: &str, id: &str, outcome: &str) -> Result<()> {
        let row = SentFormRow {
            id: row_id(session, id),
            outcome: Some(seal(session, outcome)?),
            sent_at: now().as_microsecond(),
        };
        Ok(self.0.store.save_sent_form(row).await?)
    }

    /// For a form that did nothing, and so may be sent again.
    pub async fn release_form(&self, session: &str, id: &str) -> Result<()> {
        Ok(self.0.store.remove_sent_form(&row_id(session, id)).await?)
    }

    pub async fn form_outcome(&self, session: &str, id: &str) -> Result<Option<String>> {
        let mut db = self.0.store.read().await?;
        let row = db.sent_form(&row_id(session, id)).await?;
        match row.and_then(|row| row.outcome) {
            Some(sealed) => Ok(Some(unseal(session, &sealed)?)),
            None => Ok(None),
        }
    }
}

fn row_id(session: &str, id: &str) -> String {
    hash_key(&format!("{session} {id}"))
}

fn key(session: &str) -> Result<RandomizedNonceKey> {
    let bytes = Sha256::digest(format!("sent forms of {session}"));
    RandomizedNonceKey::new(&AES_256_GCM, &bytes).map_err(unsealable)
}

fn seal(session: &str, outcome: &str) -> Result<String> {
    let mut bytes = outcome.as_bytes().to_vec();
    let sealing = key(session)?.seal_in_place_append_tag(Aad::empty(), &mut bytes);
    let nonce = sealing.map_err(unsealable)?;
    Ok(hex::encode(nonce.as_ref()) + &hex::encode(bytes))
}

fn unseal(session: &str, sealed: &str) -> Result<String> {
    let mut bytes = hex::decode(sealed).map_err(unsealable)?;
    let Some((nonce, text)) = bytes.split_first_chunk_mut::<NONCE_LEN>() else {
        return Err(unsealable("it is too short"));
    };
    let opening = key(session)?.open_in_place(Nonce::from(&*nonce), Aad::empty(), text);
    Ok(String::from_utf8_lossy(opening.map_err(unsealable)?).into_owned())
}

fn unsealable(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!(
        "a form's outcome cannot be sealed or read: {cause}"
    ))
}
