//! What an agent may see and do.
//!
//! Reads are scoped by giving the agent a snapshot from which everything else has been taken out.
//! Whatever is computed from it (references, diffs, blast radius, findings) then cannot show more.

mod area;
mod denials;
mod locales;
mod masks;
mod narrowing;
mod plot;
mod structure;
#[cfg(test)]
mod tests;
mod writes;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::area::Area;
pub use self::locales::LocaleLimit;
pub use self::narrowing::{in_both, is_among};
pub use self::plot::{FILES, Locator, Plot, Plots};
use crate::fault::clip;
use crate::media::MEDIA;
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

pub const DENIED: &str = Code::AgentScopeDenied.name();

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub read_only: bool,
    /// Absent for every type.
    pub types: Option<Vec<String>>,
    pub deny_fields: Vec<DeniedField>,
    pub no_schema: bool,
    pub no_delete: bool,
}

/// It holds by id and by name, so that neither a rename nor a new field of that name uncovers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeniedField {
    #[serde(rename = "type")]
    pub slug: String,
    pub id: FieldId,
    /// What it was called when it was denied, or when it was removed.
    pub name: String,
}

/// A kind of write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    Write,
    Schema,
    Delete,
}

pub fn denied(what: impl fmt::Display) -> Fault {
    let message = format!("This key may not {what}. Whoever set its scopes can widen them.");
    Fault::of(Code::AgentScopeDenied, message)
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.types {
            Some(types) if types.is_empty() => f.write_str("no types")?,
            Some(types) => write!(f, "only {}", types.join(", "))?,
            None => f.write_str("all types")?,
        }
        for field in &self.deny_fields {
            write!(f, "; not {}.{}", field.slug, field.name)?;
        }
        if self.read_only {
            f.write_str("; read only")?;
        }
        if self.no_schema {
            f.write_str("; no schema changes")?;
        }
        if self.no_delete {
            f.write_str("; no deletions")?;
        }
        Ok(())
    }
}

impl Scope {
    /// A person's.
    pub const UNLIMITED: &Self = &Self {
        read_only: false,
        types: None,
        deny_fields: Vec::new(),
        no_schema: false,
        no_delete: false,
    };

    pub fn allows(&self, power: Power) -> Result<(), Fault> {
        if self.read_only {
            return Err(denied("write"));
        }
        match power {
            Power::Schema if self.no_schema => Err(denied("change content types")),
            Power::Delete if self.no_delete => Err(denied("delete")),
            _ => Ok(()),
        }
    }

    pub fn hides_content(&self) -> bool {
        self.types.is_some() || !self.deny_fields.is_empty()
    }

    pub fn sees_type(&self, slug: &str) -> bool {
        slug == MEDIA || self.lists(slug)
    }

    fn lists(&self, slug: &str) -> bool {
        self.types
            .as_ref()
            .is_none_or(|types| types.iter().any(|listed| listed == slug))
    }

    /// Any key may read and use media. One that is limited to some types changes it only if `media`
    /// is among them.
    pub fn allows_changing_media(&self) -> Result<(), Fault> {
        if !self.lists(FILES) {
            return Err(denied("change media"));
        }
        Ok(())
    }

    pub fn allows_type(&self, slug: &str) -> Result<(), Fault> {
        if !self.sees_type(slug) {
            return Err(denied(format!("use the type `{}`", clip(slug, 80))));
        }
        Ok(())
    }

    /// A definition is replaced whole, so one who cannot see all of a type cannot change it.
    pub fn allows_revising(&self, slug: &str) -> Result<(), Fault> {
        self.allows(Power::Schema)?;
        self.allows_type(slug)?;
        if self.deny_fields.iter().any(|field| field.slug == slug) {
            return Err(denied(format!(
                "change the type `{slug}`, since some of its fields are denied to it"
            )));
        }
        Ok(())
    }

    /// A slug spells out the field that it was filled from, and is hidden with it.
    fn hides(&self, content_type: &ContentType, field: &Field) -> bool {
        let is_denied = |field: &Field| {
            let mut denials = self.deny_fields.iter();
            denials.any(|denied| denied.covers(&content_type.slug, field))
        };
        let source = field.leaf().and_then(|leaf| leaf.slug_source());
        is_denied(field)
            || source
                .and_then(|name| content_type.field(name))
                .is_some_and(is_denied)
    }

    pub fn hidden_fields<'a>(
        &'a self,
        content_type: &'a ContentType,
    ) -> impl Iterator<Item = &'a Field> {
        content_type
            .fields
            .iter()
            .filter(|field| self.hides(content_type, field))
    }

    pub fn allows_field(&self, content_type: &ContentType, name: &str) -> Result<(), Fault> {
        match content_type.field(name) {
            Some(field) if self.hides(content_type, field) => {
                Err(denied(format!("use `{}.{name}`", content_type.slug)).at(name))
            }
            _ => Ok(()),
        }
    }

    pub fn allows_link(
        &self,
        site: &Snapshot,
        slug: &str,
        field: Option<&str>,
    ) -> Result<(), Fault> {
        self.allows_type(slug)?;
        if let Some(target) = site.content_type(slug)
            && let Some(name) = field
        {
            self.allows_field(target, name)?;
        }
        Ok(())
    }
}
