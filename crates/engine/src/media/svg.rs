//! What the outermost element of an SVG says.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Room for a licence and a document type before that element.
const BYTES_READ: usize = 64 << 10;
/// In CSS pixels. A font's size is taken to be the browsers' default.
const UNITS: [(&str, f64); 9] = [
    ("px", 1.0),
    ("pt", 96.0 / 72.0),
    ("pc", 16.0),
    ("in", 96.0),
    ("cm", 96.0 / 2.54),
    ("mm", 96.0 / 25.4),
    ("rem", 16.0),
    ("em", 16.0),
    ("", 1.0),
];

pub fn is_svg(bytes: &[u8]) -> bool {
    root(bytes).is_some()
}

/// From `width` and `height`, with `viewBox` for whichever is missing or relative.
pub fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    let root = root(bytes)?;
    let attribute = |name: &str| Some(root.try_get_attribute(name).ok()??.value.into_owned());
    let [width, height] = ["width", "height"].map(|name| length(&attribute(name)?));
    let view_box = attribute("viewBox").and_then(|text| view_box(&text));
    let (width, height) = match (width, height, view_box) {
        (Some(width), Some(height), _) => (width, height),
        (Some(width), None, Some((wide, high))) => (width, width * high / wide),
        (None, Some(height), Some((wide, high))) => (height * wide / high, height),
        _ => view_box?,
    };
    Some((whole(width)?, whole(height)?))
}

fn root(bytes: &[u8]) -> Option<BytesStart<'static>> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(BYTES_READ)]);
    let mut reader = Reader::from_str(start.trim_start_matches('\u{feff}'));
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return (tag.local_name().into_inner() == "svg").then(|| tag.into_owned());
            }
            Event::Text(text) if text.trim().is_empty() => {}
            Event::Decl(_) | Event::PI(_) | Event::DocType(_) | Event::Comment(_) => {}
            _ => return None,
        }
    }
}

fn length(text: &str) -> Option<f64> {
    let mut units = UNITS.iter();
    units.find_map(|(unit, pixels)| Some(positive(text.trim().strip_suffix(unit)?)? * pixels))
}

fn view_box(text: &str) -> Option<(f64, f64)> {
    let parts = text.split(|c: char| c == ',' || c.is_ascii_whitespace());
    let mut sides = parts.filter(|part| !part.is_empty()).skip(2);
    Some((positive(sides.next()?)?, positive(sides.next()?)?))
}

fn positive(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number| *number > 0.0)
}

/// Within what every client's integers hold.
fn whole(pixels: f64) -> Option<u32> {
    (pixels <= f64::from(i32::MAX)).then(|| (pixels.round() as u32).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_comes_from_the_sides_or_the_view_box() {
        for (attributes, expected) in [
            ("width='48' height='24'", Some((48, 24))),
            ("stroke-width='9' width='1in' height='18pt'", Some((96, 24))),
            ("width='2em' height=' 10.4px '", Some((32, 10))),
            ("viewBox='-5,0 300 150'", Some((300, 150))),
            ("width='100%' height='100%' viewBox='0 0 8 4'", Some((8, 4))),
            ("width='40' viewBox='0 0 8 4'", Some((40, 20))),
            ("height='40' viewBox='0 0 8 4'", Some((80, 40))),
            ("width='40'", None),
            ("width='inf' height='NaN' viewBox='0 0 0 4'", None),
            ("width='1e30' height='1'", None),
        ] {
            let svg = format!(
                "<!-- {} --><!DOCTYPE svg [<!ENTITY a 'b'>]>\n<svg {attributes}><g width='1'/>",
                "A long licence. ".repeat(200)
            );
            assert!(is_svg(svg.as_bytes()));
            assert_eq!(size(svg.as_bytes()), expected, "{attributes}");
        }
    }
}
