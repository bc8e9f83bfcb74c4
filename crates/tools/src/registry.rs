//! Every tool and resource of a server, in the order registered.

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};

use crate::uri_template::{capture, shape};
use crate::{Resource, ResourceProvider, Tool, ToolProvider, UriParams};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("Two tools are named `{0}`. Rename one of them.")]
    DuplicateTool(String),
    #[error("Two resources are named `{0}`. Rename one of them.")]
    DuplicateResource(String),
    #[error("Two resources answer at `{0}`. Move one of them.")]
    DuplicateUri(String),
    #[error(
        "`{0}` is not a resource URI. Write it like `scheme://path` or \
         `scheme://path/{{variable}}`."
    )]
    MalformedUri(String),
}

#[derive(Clone, Default)]
pub struct Registry {
    tools: Vec<Tool>,
    resources: Vec<Resource>,
    /// The names of the built-in tools that are newer than a plugin may be, and so give way to its
    /// own.
    yielding: Vec<String>,
}

impl Registry {
    pub fn add_tools(&mut self, provider: &dyn ToolProvider) -> Result<(), RegistryError> {
        for tool in provider.tools() {
            self.add_tool(tool)?;
        }
        Ok(())
    }

    pub(crate) fn add_yielding_tools(&mut self, provider: &dyn ToolProvider) {
        for tool in provider.tools() {
            if self.tools.iter().all(|known| known.name != tool.name) {
                self.yielding.push(tool.name.clone());
                self.tools.push(tool);
            }
        }
    }

    pub fn add_resources(&mut self, provider: &dyn ResourceProvider) -> Result<(), RegistryError> {
        for resource in provider.resources() {
            self.add_resource(resource)?;
        }
        Ok(())
    }

    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    pub fn find_tool(&self, name: &str) -> Result<&Tool, Fault> {
        if let Some(tool) = self.tools.iter().find(|tool| tool.name == name) {
            return Ok(tool);
        }
        let advice = suggest(name, self.tools.iter().map(|tool| tool.name.as_str()));
        let message = format!("There is no tool `{}`. {advice}", clip(name, 80));
        Err(Fault::of(Code::ToolNotFound, message))
    }

    /// The resource that answers at `uri`. A fixed URI wins over a template that also fits.
    pub fn find_resource(&self, uri: &str) -> Result<(&Resource, UriParams), Fault> {
        let fitting = self
            .resources
            .iter()
            .filter_map(|resource| Some((resource, capture(&resource.uri, uri)?)));
        if let Some(found) = fitting.min_by_key(|(resource, _)| resource.is_template()) {
            return Ok(found);
        }
        let known: Vec<&str> = self.resources.iter().map(|known| &*known.uri).collect();
        let message = format!(
            "There is no resource at `{}`. Use one of: {}.",
            clip(uri, 200),
            known.join(", ")
        );
        Err(Fault::of(Code::ResourceNotFound, message))
    }

    pub(crate) fn add_tool(&mut self, tool: Tool) -> Result<(), RegistryError> {
        if self.yielding.contains(&tool.name) {
            self.yielding.retain(|name| *name != tool.name);
            self.tools.retain(|built_in| built_in.name != tool.name);
        }
        if self.tools.iter().any(|known| known.name == tool.name) {
            return Err(RegistryError::DuplicateTool(tool.name));
        }
        self.tools.push(tool);
        Ok(())
    }

    pub(crate) fn add_resource(&mut self, resource: Resource) -> Result<(), RegistryError> {
        let new_shape = shape(&resource.uri);
        if new_shape.is_none() {
            return Err(RegistryError::MalformedUri(resource.uri));
        }
        let others = &self.resources;
        if others.iter().any(|other| other.name == resource.name) {
            return Err(RegistryError::DuplicateResource(resource.name));
        }
        if others.iter().any(|other| shape(&other.uri) == new_shape) {
            return Err(RegistryError::DuplicateUri(resource.uri));
        }
        self.resources.push(resource);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::Context;

    struct Shop;

    impl ToolProvider for Shop {
        fn tools(&self) -> Vec<Tool> {
            vec![Tool::read("list_prices", "", "", |_, _: Value| async {
                Ok(json!({}))
            })]
        }
    }

    impl ResourceProvider for Shop {
        fn resources(&self) -> Vec<Resource> {
            vec![
                resource("shop://prices/{sku}", "price"),
                resource("shop://prices/all", "prices"),
            ]
        }
    }

    fn resource(uri: &str, name: &str) -> Resource {
        Resource::new(uri, name, "", "text/plain", |_, params| async move {
            Ok(json!(params.get("sku")))
        })
    }

    fn shop() -> Registry {
        let mut registry = Registry::default();
        registry.add_tools(&Shop).unwrap();
        registry.add_resources(&Shop).unwrap();
        registry
    }

    #[test]
    fn duplicates_are_refused() {
        assert_eq!(
            shop().add_tools(&Shop),
            Err(RegistryError::DuplicateTool("list_prices".into()))
        );
        assert_eq!(
            shop().add_resources(&Shop),
            Err(RegistryError::DuplicateResource("price".into()))
        );
        let same_uris = resource("shop://prices/{id}", "other");
        assert_eq!(
            shop().add_resource(same_uris),
            Err(RegistryError::DuplicateUri("shop://prices/{id}".into()))
        );
    }

    #[test]
    fn an_unknown_tool_is_answered_with_the_nearest_name() {
        let expected = Fault::new(
            "tool_not_found",
            "There is no tool `list_price`. Did you mean `list_prices`?",
        );
        assert_eq!(shop().find_tool("list_price").err(), Some(expected));
    }

    #[tokio::test]
    async fn a_uri_finds_its_resource() {
        let registry = shop();
        let (price, params) = registry.find_resource("shop://prices/belt").unwrap();
        assert_eq!(
            price.read(Context::detached(), params).await,
            Ok(json!("belt"))
        );
        assert_eq!(
            registry.find_resource("shop://prices/all").unwrap().0.name,
            "prices"
        );
        assert_eq!(
            registry.find_resource("shop://stock").err().unwrap().code,
            "resource_not_found"
        );
    }
}
