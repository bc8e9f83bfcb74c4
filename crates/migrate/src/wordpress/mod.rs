//! Reads WordPress's export, WXR.

mod attachments;
mod authors;
mod body;
mod catalogue;
mod content;
mod custom_fields;
mod languages;
mod menus;
mod permalinks;
mod php;
mod posts;
mod restrictions;
mod terms;
mod wxr;
mod xml;

use fluentcms_core::Fault;
use url::Url;

use self::attachments::Library;
use self::catalogue::Catalogue;
use self::wxr::Site;
use crate::export::{Export, Field, Homes, Inclusions, Kind};
use crate::input::{Input, Shelf, Wanted};
use crate::status::Status;

const WANTED: Wanted = Wanted {
    is_text: |name| name.to_lowercase().ends_with(".xml") && !name.contains("uploads/"),
    text_bytes: 500 << 20,
};

pub fn read(
    input: &Input,
    inclusions: &Inclusions,
    status: &Status,
) -> Result<(Export, Shelf), Fault> {
    let contents = input.open(WANTED)?;
    let mut site = Site::read(contents.texts)?;
    restrictions::mark(&mut site.posts);
    let mut export = Export {
        homes: homes(&site),
        infers_types: true,
        ..Export::default()
    };
    let catalogue = Catalogue::of(&site, inclusions, &mut export);
    let mut library = Library::of(&catalogue, &mut export);
    posts::add(&catalogue, &mut library, &mut export, status);
    terms::add(&catalogue, &mut library, &mut export);
    menus::add(&catalogue, &mut export);
    library.hand_over(&mut export);
    permalinks::find_patterns(&catalogue, &mut export);
    Ok((export, contents.shelf))
}

/// Each ends in a slash, so that a relative address is taken to lie under it.
fn homes(site: &Site) -> Homes {
    let mut homes = Vec::new();
    for address in &site.homes {
        if let Ok(home) = Url::parse(&format!("{}/", address.trim_end_matches('/')))
            && matches!(home.scheme(), "http" | "https")
            && !homes.contains(&home)
        {
            homes.push(home);
        }
    }
    Homes(homes)
}

/// It is required, so that an entry exists only in the languages that it has.
fn slug_field(from: &str) -> Field {
    let from = Some(from.to_owned());
    Field {
        required: true,
        ..Field::new("slug", Kind::Slug { from })
    }
}
