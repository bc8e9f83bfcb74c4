//! The last that was made of a document that spans the site, for each locale.

use std::collections::HashMap;

use fluentcms_core::snapshot::{Purpose, Snapshot};
use parking_lot::Mutex;

/// The code of the locale that the reader names, if any, and how it reads.
type Reader = (Option<String>, Purpose);

/// Each with the serial of its snapshot.
pub struct Latest<T>(Mutex<HashMap<Reader, (u64, T)>>);

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Latest<T> {
    pub fn get(&self, site: &Snapshot) -> Option<T> {
        let all = self.0.lock();
        let (serial, document) = all.get(&reader(site))?;
        (*serial == site.serial()).then(|| document.clone())
    }

    pub fn put(&self, site: &Snapshot, document: T) {
        self.0
            .lock()
            .insert(reader(site), (site.serial(), document));
    }
}

fn reader(site: &Snapshot) -> Reader {
    let code = site.named_locale().map(|locale| locale.code().to_owned());
    (code, site.purpose())
}
