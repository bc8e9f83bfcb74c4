//! Lists, search and the media library at the desk.
