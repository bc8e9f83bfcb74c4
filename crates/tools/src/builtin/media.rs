use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::media::{self, File, Focus, MEDIA};
use fluentcms_core::query::Window;
use fluentcms_engine::{Actor, Engine, EntryWrite, Expected, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, Paging};
use super::set_names::AsOfSet;
use super::target::Destination;
use super::translations::InLocale;
use super::viewing;
use super::views::Written;
use crate::{Code, Context, Fault, Hints, Tool, ToolError, ToolProvider, ToolResult};

pub struct Media;

impl ToolProvider for Media {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_media",
                "List media",
                "Lists the files. To entry tools, a file's `type` is _media.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "upload_media",
                "Add media",
                "Proposes a file, for a `media` field or ![alt](media:KEY).",
                upload,
            )
            .hinting(Hints::HARMLESS.but_open_world()),
            Tool::write(
                "update_media",
                "Edit media",
                "Proposes a file's new text, focus or bytes.",
                update,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only with this tag.
    tag: Option<String>,
    /// A picture's key, to see it.
    view: Option<String>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct ListedFile<'a> {
    #[serde(flatten)]
    file: FileView<'a>,
    used_by: usize,
}

async fn list(context: Context, arguments: List) -> ToolResult {
    let context = arguments.locale.read(context);
    let (engine, _) = context.site()?;
    let engine = engine.clone();
    let view = arguments.as_of.view(&context).await?;
    if let Some(key) = arguments.view.as_deref().filter(|key| !key.is_empty()) {
        let (_, actor) = context.site()?;
        return show(&engine, actor, &view, key).await;
    }
    context
        .in_turn(move || list_in(&engine, &view, arguments))
        .await
}

/// A list of the one file, with its picture.
async fn show(engine: &Engine, actor: &Actor, view: &View, key: &str) -> ToolResult {
    let entry = view.entry(MEDIA, key)?;
    viewing::check_may_see(engine, actor, &entry).await?;
    let listed = ListedFile {
        file: FileView::new(engine, &entry),
        used_by: view.site().referrers(&entry.id).count(),
    };
    let page = Paging::default().take_from(0, PAGE_BYTES, [json!(listed)].into_iter());
    let mut result = json!(page.listing(1));
    viewing::add_picture(engine, File::of(&entry), &mut result).await?;
    Ok(result)
}

fn list_in(engine: &Engine, view: &View, arguments: List) -> ToolResult {
    let filter = match arguments.tag {
        Some(tag) => json!({"tags": tag}),
        None => Value::Null,
    };
    let query = view.query(MEDIA, &filter, "")?;
    let paging = arguments.paging;
    let found = query.page(Window {
        cursor: paging.cursor(),
        offset: 0,
        limit: paging.limit() + 1,
    })?;
    let items = found.entries.iter().map(|entry| {
        let entry = view.site().as_read(entry);
        let listed = ListedFile {
            file: FileView::new(engine, &entry),
            used_by: view.site().referrers(&entry.id).count(),
        };
        (query.place_after(&entry), json!(listed))
    });
    let page = paging.take(PAGE_BYTES, items);
    Ok(json!(page.listing(found.total)))
}

#[derive(Deserialize, JsonSchema)]
struct Shared {
    /// Like logo.png.
    key: String,
    /// Shown beside it.
    caption: Option<String>,
    /// Labels.
    tags: Option<Vec<String>>,
    /// {x, y} from 0 to 1: what crops keep.
    focus: Option<Map<String, Value>>,
    /// Never served.
    private: Option<bool>,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    /// Max 3 MB.
    content_base64: Option<String>,
    /// Or up to 50 MB, if you have `downloads`.
    url: Option<String>,
    /// What it shows.
    alt: String,
    #[serde(flatten)]
    shared: Shared,
}

async fn upload(context: Context, arguments: Upload) -> ToolResult {
    let content = Content::of(arguments.content_base64, arguments.url)?;
    let change = Change {
        content: Some(content),
        alt: Some(arguments.alt),
        unset: Vec::new(),
        expected: Expected::Nothing,
    };
    write(context, arguments.shared, change).await
}

enum Content {
    Base64(String),
    Url(String),
}

impl Content {
    /// Some clients send an empty text for an argument that they do not use.
    fn of(base64: Option<String>, url: Option<String>) -> Result<Self, Fault> {
        match (base64, url.filter(|url| !url.is_empty())) {
            (Some(text), None) => Ok(Self::Base64(text)),
            (Some(text), Some(_)) if !text.is_empty() => {
                let message = "Give `content_base64` or `url`, not both.";
                Err(Fault::of(Code::ArgumentInvalid, message).at("url"))
            }
            (_, Some(url)) => Ok(Self::Url(url)),
            (None, None) => {
                let message = "Add `content_base64`, the file's bytes, or `url`, its address.";
                Err(Fault::of(Code::ArgumentMissing, message).at("content_base64"))
            }
        }
    }
}

