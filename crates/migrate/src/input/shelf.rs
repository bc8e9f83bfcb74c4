//! The files that came with an export, in which each asset's bytes are looked for.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use bytes::Bytes;
use fluentcms_core::item::normal_key;
use fluentcms_core::media::FILE_BYTES;
use parking_lot::Mutex;

use super::FoundFile;

#[derive(Default)]
pub struct Shelf {
    /// By each ending of its name that starts after a slash, and by all of it.
    by_ending: HashMap<String, Place>,
    by_name: HashMap<String, Place>,
    /// An archive's files, one after another. It has no name, so nothing is left behind.
    spool: Mutex<Option<File>>,
}

#[derive(Clone)]
pub enum Place {
    Disk(PathBuf),
    Spool { start: u64, size: u64 },
    TooLarge,
}

/// No key has more parts that tell files apart.
const ENDING_PARTS: usize = 4;

impl Place {
    pub fn of(found: &FoundFile) -> Self {
        if found.size > FILE_BYTES as u64 {
            return Self::TooLarge;
        }
        Self::Disk(found.path.clone())
    }
}

impl Shelf {
    pub fn add_found(&mut self, found: FoundFile) {
        self.add(&found.name, Place::of(&found));
    }

    pub(super) fn spool(&mut self, name: &str, size: u64, mut bytes: impl Read) -> io::Result<()> {
        if size > FILE_BYTES as u64 {
            self.add(name, Place::TooLarge);
            return Ok(());
        }
        let spool = match self.spool.get_mut() {
            Some(spool) => spool,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = spool.stream_position()?;
        if io::copy(&mut bytes, spool)? < size {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.add(name, Place::Spool { start, size });
        Ok(())
    }

    fn add(&mut self, name: &str, place: Place) {
        let name = normal_key(name);
        let slashes = name.rmatch_indices('/').take(ENDING_PARTS);
        for (slash, _) in slashes {
            let ending = name[slash + 1..].to_owned();
            self.by_ending.entry(ending).or_insert(place.clone());
        }
        self.by_name.insert(name, place);
    }

    /// A file whose name is the end of the asset's `path`, or else one that ends in its `key`.
    /// A bare file name counts only if `is_name_unique`, as two months' `logo.png` differ.
    pub fn find(&self, path: &str, key: &str, is_name_unique: bool) -> Option<&Place> {
        let mut ending = path;
        loop {
            let shorter = ending.split_once('/').map(|(_, shorter)| shorter);
            let is_enough = shorter.is_some() || is_name_unique || ending == key;
            if is_enough && let Some(place) = self.by_name.get(ending) {
                return Some(place);
            }
            let Some(shorter) = shorter else {
                break;
            };
            ending = shorter;
        }
        let inside = || {
            self.by_ending
                .get(key)
                .filter(|_| key.contains('/') || is_name_unique)
        };
        self.by_name.get(key).or_else(inside)
    }

    /// An `Err` is a sentence.
    pub fn read(&self, place: &Place) -> Result<Bytes, String> {
        let read = match place {
            Place::TooLarge => return Err("A media file may hold 50 MB at most.".to_owned()),
            Place::Disk(path) => {
                File::open(path).and_then(|file| up_to(file, FILE_BYTES as u64 + 1))
            }
            Place::Spool { start, size } => self.read_spooled(*start, *size),
        };
        read.map_err(|error| format!("It cannot be read: {error}."))
    }

    fn read_spooled(&self, start: u64, size: u64) -> io::Result<Bytes> {
        let mut spool = self.spool.lock();
        let spool = spool.as_mut().ok_or(io::ErrorKind::NotFound)?;
        spool.seek(SeekFrom::Start(start))?;
        up_to(spool, size)
    }
}

fn up_to(file: impl Read, limit: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_found_from_any_folder_above_it_and_never_by_a_name_that_two_share() {
        let path = "example.test/wp-content/uploads/2030/01/logo.png";
        for (name, is_name_unique, is_found) in [
            ("2030/01/logo.png", false, true),
            ("wp-content/uploads/2030/01/logo.png", false, true),
            ("backup/files/2030/01/logo.png", false, true),
            ("logo.png", true, true),
            ("logo.png", false, false),
            ("2030/02/logo.png", true, false),
        ] {
            let mut shelf = Shelf::default();
            shelf.spool(name, 3, &b"abc"[..]).unwrap();
            let found = shelf.find(path, "2030/01/logo.png", is_name_unique);
            let read = found.map(|place| shelf.read(place).unwrap());
            assert_eq!(read, is_found.then_some("abc".into()), "{name}");
        }
    }
}
