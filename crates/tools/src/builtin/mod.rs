//! The tools and resources that every site has. They register exactly as a plugin's do.

mod access;
mod bulk;
mod change_sets;
mod components;
mod content_types;
mod conversation;
mod entries;
mod entry_reads;
mod excerpts;
mod facts;
mod import_summary;
mod imports;
mod lifecycle;
mod media;
mod paging;
mod requests;
mod rewritten;
mod rules;
mod schema_document;
mod set_names;
mod settings;
pub mod shapes;
mod target;
mod translations;
mod upkeep;
mod viewing;
mod views;

use fluentcms_core::field_types::FieldTypes;

pub use self::import_summary::{ImportReport, import_summary};
pub use self::paging::Paging;
pub use self::target::TargetArguments;
use crate::{Registry, RegistryError, ResourceProvider, ToolProvider};

fn tool_providers(field_types: &FieldTypes) -> Vec<Box<dyn ToolProvider>> {
    vec![
        Box::new(schema_document::SchemaDocument),
        Box::new(content_types::ContentTypes(field_types.clone())),
        Box::new(entries::Entries),
        Box::new(bulk::Bulk),
        Box::new(imports::Imports),
        Box::new(media::Media),
        Box::new(facts::Facts),
        Box::new(rules::Rules),
        Box::new(access::Access),
        Box::new(change_sets::ChangeSets),
    ]
}

/// Those that came after 0.1, when a plugin may have taken their names.
fn later_tool_providers() -> Vec<Box<dyn ToolProvider>> {
    vec![
        Box::new(lifecycle::Lifecycle),
        Box::new(components::Components),
        Box::new(settings::Settings),
        Box::new(conversation::Conversation),
        Box::new(upkeep::Upkeep),
        Box::new(translations::Translations),
        Box::new(requests::Requests),
    ]
}

fn resource_providers() -> Vec<Box<dyn ResourceProvider>> {
    vec![
        Box::new(schema_document::SchemaDocument),
        Box::new(entries::Entries),
        Box::new(rules::Rules),
    ]
}

pub fn register(registry: &mut Registry, field_types: &FieldTypes) -> Result<(), RegistryError> {
    for provider in tool_providers(field_types) {
        registry.add_tools(provider.as_ref())?;
    }
    for provider in later_tool_providers() {
        registry.add_yielding_tools(provider.as_ref());
    }
    for provider in resource_providers() {
        registry.add_resources(provider.as_ref())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conformance::{check_resources, check_tools};

    #[tokio::test]
    async fn every_provider_conforms() {
        let mut providers = tool_providers(&FieldTypes::default());
        providers.extend(later_tool_providers());
        for provider in providers {
            assert_eq!(check_tools(provider.as_ref()).await, Vec::<String>::new());
        }
        for provider in resource_providers() {
            assert_eq!(
                check_resources(provider.as_ref()).await,
                Vec::<String>::new()
            );
        }
    }
}
