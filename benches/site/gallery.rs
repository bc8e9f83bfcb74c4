use crate::support::Database;

pub fn measure(_: Database) {}
