//! A file that appears only when it is whole, and whose part is cleared if its process dies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::new_id;

const PREFIX: &str = ".fluentcms-";
const SUFFIX: &str = ".partial";

/// It is locked while it is written, so one that is not locked has been abandoned.
pub struct PartialFile {
    file: File,
    path: PathBuf,
}

impl PartialFile {
    /// Also clears the parts that dead processes have left in the folder.
    pub fn create_in(folder: &Path, only_for_owner: bool) -> io::Result<Self> {
        Self::clear_abandoned(folder);
        let mut options = File::options();
        options.write(true).create_new(true);
        if only_for_owner {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        loop {
            let path = folder.join(format!("{PREFIX}{}{SUFFIX}", new_id()));
            let file = options.open(&path)?;
            // Where the file system has no locks, nobody can take it for abandoned either.
            file.lock().ok();
            // Another process may have cleared it just before it was locked.
            if path.exists() {
                return Ok(Self { file, path });
            }
        }
    }

    pub(crate) fn clear_abandoned(folder: &Path) {
        let Ok(entries) = fs::read_dir(folder) else {
            return;
        };
        for entry in entries.flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name.starts_with(PREFIX)
                && name.ends_with(SUFFIX)
                && let Ok(file) = File::options().write(true).open(entry.path())
                && file.try_lock().is_ok()
            {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    pub fn as_file(&self) -> &File {
        &self.file
    }

    /// Makes it durable under its real name, which must be on the same file system.
    pub fn finish(self, path: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, path)?;
        sync_folder_of(path)
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// Makes a new name durable. Only Unix can open a folder for that.
pub(crate) fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix)
        && let Some(folder) = std::path::absolute(path)?.parent()
    {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
