//! A query's text, parsed and checked against one schema.

use std::sync::Arc;

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::{Definition, OperationType};
use apollo_compiler::parser::Parser;
use apollo_compiler::response::GraphQLError;
use apollo_compiler::validation::Valid;

use super::errors::Errors;
use super::limits::{self, NESTING, Survey};
use super::schemas::Compiled;

pub struct Document {
    pub compiled: Arc<Compiled>,
    pub parsed: Valid<ExecutableDocument>,
    pub survey: Survey,
}

impl Document {
    pub fn read(compiled: Arc<Compiled>, text: &str) -> Result<Self, Errors> {
        let mut parser = Parser::new().recursion_limit(NESTING);
        let written = parser.parse_ast(text, "query");
        if parser.recursion_reached() > NESTING {
            return Err(limits::too_nested().into());
        }
        let written = written.map_err(|invalid| invalid.errors)?;
        for definition in &written.definitions {
            if let Definition::OperationDefinition(operation) = definition
                && operation.operation_type != OperationType::Query
            {
                let message = "This API only reads. Changes go through /mcp.";
                let error = GraphQLError::new(message, operation.location(), &written.sources);
                return Err(Errors::of_query([error]));
            }
        }
        let parsed = written
            .to_executable(&compiled.schema)
            .map_err(|invalid| invalid.errors)?;
        // Before validation, whose work grows with what the fragments expand to.
        let survey = limits::survey(&compiled.outline, &parsed)?;
        let parsed = parsed
            .validate(&compiled.schema)
            .map_err(|invalid| invalid.errors)?;
        Ok(Self {
            compiled,
            parsed,
            survey,
        })
    }
}
