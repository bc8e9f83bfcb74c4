use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::media::{self, File, MEDIA};
use fluentcms_core::query::Window;
use fluentcms_engine::{Engine, EntryWrite, Expected, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, Paging};
use super::set_names::AsOfSet;
use super::target::Destination;
use super::translations::InLocale;
use super::views::Written;
use crate::{Code, Context, Fault, Hints, Tool, ToolProvider, ToolResult};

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
                "Propose a file",
                "Proposes a file of up to 3 MB, for a `media` field or ![alt](media:KEY).",
                upload,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_media",
                "Propose a file update",
                "Proposes a file's new text, tags or bytes.",
                update,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only files with this tag.
    tag: Option<String>,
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
    context
        .in_turn(move || list_in(&engine, &view, arguments))
        .await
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
    /// The file's permanent name.
    #[schemars(example = &"logo.png")]
    key: String,
    /// Shown beside it.
    caption: Option<String>,
    /// For finding it.
    tags: Option<Vec<String>>,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    /// Its bytes.
    content_base64: String,
    /// What it shows, for those who cannot see.
    alt: String,
    #[serde(flatten)]
    shared: Shared,
}

async fn upload(context: Context, arguments: Upload) -> ToolResult {
    let update = Update {
        content_base64: Some(arguments.content_base64),
        alt: Some(arguments.alt),
        base_version: None,
        unset: None,
    };
    write(context, arguments.shared, update, Expected::Nothing).await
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
    /// As in update_entry.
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
    write(context, arguments.shared, arguments.update, expected).await
}

#[derive(Serialize)]
struct FileWritten<'a> {
    #[serde(flatten)]
    written: Written,
    media: FileView<'a>,
}

async fn write(context: Context, shared: Shared, update: Update, expected: Expected) -> ToolResult {
    let (context, target) = shared.target.read(context)?;
    let bytes = match update.content_base64 {
        Some(content) => Some(from_base64(content, "content_base64")?.into()),
        None => None,
    };
    let mut values = Map::new();
    values.insert("alt".to_owned(), update.alt.into());
    values.insert("caption".to_owned(), shared.caption.into());
    values.insert("tags".to_owned(), shared.tags.into());
    // A null would clear what was only left out.
    values.retain(|_, value| !value.is_null());
    let entry = EntryWrite {
        key: shared.key,
        expected,
        patch: Patch {
            values,
            unset: update.unset.unwrap_or_default(),
            ..Patch::default()
        },
    };
    let (engine, actor) = context.site()?;
    let stored = engine.write_media(actor, &target, entry, bytes).await?;
    Ok(json!(FileWritten {
        written: Written::new(engine, actor, &stored.change_set).warning_of(&stored.warnings),
        media: FileView::new(engine, &stored.entry),
    }))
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
    /// It works once the file is published.
    url: Option<String>,
    alt: Option<&'a Value>,
    caption: Option<&'a Value>,
    tags: Value,
    #[serde(flatten)]
    file: Option<File>,
}

impl<'a> FileView<'a> {
    fn new(engine: &Engine, entry: &'a Entry) -> Self {
        let key = &entry.id.key;
        let public_url = &engine.settings().public_url;
        let file = File::of(entry);
        Self {
            key,
            version: entry.version(),
            url: file.as_ref().map(|file| media::url(public_url, key, file)),
            alt: entry.values.get("alt"),
            caption: entry.values.get("caption"),
            tags: entry.values.get("tags").cloned().unwrap_or(json!([])),
            file,
        }
    }
}
