//! `/sitemap.xml`, as sitemaps.org defines it: one file, or an index of several.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::entry::Entry;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use parking_lot::Mutex;
use quick_xml::escape::escape;

use crate::reading::{LARGEST, Reading};
use crate::reply::{Body, Reply};
use crate::{Delivery, DeliveryResult, Parameters, Source};

/// The protocol's limits for one file, with room for its first and last lines.
const ADDRESSES: usize = 50_000;
const BYTES: usize = 50_000_000;
const XML: &str = "application/xml; charset=utf-8";

/// With the serial of its snapshot.
pub type Latest = Mutex<Option<(u64, Arc<Sitemap>)>>;

pub struct Sitemap {
    /// There is always one.
    pages: Vec<Body>,
    index: Option<Body>,
}

pub async fn sitemap<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters =
        Parameters::read_ignoring_unknown(&uri, &["page", "revision", "change_set", "at"])?;
    let page = parameters.number("page", 1..=LARGEST)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let serial = reading.site.serial();
    let latest = delivery.sitemap.lock().clone();
    let sitemap = match latest {
        Some((made_for, sitemap)) if made_for == serial => sitemap,
        _ => {
            let site = reading.site.clone();
            delivery
                .slowly(move || Ok(Arc::new(Sitemap::of(&site))))
                .await?
        }
    };
    *delivery.sitemap.lock() = Some((serial, sitemap.clone()));
    reading.answer(&headers, sitemap.file(page))
}

impl Sitemap {
    fn of(site: &Snapshot) -> Self {
        let origin = site.settings().site_url().unwrap_or(site.public_url());
        let entries = site
            .collections()
            .flat_map(|collection| collection.entries());
        let mut pages = Vec::new();
        let mut lines = String::new();
        let mut count = 0;
        for line in entries.filter_map(|entry| line_for(origin, entry)) {
            if count == ADDRESSES || lines.len() + line.len() > BYTES {
                pages.push(document("urlset", &lines));
                lines.clear();
                count = 0;
            }
            lines += &line;
            count += 1;
        }
        pages.push(document("urlset", &lines));
        let index = (pages.len() > 1).then(|| index(site.public_url(), pages.len()));
        Self { pages, index }
    }

    fn file(&self, page: Option<usize>) -> DeliveryResult<Body> {
        let found = match page {
            Some(page) => self.pages.get(page - 1),
            None => self.index.as_ref().or(self.pages.first()),
        };
        let Some(body) = found else {
            let message = format!("The sitemap ends with page {}.", self.pages.len());
            return Err(Fault::of(Code::RouteNotFound, message).at("page").into());
        };
        Ok(body.clone())
    }
}

fn line_for(origin: &str, entry: &Entry) -> Option<String> {
    let path = entry.url().filter(|_| entry.is_listed())?;
    let modified = match entry.published.provenance.published_at {
        Some(at) => format!("<lastmod>{at:.0}</lastmod>"),
        None => String::new(),
    };
    Some(format!(
        "<url><loc>{}{path}</loc>{modified}</url>\n",
        escape(origin)
    ))
}

fn index(public_url: &str, pages: usize) -> Body {
    let mut lines = String::new();
    for page in 1..=pages {
        let address = format!("{}/sitemap.xml?page={page}", escape(public_url));
        lines += &format!("<sitemap><loc>{address}</loc></sitemap>\n");
    }
    document("sitemapindex", &lines)
}

fn document(root: &str, lines: &str) -> Body {
    let text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <{root} xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{lines}</{root}>\n"
    );
    Body::new(text, XML)
}

#[cfg(test)]
mod tests {
    use fluentcms_core::entry::EntryDoc;
    use fluentcms_core::field_types::FieldTypes;
    use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
    use fluentcms_core::schema::ContentType;
    use fluentcms_core::settings;
    use serde_json::json;

    use super::*;

    fn site_with_pages(count: usize) -> Snapshot {
        let stored = json!({"definition": {"fields": []}});
        let page = ContentType::from_stored("page", stored, &FieldTypes::default());
        let mut settings = EntryDoc::default();
        settings
            .values
            .insert("types.page.url".into(), "/{key}".into());
        let mut docs = vec![
            (ItemId::Schema("page".into()), Doc::Schema(Arc::new(page))),
            (settings::item(), Doc::Entry(Arc::new(settings))),
        ];
        for number in 0..count {
            let id = EntryId::new("page", &number.to_string());
            docs.push((ItemId::Entry(id), Doc::Entry(Arc::default())));
        }
        let updates = docs
            .into_iter()
            .map(|(item, doc)| (item, Some(Published::draft(doc))));
        Snapshot::empty("https://cms.example.com").with(1, updates.collect())
    }

    #[test]
    fn past_fifty_thousand_addresses_it_is_an_index() {
        let sitemap = Sitemap::of(&site_with_pages(ADDRESSES + 1));
        let text = |page| String::from_utf8(sitemap.file(page).unwrap().bytes.to_vec()).unwrap();
        let index = text(None);
        assert_eq!(index.matches("<sitemap>").count(), 2);
        assert!(index.contains("<loc>https://cms.example.com/sitemap.xml?page=2</loc>"));
        assert_eq!(text(Some(1)).matches("<url>").count(), ADDRESSES);
        assert_eq!(text(Some(2)).matches("<url>").count(), 1);
        assert!(sitemap.file(Some(3)).is_err());
    }
}
