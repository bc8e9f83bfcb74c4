//! What may be asked of a picture.

use fluentcms_core::media::Focus;
use fluentcms_core::{Code, Fault};
use image::ImageFormat;

pub const LARGEST_SIDE: u32 = 4_000;
/// Raise it when pictures come out differently, so that the stored copies are made again.
pub(super) const RENDERING: u8 = 2;

/// The box that the image must fit in. It is never enlarged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rendition {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub format: Option<String>,
}

/// A rendition, with its crop and its quality.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Treatment {
    pub rendition: Rendition,
    /// With both sides given, the picture fills the box, and is cropped around this point.
    pub cover: Option<Focus>,
    /// From 1 to 100. It makes a WebP lossy, and does nothing to a PNG.
    pub quality: Option<u8>,
}

impl From<Rendition> for Treatment {
    fn from(rendition: Rendition) -> Self {
        Self {
            rendition,
            ..Self::default()
        }
    }
}

impl Treatment {
    /// Differs wherever the result may. It is fit for an `ETag`.
    pub fn tag(&self) -> String {
        let width = self.rendition.width.unwrap_or(0);
        let height = self.rendition.height.unwrap_or(0);
        let mut format = self.rendition.format.clone().unwrap_or_default();
        format.retain(|c| c.is_ascii_alphabetic());
        let mut tag = format!("{width}x{height}{format}");
        if *self != Self::default() {
            tag += &format!("-{RENDERING}{}", details(self.focus(), self.quality));
        }
        tag
    }

    /// Absent unless there is a crop.
    pub(super) fn focus(&self) -> Option<Focus> {
        let Rendition { width, height, .. } = self.rendition;
        self.cover.filter(|_| width.is_some() && height.is_some())
    }

    pub(super) fn format(&self) -> Result<Option<ImageFormat>, Fault> {
        match self.rendition.format.as_deref() {
            None => Ok(None),
            Some("jpeg" | "jpg") => Ok(Some(ImageFormat::Jpeg)),
            Some("png") => Ok(Some(ImageFormat::Png)),
            Some("webp") => Ok(Some(ImageFormat::WebP)),
            Some(_) => {
                let message = "`format` must be jpeg, png or webp.";
                Err(Fault::of(Code::ArgumentInvalid, message).at("format"))
            }
        }
    }
}

/// As they stand in a name.
pub(super) fn details(focus: Option<Focus>, quality: Option<u8>) -> String {
    let mut details = String::new();
    if let Some([x, y]) = focus.map(Focus::fractions) {
        details += &format!("-around-{x}-{y}");
    }
    if let Some(quality) = quality {
        details += &format!("-q{quality}");
    }
    details
}
