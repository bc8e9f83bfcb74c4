//! Tokens with which front ends read. A server keeps them in memory, so they work while the
//! database is down.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use fluentcms_core::Code;
use fluentcms_core::fault::{clip, suggest};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use crate::audit::Event;
use crate::error::{refuse, required_text};
use crate::gate::hash_key;
use crate::secrets::{PREVIEW_TOKEN, READ_TOKEN};
use crate::{ActorRef, Engine, Person, Result, Role, time_of};

#[derive(Clone, Debug, Serialize)]
pub struct Token {
    pub name: String,
    /// It also reads the site as an undecided set would leave it.
    pub preview: bool,
    pub created_at: Timestamp,
}

#[derive(Default)]
pub(crate) struct Tokens {
    by_hash: ArcSwap<HashMap<String, Token>>,
    refreshing: tokio::sync::Mutex<()>,
}

async fn load(db: &mut Db) -> Result<Vec<(String, Token)>> {
    let mut tokens = Vec::new();
    for (kind, preview) in [(READ_TOKEN, false), (PREVIEW_TOKEN, true)] {
        for row in db.secrets(kind.name).await? {
            let token = Token {
                name: row.holder,
                preview,
                created_at: time_of(row.created_at),
            };
            tokens.push((row.hash, token));
        }
    }
    Ok(tokens)
}

impl Engine {
    /// Gives the token and its secret, which is never seen again.
    pub async fn add_token(
        &self,
        by: Option<&Person>,
        name: &str,
        preview: bool,
    ) -> Result<(Token, String)> {
        let name = required_text("name", name, 64)?;
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let tokens = load(&mut writer.tx).await?;
        if tokens.iter().any(|(_, token)| token.name == name) {
            return refuse(
                Code::NameTaken,
                format!("There is a token `{name}` already. Revoke it, or choose another name."),
            );
        }
        let kind = if preview { PREVIEW_TOKEN } else { READ_TOKEN };
        let secret = writer.issue(kind, &name).await?;
        let token = Token {
            name,
            preview,
            created_at: writer.now,
        };
        let event = Event::new("token.issued", ActorRef::administrator(by), json!(token));
        writer.audit(event).await?;
        writer.commit().await?;
        Ok((token, secret))
    }

    pub async fn revoke_token(&self, by: Option<&Person>, name: &str) -> Result<Token> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let tokens = load(&mut writer.tx).await?;
        let Some((hash, token)) = tokens.iter().find(|(_, token)| token.name == name.trim()) else {
            let advice = suggest(name, tokens.iter().map(|(_, token)| token.name.as_str()));
            return refuse(
                Code::TokenNotFound,
                format!("There is no token `{}`. {advice}", clip(name, 80)),
            );
        };
        writer.tx.remove_secret(hash).await?;
        let event = Event::new("token.revoked", ActorRef::administrator(by), json!(token));
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(token.clone())
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let mut db = self.0.store.read().await?;
        let tokens = load(&mut db).await?;
        Ok(tokens.into_iter().map(|(_, token)| token).collect())
    }

    pub async fn token_of(&self, secret: &str) -> Option<Token> {
        let hash = hash_key(secret);
        let known = || self.0.tokens.by_hash.load().get(&hash).cloned();
        if let Some(token) = known() {
            return Some(token);
        }
        // It may have been issued a moment ago.
        let refreshing = async {
            if self.may_be_issued(&hash).await? {
                self.refresh_tokens(&mut self.0.store.read().await?).await?;
            }
            Result::Ok(())
        };
        tokio::time::timeout(Duration::from_secs(1), Box::pin(refreshing))
            .await
            .ok();
        let token = known();
        if token.is_none() {
            self.0.strangers.note_one();
        }
        token
    }

    /// Whether this process has the token in memory. It never waits.
    pub fn knows_token(&self, secret: &str) -> bool {
        self.0.tokens.by_hash.load().contains_key(&hash_key(secret))
    }

    /// One at a time, so that an older reading never replaces a newer one.
    pub(crate) async fn refresh_tokens(&self, db: &mut Db) -> Result<()> {
        let _turn = self.0.tokens.refreshing.lock().await;
        let by_hash = load(db).await?.into_iter().collect();
        self.0.tokens.by_hash.store(Arc::new(by_hash));
        Ok(())
    }
}
