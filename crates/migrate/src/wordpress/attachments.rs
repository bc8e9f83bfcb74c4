//! The media library, and the uploads that only a body names.

use std::collections::HashMap;

use fluentcms_core::links::written_addresses;
use url::Url;

use super::catalogue::Catalogue;
use super::wxr::Post;
use crate::export::names::{self, Names};
use crate::export::{Asset, Audience, Destination, Export, Homes, Redirect, Rendition, unescaped};
use crate::html;
use crate::report::Cause;

const UPLOADS: &str = "/uploads/";
/// Under the uploads, these hold what a shop sells or what visitors sent with a form.
const GUARDED_FOLDERS: [&str; 5] = [
    "woocommerce_uploads",
    "edd",
    "dlm_uploads",
    "gravity_forms",
    "wpforms",
];

pub struct Library<'a> {
    assets: Vec<Asset>,
    homes: Homes,
    keys: Names,
    /// Each asset's place, by an attachment's id and by the spelling of an address.
    by_id: HashMap<&'a str, usize>,
    by_address: HashMap<String, usize>,
    /// By the id of the post that they were uploaded to, in a gallery's order.
    pub attached: HashMap<&'a str, Vec<&'a Post>>,
}

impl<'a> Library<'a> {
    pub fn of(catalogue: &Catalogue<'a>, export: &mut Export) -> Self {
        let mut library = Self {
            assets: Vec::new(),
            homes: export.homes.clone(),
            keys: Names::of_keys(),
            by_id: HashMap::new(),
            by_address: HashMap::new(),
            attached: HashMap::new(),
        };
        let posts = catalogue.site.posts.iter();
        let mut attachments: Vec<&Post> = posts.filter(|post| post.kind == "attachment").collect();
        attachments.sort_by_key(|post| post.number());
        for post in attachments {
            library.add_attachment(post, catalogue, export);
        }
        for attached in library.attached.values_mut() {
            attached.sort_by_key(|post| post.order);
        }
        library
    }

    fn add_attachment(&mut self, post: &'a Post, catalogue: &Catalogue<'a>, export: &mut Export) {
        let address = [&post.attachment_url, &post.guid]
            .into_iter()
            .find(|one| !one.is_empty());
        let url = address.and_then(|address| self.homes.resolve(address, None));
        let Some(url) = url.filter(|url| url.path().len() > 1 && post.status != "trash") else {
            let message = "It is in the trash, or has no address.";
            export.skip(
                &format!("attachment {}", post.id),
                Cause::NotContent,
                message,
            );
            return;
        };
        let parent = catalogue.by_id.get(&*post.parent);
        let place = self.place_of(&url);
        let is_public = post.status != "private"
            && !is_guarded(&self.assets[place].key)
            && parent
                .is_none_or(|parent| parent.is_public() && catalogue.post(&parent.id).is_some());
        self.by_id.insert(&post.id, place);
        self.attached.entry(&post.parent).or_default().push(post);
        // WordPress serves a large picture scaled down, and makes its copies under the first name.
        if let Some((stem, extension)) = url.as_str().rsplit_once("-scaled.")
            && let Ok(original) = Url::parse(&format!("{stem}.{extension}"))
        {
            self.add_alias(&original, place);
        }
        let asset = &mut self.assets[place];
        if is_public {
            asset.audience = Audience::Public;
        }
        asset.aliases.push(format!("?p={}", post.id));
        let language = catalogue.languages.of_post(post).unwrap_or(0);
        add_texts(asset, post, catalogue.languages.locale(language), export);

        let Some(page) = catalogue.path_of(post) else {
            if is_public && !post.link.is_empty() {
                let message = format!(
                    "Its page was at {}, and no redirect can start from a query.",
                    post.link
                );
                export.skip(&asset.name(), Cause::AddressChanged, message);
            }
            return;
        };
        asset.aliases.push(names::encoded(&page));
        if is_public && page != names::decoded(url.path()) {
            let to = match catalogue.post(&post.parent) {
                Some((group, language)) => Destination::Entry {
                    name: group.name(),
                    locale: catalogue.languages.locale(language).map(str::to_owned),
                },
                None => Destination::File(asset.key.clone()),
            };
            export.redirects.push(Redirect { from: page, to });
        }
    }

