//! How many connections the process's files allow.

/// Each takes some memory too.
const MOST_CONNECTIONS: u64 = 4_096;
/// For the database, outbound requests, stored pictures, and connections that are turned away.
const FILES_KEPT_BACK: u64 = 128;
/// A download has its file open beside its socket.
const FILES_PER_CONNECTION: u64 = 2;

/// It first raises the soft limit on open files, as far as is useful and allowed.
pub fn most_connections() -> usize {
    let wanted = MOST_CONNECTIONS * FILES_PER_CONNECTION + FILES_KEPT_BACK;
    let files = raise_limit_on_files(wanted).min(wanted);
    let kept_back = FILES_KEPT_BACK.min(files / 2);
    ((files - kept_back) / FILES_PER_CONNECTION).max(1) as usize
}

/// Gives the limit that then holds.
#[cfg(unix)]
fn raise_limit_on_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, getrlimit, setrlimit};
    let mut limit = getrlimit(Resource::Nofile);
    let soft = limit.current.unwrap_or(u64::MAX);
    let allowed = limit.maximum.unwrap_or(u64::MAX).min(wanted);
    limit.current = Some(allowed);
    if soft < allowed && setrlimit(Resource::Nofile, limit).is_ok() {
        return allowed;
    }
    soft
}

#[cfg(not(unix))]
fn raise_limit_on_files(wanted: u64) -> u64 {
    wanted
}
