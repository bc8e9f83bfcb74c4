//! A picture's focus: in words, as a mark on the picture, and by the crops that it gives.

use fluentcms_core::entry::Entry;
use fluentcms_core::media::{File, Focus};
use fluentcms_engine::Signer;
use maud::{Markup, html};

/// Each one's name, width and height. `focus.js` previews the same.
const CROPS: [(&str, u32, u32); 3] = [("Wide", 384, 128), ("Square", 128, 128), ("Tall", 72, 128)];

pub fn in_words(focus: Option<Focus>) -> String {
    match focus.map(Focus::percentages) {
        Some([x, y]) => format!("{x}% from the left, {y}% from the top"),
        None => "Not set, so crops keep the middle".to_owned(),
    }
}

/// As it stands in a form, and in CSS.
pub fn typed(focus: Focus) -> String {
    let [x, y] = focus.percentages();
    format!("{x}% {y}%")
}

pub fn read(typed: &str) -> Option<Focus> {
    let parts = typed.split([' ', '%', ',']).filter(|part| !part.is_empty());
    let numbers: Result<Vec<f64>, _> = parts.map(str::parse).collect();
    let [x, y] = numbers.ok()?.try_into().ok()?;
    // The tools take `0.8, 0.4` for 80% and 40%, so it is not clear which is meant.
    if !typed.contains('%') && x.max(y) > 0.0 && x.max(y) <= 1.0 {
        return None;
    }
    Focus::new(x / 100.0, y / 100.0)
}

/// The mark is drawn in SVG, since the desk's policy allows no inline style.
pub fn marked(picture: Markup, focus: Option<Focus>) -> Markup {
    let Some([x, y]) = focus.map(Focus::percentages) else {
        return picture;
    };
    html! {
        span.focused {
            (picture)
            svg aria-hidden="true" { circle cx={ (x) "%" } cy={ (y) "%" } r="8" {} }
        }
    }
}

/// As the server makes them. Nothing for a file that it cannot crop.
pub fn crops(signer: &Signer, entry: &Entry) -> Markup {
    let Some(file) = File::of(entry).filter(File::is_resizable) else {
        return html! {};
    };
    let address = signer.path(&entry.id.key, &file);
    let focus = Focus::of(entry).unwrap_or(Focus::MIDDLE);
    html! {
        div.crops {
            @for (name, width, height) in CROPS {
                img src=(format!("{address}&focus={focus}&fit=cover&w={width}&h={height}"))
                    width=(width) height=(height) alt={ (name) " crop" } loading="lazy";
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_focus_is_two_percentages() {
        let focus = Focus::new(0.3, 0.0725);
        assert_eq!(focus.map(typed).unwrap(), "30% 7.25%");
        for text in ["30% 7.25%", "30, 7.25", " 30 %  7.25 %"] {
            assert_eq!(read(text), focus, "{text}");
        }
        for text in ["30", "30 40 50", "101 0", "left top", "NaN 1", "0.8, 0.4"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
