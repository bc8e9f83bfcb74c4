//! The steps that are calls to tools. Each notes what it asked for, if the call is accepted.

use fluentcms::core::component::{self, Component};
use fluentcms::core::snapshot::Snapshot;

use super::content::{
    FILES, KEYS, OTHER_SITE, PATTERNS, TYPES, component_fields, definition, item, parts,
};
use super::driver::Driver;
use super::intent::Intent;
use super::steps::{Edit, Goal, Kind, Link, Links, Pick, Write};
use crate::support::*;

/// One author, with the site as their set would leave it.
struct Writer<'d, 'a> {
    driver: &'d mut Driver<'a>,
    author: usize,
    site: &'d Snapshot,
}

impl Driver<'_> {
    async fn call(&self, author: usize, tool: &str, arguments: Value) -> bool {
        let set = &self.sets[author];
        let arguments = merged(arguments, json!({"change_set_id": set.id}));
        let Err(error) = self.tools.call(&set.agent, tool, arguments).await else {
            return true;
        };
        assert!(!error.has_code("internal_error"), "{tool} failed");
        let code = &error.errors[0].code;
        self.tally.count(&format!("refused: {tool}, {code}"));
        false
    }

    pub async fn write_first_content(&mut self) {
        let seo = json!({"name": "seo", "fields": component_fields()});
        assert!(self.call(0, "propose_component", seo).await);
        for (slug, pattern) in TYPES.iter().zip(PATTERNS) {
            let arguments = json!({"name": slug, "slug": slug, "definition": definition()});
            assert!(self.call(0, "create_content_type", arguments).await);
            self.write(0, Write::Pattern(slug, Some(pattern))).await;
        }
        let links = vec![Link::Entry("article", Pick(0)), Link::Media(Pick(0))];
        let writes = [
            Write::Upload(Pick(0)),
            Write::Upload(Pick(1)),
            Write::Upload(Pick(2)),
            Write::Create(Pick(0), "leaf", Edit::Body(vec![Link::Plain(Pick(1))])),
            Write::Create(Pick(0), "pot", Edit::Body(links)),
            Write::Create(Pick(0), "cup", Edit::Seo(Pick(1), Pick(0))),
            Write::Create(Pick(3), "tin", Edit::References(Pick(1), vec![Pick(0)])),
            Write::Create(Pick(3), "thé", Edit::Body(Vec::new())),
        ];
        for write in writes {
            self.write(0, write).await;
        }
        let values = json!({"from": "/old", "to": "/blog/cup"});
        let redirect = json!({"type": "_redirect", "key": "r", "values": values});
        assert!(self.call(0, "create_entry", redirect).await);
        // It is the same in every run, so it must not count as covering anything.
        self.sets[0].intent.steps.clear();
    }

    pub async fn write(&mut self, author: usize, write: Write) {
        let review = self.review(&self.sets[author].id).await;
        let [_, site] = review.sites();
        self.serial += 1;
        let mut writer = Writer {
            driver: self,
            author,
            site,
        };
        let step = match write {
            Write::Create(place, slug, edit) => writer.create(place, slug, edit).await,
            Write::Update(entry, edit) => writer.update(entry, edit).await,
            Write::Upload(key) => writer.upload(key).await,
            Write::Pattern(slug, pattern) => writer.set_pattern(slug, pattern).await,
            Write::Move(kind, from, to) => writer.move_item(kind, from, to).await,
            Write::Delete(kind, one, links) => writer.delete(kind, one, links).await,
            Write::Restore(one, version) => writer.restore(one, version).await,
            Write::Redirect(key, from, goal) => writer.redirect(key, from, goal).await,
            Write::Rename(place) => writer.rename(place).await,
        };
        self.sets[author].intent.steps.extend(step);
    }
}

impl Kind {
    fn slugs(self) -> &'static [&'static str] {
        match self {
            Self::Entry => TYPES,
            Self::File => &["_media"],
            Self::Redirect => &["_redirect"],
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Entry => "an entry",
            Self::File => "a file",
            Self::Redirect => "a redirect",
        }
    }
}

fn address(item: &str) -> Value {
    let (slug, key) = parts(item);
    json!({"type": slug, "key": key})
}

