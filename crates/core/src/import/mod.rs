//! Reads files into rows of values for a content type. What a file leaves open is refused, never
//! guessed.
//!
//! Each format becomes a `Table` of cells as they were written. Only the field that a column feeds
//! gives them a type.

mod codes;
mod columns;
mod convert;
mod currency;
mod dates;
mod delimited;
mod front_matter;
mod grid;
mod group;
mod infer;
mod json;
mod keys;
mod lists;
mod markdown;
mod names;
mod numbers;
mod options;
mod remarks;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod workbook;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use self::group::Grouping;
use self::options::invalid_option;
pub use self::options::{Format, Options};
pub use self::remarks::Remarks;
pub use self::rows::{Row, Rows};
pub use self::table::Table;
use self::table::{malformed, too_large};
use crate::Code;
use crate::fault::{Fault, clip};

pub const FILE_BYTES: usize = 200 * 1024 * 1024;

impl Table {
    pub fn read(bytes: &[u8], format: Format, options: &Options) -> Result<Self, Vec<Fault>> {
        if bytes.len() > FILE_BYTES {
            return Err(too_large("200 MB").into());
        }
        if bytes.trim_ascii().is_empty() {
            return Err(malformed("The file is empty. Check that the export is complete.").into());
        }
        if bytes.starts_with(b"```") {
            let message = "line 1: is a Markdown code fence. Remove it, and the one at the end.";
            return Err(malformed(message).into());
        }
        let table = match format {
            Format::Csv | Format::Tsv => delimited::read(&decode(bytes, options)?, format, options),
            Format::Xlsx => workbook::read(bytes, options),
            Format::Json => json::read_document(&decode(bytes, options)?),
            Format::Jsonl => json::read_lines(&decode(bytes, options)?),
            Format::Markdown => markdown::read(bytes),
        }?;
        if table.row_count() == 0 {
            let message = "There are no rows to import. Check that the export is complete.";
            return Err(malformed(message).into());
        }
        Ok(table)
    }

    /// The same, where `group` may say `COLUMN=field`: the rows that share that column make one
    /// entry, and each is an item of that field.
    pub fn read_grouped(
        bytes: &[u8],
        format: Format,
        options: &Options,
        group: Option<&str>,
    ) -> Result<Self, Vec<Fault>> {
        let Some(group) = group else {
            return Self::read(bytes, format, options);
        };
        let (column, list) = group::column_and_list(group)?;
        // The key's name helps to find the header.
        let keyed = Options {
            key_column: Some(column.to_owned()),
            ..options.clone()
        };
        let mut table = Self::read(bytes, format, &keyed)?;
        if table.records.is_empty() {
            return Err(table.faults);
        }
        table.grouping = Some(Grouping::new(&table, column, list, options)?);
        Ok(table)
    }
}

fn stated_encoding(options: &Options) -> Result<&'static Encoding, Fault> {
    let Some(label) = &options.encoding else {
        return Ok(UTF_8);
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message = format!(
            "`{}` is no encoding. Give --encoding one such as windows-1252.",
            clip(label, 40)
        );
        invalid_option("encoding", message)
    })
}

fn decode<'a>(bytes: &'a [u8], options: &Options) -> Result<Cow<'a, str>, Fault> {
    let (text, encoding, had_errors) = stated_encoding(options)?.decode(bytes);
    let bad = if had_errors { '\u{fffd}' } else { '\0' };
    let Some(at) = text.find(bad) else {
        return Ok(text);
    };
    let problem = if had_errors {
        "bytes that are"
    } else {
        "a NUL, which is"
    };
    let message = format!(
        "line {}: holds {problem} not {} text. Save the file as UTF-8, or name its encoding, such \
         as --encoding windows-1252.",
        1 + table::line_ends(&text[..at]),
        encoding.name()
    );
    Err(Fault::of(Code::EncodingInvalid, message))
}
