//! Whether something may be named to an agent, in a request or as the occasion of a run.

use fluentcms_core::fault::top_field;
use fluentcms_core::item::ItemId;
use fluentcms_core::locale::split_path;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::Snapshot;

pub(super) fn sees_item(scope: &Scope, site: &Snapshot, item: &ItemId) -> bool {
    if !scope.hides_content() {
        return true;
    }
    if let Some(id) = item.plain_entry() {
        return scope.sees_type(&id.content_type);
    }
    if let ItemId::Schema(slug) = item {
        return scope.sees_type(slug);
    }
    site.item(item)
        .is_some_and(|live| scope.mask_version(item, &live.version, &[site]).is_some())
}

/// A place that is not known may be in any field.
pub(super) fn sees_place(
    scope: &Scope,
    site: &Snapshot,
    item: &ItemId,
    path: Option<&str>,
) -> bool {
    let slug = match item {
        ItemId::Schema(slug) => slug,
        ItemId::Entry(id) if item.plain_entry().is_some() => &id.content_type,
        _ => return !scope.hides_content(),
    };
    if scope.deny_fields.iter().all(|it| it.slug != **slug) {
        return scope.sees_type(slug);
    }
    let (Some(content_type), Some(path)) = (site.content_type(slug), path) else {
        return false;
    };
    let (path, _) = split_path(path);
    let visible = scope.visible_type(content_type);
    scope.sees_type(slug) && visible.field(top_field(&path)).is_some()
}
