//! Writes exports as WordPress does, of a made-up tea blog.

pub const HOME: &str = "https://tea.example";

#[derive(Clone)]
pub struct Item {
    elements: Vec<(&'static str, String)>,
    more: String,
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}><![CDATA[{text}]]></{name}>\n")
}

pub fn item(kind: &str, id: u32, slug: &str) -> Item {
    let empty = Item {
        elements: Vec::new(),
        more: String::new(),
    };
    empty
        .with("title", &format!("About {slug}"))
        .at(&format!("/{slug}/"))
        .with("guid", &format!("{HOME}/?p={id}"))
        .with("dc:creator", "demo")
        .with("wp:post_id", &id.to_string())
        .with("wp:post_date_gmt", "2030-01-31 09:00:00")
        .with("wp:post_name", slug)
        .with("wp:status", "publish")
        .with("wp:post_type", kind)
}

pub fn post(id: u32, slug: &str) -> Item {
    item("post", id, slug)
}

pub fn attachment(id: u32, url: &str) -> Item {
    let own = item("attachment", id, &format!("file-{id}"));
    own.with("wp:status", "inherit")
        .with("wp:attachment_url", url)
}

impl Item {
    pub fn with(mut self, name: &'static str, text: &str) -> Self {
        self.elements.retain(|(own, _)| *own != name);
        self.elements.push((name, text.to_owned()));
        self
    }

    pub fn at(self, path: &str) -> Self {
        self.with("link", &format!("{HOME}{path}"))
    }

    pub fn body(self, html: &str) -> Self {
        self.with("content:encoded", html)
    }

    pub fn status(self, status: &str) -> Self {
        self.with("wp:status", status)
    }

    pub fn under(self, parent: u32) -> Self {
        self.with("wp:post_parent", &parent.to_string())
    }

    pub fn term(self, taxonomy: &str, slug: &str) -> Self {
        self.and(&format!(
            r#"<category domain="{taxonomy}" nicename="{slug}">{slug}</category>"#
        ))
    }

    pub fn meta(self, key: &str, value: &str) -> Self {
        let meta = element("wp:meta_key", key) + &element("wp:meta_value", value);
        self.and(&format!("<wp:postmeta>{meta}</wp:postmeta>"))
    }

    pub fn and(mut self, xml: &str) -> Self {
        self.more += xml;
        self
    }
}

pub fn term(id: u32, taxonomy: &str, slug: &str, parent: &str, description: &str) -> String {
    let elements = [
        element("wp:term_id", &id.to_string()),
        element("wp:term_taxonomy", taxonomy),
        element("wp:term_slug", slug),
        element("wp:term_parent", parent),
        element("wp:term_name", &slug.to_uppercase()),
        element("wp:term_description", description),
    ];
    format!("<wp:term>{}</wp:term>\n", elements.concat())
}

pub fn export(terms: &[String], items: &[Item]) -> String {
    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
  xmlns:content="http://purl.org/rss/1.0/modules/content/"
  xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
<link>{HOME}</link>
<language>en-GB</language>
<wp:wxr_version>1.2</wp:wxr_version>
<wp:author><wp:author_login>demo</wp:author_login>
<wp:author_email>account@mail.example</wp:author_email>
<wp:author_display_name>Demo Writer</wp:author_display_name></wp:author>
{}"#,
        terms.concat()
    );
    for item in items {
        xml += "<item>\n";
        for (name, text) in &item.elements {
            xml += &element(name, text);
        }
        xml += &item.more;
        xml += "</item>\n";
    }
    xml + "</channel>\n</rss>\n"
}
