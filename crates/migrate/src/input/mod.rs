//! Opens an export as people have it: one file, compressed or not, an archive, or a folder.

mod folder;
mod shelf;

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use zip::ZipArchive;

pub use self::folder::{FoundFile, files_in};
pub use self::shelf::{Place, Shelf};

/// An archive may unpack to this much, and `UNPACKED_RATIO` times its own size on top.
const UNPACKED_BYTES: u64 = 1 << 30;
const UNPACKED_RATIO: u64 = 10;
const MEMBERS: usize = 500_000;
/// A tar file's first header, which holds its magic word.
const HEAD_BYTES: u64 = 512;

pub enum Input {
    Path(PathBuf),
    Upload { name: String, bytes: Bytes },
}

/// Which files of an archive are the export itself, and how much they may hold together.
pub struct Wanted {
    pub is_text: fn(&str) -> bool,
    pub text_bytes: u64,
}

#[derive(Default)]
pub struct Contents {
    /// In the order of their names.
    pub texts: Vec<Text>,
    /// Every other file.
    pub shelf: Shelf,
}

pub struct Text {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Text {
    pub fn decoded(&self) -> Result<Cow<'_, str>, Fault> {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&self.bytes);
        if is_damaged {
            let before = text.split(char::REPLACEMENT_CHARACTER).next();
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            let message = format!(
                "`{}` is not UTF-8 at line {line}. Save it as UTF-8, or export it again.",
                clip(&self.name, 200)
            );
            return Err(Fault::of(Code::EncodingInvalid, message));
        }
        Ok(text)
    }
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => {
                let name = path.file_name().unwrap_or(path.as_os_str());
                name.to_string_lossy().into_owned()
            }
            Self::Upload { name, .. } => name.clone(),
        }
    }

    pub(crate) fn open(&self, wanted: Wanted) -> Result<Contents, Fault> {
        let mut unpacker = Unpacker {
            name: self.name(),
            wanted,
            contents: Contents::default(),
            allowance: UNPACKED_BYTES,
            text_bytes: 0,
            members: 0,
        };
        match self {
            Self::Path(path) if path.is_dir() => unpacker.folder(path)?,
            Self::Path(path) => {
                let file = File::open(path).map_err(|error| unreadable(path, error))?;
                let facts = file.metadata().map_err(|error| unreadable(path, error))?;
                unpacker.file(BufReader::new(file), facts.len())?;
            }
            Self::Upload { bytes, .. } => unpacker.file(Cursor::new(bytes), bytes.len() as u64)?,
        }
        let mut contents = unpacker.contents;
        contents.texts.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(contents)
    }
}

struct Unpacker {
    name: String,
    wanted: Wanted,
    contents: Contents,
    /// What may still be unpacked.
    allowance: u64,
    text_bytes: u64,
    members: usize,
}

impl Unpacker {
    fn folder(&mut self, folder: &Path) -> Result<(), Fault> {
        for found in files_in(folder)? {
            if (self.wanted.is_text)(&found.name) {
                let file = File::open(&found.path);
                let file = file.map_err(|error| unreadable(&found.path, error))?;
                self.text(&found.name, found.size, file)?;
            } else {
                self.contents.shelf.add_found(found);
            }
        }
        Ok(())
    }

    fn file(&mut self, mut file: impl Read + Seek, size: u64) -> Result<(), Fault> {
        self.allowance += size.saturating_mul(UNPACKED_RATIO);
        let head = self.head_of(&mut file)?;
        if head.starts_with(b"PK\x03\x04") {
            return self.zip(file);
        }
        let is_gzip = head.starts_with(&[0x1f, 0x8b]);
        let whole = Cursor::new(head).chain(file);
        if is_gzip {
            self.stream(MultiGzDecoder::new(whole), 0)
        } else {
            self.stream(whole, size)
        }
    }

