//! Addresses that show one unpublished file for a while, on any server of the site.

use fluentcms_core::links::Extras;
use fluentcms_core::media::{File, key_in_url};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::gate::new_key;
use crate::secrets::SIGNING_KEY;
use crate::{Engine, Error, Result, now};

const HOUR: i64 = 60 * 60;

#[derive(Clone)]
pub struct Signer {
    keyed: Hmac<Sha256>,
    public_url: String,
}

impl Engine {
    pub async fn signer(&self) -> Result<&Signer> {
        self.0.signer.get_or_try_init(|| self.load_signer()).await
    }

    async fn load_signer(&self) -> Result<Signer> {
        let mut db = self.0.store.read().await?;
        let stored = db.secrets(SIGNING_KEY.name).await?.pop();
        drop(db);
        let key = match stored {
            Some(row) => row.holder,
            None => self.make_signing_key().await?,
        };
        let keyed = Hmac::new_from_slice(key.as_bytes())
            .map_err(|error| Error::Internal(error.to_string()))?;
        Ok(Signer {
            keyed,
            public_url: self.settings().public_url.clone(),
        })
    }

    async fn make_signing_key(&self) -> Result<String> {
        let mut writer = self.writer().await?;
        if let Some(row) = writer.tx.secrets(SIGNING_KEY.name).await?.pop() {
            return Ok(row.holder);
        }
        let (key, _) = new_key()?;
        writer.issue(SIGNING_KEY, &key).await?;
        writer.commit().await?;
        Ok(key)
    }
}

impl Signer {
    /// It lasts one to two hours, and stays the same within an hour, so that it can be cached.
    pub fn path(&self, key: &str, file: &File) -> String {
        let expires = (now().as_second() / HOUR + 2) * HOUR;
        let signature = hex::encode(self.over(&file.sha256, expires).finalize().into_bytes());
        format!(
            "/media/{}?v={}&expires={expires}&signature={signature}",
            key_in_url(key),
            file.sha256
        )
    }

    pub(super) fn holds(&self, sha256: &str, expires: i64, signature: &str) -> bool {
        if now().as_second() >= expires {
            return false;
        }
        let Ok(given) = hex::decode(signature) else {
            return false;
        };
        self.over(sha256, expires).verify_slice(&given).is_ok()
    }

    fn over(&self, sha256: &str, expires: i64) -> Hmac<Sha256> {
        self.keyed
            .clone()
            .chain_update(format!("{expires} {sha256}"))
    }
}

impl Extras for Signer {
    fn media_url(&self, key: &str, file: &File) -> Option<String> {
        Some(format!("{}{}", self.public_url, self.path(key, file)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_true_signature_stops_holding_when_it_expires() {
        let signer = Signer {
            keyed: Hmac::new(&Default::default()),
            public_url: String::new(),
        };
        let holds = |expires| {
            let signature = hex::encode(signer.over("ab", expires).finalize().into_bytes());
            signer.holds("ab", expires, &signature)
        };
        assert!(holds(now().as_second() + 60));
        assert!(!holds(now().as_second()));
    }
}
