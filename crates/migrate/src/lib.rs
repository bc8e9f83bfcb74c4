//! Other systems' exports, turned into types, entries and files.
//!
//! A reader makes an `Export` of a file. `plan` compares that with the site and with what earlier
//! runs brought, and `run` writes the difference to ordinary sets.

mod contentful;
mod export;
mod fetch;
mod html;
mod input;
mod json;
mod marks;
mod media_folder;
mod plan;
mod report;
mod run;
mod status;
mod strapi;
mod wordpress;

use serde::Serialize;

pub use self::export::Inclusions;
pub use self::fetch::Downloads;
pub use self::input::Input;
pub use self::media_folder::{ImportedFolder, import_folder};
pub use self::report::{Cause, Counts, Report, Skipped, by_cause};
pub use self::run::{Order, migrate};
pub use self::status::{Stage, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    WordPress,
    Contentful,
    Strapi,
}

impl System {
    pub const ALL: [Self; 3] = [Self::WordPress, Self::Contentful, Self::Strapi];

    /// As it is typed, and as its marks are stored.
    pub fn word(self) -> &'static str {
        match self {
            Self::WordPress => "wordpress",
            Self::Contentful => "contentful",
            Self::Strapi => "strapi",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::WordPress => "WordPress",
            Self::Contentful => "Contentful",
            Self::Strapi => "Strapi",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        let mut all = Self::ALL.into_iter();
        all.find(|system| system.word().eq_ignore_ascii_case(word))
    }
}
