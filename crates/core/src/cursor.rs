//! The opaque marker of a place in a list.

use std::str::FromStr;

use crate::Code;
use crate::fault::Fault;

pub fn encode(place: impl ToString) -> String {
    format!("c{}", hex::encode(place.to_string()))
}

pub fn decode<T: FromStr>(cursor: Option<&str>) -> Result<Option<T>, Fault> {
    let Some(cursor) = cursor else {
        return Ok(None);
    };
    match place_in(cursor)?.parse() {
        Ok(place) => Ok(Some(place)),
        Err(_) => Err(foreign()),
    }
}

fn place_in(cursor: &str) -> Result<String, Fault> {
    let digits = cursor.strip_prefix('c').ok_or_else(foreign)?;
    let bytes = hex::decode(digits).map_err(|_| foreign())?;
    String::from_utf8(bytes).map_err(|_| foreign())
}

pub(crate) fn foreign() -> Fault {
    let message = "This is not a cursor of this list. Pass `next_cursor` as it was given, or \
                   leave `cursor` out.";
    Fault::of(Code::ArgumentInvalid, message).at("cursor")
}
