//! Reads a person's area as an administrator writes it.

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::scope::{Area, FILES};
use fluentcms_core::{Code, Fault};

use super::scopes::given;
use crate::writer::Writer;
use crate::{Result, Role};

/// In each list, `None` leaves things as they are, and an empty one lifts the limit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AreaChoice {
    /// Slugs, and `media` for files.
    pub types: Option<Vec<String>>,
    pub locales: Option<Vec<String>>,
}

impl AreaChoice {
    pub fn new(types: Option<Vec<String>>, locales: Option<Vec<String>>) -> Self {
        Self { types, locales }
    }

    fn limits_anything(&self) -> bool {
        let mut lists = self.types.iter().chain(&self.locales);
        lists.any(|list| given(list).next().is_some())
    }
}

impl Writer {
    /// The area of someone who will have this role, and had the area `earlier`.
    pub(super) async fn chosen_area(
        &mut self,
        choice: &AreaChoice,
        role: Role,
        earlier: &Area,
    ) -> Result<Area> {
        if role == Role::Admin && choice.limits_anything() {
            let message = "An admin has no area, so that someone can always decide on any set. \
                           Choose the role reviewer or author, or no types and locales.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("role").into());
        }
        let mut area = earlier.clone();
        if let Some(slugs) = &choice.types {
            area.types = self.known_types(slugs, earlier.types.as_deref()).await?;
        }
        if let Some(codes) = &choice.locales {
            let earlier = earlier.locales.as_deref();
            area.locales = self
                .engine
                .known_locales(&mut self.tx, codes, earlier)
                .await?;
        }
        Ok(area)
    }

    /// Published or proposed. A removed type stays on a list, which must still be possible to save.
    async fn known_types(
        &mut self,
        slugs: &[String],
        earlier: Option<&[String]>,
    ) -> Result<Option<Vec<String>>> {
        let site = self.engine.catch_up(&mut self.tx).await?;
        let types = self.engine.current_types(&mut self.tx, &site, None).await?;
        let mut names: Vec<&str> = types.keys().map(|slug| &**slug).collect();
        names.push(FILES);
        let mut known = Vec::new();
        for slug in given(slugs).map(str::to_owned) {
            if !names.contains(&&*slug) && !earlier.unwrap_or_default().contains(&slug) {
                return Err(unknown_type(&slug, &names).at("types").into());
            }
            if !known.contains(&slug) {
                known.push(slug);
            }
        }
        Ok((!known.is_empty()).then_some(known))
    }
}

fn unknown_type(slug: &str, names: &[&str]) -> Fault {
    if slug == REDIRECT {
        let message = "No area holds redirects: they need a person who has none. Leave them out.";
        return Fault::of(Code::ArgumentInvalid, message);
    }
    let message = format!(
        "No published or proposed type has the slug `{}`. {}",
        clip(slug, 80),
        suggest(slug, names.iter().copied())
    );
    Fault::of(Code::ContentTypeNotFound, message)
}
