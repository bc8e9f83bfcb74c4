//! Tells what a file is from its bytes. Its name is never believed.

use infer::MatcherType;

use super::svg;

pub const SVG: &str = "image/svg+xml";
/// The formats that may be all text, by how they start. Other signatures are a few letters, which
/// any text may begin with.
const WRITTEN_IN_TEXT: [(&str, &str); 3] = [
    ("%PDF-", "application/pdf"),
    ("%!PS", "application/postscript"),
    ("{\\rtf", "application/rtf"),
];
const ROWS_SAMPLED: usize = 20;
const BYTES_SAMPLED: usize = 1 << 20;

/// Never one that a browser would run as a script or a page, but for SVG, which is served in a
/// sandbox.
pub fn content_type(bytes: &[u8]) -> &'static str {
    if svg::is_svg(bytes) {
        return SVG;
    }
    let is_utf8 = std::str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
    let found = if !is_utf8 && bytes.iter().copied().any(is_binary) {
        infer::get(bytes)
            .filter(|kind| !matches!(kind.matcher_type(), MatcherType::Text | MatcherType::App))
            .map(|kind| kind.mime_type())
    } else {
        kind_of_text(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))
    };
    match found {
        Some(content_type) => content_type,
        None if is_utf8 => "text/plain",
        None => "application/octet-stream",
    }
}

/// As the MIME Sniffing Standard has it.
fn is_binary(byte: u8) -> bool {
    matches!(byte, 0x00..=0x08 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f)
}

fn kind_of_text(text: &[u8]) -> Option<&'static str> {
    for (start, content_type) in WRITTEN_IN_TEXT {
        if text.starts_with(start.as_bytes()) {
            return Some(content_type);
        }
    }
    if let Some(rest) = text.strip_prefix(b"WEBVTT")
        && rest.first().is_none_or(u8::is_ascii_whitespace)
    {
        return Some("text/vtt");
    }
    (is_table(text, b',') || is_table(text, b';')).then_some("text/csv")
}

/// Whether it starts with rows of the same length, and does not look like prose or code.
fn is_table(text: &[u8], delimiter: u8) -> bool {
    if matches!(text.trim_ascii_start().first(), Some(b'<' | b'{' | b'[')) {
        return false;
    }
    let sample = &text[..text.len().min(BYTES_SAMPLED)];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(sample);
    let mut rows: Vec<_> = reader.byte_records().take(ROWS_SAMPLED).flatten().collect();
    if sample.len() < text.len() {
        // It may be cut short.
        rows.pop();
    }
    let Some(first) = rows.first() else {
        return false;
    };
    let fewest_columns = if rows.len() == 1 { 3 } else { 2 };
    let is_cell = |cell: &[u8]| cell.first().is_some_and(|start| *start != b' ');
    first.len() >= fewest_columns
        && first.get(1).is_some_and(is_cell)
        && rows.iter().all(|row| row.len() == first.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_not_taken_for_what_its_first_letters_stand_for() {
        let table: [(&[u8], &str); 23] = [
            (b"BMW,Price\n320d,41000\n", "text/csv"),
            (b"BMW;Gr\xf6\xdfe\r\n320d;4,7\r\n", "text/csv"),
            (b"\xef\xbb\xbfID3,Note\n1,\"a, b\nc\"\n", "text/csv"),
            (b"GIFT,card,10", "text/csv"),
            (b"BMW makes cars.", "text/plain"),
            (b"BMW, as DOS saved it\r\n\x1a", "text/plain"),
            (b"OTTO, a name\nMAC, another\n", "text/plain"),
            (b"FLV and BZh are signatures", "text/plain"),
            (b"%PDF is how they start", "text/plain"),
            (b"a,b\nc\n", "text/plain"),
            (b"one();\ntwo();\n", "text/plain"),
            (b"{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n", "text/plain"),
            (b"WEBVTT\n\n00:01.000 --> 00:02.000\nTea", "text/vtt"),
            (b"\xef\xbb\xbfWEBVTT - Tea\r\n", "text/vtt"),
            (b"WEBVTTs are captions", "text/plain"),
            (b"%PDF-1.4\n", "application/pdf"),
            (b"{\\rtf1 Tea}", "application/rtf"),
            (b"BM\x46\0\0\0\0\0\0\0\x36\0\0\0", "image/bmp"),
            (b"<?xml version='1.0'?><!-- a --><svg/>", SVG),
            (b"<feed><entry><svg/></entry></feed>", "text/plain"),
            (b"<!doctype html><p><svg></svg>", "text/plain"),
            (b"Gr\xf6\xdfe", "application/octet-stream"),
            (b"\0\x01", "application/octet-stream"),
        ];
        for (bytes, expected) in table {
            assert_eq!(content_type(bytes), expected, "{}", bytes.escape_ascii());
        }
    }
}