    /// `size` is 0 if it is not known.
    fn stream(&mut self, mut stream: impl Read, size: u64) -> Result<(), Fault> {
        let head = self.head_of(&mut stream)?;
        let is_tar = head.get(257..262) == Some(b"ustar");
        let whole = Cursor::new(head).chain(stream);
        if is_tar {
            // The library reads a long name whole, before we see its size.
            return self.tar(whole.take(self.allowance));
        }
        self.text(&self.name.clone(), size, whole)
    }

    fn head_of(&self, stream: &mut impl Read) -> Result<Vec<u8>, Fault> {
        let mut head = Vec::new();
        let read = stream.take(HEAD_BYTES).read_to_end(&mut head);
        read.map_err(|error| self.damaged(error))?;
        Ok(head)
    }

    fn tar(&mut self, stream: impl Read) -> Result<(), Fault> {
        let mut archive = tar::Archive::new(stream);
        for member in archive.entries().map_err(|error| self.damaged(error))? {
            let member = member.map_err(|error| self.damaged(error))?;
            let size = member.size();
            self.admit(size)?;
            if member.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                self.member(&name, size, member)?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, file: impl Read + Seek) -> Result<(), Fault> {
        let mut archive = ZipArchive::new(file).map_err(|error| self.damaged(error))?;
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index);
            let size = member.map_err(|error| self.damaged(error))?.size();
            self.admit(size)?;
        }
        for index in 0..archive.len() {
            let member = archive.by_index(index);
            let member = member.map_err(|error| self.damaged(error))?;
            if member.is_file() {
                let name = String::from_utf8_lossy(member.name_raw()).into_owned();
                let size = member.size();
                self.member(&name, size, member.take(size))?;
            }
        }
        Ok(())
    }

    fn admit(&mut self, size: u64) -> Result<(), Fault> {
        self.members += 1;
        if self.members > MEMBERS {
            return Err(too_many_files());
        }
        let Some(left) = self.allowance.checked_sub(size) else {
            let message = format!(
                "An archive may unpack to 1 GB, and {UNPACKED_RATIO} times its own size on top. \
                 Unpack this one yourself, and give its folder."
            );
            return Err(Fault::of(Code::LimitExceeded, message));
        };
        self.allowance = left;
        Ok(())
    }

    /// Its name is only ever compared, and never used as a path.
    fn member(&mut self, name: &str, size: u64, member: impl Read) -> Result<(), Fault> {
        let name = name.replace('\\', "/");
        let name = name.trim_start_matches("./");
        if name.len() > 4_096 || name.split('/').any(folder::is_hidden) {
            return Ok(());
        }
        if (self.wanted.is_text)(name) {
            return self.text(name, size, member);
        }
        let spooled = self.contents.shelf.spool(name, size, member);
        spooled.map_err(|error| self.damaged(error))
    }

    fn text(&mut self, name: &str, size: u64, stream: impl Read) -> Result<(), Fault> {
        let room = self.wanted.text_bytes - self.text_bytes;
        let mut bytes = Vec::new();
        if size <= room {
            bytes.reserve(size as usize);
            let read = stream.take(room + 1).read_to_end(&mut bytes);
            read.map_err(|error| self.damaged(error))?;
        }
        if size > room || bytes.len() as u64 > room {
            let message = format!(
                "An export may hold {} MB of text at most. Export it in parts.",
                self.wanted.text_bytes >> 20
            );
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        self.text_bytes += bytes.len() as u64;
        let name = name.to_owned();
        self.contents.texts.push(Text { name, bytes });
        Ok(())
    }

    fn damaged(&self, cause: impl Display) -> Fault {
        let message = format!(
            "`{}` cannot be unpacked: {}. It may have been cut off; export it again.",
            clip(&self.name, 200),
            clip(&cause.to_string(), 300)
        );
        Fault::of(Code::FileMalformed, message)
    }
}

fn too_many_files() -> Fault {
    let message = format!("An archive or a folder may hold {MEMBERS} files at most. Split it.");
    Fault::of(Code::LimitExceeded, message)
}

fn unreadable(path: &Path, error: io::Error) -> Fault {
    let message = format!("{} cannot be read: {error}.", path.display());
    Fault::of(Code::FileUnreadable, message)
}
