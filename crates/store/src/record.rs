//! Rows and arguments in a form that suits both databases.

use std::borrow::Cow;

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type};

use crate::Result;

#[derive(Clone)]
pub(crate) enum Arg<'a> {
    Text(Option<Cow<'a, str>>),
    Number(Option<i64>),
    Flag(bool),
}

impl Arg<'_> {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            _ => 8,
        }
    }
}

impl<'a> From<Option<&'a str>> for Arg<'a> {
    fn from(text: Option<&'a str>) -> Self {
        Self::Text(text.map(without_nul))
    }
}

impl<'a> From<&'a str> for Arg<'a> {
    fn from(text: &'a str) -> Self {
        Some(text).into()
    }
}

impl<'a> From<&'a String> for Arg<'a> {
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl<'a> From<&'a Option<String>> for Arg<'a> {
    fn from(text: &'a Option<String>) -> Self {
        text.as_deref().into()
    }
}

impl From<i64> for Arg<'_> {
    fn from(number: i64) -> Self {
        Self::Number(Some(number))
    }
}

impl From<&i64> for Arg<'_> {
    fn from(number: &i64) -> Self {
        Self::Number(Some(*number))
    }
}

impl From<&Option<i64>> for Arg<'_> {
    fn from(number: &Option<i64>) -> Self {
        Self::Number(*number)
    }
}

impl From<&bool> for Arg<'_> {
    fn from(flag: &bool) -> Self {
        Self::Flag(*flag)
    }
}

/// PostgreSQL's text cannot hold NUL, so neither database is given one. JSON has it escaped
/// already.
fn without_nul(text: &str) -> Cow<'_, str> {
    if text.contains('\0') {
        text.replace('\0', "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// Joins the conditions that have a value, each with it in place of its `?`.
pub(crate) fn given_conditions<'a>(
    conditions: &[(&str, Option<&'a str>)],
) -> (String, Vec<Arg<'a>>) {
    let mut sql = String::new();
    let mut args = Vec::new();
    for (condition, value) in conditions {
        if let Some(value) = value {
            args.push(Arg::from(*value));
            let placeholder = format!("${}", args.len() + 1);
            sql += &format!(" AND {}", condition.replace('?', &placeholder));
        }
    }
    (sql, args)
}

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub fn get<T>(&self, index: usize) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite>
            + for<'r> Decode<'r, Postgres>
            + Type<Sqlite>
            + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(index)?,
            Self::Postgres(row) => row.try_get(index)?,
        })
    }
}

/// A struct whose fields are a table's columns, less `site_id`.
pub(crate) trait Record: Sized {
    const TABLE: &str;
    const COLUMNS: &[&str];
    /// Reads the columns that start at `*next`, and moves it past them.
    fn read(row: &Row, next: &mut usize) -> Result<Self>;
    fn args(&self) -> Vec<Arg<'_>>;

    /// The column list of a `SELECT`, each qualified with the table's name.
    fn columns() -> String {
        Self::COLUMNS
            .iter()
            .map(|column| format!("{}.{column}", Self::TABLE))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

macro_rules! record {
    (
        $(#[$about:meta])*
        $name:ident in $table:literal { $($(#[$doc:meta])* $column:ident: $kind:ty,)* }
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub struct $name { $($(#[$doc])* pub $column: $kind,)* }

        impl $crate::record::Record for $name {
            const TABLE: &str = $table;
            const COLUMNS: &[&str] = &[$(stringify!($column)),*];

            fn read(row: &$crate::record::Row, next: &mut usize) -> $crate::Result<Self> {
                $(
                    let $column = row.get(*next)?;
                    *next += 1;
                )*
                Ok(Self { $($column,)* })
            }

            fn args(&self) -> Vec<$crate::record::Arg<'_>> {
                vec![$((&self.$column).into()),*]
            }
        }
    };
}
pub(crate) use record;
