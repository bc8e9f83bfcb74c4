//! The live documents, read from the database behind the product's back.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::support::*;

const LIVE: &str = "SELECT versions.item, versions.doc FROM live_items JOIN versions
    ON versions.item = live_items.item AND versions.number = live_items.version";

pub enum Rows {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Rows {
    pub async fn open(url: &str) -> Self {
        if url.starts_with("sqlite:") {
            Self::Sqlite(SqliteConnection::connect(url).await.unwrap())
        } else {
            Self::Postgres(PgConnection::connect(url).await.unwrap())
        }
    }

    pub async fn live(&mut self) -> Documents {
        let rows: sqlx::Result<Vec<(String, String)>> = match self {
            Self::Sqlite(connection) => sqlx::query_as(LIVE).fetch_all(connection).await,
            Self::Postgres(connection) => sqlx::query_as(LIVE).fetch_all(connection).await,
        };
        let mut documents = BTreeMap::new();
        for (item, document) in rows.unwrap() {
            documents.insert(item, serde_json::from_str(&document).unwrap());
        }
        Documents(documents)
    }
}

/// By item, such as `entries/page/0`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Documents(BTreeMap<String, Value>);

impl Documents {
    /// Null if the item is not live.
    pub fn get(&self, item: &str) -> &Value {
        self.0.get(item).unwrap_or(&Value::Null)
    }

    pub fn has(&self, item: &str) -> bool {
        self.0.contains_key(item)
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.under("entries/")
    }

    pub fn under(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let items = self.0.keys().map(String::as_str);
        items.filter(move |item| item.starts_with(prefix))
    }

    /// The definition of an entry's type, with its ids.
    pub fn type_of(&self, entry: &str) -> &Value {
        let slug = entry.split('/').nth(1).unwrap();
        &self.get(&format!("schema/{slug}"))["definition"]
    }

    pub fn has_rule(&self, key: &str) -> bool {
        let stored = self.get(&format!("rules/{key}"));
        !stored.is_null() && stored["retired"] != true
    }

    pub fn changed_items<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let items = self.0.keys().chain(other.0.keys()).map(String::as_str);
        items
            .filter(|item| self.get(item) != other.get(item))
            .collect()
    }
}
