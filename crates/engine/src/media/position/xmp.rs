//! Overwrites the properties of XMP that tell a position with spaces, which leaves it well-formed.

use memchr::{memchr, memmem};

use super::for_each_found;

/// Those anywhere in a file, which is how XMP is meant to be found.
pub fn clear_packets(bytes: &mut [u8]) {
    for_each_found(bytes, b"<rdf:RDF", |bytes, start| {
        let Some(length) = memmem::find(&bytes[start..], b"</rdf:RDF") else {
            return Some(bytes.len());
        };
        clear(&mut bytes[start..start + length]);
        Some(start + length)
    });
}

/// It need not be a whole document.
pub fn clear(xml: &mut [u8]) {
    let mut at = 0;
    while let Some(offset) = memchr(b'<', &xml[at..]) {
        let start = at + offset;
        let name_end = end_of_name(xml, start + 1);
        let tag_end = clear_attributes(xml, name_end);
        at = tag_end;
        if is_position(&xml[start + 1..name_end]) {
            if !xml[..tag_end].ends_with(b"/>") {
                at = end_of_element(xml, &xml[start + 1..name_end], tag_end);
            }
            xml[start..at].fill(b' ');
        }
    }
}

/// As `exif:GPSLatitude`, and the drone makers' `GpsLongtitude`, `Latitude` and `AbsoluteAltitude`.
pub fn is_position(name: &[u8]) -> bool {
    let Some(colon) = memchr(b':', name) else {
        return false;
    };
    if name.starts_with(b"xmlns:") {
        return false;
    }
    let local = name[colon + 1..].to_ascii_lowercase();
    let endings = ["latitude", "longitude", "longtitude", "absolutealtitude"];
    local.starts_with(b"gps") || endings.iter().any(|end| local.ends_with(end.as_bytes()))
}

/// Gives the end of the tag.
fn clear_attributes(xml: &mut [u8], mut at: usize) -> usize {
    let mut name = at..at;
    while let Some(&byte) = xml.get(at) {
        match byte {
            b'>' => return at + 1,
            b'<' => return at,
            b'"' | b'\'' => {
                at = after(xml, byte, at + 1);
                if is_position(&xml[name.clone()]) {
                    xml[name.start..at].fill(b' ');
                }
                name = at..at;
            }
            _ if ends_name(byte) => at += 1,
            _ => {
                name = at..end_of_name(xml, at);
                at = name.end;
            }
        }
    }
    at
}

fn end_of_element(xml: &[u8], name: &[u8], from: usize) -> usize {
    match memmem::find(&xml[from..], &[b"</", name].concat()) {
        Some(offset) => after(xml, b'>', from + offset),
        None => xml.len(),
    }
}

/// Just past the next such byte, or the end.
fn after(xml: &[u8], byte: u8, from: usize) -> usize {
    memchr(byte, &xml[from..]).map_or(xml.len(), |offset| from + offset + 1)
}

fn end_of_name(xml: &[u8], start: usize) -> usize {
    let length = xml[start..].iter().position(|byte| ends_name(*byte));
    length.map_or(xml.len(), |length| start + length)
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"<>/=\"'".contains(&byte)
}
