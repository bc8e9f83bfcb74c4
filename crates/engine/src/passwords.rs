//! Hashing and checking passwords, at a rate that neither a guesser nor a flood can use.

use std::num::NonZeroU32;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use fluentcms_core::{Code, Fault};
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use crate::error::refuse;
use crate::gate::hash_key;
use crate::{Error, Result, compute};

const TRIES_IN_A_ROW: NonZeroU32 = NonZeroU32::new(10).unwrap();
const TRIES_A_MINUTE_IN_ALL: NonZeroU32 = NonZeroU32::new(600).unwrap();

pub(crate) struct Passwords {
    by_address: DefaultKeyedRateLimiter<String>,
    in_all: DefaultDirectRateLimiter,
    /// Each hash takes 19 MB.
    hashing: Semaphore,
}

impl Default for Passwords {
    fn default() -> Self {
        Self {
            by_address: RateLimiter::keyed(
                Quota::per_minute(NonZeroU32::MIN).allow_burst(TRIES_IN_A_ROW),
            ),
            in_all: RateLimiter::direct(Quota::per_minute(TRIES_A_MINUTE_IN_ALL)),
            hashing: Semaphore::new(2),
        }
    }
}

impl Passwords {
    pub async fn hash(&self, password: &str) -> Result<String> {
        if !(8..=1_000).contains(&password.chars().count()) {
            let message = "Choose a password of 8 to 1,000 characters.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("password")
                .into());
        }
        let password = password.to_owned();
        let _turn = self.hashing.acquire().await;
        let hash = compute(move || {
            Argon2::default()
                .hash_password(password.as_bytes())
                .map(|hash| hash.to_string())
        })
        .await?;
        hash.map_err(|error| Error::Internal(format!("a password cannot be hashed: {error}")))
    }

    /// It takes as long with no stored hash, so that the time does not tell who has an account.
    pub async fn matches(
        &self,
        email: &str,
        password: &str,
        stored: Option<String>,
    ) -> Result<bool> {
        self.by_address.retain_recent();
        if self.in_all.check().is_err() || self.by_address.check_key(&hash_key(email)).is_err() {
            return refuse(
                Code::TooManyAttempts,
                "There have been too many tries. Wait a minute, and try again.",
            );
        }
        let password = password.as_bytes().to_vec();
        let _turn = self.hashing.acquire().await;
        compute(move || {
            let argon2 = Argon2::default();
            let Some(stored) = stored else {
                let _unused = std::hint::black_box(argon2.hash_password(&password));
                return false;
            };
            argon2.verify_password(&password, stored.as_str()).is_ok()
        })
        .await
    }
}
