//! Bearer secrets other than agents' keys. Only their hashes are stored.

use fluentcms_store::{Db, SecretRow};
use jiff::SignedDuration;

use crate::gate::{hash_key, new_key};
use crate::writer::Writer;
use crate::{Result, now};

#[derive(Clone, Copy)]
pub(crate) struct SecretKind {
    pub name: &'static str,
    pub life: Option<SignedDuration>,
}

pub(crate) const SETUP: SecretKind = SecretKind {
    name: "setup",
    life: Some(SignedDuration::from_mins(30)),
};
pub(crate) const PASSWORD_LINK: SecretKind = SecretKind {
    name: "password_link",
    life: Some(SignedDuration::from_hours(72)),
};
/// The same, for one that was asked for without signing in.
pub(crate) const REQUESTED_LINK: SecretKind = SecretKind {
    life: Some(SignedDuration::from_hours(1)),
    ..PASSWORD_LINK
};
pub(crate) const DEMO_LINK: SecretKind = SecretKind {
    name: "demo_link",
    life: Some(SignedDuration::from_hours(12)),
};
pub(crate) const SESSION: SecretKind = SecretKind {
    name: "session",
    life: Some(SignedDuration::from_hours(14 * 24)),
};
/// It is short, since only a new sign-in shows that the provider still knows the person.
pub(crate) const SSO_SESSION: SecretKind = SecretKind {
    name: "sso_session",
    life: Some(SignedDuration::from_hours(24)),
};

pub(crate) const READ_TOKEN: SecretKind = SecretKind {
    name: "read_token",
    life: None,
};
pub(crate) const PREVIEW_TOKEN: SecretKind = SecretKind {
    name: "preview_token",
    life: None,
};
/// An agent's key that opens nothing any more, kept so that its use is noticed.
pub(crate) const REPLACED_KEY: SecretKind = SecretKind {
    name: "replaced_key",
    life: None,
};
/// The server must read this one back, so it stands where others have their holder.
pub(crate) const SIGNING_KEY: SecretKind = SecretKind {
    name: "signing_key",
    life: None,
};

impl SecretKind {
    /// Who holds this secret, if it is of this kind and still good.
    pub async fn holder(self, db: &mut Db, secret: &str) -> Result<Option<String>> {
        let Some(row) = db.secret(&hash_key(secret)).await? else {
            return Ok(None);
        };
        let has_expired = row
            .expires_at
            .is_some_and(|end| end <= now().as_microsecond());
        if row.kind != self.name || has_expired {
            return Ok(None);
        }
        Ok(Some(row.holder))
    }
}

impl Writer {
    pub async fn issue(&mut self, kind: SecretKind, holder: &str) -> Result<String> {
        let (secret, hash) = new_key()?;
        self.keep_hash(kind, hash, holder).await?;
        Ok(secret)
    }

    pub async fn keep_hash(&mut self, kind: SecretKind, hash: String, holder: &str) -> Result<()> {
        let created_at = self.now.as_microsecond();
        let row = SecretRow {
            hash,
            kind: kind.name.to_owned(),
            holder: holder.to_owned(),
            expires_at: kind.life.map(|life| created_at + life.as_micros() as i64),
            created_at,
        };
        Ok(self.tx.add_secret(row).await?)
    }
}
