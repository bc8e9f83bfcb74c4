//! One caller's costly work holds up nobody else, and ends when it is no longer wanted.

// These watch the server's threads through `/proc`.
#[cfg(target_os = "linux")]
mod costly;
#[cfg(target_os = "linux")]
mod unanswered;
mod unknown_keys;
