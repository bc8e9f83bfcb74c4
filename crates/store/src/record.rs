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
    /// PostgreSQL's text cannot hold NUL, so neither database is given one. JSON has it escaped already.
    fn from(text: Option<&'a str>) -> Self {
        Self::Text(text.map(|text| {
            if text.contains('\0') {
                text.replace('\0', "\u{fffd}").into()
            } else {
                text.into()
            }
        }))
    }
}

macro_rules! arg_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl<'a> From<$source> for Arg<'a> {
            fn from(value: $source) -> Self {
                let convert: fn($source) -> Self = $convert;
                convert(value)
            }
        }
    )*};
}

arg_from! {
    &'a str => |text| Some(text).into(),
    &'a String => |text| Some(text.as_str()).into(),
    &'a Option<String> => |text| text.as_deref().into(),
    i64 => |number| Arg::Number(Some(number)),
    &'a i64 => |number| Arg::Number(Some(*number)),
    &'a Option<i64> => |number| Arg::Number(*number),
    &'a bool => |flag| Arg::Flag(*flag),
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
    ($(#[$about:meta])* $name:ident in $table:literal { $($(#[$doc:meta])* $column:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub struct $name { $($(#[$doc])* pub $column: $kind,)* }

        impl $crate::record::Record for $name {
            const TABLE: &str = $table;
            const COLUMNS: &[&str] = &[$(stringify!($column)),*];

            fn read(row: &$crate::record::Row, next: &mut usize) -> $crate::Result<Self> {
                Ok(Self { $($column: row.get(std::mem::replace(next, *next + 1))?,)* })
            }

            fn args(&self) -> Vec<$crate::record::Arg<'_>> {
                vec![$((&self.$column).into()),*]
            }
        }
    };
}
pub(crate) use record;
