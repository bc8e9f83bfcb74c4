//! The fields of `Query`. Each finds and renders its entries as REST does.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::sync::Arc;

use apollo_compiler::executable::Field;
use apollo_compiler::resolvers::{FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::{GraphQLError, JsonValue, ResponseDataPathSegment};
use fluentcms_core::entry::Entry;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::links::{Extras, Resolver};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::budget::{Effort, too_large};
use super::errors::error_of;
use super::filters::as_planned;
use super::outline::{QUERY, Root};
use super::selections::Selections;
use super::values::Completer;
use crate::DeliveryResult;
use crate::parameters::out_of_range;
use crate::reading::{LARGEST, Language, collection};
use crate::resolve::{AtPath, at_path};
use crate::selection::{HIGHEST_LIMIT, LIMIT, Selection};

pub struct Query<'a> {
    pub completer: Completer<'a>,
    pub selections: Selections<'a>,
    pub site: &'a Arc<Snapshot>,
    /// The address's, which a field's arguments override.
    pub language: &'a Language,
    pub now: Timestamp,
    pub extras: &'a dyn Extras,
    /// Kept here, since the library's own errors for a field have no code.
    pub errors: RefCell<Vec<GraphQLError>>,
    pub is_lasting: Cell<bool>,
}

impl ObjectValue for Query<'_> {
    fn type_name(&self) -> &str {
        QUERY
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        let budget = self.completer.budget;
        if budget.failure().is_some() {
            return Ok(ResolvedValue::SkipForPartialExecution);
        }
        let found = match self.completer.compiled.outline.roots.get(info.field_name()) {
            Some(Root::Revision) => return Ok(ResolvedValue::leaf(self.site.revision)),
            Some(Root::One(slug)) => self.one(slug, info),
            Some(Root::List(slug)) => self.list(slug, info),
            Some(Root::Resolve) => self.resolve(info),
            None => return Err(self.unknown_field_error(info)),
        };
        match found {
            Ok(Some(object)) => return Ok(self.completer.own(info, object)),
            Ok(None) => {}
            Err(faults) => self.report(info, faults),
        }
        Ok(ResolvedValue::null())
    }
}

impl Query<'_> {
    fn one(&self, slug: &str, info: &ResolveInfo) -> DeliveryResult<Option<Value>> {
        let site = self.language(info).apply(self.site)?;
        let entry = match text(info, "key") {
            Some(key) => site.known_entry(slug, key).ok(),
            None => site.entries_of(collection(&site, slug)?).next(),
        };
        let entries = Vec::from_iter(entry.cloned());
        Ok(self
            .rendered(&site, &entries, info.field_selections())?
            .pop())
    }

    fn list(&self, slug: &str, info: &ResolveInfo) -> DeliveryResult<Option<Value>> {
        let site = self.language(info).apply(self.site)?;
        let selection = Selection {
            slug: slug.to_owned(),
            filter: argument(info, "filter")
                .and_then(as_planned)
                .unwrap_or_default(),
            sort: text(info, "sort").unwrap_or_default().to_owned(),
            cursor: text(info, "cursor")
                .filter(|cursor| !cursor.is_empty())
                .map(str::to_owned),
            offset: number(info, "offset", 0..=LARGEST)?,
            limit: number(info, "limit", 1..=HIGHEST_LIMIT)?.unwrap_or(LIMIT),
            now: self.now,
        };
        let budget = self.completer.budget;
        let selected = match budget.effort {
            Effort::Quick => selection.quickly(&site)?,
            Effort::Any => Some(selection.at_any_cost(&site)?),
        };
        let Some(selected) = selected else {
            budget.exhaust();
            return Ok(None);
        };
        self.is_lasting
            .set(self.is_lasting.get() && selected.is_lasting);
        let items = self
            .selections
            .named_inside(info.field_selections(), "items");
        let mut page = json!({"total": selected.total, "nextCursor": selected.next_cursor});
        page["items"] = self.rendered(&site, &selected.entries, &items)?.into();
        Ok(Some(page))
    }

    fn resolve(&self, info: &ResolveInfo) -> DeliveryResult<Option<Value>> {
        let language = self.language(info);
        let site = language.apply(self.site)?;
        let path = text(info, "path").unwrap_or_default();
        let page = match at_path(&site, path, &language) {
            None => return Ok(None),
            Some(AtPath::Redirect(reply)) => return Ok(Some(reply)),
            Some(AtPath::Page(page)) => page,
        };
        let selected = self
            .selections
            .named_inside(info.field_selections(), "entry");
        let mut entry = self.rendered(&page.site, &[page.entry], &selected)?;
        let mut reply = page.locales;
        reply.insert("entry".to_owned(), entry.pop().into());
        Ok(Some(reply.into()))
    }

    /// With what `fields` select of them. If nothing does, there are none.
    fn rendered(
        &self,
        site: &Snapshot,
        entries: &[Arc<Entry>],
        fields: &[&Field],
    ) -> Result<Vec<Value>, Fault> {
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        let budget = self.completer.budget;
        let part = self.selections.part(fields);
        let mut resolver = Resolver::new(site)
            .with(self.extras)
            .within(budget.entry_bytes.get());
        let rendered = entries.iter().map(|entry| {
            checkpoint();
            resolver.portion(entry, 0, &part)
        });
        let rendered: Result<Vec<Value>, Fault> = rendered.collect();
        budget.entry_bytes.set(resolver.bytes_left());
        if rendered
            .as_ref()
            .is_err_and(|fault| fault.is(Code::LimitExceeded))
        {
            budget.exhaust();
            return Err(too_large());
        }
        rendered
    }

    fn language(&self, info: &ResolveInfo) -> Language {
        let code = text(info, "locale").filter(|code| !code.is_empty());
        let falls_back = argument(info, "fallback").and_then(JsonValue::as_bool);
        Language {
            code: code
                .map(str::to_owned)
                .or_else(|| self.language.code.clone()),
            falls_back: falls_back.unwrap_or(self.language.falls_back),
        }
    }

    fn report(&self, info: &ResolveInfo, faults: Vec<Fault>) {
        let Some(field) = info.field_selections().first() else {
            return;
        };
        let location = field
            .name
            .location()
            .and_then(|span| span.line_column(&info.document().sources));
        for fault in faults {
            self.errors.borrow_mut().push(GraphQLError {
                locations: Vec::from_iter(location),
                path: vec![ResponseDataPathSegment::Field(field.response_key().clone())],
                ..error_of(fault)
            });
        }
    }
}

fn argument<'a>(info: &ResolveInfo<'a>, name: &str) -> Option<&'a JsonValue> {
    info.arguments().get(name)
}

fn text<'a>(info: &ResolveInfo<'a>, name: &str) -> Option<&'a str> {
    argument(info, name)?.as_str()
}

fn number(
    info: &ResolveInfo,
    name: &str,
    range: RangeInclusive<usize>,
) -> Result<Option<usize>, Fault> {
    let Some(given) = argument(info, name).and_then(JsonValue::as_i64) else {
        return Ok(None);
    };
    match usize::try_from(given) {
        Ok(number) if range.contains(&number) => Ok(Some(number)),
        _ => Err(out_of_range(name, range)),
    }
}
