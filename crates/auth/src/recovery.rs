//! Codes that stand in for an authenticator app, once each. One has 80 random bits, so it cannot be
//! guessed and a fast hash is enough.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

const COUNT: usize = 10;
const LENGTH: usize = 16;
/// Without the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// A set of codes. The same seed gives the same set, so it must be as secret as they are.
pub fn codes_from(seed: &str) -> Vec<String> {
    let mut codes = Vec::new();
    for number in 0..COUNT {
        let bytes = Sha256::digest(format!("recovery code {number} of {seed}"));
        let mut code = String::new();
        for (place, byte) in bytes.iter().take(LENGTH).enumerate() {
            if place > 0 && place % 4 == 0 {
                code.push('-');
            }
            code.push(ALPHABET[usize::from(*byte) % ALPHABET.len()].into());
        }
        codes.push(code);
    }
    codes
}

/// What is stored of a code, however it was typed.
pub fn hash(owner: &str, typed: &str) -> String {
    let mut code = String::new();
    for letter in typed.to_lowercase().chars() {
        match letter {
            'o' => code.push('0'),
            'i' | 'l' => code.push('1'),
            _ if letter == '-' || letter.is_whitespace() => {}
            _ => code.push(letter),
        }
    }
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{owner} {code}")))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_seed_gives_ten_codes_of_its_own() {
        let codes = [codes_from("one"), codes_from("two")].concat();
        assert_eq!(codes.iter().collect::<HashSet<_>>().len(), 20);
        assert!(codes.iter().all(|code| code.len() == 19));
        assert_eq!(codes_from("one"), codes[..10]);
    }

    #[test]
    fn a_hash_forgives_how_a_code_is_typed_and_nothing_else() {
        let stored = hash("ana", "01ab-cdef-ghjk-mnpq");
        for (owner, typed, matches) in [
            ("ana", " 01AB CDEF GHJK MNPQ\n", true),
            ("ana", "Olabcdefghjkmnpq", true),
            ("ana", "01ab-cdef-ghjk-mnpr", false),
            ("ana", "", false),
            ("ben", "01ab-cdef-ghjk-mnpq", false),
        ] {
            assert_eq!(hash(owner, typed) == stored, matches, "{typed}");
        }
    }
}