/// Each step gives its name in the tally, or nothing if it was refused or had nothing to choose.
impl Writer<'_, '_> {
    async fn call(&mut self, tool: &str, arguments: Value) -> Option<&mut Intent> {
        let is_accepted = self.driver.call(self.author, tool, arguments).await;
        is_accepted.then_some(&mut self.driver.sets[self.author].intent)
    }

    fn version(&self, item: &str) -> Option<i64> {
        let published = self.site.item(&item.parse().unwrap())?;
        Some(published.version.number)
    }

    fn items(&self, slugs: &[&str]) -> Vec<String> {
        let mut items = Vec::new();
        for slug in slugs {
            let entries = self.site.collection(slug).unwrap().entries();
            items.extend(entries.map(|entry| item(slug, &entry.id.key)));
        }
        items
    }

    /// Often what the set has just touched, since steps that build on each other go wrong most.
    fn choose(&self, items: &[String], pick: Pick) -> Option<String> {
        let latest = &self.driver.sets[self.author].intent.latest;
        if pick.0 >= 30 && items.contains(latest) {
            return Some(latest.clone());
        }
        pick.of(items)
    }

    fn free_items(&self, slug: &str) -> Vec<String> {
        let keys = if slug == "_media" { FILES } else { KEYS };
        let items = keys.iter().map(|key| item(slug, key));
        items.filter(|item| self.version(item).is_none()).collect()
    }

    fn key(&self, slug: &str, pick: Pick) -> Option<String> {
        Some(parts(&pick.of(&self.items(&[slug]))?).1.to_owned())
    }

    /// The value of a reference with several targets.
    fn any_entry(&self, pick: Pick) -> Option<String> {
        Some(pick.of(&self.items(TYPES))?.replace("entries/", ""))
    }

    fn seo(&self) -> Component {
        let published = self.site.item(&component::item("seo")).unwrap();
        Component::of("seo", &published.version).unwrap()
    }

    fn markdown(&self, link: Link) -> Option<String> {
        Some(match link {
            Link::Entry(slug, pick) => {
                let fragment = ["", "#top"][pick.0 % 2];
                format!("[See](entry:{slug}/{}{fragment})", self.key(slug, pick)?)
            }
            Link::Media(pick) => {
                let query = ["", "?w=40"][pick.0 % 2];
                format!("![Look](media:{}{query})", self.key("_media", pick)?)
            }
            Link::Plain(pick) => format!("![Look](/media/{})", self.key("_media", pick)?),
        })
    }

    fn values(&self, edit: Edit) -> (Value, &'static str) {
        let words = format!("Text {}", self.driver.serial);
        match edit {
            Edit::Slug(slug) => (json!({"slug": slug}), "a slug"),
            Edit::Body(links) => {
                let mut lines = vec![words];
                lines.extend(links.into_iter().filter_map(|link| self.markdown(link)));
                (json!({"body": lines.join("\n\n")}), "prose")
            }
            Edit::References(next, picks) => {
                let related = picks.into_iter().filter_map(|pick| self.any_entry(pick));
                let related: Vec<String> = related.collect();
                let values = json!({"next": self.key("article", next), "related": related});
                (values, "references")
            }
            Edit::Seo(canonical, image) => {
                let names = self.seo().fields.pluck("name");
                let seo = json!({
                    names[0].text(): words,
                    names[1].text(): self.any_entry(canonical),
                    names[2].text(): self.key("_media", image),
                });
                (json!({"seo": seo}), "a component's values")
            }
        }
    }

    async fn create(&mut self, place: Pick, slug: &str, edit: Edit) -> Option<String> {
        let free = [self.free_items("article"), self.free_items("page")];
        let item = place.of(&free[place.0 % 5 / 3])?;
        let own = json!({"mark": format!("Mark {}", self.driver.serial), "slug": slug});
        let values = merged(self.values(edit).0, own);
        let arguments = merged(address(&item), json!({"values": values}));
        let intent = self.call("create_entry", arguments).await?;
        intent.write_whole(&item, true);
        Some("a new entry".into())
    }

