//! The opaque marker of a place in a list.

use std::str::FromStr;

use crate::Code;
use crate::fault::Fault;

pub fn encode(place: impl ToString) -> String {
    format!("c{}", hex::encode(place.to_string()))
}

pub fn decode<T: FromStr>(cursor: Option<&str>) -> Result<Option<T>, Fault> {
    let place = |cursor: &str| {
        String::from_utf8(hex::decode(cursor.strip_prefix('c')?).ok()?)
            .ok()?
            .parse()
            .ok()
    };
    cursor
        .map(|cursor| place(cursor).ok_or_else(foreign))
        .transpose()
}

pub(crate) fn foreign() -> Fault {
    let message = "This is not a cursor of this list. Pass `next_cursor` as it was given, or leave `cursor` out.";
    Fault::of(Code::ArgumentInvalid, message).at("cursor")
}
