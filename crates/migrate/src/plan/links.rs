//! Turns the old site's addresses in Markdown into links that this one tracks.

use std::ops::Range;

use fluentcms_core::links::written_addresses;
use fluentcms_engine::LARGEST_SIDE;
use url::Url;

use super::locales::bit;
use super::targets::Presence;
use super::values::{Renderer, Spot};
use crate::export::{Destination, names, unescaped};
use crate::html::as_text;

/// By these, WordPress finds a page whatever its permalink is.
const ID_PARAMETERS: [(&str, &str); 4] = [
    ("p", "p"),
    ("page_id", "p"),
    ("attachment_id", "p"),
    ("cat", "cat"),
];

impl Renderer<'_> {
    pub(super) fn relinked(&mut self, markdown: &str, spot: &Spot) -> String {
        let mut places = written_addresses(markdown);
        places.sort_by_key(|place| place.start);
        let mut relinked = String::with_capacity(markdown.len());
        let mut done = 0;
        for place in places {
            let Some(written) = markdown.get(place.clone()).filter(|_| place.start >= done) else {
                continue;
            };
            let Some(address) = self.new_address(&unescaped(written), spot) else {
                continue;
            };
            if is_autolink(markdown, &place) && place.start > done {
                // Its words were its address, and stay what they were.
                relinked += &markdown[done..place.start - 1];
                relinked += &format!("[{}]({address})", as_text(written));
                done = place.end + 1;
            } else {
                relinked += &markdown[done..place.start];
                relinked += &address;
                done = place.end;
            }
        }
        relinked + &markdown[done..]
    }

    /// `None` leaves it as it is.
    fn new_address(&mut self, address: &str, spot: &Spot) -> Option<String> {
        let (bare, _) = address.split_once(['?', '#']).unwrap_or((address, ""));
        if let Some(name) = bare.strip_prefix("entry:") {
            let link = self.entry_link(&names::decoded(name), None, spot);
            return Some(link.unwrap_or("#".to_owned()));
        }
        if let Some(key) = bare.strip_prefix("media:") {
            return Some(self.own_file_link(&names::decoded(key), spot));
        }
        // These are a place on the same page, or a label that stands for an address.
        if address.is_empty() || address.starts_with(['#', '[', '!']) {
            return None;
        }
        let scene = self.scene;
        let homes = &scene.situation.export.homes;
        let url = homes.resolve(address, spot.permalink)?;
        let by_id = id_query(&url).filter(|_| homes.has_host_of(&url));
        let spelling = by_id.clone().unwrap_or_else(|| homes.spelling(&url));
        match scene.targets.addresses.get(&spelling) {
            Some(Destination::Entry { name, locale }) => {
                let locale = scene.settings.locales.place(locale.as_deref());
                let link = self.entry_link(name, locale, spot)?;
                Some(link + &suffix(&url, by_id.is_none()))
            }
            Some(Destination::File(key)) => self.file_link(key, &url),
            None => {
                if homes.holds(&url) || by_id.is_some() {
                    let what = format!("links to {address}, which is not in the export.");
                    self.note_link(spot, what);
                }
                None
            }
        }
    }

    /// `locale` is that of the page that the old address showed.
    fn entry_link(&mut self, name: &str, locale: Option<usize>, spot: &Spot) -> Option<String> {
        let scene = self.scene;
        let target = scene.targets.entries.get(name);
        let Some(target) = target.filter(|target| self.counts_as_there(target.presence)) else {
            self.note_link(
                spot,
                format!("links to `{name}`, which is not published here."),
            );
            return None;
        };
        // A tracked link is read in its reader's locale, so it cannot lead to another language.
        let is_translated = target.written & bit(spot.locale) != 0;
        let changes_language = is_translated && locale.is_some_and(|locale| locale != spot.locale);
        if target.has_paths_in(spot.readers) && !changes_language {
            return Some(format!("entry:{}", names::encoded(&target.id.to_string())));
        }
        let own = locale.and_then(|locale| target.paths.get(locale)?.as_ref());
        let path = own.or(target.paths.iter().flatten().next());
        if path.is_none() {
            self.note_link(
                spot,
                format!("links to `{name}`, which has no address here."),
            );
        }
        path.map(|path| names::encoded(path))
    }

    fn own_file_link(&mut self, key: &str, spot: &Spot) -> String {
        let scene = self.scene;
        let asset = scene.targets.assets.get(key);
        match asset.map(|asset| (self.use_file(asset), asset)) {
            Some((Presence::There, _)) => format!("media:{}", names::encoded(key)),
            Some((Presence::Missing | Presence::Gone, asset)) => in_markdown(&asset.address),
            _ => {
                self.note_link(
                    spot,
                    format!("has the file `{key}`, which is not published here."),
                );
                "#".to_owned()
            }
        }
    }

    fn file_link(&mut self, key: &str, url: &Url) -> Option<String> {
        let asset = *self.scene.targets.assets.get(key)?;
        if self.use_file(asset) != Presence::There {
            return None;
        }
        let mut link = format!("media:{}", names::encoded(key));
        if let Some(width) = width_of_copy(url, key) {
            link += &format!("?w={width}");
        }
        Some(link + &suffix(url, false))
    }
}

fn is_autolink(markdown: &str, place: &Range<usize>) -> bool {
    let before = markdown[..place.start].strip_suffix('<');
    let opens_address = |before: &str| before.ends_with("](") || before.trim_end().ends_with("]:");
    before.is_some_and(|before| !opens_address(before)) && markdown[place.end..].starts_with('>')
}

fn in_markdown(address: &str) -> String {
    let address = address.replace(' ', "%20").replace('\'', "%27");
    address
        .replace('(', "%28")
        .replace(')', "%29")
        .replace('|', "%7C")
}

fn id_query(url: &Url) -> Option<String> {
    url.query_pairs().find_map(|(name, id)| {
        let (_, usual) = ID_PARAMETERS.iter().find(|(known, _)| *known == name)?;
        Some(format!("?{usual}={id}"))
    })
}

fn suffix(url: &Url, keeps_query: bool) -> String {
    let query = url
        .query()
        .filter(|_| keeps_query)
        .map(|query| format!("?{query}"));
    let fragment = url.fragment().map(|fragment| format!("#{fragment}"));
    in_markdown(&(query.unwrap_or_default() + &fragment.unwrap_or_default()))
}

/// That of a smaller copy such as `tea-300x200.jpg` or `tea.jpg?w=300`. Other formats would lose
/// their motion or grow, so they are shown whole.
fn width_of_copy(url: &Url, key: &str) -> Option<u32> {
    let path = names::decoded(url.path());
    let (stem, extension) = path.rsplit_once('.')?;
    if !["jpg", "jpeg", "png"].contains(&&*extension.to_lowercase()) {
        return None;
    }
    let asked = url.query_pairs().find(|(name, _)| name == "w");
    let width = match asked {
        Some((_, width)) => width.parse().ok()?,
        None if path.ends_with(key.rsplit('/').next()?) => return None,
        None => stem.rsplit_once('-')?.1.split_once('x')?.0.parse().ok()?,
    };
    (1..=LARGEST_SIDE).contains(&width).then_some(width)
}