    async fn update(&mut self, entry: Pick, edit: Edit) -> Option<String> {
        let item = self.choose(&self.items(TYPES), entry)?;
        let (values, step) = self.values(edit);
        let change = json!({"base_version": self.version(&item), "values": values});
        let arguments = merged(address(&item), change);
        let intent = self.call("update_entry", arguments).await?;
        for field in values.as_object().unwrap().keys() {
            intent.write(&item, field);
        }
        Some(step.into())
    }

    async fn upload(&mut self, key: Pick) -> Option<String> {
        let key = key.of(FILES)?;
        let item = item("_media", key);
        let is_new = self.version(&item).is_none();
        let tool = if is_new {
            "upload_media"
        } else {
            "update_media"
        };
        let bytes = png(self.driver.serial as u32, 1);
        let intent = self.call(tool, upload(key, &bytes)).await?;
        intent.write_whole(&item, is_new);
        Some("an upload".into())
    }

    async fn set_pattern(&mut self, slug: &str, pattern: Option<&str>) -> Option<String> {
        let arguments = json!({"settings": {"types": {slug: {"url": pattern}}}});
        self.call("update_settings", arguments).await?;
        Some(
            pattern
                .map_or("a pattern's removal", |_| "a pattern")
                .into(),
        )
    }

    async fn move_item(&mut self, kind: Kind, from: Pick, to: Pick) -> Option<String> {
        let from = self.choose(&self.items(kind.slugs()), from)?;
        let to = to.of(&self.free_items(parts(&from).0))?;
        let arguments = merged(address(&from), json!({"new_key": parts(&to).1}));
        let intent = self.call("move_entry", arguments).await?;
        intent.move_item(&from, &to);
        Some(format!("a move of {}", kind.noun()))
    }

    async fn delete(&mut self, kind: Kind, one: Pick, links: Links) -> Option<String> {
        let item = self.choose(&self.items(kind.slugs()), one)?;
        let mut arguments = address(&item);
        arguments["base_version"] = json!(self.version(&item));
        let mut heir = None;
        let step = match links {
            Links::Keep => "a delete",
            Links::Remove => {
                arguments["unlink"] = json!(true);
                "an unlinking"
            }
            Links::ReplaceWith(pick) => {
                let mut others = self.items(&[parts(&item).0]);
                others.retain(|other| *other != item);
                let other = heir.insert(pick.of(&others)?);
                arguments["replace_with"] = json!(parts(other).1);
                "a replacement"
            }
        };
        let intent = self.call("delete_entry", arguments).await?;
        intent.delete(&item, heir);
        Some(format!("{step} of {}", kind.noun()))
    }

    async fn restore(&mut self, one: Pick, version: Option<i64>) -> Option<String> {
        let mut items: Vec<String> = self.driver.once_live.iter().cloned().collect();
        items.retain(|item| version.is_some() || self.version(item).is_none());
        let item = self.choose(&items, one)?;
        let was_absent = self.version(&item).is_none();
        let arguments = merged(address(&item), json!({"version": version}));
        let intent = self.call("restore_entry", arguments).await?;
        intent.write_whole(&item, was_absent);
        Some("a restore".into())
    }

    async fn redirect(&mut self, key: &str, from: Pick, goal: Goal) -> Option<String> {
        let atlas = &self.driver.atlas;
        let from = match goal {
            Goal::Itself => "/loop",
            _ => from.of(&atlas.paths())?,
        };
        let to = match goal {
            Goal::Page(pick) => pick.of(&atlas.live_paths())?,
            Goal::Redirect(pick) => pick.of(&atlas.redirected_paths())?,
            Goal::AnyPath(pick) => pick.of(&atlas.paths())?,
            Goal::OtherSite => OTHER_SITE,
            Goal::Itself => from,
        };
        let entry = json!({"key": key, "values": {"from": from, "to": to}});
        let arguments = json!({"type": "_redirect", "entries": [entry]});
        self.call("write_entries", arguments).await?;
        Some("a redirect".into())
    }

    async fn rename(&mut self, place: usize) -> Option<String> {
        let mut seo = self.seo();
        let field = &mut seo.fields[place];
        field["renamed_from"] = field["name"].take();
        field["name"] = json!(format!("name_{}", self.driver.serial));
        let arguments = json!({"name": "seo", "fields": seo.fields, "base_version": seo.version});
        self.call("propose_component", arguments).await?;
        Some("a rename in the component".into())
    }
}
