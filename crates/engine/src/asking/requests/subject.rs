//! What makes the subject of a request valid.

use std::sync::Arc;

use fluentcms_core::fault::clip;
use fluentcms_core::item::ItemId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};

use super::RequestSubject;
use crate::Result;
use crate::change_set::TEXT_LIMIT;
use crate::error::required_text;

const ITEMS_AT_MOST: usize = 200;
const PATH_LIMIT: usize = 300;

/// An item may be on any of `sites`, of which `latest` is the last.
pub(super) fn valid_subject(
    given: RequestSubject,
    sites: &[Arc<Snapshot>],
    latest: &Snapshot,
) -> Result<RequestSubject> {
    if given.about.len() > ITEMS_AT_MOST {
        let message = format!(
            "A request is about {ITEMS_AT_MOST} items at most. Choose fewer, or describe them."
        );
        return Err(Fault::of(Code::LimitExceeded, message).at("about").into());
    }
    let mut about = Vec::new();
    for address in &given.about {
        let item: ItemId = address.trim().parse().map_err(|it: Fault| it.at("about"))?;
        if sites.iter().all(|site| site.item(&item).is_none()) {
            let message = format!(
                "The site has no `{}`. If it is only in your draft, ask for help with that.",
                clip(address, 300)
            );
            return Err(Fault::of(Code::ArgumentInvalid, message).at("about").into());
        }
        if !about.contains(&item.to_string()) {
            about.push(item.to_string());
        }
    }
    let optional = |name, text: Option<String>, limit| {
        let text = text.filter(|text| !text.trim().is_empty());
        text.map(|it| required_text(name, &it, limit)).transpose()
    };
    let mut subject = RequestSubject {
        about,
        path: optional("path", given.path, PATH_LIMIT)?,
        locale: None,
        passage: optional("passage", given.passage, TEXT_LIMIT)?,
        finding: optional("finding", given.finding, TEXT_LIMIT)?,
    };
    if let Some(code) = given.locale.filter(|code| !code.is_empty()) {
        subject.locale = Some(latest.locales().known(&code)?.code().to_owned());
    }
    if subject.about.is_empty() && (subject.path.is_some() || subject.passage.is_some()) {
        let message = "A field or a passage is in an item. Say which item this is about.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("about").into());
    }
    Ok(subject)
}
