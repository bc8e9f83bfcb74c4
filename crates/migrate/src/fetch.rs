//! Gets the bytes of an export's files, from what came with it or from their addresses.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::Fault;
use fluentcms_engine::{Actor, Engine, Error, InspectedFile, Mode, Person, Result};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use url::Url;

use crate::export::{Asset, names};
use crate::input::{Place, Shelf};
use crate::status::{Stage, Status};

const AT_ONCE: usize = 4;
/// A download that fails after this long has stalled.
const STALL: Duration = Duration::from_secs(10);
/// After this many stalls in a row, a host is not asked again in this run.
const STALLS: usize = 8;

#[derive(Clone, Copy, Default)]
pub enum Downloads {
    #[default]
    None,
    All,
    /// None starts after this time.
    Until(Instant),
}

/// By an asset's key: its file, or a sentence on why there is none.
pub type Files = HashMap<String, std::result::Result<InspectedFile, String>>;

pub struct Fetcher<'a> {
    pub engine: &'a Engine,
    pub person: &'a Arc<Person>,
    pub shelf: Arc<Shelf>,
    pub downloads: Downloads,
    pub mode: Mode,
    /// By host.
    pub stalls: Mutex<HashMap<String, usize>>,
}

impl Fetcher<'_> {
    pub async fn fetch_all(&self, assets: &[Asset], status: &Status) -> Result<Files> {
        status.begin(Stage::Files, assets.len());
        let paths: Vec<String> = assets.iter().map(path_of).collect();
        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        for path in &paths {
            *namesakes.entry(file_name(path)).or_default() += 1;
        }
        let mut fetches = Vec::new();
        for (asset, path) in assets.iter().zip(&paths) {
            let is_name_unique = namesakes.get(file_name(path)) == Some(&1);
            let place = self.shelf.find(path, &asset.key, is_name_unique);
            fetches.push(self.fetch_one(asset, place.cloned()));
        }
        let mut fetched = stream::iter(fetches).buffer_unordered(AT_ONCE);
        let mut files = Files::new();
        while let Some((key, outcome)) = fetched.next().await {
            files.insert(key, outcome?);
            status.count.reach(files.len());
        }
        Ok(files)
    }

    async fn fetch_one(&self, asset: &Asset, place: Option<Place>) -> (String, Result<Fetched>) {
        let outcome = match place {
            Some(place) => self.take_from_shelf(place).await,
            None => self.download(&asset.address).await,
        };
        (asset.key.clone(), outcome)
    }

    async fn take_from_shelf(&self, place: Place) -> Result<Fetched> {
        let shelf = self.shelf.clone();
        let bytes = match spawn_blocking(move || shelf.read(&place)).await? {
            Ok(bytes) => bytes,
            Err(cause) => return Ok(Err(cause)),
        };
        if self.mode == Mode::DryRun {
            return unless_refused(self.engine.inspect_file(bytes).await);
        }
        let actor = Actor::Person(self.person.clone());
        unless_refused(self.engine.keep_file(&actor, bytes).await)
    }

    async fn download(&self, address: &str) -> Result<Fetched> {
        let Some(host) = Url::parse(address)
            .ok()
            .map(|url| url.authority().to_owned())
        else {
            return missing("It did not come with the export, which names no host for it.");
        };
        if let Downloads::None = self.downloads {
            return missing("It did not come with the export, and no downloads were asked for.");
        }
        if let Some(earlier) = self.engine.earlier_download(self.person, address).await? {
            return Ok(Ok(earlier));
        }
        if self.mode == Mode::DryRun {
            return missing("A dry run downloads nothing.");
        }
        let start = Instant::now();
        if matches!(self.downloads, Downloads::Until(end) if end < start) {
            return missing("There was no time left to download it. Run this again to go on.");
        }
        if self.stalls.lock().get(&host) >= Some(&STALLS) {
            return missing("Its server had stopped answering. Run this again to go on.");
        }
        let outcome = unless_refused(self.engine.keep_download(self.person, address).await)?;
        let mut stalls = self.stalls.lock();
        if outcome.is_err() && start.elapsed() > STALL {
            *stalls.entry(host).or_default() += 1;
        } else {
            stalls.remove(&host);
        }
        Ok(outcome)
    }
}

type Fetched = std::result::Result<InspectedFile, String>;

fn missing(cause: &str) -> Result<Fetched> {
    Ok(Err(cause.to_owned()))
}

/// A refusal is about this file alone. Any other failure, such as a full disk, ends the run.
pub fn unless_refused(outcome: Result<InspectedFile>) -> Result<Fetched> {
    match outcome {
        Ok(file) => Ok(Ok(file)),
        Err(Error::Refused(faults)) if faults.iter().all(is_about_the_file) => {
            // Its second sentence is advice for someone who sends one file.
            let message = faults.first().map_or("", |fault| &fault.message);
            let cause = message.split_inclusive(". ").next().unwrap_or_default();
            Ok(Err(cause.trim_end().to_owned()))
        }
        Err(error) => Err(error),
    }
}

fn is_about_the_file(fault: &Fault) -> bool {
    fault.status() < 500
}

/// With its host, as a mirror of the old site has it.
fn path_of(asset: &Asset) -> String {
    match Url::parse(&asset.address) {
        Ok(url) => names::decoded(&format!("{}{}", url.authority(), url.path())),
        Err(_) => names::decoded(asset.address.trim_start_matches('/')),
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
