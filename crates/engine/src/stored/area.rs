//! The stored form of areas and plots.

use fluentcms_core::scope::{Area, Plot};
use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredArea {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    types: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    locales: Option<Vec<String>>,
}

impl From<Area> for StoredArea {
    fn from(area: Area) -> Self {
        Self {
            types: area.types,
            locales: area.locales,
        }
    }
}

impl From<StoredArea> for Area {
    fn from(stored: StoredArea) -> Self {
        Self::new(stored.types, stored.locales)
    }
}

/// For a person's row.
pub(crate) fn encode_area(area: &Area) -> Option<String> {
    let stored = StoredArea::from(area.clone());
    (!area.is_everywhere()).then(|| serde_json::json!(stored).to_string())
}

/// One that cannot be read holds nothing, until an admin sets it again.
pub(super) fn decode_area(stored: Option<&str>) -> Area {
    match stored.map(serde_json::from_str::<StoredArea>) {
        None => Area::default(),
        Some(Ok(area)) => area.into(),
        Some(Err(_)) => Area::new(Some(Vec::new()), None),
    }
}

/// A type and a locale, or null for the structure.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredPlot(Option<(String, Option<String>)>);

impl From<Plot> for StoredPlot {
    fn from(plot: Plot) -> Self {
        match plot {
            Plot::Values { slug, locale } => Self(Some((slug, locale))),
            _ => Self(None),
        }
    }
}

impl From<StoredPlot> for Plot {
    fn from(stored: StoredPlot) -> Self {
        match stored.0 {
            Some((slug, locale)) => Self::Values { slug, locale },
            None => Self::Structure,
        }
    }
}