    /// Translations of an attachment share one file.
    fn place_of(&mut self, url: &Url) -> usize {
        let spelling = self.homes.spelling(url);
        if let Some(place) = self.by_address.get(&spelling) {
            return *place;
        }
        let path = names::decoded(url.path());
        let own = path.split_once(UPLOADS).map_or(&*path, |(_, own)| own);
        // A product's cover lies beside what is sold.
        let audience = if is_guarded(own) && !is_picture(own) {
            Audience::Unpublished
        } else {
            Audience::WhereUsed
        };
        self.by_address.insert(spelling, self.assets.len());
        self.assets.push(Asset {
            key: self.keys.take(&names::key(own.trim_start_matches('/'))),
            address: url.to_string(),
            aliases: Vec::new(),
            audience,
            renditions: Vec::new(),
        });
        self.assets.len() - 1
    }

    fn add_alias(&mut self, url: &Url, place: usize) {
        self.by_address
            .entry(self.homes.spelling(url))
            .or_insert(place);
        self.assets[place].aliases.push(url.to_string());
    }

    pub fn hand_over(self, export: &mut Export) {
        for asset in &self.assets {
            if asset.audience == Audience::Unpublished {
                let message = "Its folder is for what a shop sells, or what visitors sent.";
                export.skip(&asset.name(), Cause::HeldBack, message);
            }
        }
        export.assets = self.assets;
    }

    pub fn with_id(&self, id: &str) -> Option<&Asset> {
        self.assets.get(*self.by_id.get(id)?)
    }

    /// Learns the addresses of smaller copies, and of uploads that the library lacks.
    pub fn note_uses(&mut self, markdown: &str, page: Option<&str>) {
        for place in written_addresses(markdown) {
            let written = markdown.get(place).unwrap_or_default();
            let Some(url) = self.homes.resolve(&unescaped(written), page) else {
                continue;
            };
            if self.by_address.contains_key(&self.homes.spelling(&url)) {
                continue;
            }
            let mut served = without_proxy(&url);
            served.set_query(None);
            served.set_fragment(None);
            let original = without_size(&served);
            let known = [Some(&served), original.as_ref()].into_iter().flatten();
            let mut known = known.filter_map(|url| self.by_address.get(&self.homes.spelling(url)));
            let place = match known.next() {
                Some(place) => *place,
                None if self.is_upload(&served) => self.place_of(&served),
                None => continue,
            };
            self.add_alias(&url, place);
        }
    }

    fn is_upload(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let mut hosts = self.homes.0.iter().filter_map(Url::host_str);
        let is_hosted = hosts.any(|home| {
            host == home.replace(".wordpress.com", ".files.wordpress.com") && host != home
        });
        let is_own = self.homes.has_host_of(url) && url.path().contains(UPLOADS);
        (is_own || is_hosted) && !url.path().ends_with('/')
    }
}

fn is_guarded(key: &str) -> bool {
    let (folder, _) = key.split_once('/').unwrap_or_default();
    GUARDED_FOLDERS.contains(&folder)
}

fn is_picture(key: &str) -> bool {
    let (_, extension) = key.rsplit_once('.').unwrap_or_default();
    ["jpg", "jpeg", "png", "gif", "webp"].contains(&&*extension.to_lowercase())
}

fn add_texts(asset: &mut Asset, post: &Post, locale: Option<&str>, export: &mut Export) {
    let mut texts = Rendition::in_locale(locale);
    texts.put("alt", html::to_text(post.meta("_wp_attachment_image_alt")));
    let caption = html::to_text(&post.excerpt);
    let description = html::to_text(&post.content);
    if !caption.is_empty() && !description.is_empty() && caption != description {
        let message = format!("A file has no description, and this one's was: {description}");
        export.skip(&asset.name(), Cause::FieldDropped, message);
    }
    texts.put(
        "caption",
        if caption.is_empty() {
            description
        } else {
            caption
        },
    );
    if asset
        .renditions
        .iter()
        .all(|other| other.locale != texts.locale)
    {
        asset.renditions.push(texts);
    }
}

/// Jetpack serves `HOST/PATH` as `i0.wp.com/HOST/PATH`.
fn without_proxy(url: &Url) -> Url {
    let is_proxy = url
        .host_str()
        .is_some_and(|host| host.starts_with('i') && host.ends_with(".wp.com"));
    let behind = is_proxy.then(|| Url::parse(&format!("https:/{}", url.path())).ok());
    behind.flatten().unwrap_or_else(|| url.clone())
}

/// `tea.jpg` for `tea-300x200.jpg`.
fn without_size(url: &Url) -> Option<Url> {
    let (stem, extension) = url.path().rsplit_once('.')?;
    let (stem, size) = stem.rsplit_once('-')?;
    let (width, height) = size.split_once('x')?;
    width.parse::<u32>().and(height.parse::<u32>()).ok()?;
    url.join(&format!("{stem}.{extension}")).ok()
}
