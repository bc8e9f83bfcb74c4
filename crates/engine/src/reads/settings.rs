//! The site's settings, as a caller may see them.

use fluentcms_core::item::Version;
use fluentcms_core::settings;
use serde::Serialize;
use serde_json::Value;

use crate::View;

#[derive(Serialize)]
#[non_exhaustive]
pub struct SettingsRead {
    pub settings: Value,
    /// 0 for a site that has never had any.
    pub version: i64,
}

impl SettingsRead {
    pub(crate) fn of(version: Option<&Version>) -> Self {
        let doc = version
            .and_then(Version::entry)
            .cloned()
            .unwrap_or_default();
        Self {
            settings: settings::to_json(&doc),
            version: version.map_or(0, |version| version.number),
        }
    }
}

impl View {
    pub fn settings(&self) -> SettingsRead {
        let published = self.site.item(&settings::item());
        SettingsRead::of(published.map(|published| &published.version))
    }
}
