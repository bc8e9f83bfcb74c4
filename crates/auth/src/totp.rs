//! Codes from an authenticator app: RFC 6238, with the SHA-1, six digits and 30 s that every app
//! knows.

use std::time::Duration;

use totp_rs::{Builder, Secret};
use url::form_urlencoded::byte_serialize;

/// Wrong codes in a row that cause no pause.
const FREE_FAILURES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With its period. No code of that or an earlier one may be taken again.
    Right {
        step: u64,
    },
    Used,
    Wrong,
}

/// The secret as apps take it, in base 32.
pub fn secret_from(random: [u8; 20]) -> String {
    Secret::from(random).to_base32()
}

/// What an app reads from a QR code.
pub fn enrolment_url(secret: &str, site: &str, account: &str) -> String {
    // A colon parts the two names, and apps read no `+` as a space.
    let escape = |name: &str| -> String {
        let name = name.replace(':', "-");
        let escaped: String = byte_serialize(name.as_bytes()).collect();
        escaped.replace('+', "%20")
    };
    let site = escape(site);
    let account = escape(account);
    format!("otpauth://totp/{site}:{account}?secret={secret}&issuer={site}")
}

/// The period before and the one after `now`, in Unix seconds, count too, since clocks drift.
pub fn check(secret: &str, typed: &str, now: u64, last_step: u64) -> Verdict {
    let digits: String = typed.split_whitespace().collect();
    match step_of(secret, &digits, now) {
        Some(step) if step > last_step => Verdict::Right { step },
        Some(_) => Verdict::Used,
        None => Verdict::Wrong,
    }
}

fn step_of(secret: &str, digits: &str, now: u64) -> Option<u64> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let secret = Secret::try_from_base32(secret).ok()?;
    let totp = Builder::new().with_secret(secret).with_skew(1).build();
    totp.ok()?.check(digits, now)
}

/// How long no code is looked at, after this many wrong ones in a row.
pub fn pause_after(failures: u32) -> Duration {
    let Some(doublings) = failures.checked_sub(FREE_FAILURES + 1) else {
        return Duration::ZERO;
    };
    let factor = 2_u32.saturating_pow(doublings);
    FIRST_PAUSE.saturating_mul(factor).min(LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Right, Used, Wrong};
    use super::*;

    /// The secret of the RFC's own examples.
    fn secret() -> String {
        secret_from(*b"12345678901234567890")
    }

    #[test]
    fn the_examples_of_the_rfc_are_right() {
        for (time, code) in [
            (59, "287082"),
            (1_111_111_109, "081804"),
            (1_234_567_890, "005924"),
            (20_000_000_000, "353130"),
        ] {
            assert_eq!(check(&secret(), code, time, 0), Right { step: time / 30 });
        }
    }

    #[test]
    fn a_code_holds_for_one_period_either_way_and_once() {
        let time = 1_234_567_890;
        let step = time / 30;
        for (typed, now, last_step, verdict) in [
            ("005924", time - 30, 0, Right { step }),
            ("005924", time + 59, 0, Right { step }),
            (" 005 924\n", time, step - 1, Right { step }),
            ("005924", time - 31, 0, Wrong),
            ("005924", time + 60, 0, Wrong),
            ("005924", time, step, Used),
            ("005924", time, step + 1, Used),
            ("5924", time, 0, Wrong),
            ("+05924", time, 0, Wrong),
            ("0059240", time, 0, Wrong),
            ("００", time, 0, Wrong),
            ("", time, 0, Wrong),
        ] {
            assert_eq!(check(&secret(), typed, now, last_step), verdict, "{typed}");
        }
        assert_eq!(check("not base 32", "005924", time, 0), Wrong);
    }

    #[test]
    fn pauses_double_up_to_an_hour() {
        let minutes = [0, 4, 5, 6, 10, 11, u32::MAX].map(|count| pause_after(count).as_secs() / 60);
        assert_eq!(minutes, [0, 0, 1, 2, 32, 60, 60]);
    }

    #[test]
    fn names_cannot_break_out_of_the_url() {
        assert_eq!(
            enrolment_url("ABC", "my site:8420", "a+b&c@example.com"),
            "otpauth://totp/my%20site-8420:a%2Bb%26c%40example.com?secret=ABC&issuer=my%20site-8420"
        );
    }
}
