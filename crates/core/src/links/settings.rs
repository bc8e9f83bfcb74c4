//! Holds a type's `reference` fields to the types and fields that their settings name.

use super::quotable;
use crate::schema::{ContentType, Field};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

pub(crate) fn setting_faults(content_type: &ContentType, site: &Snapshot) -> Vec<Fault> {
    let mut faults = Vec::new();
    for field in &content_type.fields {
        add_setting_faults(field, &field.name, site, &mut faults);
    }
    faults
}

fn add_setting_faults(field: &Field, path: &str, site: &Snapshot, faults: &mut Vec<Fault>) {
    let item = field.innermost();
    for target in item.targets() {
        if let Some(cause) = broken_setting(item, target, site) {
            let message = format!("The field `{path}` refers to `{target}`, but {cause}.");
            faults.push(Fault::of(Code::ReferenceBroken, message).at(format!("fields.{path}")));
        }
    }
    for child in field.children() {
        add_setting_faults(child, &format!("{path}.{}", child.name), site, faults);
    }
}

fn broken_setting(field: &Field, target: &str, site: &Snapshot) -> Option<String> {
    let Some(target) = site.content_type(target) else {
        let cause =
            "there would be no such type. Create or keep it in this set, or change `target`";
        return Some(cause.to_owned());
    };
    quotable(target, field.reference()?.field.as_ref()?).err()
}
