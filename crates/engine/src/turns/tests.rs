use std::net::IpAddr;
use std::sync::mpsc;
use std::time::Duration;

use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::{Code, Fault};
use futures_util::FutureExt;

use super::queue::{Queue, SPARE_SLOTS, WAITING_FOR_ONE, WAITING_IN_ALL, WAITING_WHEN_CROWDED};
use super::*;

const CORES: usize = 2;

fn caller(name: impl ToString) -> Caller {
    Caller::with_account(&name.to_string())
}

/// Each letter is a job of the caller with that name.
fn queue_of(jobs: &str) -> Queue<char> {
    let mut queue = Queue::new(CORES);
    for name in jobs.chars() {
        queue.add(caller(name), name);
    }
    queue
}

fn start_all(queue: &mut Queue<char>) -> String {
    std::iter::from_fn(|| Some(queue.start()?.1)).collect()
}

#[test]
fn one_caller_has_every_core_but_not_every_slot() {
    let mut queue = queue_of("aaaaaa");
    assert_eq!(start_all(&mut queue), "aa");
    for name in "bbcdef".chars() {
        queue.add(caller(name), name);
    }
    let started = start_all(&mut queue);
    assert_eq!(started, "bcd");
    assert_eq!(started.len(), SPARE_SLOTS);
    queue.end(&caller('a'));
    assert_eq!(start_all(&mut queue), "e");
}

#[test]
fn waiting_callers_are_served_in_rotation() {
    let mut queue = queue_of("aaaaabbbc");
    let mut order = String::new();
    while let Some((caller, name)) = queue.start() {
        order.push(name);
        queue.end(&caller);
    }
    assert_eq!(order, "abcababaa");
}

#[tokio::test]
async fn a_lane_takes_one_of_a_callers_builds_at_a_time_and_refuses_a_long_line() {
    let lane = Lane::default();
    let enter = |name: char| Box::pin(caller(name).run(lane.enter()));
    let first = enter('a').await.unwrap();
    let mut line: Vec<_> = (1..WAITING_FOR_ONE).map(|_| enter('a')).collect();
    for waiting in &mut line {
        assert!(waiting.now_or_never().is_none());
    }
    let refusal = enter('a').await.err().unwrap();
    assert!(refusal.into_faults()[0].is(Code::TooMuchWaiting));

    let _second = enter('b').await.unwrap();
    let mut third = enter('c');
    assert!((&mut third).now_or_never().is_none());
    drop(first);
    let _third = third.await.unwrap();
    assert!((&mut line[0]).now_or_never().is_none());
}

#[test]
fn a_withdrawn_job_never_starts_and_makes_room() {
    let mut queue = queue_of(&"a".repeat(WAITING_FOR_ONE - 1));
    let ticket = queue.add(caller('a'), 'x');
    let refusal = queue.check_room(&caller('a')).unwrap_err();
    assert!(refusal.is(Code::TooMuchWaiting));
    assert!(queue.check_room(&caller('b')).is_ok());

    assert_eq!(queue.withdraw(&caller('a'), ticket), Some('x'));
    assert!(queue.check_room(&caller('a')).is_ok());
    while let Some((caller, name)) = queue.start() {
        assert_eq!(name, 'a');
        queue.end(&caller);
    }
}

#[test]
fn a_crowded_queue_lets_in_newcomers_until_it_is_full() {
    let mut queue = Queue::new(CORES);
    for number in 0..WAITING_IN_ALL {
        assert!(queue.check_room(&caller(number)).is_ok());
        let second_job = queue.check_room(&caller(0));
        assert_eq!(second_job.is_ok(), number < WAITING_WHEN_CROWDED);
        queue.add(caller(number), ());
    }
    let refusal = queue.check_room(&caller("late")).unwrap_err();
    assert!(refusal.is(Code::ServerBusy));
}

#[test]
fn an_ipv6_network_is_one_caller() {
    let at = |address: &str| Caller::at(address.parse::<IpAddr>().unwrap());
    assert!(at("2001:db8::1") == at("2001:db8::2:1"));
    assert!(at("2001:db8::1") != at("2001:db8:0:1::1"));
    assert!(at("::ffff:192.0.2.1") == at("192.0.2.1"));
    assert!(at("::ffff:192.0.2.1") != at("::ffff:192.0.2.2"));
}

/// Work that only an interrupt ends. The channel closes when it has.
fn endless(started: oneshot::Sender<()>) -> (impl FnOnce(), mpsc::Receiver<()>) {
    let (alive, ended) = mpsc::channel();
    let work = move || {
        let _alive = alive;
        started.send(()).unwrap();
        loop {
            checkpoint();
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    (work, ended)
}

fn assert_ends(ended: &mpsc::Receiver<()>) {
    let outcome = ended.recv_timeout(Duration::from_secs(30));
    assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected));
}

#[tokio::test]
async fn work_stops_when_its_future_is_dropped() {
    let (started, has_started) = oneshot::channel();
    let (work, ended) = endless(started);
    let task = tokio::spawn(caller("leaves").run(compute(work)));
    has_started.await.unwrap();
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    assert_ends(&ended);
}

#[tokio::test]
async fn work_fails_with_the_reason_for_which_its_caller_is_stopped() {
    let (started, has_started) = oneshot::channel();
    let (work, ended) = endless(started);
    let revoked = async {
        has_started.await.unwrap();
        Fault::of(Code::KeyNotAccepted, "Revoked.")
    };
    let both = async { [compute(work).await, compute(|| ()).await] };
    for outcome in caller("revoked").run_until(revoked, both).await {
        assert!(outcome.unwrap_err().into_faults()[0].is(Code::KeyNotAccepted));
    }
    assert_ends(&ended);
}

#[tokio::test]
async fn a_crash_fails_its_own_request_and_frees_its_slot() {
    for _ in 0..100 {
        let crash = compute(|| std::panic::resume_unwind(Box::new("crash")));
        let outcome: Result<()> = caller("crashes").run(crash).await;
        assert!(matches!(outcome, Err(Error::Internal(_))));
    }
    assert_eq!(caller("crashes").run(compute(|| 7)).await.unwrap(), 7);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn only_work_that_takes_turns_has_a_low_priority() {
    let niceness = || rustix::process::getpriority_process(None).unwrap();
    let usual = niceness();
    let in_turn = caller("nice").run(compute(niceness)).await.unwrap();
    assert_eq!(in_turn, (usual + 5).min(19));
    let at_once = caller("nice").run(compute_at_once(niceness)).await;
    assert_eq!(at_once.unwrap(), usual);
    assert_eq!(compute(niceness).await.unwrap(), usual);
}
