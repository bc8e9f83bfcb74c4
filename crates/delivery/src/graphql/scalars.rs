//! What a field that holds no others comes to.

use fluentcms_core::links::QUOTES;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;

pub const JSON: &str = "JSON";

pub enum Leaf<'a> {
    Scalar(&'static str),
    File,
    /// A whole entry, of one of these types.
    Entry(&'a [String]),
    /// It stands for this field of another entry, which holds scalars or files.
    Quote(&'a Field),
}

impl<'a> Leaf<'a> {
    pub fn of(site: &'a Snapshot, field: &'a Field) -> Self {
        match field.reference() {
            Some(reference) if reference.target == MEDIA => return Self::File,
            Some(reference) if reference.field.is_some() => {
                let quoted = site
                    .quoted_field(field)
                    .filter(|_| ends_in_plain_values(site, field));
                return quoted.map_or(Self::Scalar(JSON), Self::Quote);
            }
            _ => {}
        }
        if !field.targets().is_empty() {
            return Self::Entry(field.targets());
        }
        Self::Scalar(scalar(field))
    }
}

/// A quote embeds no entry, so an object or a reference in it is given as it is in REST.
fn ends_in_plain_values<'a>(site: &'a Snapshot, mut field: &'a Field) -> bool {
    for _ in 0..=QUOTES {
        match field.reference() {
            Some(reference) if reference.target == MEDIA => return true,
            Some(_) => {}
            None => return field.leaf().is_some() && field.targets().is_empty(),
        }
        let Some(next) = site.quoted_field(field) else {
            return false;
        };
        field = next.innermost();
    }
    false
}

fn scalar(field: &Field) -> &'static str {
    let schema = field
        .leaf()
        .map(|leaf| leaf.json_schema())
        .unwrap_or_default();
    match (field.type_name.as_str(), schema["type"].as_str()) {
        ("decimal", _) => "Decimal",
        ("date", _) => "Date",
        ("date_time", _) => "DateTime",
        // `Int` holds only 32 bits.
        ("number", _) | (_, Some("number" | "integer")) => "Float",
        (_, Some("string")) => "String",
        (_, Some("boolean")) => "Boolean",
        _ => JSON,
    }
}
