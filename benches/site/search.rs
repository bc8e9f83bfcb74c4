use crate::catalogue::Catalogue;

pub fn measure(_: &[Catalogue; 2]) {}
