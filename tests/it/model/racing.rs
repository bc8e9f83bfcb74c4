//! Writers with a connection each, as separate processes have, publish at the same moment.

use std::sync::Arc;

use fluentcms::core::entry::Patch;
use fluentcms::engine::{Actor, EntryWrite, Expected, Target};
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use super::driver::Driver;
use super::engine::{accepted, delivered, open};
use crate::support::*;

const WRITERS: usize = 6;
const ROUNDS: usize = 5;

/// Each round's writers all set one field, each to a value of its own, so exactly one of them may
/// publish.
async fn contend(url: String, writer: usize, together: Arc<Barrier>) -> Vec<(usize, usize)> {
    let engine = open(&url).await;
    let person = engine.person(None).await.unwrap();
    let mut won = Vec::new();
    let actor = Actor::Person(Arc::new(person.clone()));
    for round in 0..ROUNDS {
        together.wait().await;
        let value = 100 * (round + 1) + writer;
        let patch = Patch {
            values: [("size".to_owned(), json!(value))].into_iter().collect(),
            ..Patch::default()
        };
        let write = EntryWrite {
            key: "0".to_owned(),
            expected: Expected::Anything,
            patch,
        };
        let target = Target::New {
            rationale: "Race".to_owned(),
            sources: Vec::new(),
        };
        let id = engine
            .write_entry(&actor, &target, "node", write)
            .await
            .unwrap()
            .change_set
            .id;
        engine.submit(&actor, &id).await.unwrap();
        engine.finish_own_jobs().await.unwrap();
        engine.approve(&person, &id, None).await.unwrap();
        together.wait().await;
        if accepted(engine.publish(&person, &id).await).is_some() {
            won.push((round, value));
        }
    }
    engine.close().await.unwrap();
    won
}

fn racing_writers_take_turns(database: &Database) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let driver = Driver::start(&database.url).await;
        let together = Arc::new(Barrier::new(WRITERS));
        let writers =
            (0..WRITERS).map(|writer| contend(database.url.clone(), writer, together.clone()));
        let mut won = writers.collect::<JoinSet<_>>().join_all().await.concat();
        won.sort_unstable();
        assert_eq!(
            won.iter().map(|(round, _)| *round).collect::<Vec<_>>(),
            (0..ROUNDS).collect::<Vec<_>>()
        );
        let fresh = open(&database.url).await;
        assert_eq!(
            delivered(&fresh).await[0]["values"]["size"],
            won[ROUNDS - 1].1
        );
        driver.engine.verify_audit(None).await.unwrap();
    });
}

on_both_databases!(racing_writers_take_turns);
