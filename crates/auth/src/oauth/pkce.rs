//! Proof that whoever brings a code is who asked for it (RFC 7636).

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Parameters, Reason, Refusal};

const REQUIRED: &str = "Send a code_challenge, with S256 as its code_challenge_method.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Challenge(String);

impl Challenge {
    pub(super) fn of(query: &Parameters) -> Result<Self, Refusal> {
        let challenge = query.required("code_challenge", REQUIRED)?;
        let method = query.required("code_challenge_method", REQUIRED)?;
        let digest = URL_SAFE_NO_PAD.decode(challenge).unwrap_or_default();
        if method != "S256" || digest.len() != Sha256::output_size() {
            return Err(Reason::InvalidRequest.because(REQUIRED));
        }
        Ok(Self(challenge.to_owned()))
    }

    /// A verifier that is too short could be guessed from its challenge.
    pub fn is_met_by(&self, verifier: &str) -> bool {
        (43..=128).contains(&verifier.len())
            && URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) == self.0
    }
}
