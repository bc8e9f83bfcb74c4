use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::media::{self, File, MEDIA};
use fluentcms_core::query::Window;
use fluentcms_engine::{Engine, EntryWrite, Expected};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::bulk::from_base64;
use super::paging::{PAGE_BYTES, Paging};
use super::{TargetArguments, shapes};
use crate::{Context, Tool, ToolProvider, ToolResult};

pub struct Media;

impl ToolProvider for Media {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_media",
                "List media",
                "Lists the files. To get_where_used, get_entry_history and delete_entry, a file's `type` is _media.",
                list,
            ),
            Tool::write(
                "upload_media",
                "Propose a file",
                "Proposes a file of up to 3 MB (a request holds 4 MiB); a person can add a larger one. Put its key in a `media` field.",
                upload,
            ),
            Tool::write(
                "update_media",
                "Propose changes to a file",
                "Proposes new text, tags or bytes for a file; the rest stays.",
                update,
            ),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only files with this tag.
    tag: Option<String>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    context: Context,
    List {
        tag,
        change_set_id,
        paging,
    }: List,
) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let query = view.query(MEDIA, &json!(tag.map(|tag| json!({"tags": tag}))), "")?;
    let page = query.page(Window {
        cursor: paging.cursor(),
        offset: 0,
        limit: paging.limit() + 1,
    })?;
    let items = page.entries.iter().map(|entry| {
        let mut shape = shape(engine, entry);
        shape["used_by"] = json!(view.site().referrers(&entry.id).count());
        (query.place_after(entry), shape)
    });
    Ok(paging
        .take(PAGE_BYTES, items)
        .into_json("items", page.total))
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
    target: TargetArguments,
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    /// Its bytes.
    content_base64: String,
    /// What it shows, for someone who cannot see it.
    alt: String,
    #[serde(flatten)]
    shared: Shared,
}

async fn upload(
    context: Context,
    Upload {
        content_base64,
        alt,
        shared,
    }: Upload,
) -> ToolResult {
    write(
        context,
        shared,
        Update {
            content_base64: Some(content_base64),
            alt: Some(alt),
            base_version: None,
            unset: None,
        },
        Expected::Nothing,
    )
    .await
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// New bytes.
    content_base64: Option<String>,
    /// What it shows.
    alt: Option<String>,
    /// The `version` that you read.
    base_version: Option<u32>,
    /// Which of alt, caption and tags to clear.
    unset: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
struct UpdateArguments {
    #[serde(flatten)]
    shared: Shared,
    #[serde(flatten)]
    update: Update,
}

async fn update(
    context: Context,
    UpdateArguments { shared, update }: UpdateArguments,
) -> ToolResult {
    let expected = update.base_version.map_or(Expected::Something, |version| {
        Expected::Version(version.into())
    });
    write(context, shared, update, expected).await
}

async fn write(
    context: Context,
    Shared {
        key,
        caption,
        tags,
        target,
    }: Shared,
    update: Update,
    expected: Expected,
) -> ToolResult {
    let target = target.read()?;
    let bytes = update
        .content_base64
        .map(|content| from_base64(content, "content_base64"))
        .transpose()?;
    let given = [
        ("alt", json!(update.alt)),
        ("caption", json!(caption)),
        ("tags", json!(tags)),
    ];
    let values: Map<_, _> = given
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.to_owned(), value))
        .collect();
    let patch = Patch {
        values,
        unset: update.unset.unwrap_or_default(),
        ..Patch::default()
    };
    let (engine, actor) = context.site()?;
    let written = engine
        .write_media(
            actor,
            &target,
            EntryWrite {
                key,
                expected,
                patch,
            },
            bytes.map(Into::into),
        )
        .await?;
    let mut reply = shapes::written(
        engine,
        actor,
        &written.change_set,
        json!({"media": shape(engine, &written.entry)}),
    );
    shapes::warn(&mut reply, &written.warnings);
    Ok(reply)
}

/// Its `url` works once it is published.
fn shape(engine: &Engine, entry: &Entry) -> Value {
    let (key, file) = (&entry.id.key, File::of(entry));
    let url = file
        .as_ref()
        .map(|file| media::url(&engine.settings().public_url, key, file));
    let [alt, caption, tags] = ["alt", "caption", "tags"].map(|name| entry.values.get(name));
    let mut shape = json!({"key": key, "version": entry.version(), "url": url, "alt": alt, "caption": caption, "tags": tags.unwrap_or(&json!([]))});
    shapes::extend(&mut shape, json!(file));
    shape
}
