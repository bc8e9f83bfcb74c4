//! Decodes an image once, and scales and encodes it for each rendition.

#[cfg(test)]
mod tests;

use bytes::Bytes;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use fluentcms_core::Fault;
use fluentcms_core::interrupt::checkpoint;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat};

use super::chunks::{is_animated, is_lossy_webp};
use super::colours::Colours;
use super::encoding::encode;
use super::framing::{Frame, Framing};
use super::inspect::{decoder, lies_on_its_side, unreadable};

/// An image is scaled a band at a time, so that the step between is small.
const BAND_ROWS: u32 = 64;
/// A filter's tables grow with the side, so a longer one is first averaged down to this.
const LONGEST_FILTERED: u32 = 32_000;
/// The copy of a lossy WebP takes the first of these that makes it the smaller file.
const LOSSY_QUALITIES: [u8; 4] = [80, 60, 40, 20];

/// As the file has them: they are turned upright, and their colours converted, only once they are
/// fewer.
pub struct Pixels {
    /// Of 8-bit RGB, or RGBA. Of an animation it is the first frame.
    image: DynamicImage,
    /// The file's, upright. It may be larger.
    size: [u32; 2],
    orientation: Orientation,
    colours: Colours,
    pub is_animated: bool,
    /// The length of the file, if that is a lossy WebP.
    lossy_bytes: Option<usize>,
}

/// All that decides a copy of some original.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub framing: Framing,
    pub format: ImageFormat,
    pub quality: Option<u8>,
}

impl Pixels {
    pub fn decode(original: &[u8], format: ImageFormat) -> Result<Self, Fault> {
        let mut decoder = decoder(original, format)?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let colours = Colours::of(original, format, decoder.icc_profile().ok().flatten());
        let image = match colours.decode_inks(original) {
            Some(image) => image,
            None => DynamicImage::from_decoder(decoder).map_err(unreadable)?,
        };
        let mut size = [image.width(), image.height()];
        if lies_on_its_side(orientation) {
            size.reverse();
        }
        let image = if image.has_alpha() {
            image.into_rgba8().into()
        } else {
            image.into_rgb8().into()
        };
        Ok(Self {
            image: shortened(image),
            size,
            orientation,
            colours,
            is_animated: is_animated(original, format),
            lossy_bytes: is_lossy_webp(original, format).then_some(original.len()),
        })
    }

    /// Whether the copy would be the same lossy picture again, and so could only be worse or larger.
    pub fn would_repeat(&self, recipe: Recipe) -> bool {
        self.bytes_to_beat(recipe).is_some() && recipe.framing.frame(self.size).size == self.size
    }

    fn bytes_to_beat(&self, recipe: Recipe) -> Option<usize> {
        self.lossy_bytes
            .filter(|_| recipe.format == ImageFormat::WebP && recipe.quality.is_none())
    }

    pub fn render(&self, recipe: Recipe) -> Result<Bytes, Fault> {
        let image = self.upright(recipe.framing)?;
        let encoded = |quality| {
            checkpoint();
            encode(&image, self.colours.carried(), recipe.format, quality).map_err(unreadable)
        };
        let mut bytes = Vec::new();
        if let Some(limit) = self.bytes_to_beat(recipe) {
            for quality in LOSSY_QUALITIES {
                bytes = encoded(Some(quality))?;
                if bytes.len() < limit {
                    break;
                }
            }
        } else {
            bytes = encoded(recipe.quality)?;
        }
        // The cache weighs it by its length.
        Ok(bytes.into_boxed_slice().into())
    }

    fn upright(&self, framing: Framing) -> Result<DynamicImage, Fault> {
        let frame = framing.frame(self.size).before_turning(self.orientation);
        let [width, height] = frame.size;
        let scaled = if self.image.has_alpha() {
            let bytes = self.scaled::<U8x4>(&frame)?;
            ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8)
        } else {
            let bytes = self.scaled::<U8x3>(&frame)?;
            ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8)
        };
        let mut image = scaled.ok_or_else(|| unreadable("it has too few pixels"))?;
        image.apply_orientation(self.orientation);
        self.colours.convert(&mut image);
        Ok(image)
    }

    /// Typed, so that the code for the library's eleven other kinds of pixel is not compiled.
    fn scaled<Pixel: PixelTrait>(&self, frame: &Frame) -> Result<Vec<u8>, Fault> {
        let image = &self.image;
        let source =
            TypedImageRef::<Pixel>::from_buffer(image.width(), image.height(), image.as_bytes());
        let source = source.map_err(unreadable)?;
        let [width, height] = frame.size;
        let row_bytes = width as usize * size_of::<Pixel>();
        let mut bytes = vec![0; row_bytes * height as usize];
        // The library weighs colours by their alpha, on a copy of the whole source for each band.
        let band_rows = if image.has_alpha() { height } else { BAND_ROWS };
        let sides = [image.width(), image.height()].map(f64::from);
        let [left, first_row] = [0, 1].map(|side| frame.start[side] * sides[side]);
        // Short of the edge by more than a rounding error, which would be refused.
        let inside = |side: usize, start: f64, length: f64| {
            if start + length > sides[side] {
                sides[side] - start - 1e-9
            } else {
                length
            }
        };
        let columns = inside(0, left, frame.share[0] * sides[0]);
        let scale = frame.share[1] * sides[1] / f64::from(height);
        let filter = ResizeAlg::Convolution(FilterType::CatmullRom);
        let mut resizer = Resizer::new();
        for (number, band) in (0..).zip(bytes.chunks_mut(row_bytes * band_rows as usize)) {
            checkpoint();
            let rows = (band.len() / row_bytes) as u32;
            let top = first_row + f64::from(number * band_rows) * scale;
            let source_rows = inside(1, top, f64::from(rows) * scale);
            let options = ResizeOptions::new().resize_alg(filter);
            let options = options.crop(left, top, columns, source_rows);
            let mut target = TypedImage::from_buffer(width, rows, band).map_err(unreadable)?;
            resizer
                .resize_typed(&source, &mut target, &options)
                .map_err(unreadable)?;
        }
        Ok(bytes)
    }
}

fn shortened(mut image: DynamicImage) -> DynamicImage {
    let size = [image.width(), image.height()];
    let [width, height] = size.map(|side| side.min(LONGEST_FILTERED));
    if [width, height] == size {
        return image;
    }
    // Or else the colour of what cannot be seen would tint its neighbours.
    recolour(&mut image, |colour, alpha| (colour * alpha + 127) / 255);
    let mut image = image.thumbnail_exact(width, height);
    recolour(&mut image, |colour, alpha| colour * 255 / alpha.max(1));
    image
}

/// Leaves an image without transparency as it is.
fn recolour(image: &mut DynamicImage, by_alpha: fn(u16, u16) -> u16) {
    let Some(image) = image.as_mut_rgba8() else {
        return;
    };
    for pixel in image.pixels_mut() {
        let [colours @ .., alpha] = &mut pixel.0;
        for colour in colours {
            *colour = by_alpha((*colour).into(), (*alpha).into()).min(255) as u8;
        }
    }
}