struct Change {
    content: Option<Content>,
    alt: Option<String>,
    unset: Vec<String>,
    expected: Expected,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// New bytes.
    content_base64: Option<String>,
    /// What it shows.
    alt: Option<String>,
    /// The `version` read.
    base_version: Option<u32>,
    /// Fields to clear.
    unset: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
struct UpdateArguments {
    #[serde(flatten)]
    shared: Shared,
    #[serde(flatten)]
    update: Update,
    /// See update_entry.
    still_right: Option<Vec<String>>,
    #[serde(flatten)]
    locale: InLocale,
}

async fn update(context: Context, arguments: UpdateArguments) -> ToolResult {
    let context = arguments.locale.read(context);
    let confirmed = arguments.still_right.unwrap_or_default();
    let context = context.with_engine(|engine| engine.confirming(confirmed));
    let expected = match arguments.update.base_version {
        Some(version) => Expected::Version(version.into()),
        None => Expected::Something,
    };
    let change = Change {
        content: arguments.update.content_base64.map(Content::Base64),
        alt: arguments.update.alt,
        unset: arguments.update.unset.unwrap_or_default(),
        expected,
    };
    write(context, arguments.shared, change).await
}

#[derive(Serialize)]
struct FileWritten<'a> {
    #[serde(flatten)]
    written: Written,
    media: FileView<'a>,
}

async fn write(context: Context, shared: Shared, change: Change) -> ToolResult {
    let (context, target) = shared.target.read(context)?;
    let mut values = Map::new();
    values.insert("alt".to_owned(), change.alt.into());
    values.insert("caption".to_owned(), shared.caption.into());
    values.insert("tags".to_owned(), shared.tags.into());
    values.insert("focus".to_owned(), shared.focus.into());
    // A null would clear what was only left out.
    values.retain(|_, value| !value.is_null());
    if let Some(is_private) = shared.private {
        // A public file stores nothing, so that saying so again changes nothing.
        values.insert("private".to_owned(), is_private.then_some(true).into());
    }
    let entry = EntryWrite {
        key: shared.key,
        expected: change.expected,
        patch: Patch {
            values,
            unset: change.unset,
            ..Patch::default()
        },
    };
    let (engine, actor) = context.site()?;
    let stored = match change.content {
        None => engine.write_media(actor, &target, entry, None).await?,
        Some(Content::Base64(text)) => {
            let bytes = Some(from_base64(text, "content_base64")?.into());
            engine.write_media(actor, &target, entry, bytes).await?
        }
        Some(Content::Url(url)) => {
            let written = engine.write_media_from(actor, &target, entry, &url).await;
            written.map_err(|error| advised_on_sources(error.into()))?
        }
    };
    Ok(json!(FileWritten {
        written: Written::new(engine, actor, &stored.change_set).warning_of(&stored.warnings),
        media: FileView::new(engine, &stored.entry),
    }))
}

/// A caller who has named no source would not know why the set has too many.
fn advised_on_sources(mut error: ToolError) -> ToolError {
    for fault in &mut error.errors {
        if fault.is(Code::LimitExceeded) && fault.path.as_deref() == Some("sources") {
            fault.message += " Each `url` is one, so upload further files to another set.";
        }
    }
    error
}

pub(super) fn from_base64(content: String, path: &str) -> Result<Vec<u8>, Fault> {
    let mut text = content.into_bytes();
    text.retain(|byte| !byte.is_ascii_whitespace());
    BASE64_STANDARD.decode(text).map_err(|_| {
        let message = "Give the file's bytes in standard base64.";
        Fault::of(Code::ArgumentInvalid, message).at(path)
    })
}

#[derive(Serialize)]
struct FileView<'a> {
    key: &'a str,
    version: i64,
    /// It works once the file is published. A private file has none.
    url: Option<String>,
    alt: Option<&'a Value>,
    caption: Option<&'a Value>,
    tags: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    focus: Option<Value>,
    private: bool,
    #[serde(flatten)]
    file: Option<File>,
}

impl<'a> FileView<'a> {
    fn new(engine: &Engine, entry: &'a Entry) -> Self {
        let key = &entry.id.key;
        let public_url = &engine.settings().public_url;
        let file = File::of(entry);
        let focus = Focus::of(entry);
        let private = media::is_private(entry);
        let served = file.as_ref().filter(|_| !private);
        Self {
            key,
            version: entry.version(),
            url: served.map(|file| media::focused_url(public_url, key, file, focus)),
            alt: entry.values.get("alt"),
            caption: entry.values.get("caption"),
            tags: entry.values.get("tags").cloned().unwrap_or(json!([])),
            focus: focus.map(Focus::to_json),
            private,
            file,
        }
    }
}
