//! An entry as the public reads it.

use serde_json::{Map, Value, json};

use crate::entry::Entry;

pub fn delivered(entry: &Entry) -> Value {
    let public = entry.content_type.fields.iter().filter(|field| !field.private);
    let values: Map<String, Value> = public
        .clone()
        .filter_map(|field| {
            let value = entry.values.get(&field.name)?;
            Some((field.name.clone(), field.map(value, &|field| !field.private, &mut |_, value| Some(value.clone()))?))
        })
        .collect();
    let provenance = &entry.published.provenance;
    let human_reviewed = public.into_iter().all(|field| !provenance.unreviewed.contains(&field.id));
    json!({
        "type": entry.id.content_type,
        "key": entry.id.key,
        "version": entry.version(),
        "values": values,
        "provenance": {
            "ai_involved": provenance.ai_involved,
            "human_reviewed": human_reviewed,
            "published_at": provenance.published_at,
        },
    })
}
