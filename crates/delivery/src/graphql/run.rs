//! One operation, with its variables, on one edition of the site.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use apollo_compiler::Node;
use apollo_compiler::executable::Operation;
use apollo_compiler::request::{RequestError, coerce_variable_values};
use apollo_compiler::resolvers::Execution;
use apollo_compiler::response::JsonMap;
use apollo_compiler::validation::Valid;
use fluentcms_core::links::REPLY_BYTES;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;

use super::budget::{Budget, Effort, too_large};
use super::document::Document;
use super::errors::{Errors, with_code};
use super::limits::survey_variables;
use super::request::Asked;
use super::roots::Query;
use super::selections::Selections;
use super::values::Completer;
use crate::Source;
use crate::body::{Body, JSON, Pieces};
use crate::privileges::Privileges;
use crate::reading::{Language, Reading};

/// Of values in arguments and variables, which are copied before any budget is charged.
const QUICK_VALUES: usize = 100;

pub struct Run<S: Source> {
    document: Arc<Document>,
    operation: Node<Operation>,
    variables: Valid<JsonMap>,
    /// How many values those hold.
    variable_values: usize,
    site: Arc<Snapshot>,
    language: Language,
    now: Timestamp,
    pub privileges: Privileges<S>,
}

impl<S: Source> Run<S> {
    pub fn new(
        document: Arc<Document>,
        asked: &Asked,
        reading: &Reading<S>,
        language: Language,
    ) -> Result<Self, Errors> {
        let parsed = &document.parsed;
        let refused =
            |error: RequestError| Errors::of_query([error.to_graphql_error(&parsed.sources)]);
        let name = asked
            .operation_name
            .as_deref()
            .filter(|name| !name.is_empty());
        let operation = parsed.operations.get(name).map_err(refused)?.clone();
        let none = JsonMap::new();
        let given = asked.variables.as_ref().unwrap_or(&none);
        let variable_values = survey_variables(given)?;
        let variables = coerce_variable_values(&document.compiled.schema, &operation, given)
            .map_err(refused)?;
        let mut privileges = Privileges::of(reading);
        if !document.survey.names_reviewers {
            privileges = privileges.without_reviewers();
        }
        Ok(Self {
            document,
            operation,
            variables,
            variable_values,
            site: reading.site.clone(),
            language,
            now: reading.now(),
            privileges,
        })
    }

    /// Whether its budget bounds all of its work.
    pub fn may_be_quick(&self) -> bool {
        let survey = &self.document.survey;
        !survey.introspects && survey.values + self.variable_values <= QUICK_VALUES
    }

    pub fn execute(&self, effort: Effort) -> Result<Pieces, Fault> {
        // What an earlier try told does not bear on this one.
        self.privileges.were_lasting();
        let compiled = &*self.document.compiled;
        let budget = Budget::new(effort);
        let query = Query {
            completer: Completer {
                compiled,
                budget: &budget,
            },
            selections: Selections {
                document: &self.document.parsed,
                variables: &self.variables,
            },
            site: &self.site,
            language: &self.language,
            now: self.now,
            extras: &self.privileges,
            errors: RefCell::default(),
            is_lasting: Cell::new(true),
        };
        let executed = Execution::new(&compiled.schema, &self.document.parsed)
            .operation(&self.operation)
            .coerced_variable_values(&self.variables)
            .implementers_map(&compiled.implementers)
            .enable_schema_introspection(true)
            .execute_sync(&query);
        if let Some(fault) = budget.failure() {
            return Err(fault.clone());
        }
        let mut response = executed.map_err(|error| internal(error.message()))?;
        response.errors = response.errors.into_iter().map(with_code).collect();
        response.errors.extend(query.errors.take());
        let text = serde_json::to_string(&response).map_err(internal)?;
        if text.len() > REPLY_BYTES {
            return Err(too_large());
        }
        let mut pieces = Pieces::from(Body::new(text, JSON));
        pieces.is_lasting = query.is_lasting.get() && self.privileges.were_lasting();
        Ok(pieces)
    }
}

fn internal(cause: impl std::fmt::Display) -> Fault {
    Fault::of(
        Code::InternalError,
        format!("The query could not be run: {cause}."),
    )
}
