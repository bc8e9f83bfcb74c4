//! Spells one unit as XML.

use super::id::{Offer, UnitId};
use super::pieces::Piece;
use crate::fault::clip;

pub(super) struct Unit<'a> {
    pub id: UnitId,
    pub name: String,
    /// Each with its category.
    pub notes: Vec<(&'static str, String)>,
    pub data: Vec<&'a str>,
    pub source: Vec<Piece>,
    pub target: Option<Vec<Piece>>,
}

impl Unit<'_> {
    pub fn write(&self, xml: &mut String) {
        let id = &self.id;
        let name = attribute(&self.name);
        *xml += &format!("   <unit id=\"{id}\" name=\"{name}\" xml:space=\"preserve\">\n");
        if !self.notes.is_empty() {
            *xml += "    <notes>\n";
            for (category, note) in &self.notes {
                *xml += &format!("     <note category=\"{category}\">");
                push_text(xml, note, |_| char::REPLACEMENT_CHARACTER.into());
                *xml += "</note>\n";
            }
            *xml += "    </notes>\n";
        }
        if !self.data.is_empty() {
            *xml += "    <originalData>\n";
            for (index, datum) in self.data.iter().enumerate() {
                *xml += &format!("     <data id=\"d{}\">", index + 1);
                push_text(xml, datum, code_point);
                *xml += "</data>\n";
            }
            *xml += "    </originalData>\n";
        }
        *xml += match id.offer {
            Some((Offer::Current, _)) => "    <segment state=\"translated\">\n",
            Some(_) => "    <segment state=\"initial\">\n",
            None => "    <segment>\n",
        };
        self.write_content(xml, "source", &self.source);
        if let Some(target) = &self.target {
            self.write_content(xml, "target", target);
        }
        *xml += "    </segment>\n   </unit>\n";
    }

    fn write_content(&self, xml: &mut String, element: &str, pieces: &[Piece]) {
        *xml += &format!("     <{element}>");
        for piece in pieces {
            match piece {
                Piece::Words(words) => push_text(xml, words, code_point),
                Piece::Placeholder(index) => {
                    let datum = self.data.get(*index).copied().unwrap_or_default();
                    let shown = attribute(&clip(datum, 80));
                    let number = index + 1;
                    *xml += &format!(
                        "<ph id=\"{number}\" dataRef=\"d{number}\" canDelete=\"no\" \
                         disp=\"{shown}\"/>"
                    );
                }
                Piece::Foreign(_) => {}
            }
        }
        *xml += &format!("</{element}>\n");
    }
}

pub(super) fn attribute(text: &str) -> String {
    let mut escaped = String::new();
    push_text(&mut escaped, text, |_| char::REPLACEMENT_CHARACTER.into());
    escaped.replace('"', "&quot;")
}

fn code_point(c: char) -> String {
    format!("<cp hex=\"{:04X}\"/>", u32::from(c))
}

/// `forbidden` spells the characters that XML cannot hold.
fn push_text(xml: &mut String, text: &str, forbidden: fn(char) -> String) {
    for c in text.chars() {
        match c {
            '&' => *xml += "&amp;",
            '<' => *xml += "&lt;",
            '>' => *xml += "&gt;",
            // A parser would read these as a line feed, the last two under XML 1.1.
            '\r' | '\u{85}' | '\u{2028}' => *xml += &format!("&#{};", u32::from(c)),
            '\t' | '\n' => xml.push(c),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => *xml += &forbidden(c),
            _ => xml.push(c),
        }
    }
}
