//! Decodes an image once, and scales and encodes it for each rendition.

use std::io::Cursor;

use bytes::Bytes;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use fluentcms_core::Fault;
use fluentcms_core::interrupt::checkpoint;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::overlay;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, Rgba, RgbaImage};

use super::inspect::{decoder, lies_on_its_side, unreadable};

/// An image is scaled a band at a time, so that the step between is small.
const BAND_ROWS: u32 = 64;
/// A filter's tables grow with the side, so a longer one is first averaged down to this.
const LONGEST_FILTERED: u32 = 32_000;

/// As the file has them: they are turned upright only once they are fewer.
pub struct Pixels {
    /// Of 8-bit RGB, or RGBA.
    image: DynamicImage,
    /// The file's, which may be larger.
    size: [u32; 2],
    orientation: Orientation,
}

impl Pixels {
    pub fn decode(original: &[u8], format: ImageFormat) -> Result<Self, Fault> {
        let mut decoder = decoder(original, format)?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        let size = [image.width(), image.height()];
        let [width, height] = size.map(|side| side.min(LONGEST_FILTERED));
        if [width, height] != size {
            image = image.thumbnail_exact(width, height);
        }
        let image = if image.has_alpha() {
            image.into_rgba8().into()
        } else {
            image.into_rgb8().into()
        };
        Ok(Self {
            image,
            size,
            orientation,
        })
    }

    /// The upright image, fitted into a box of this width and height.
    pub fn render(&self, mut bounds: [u32; 2], format: ImageFormat) -> Result<Bytes, Fault> {
        if lies_on_its_side(self.orientation) {
            bounds.reverse();
        }
        let [width, height] = fitted(self.size, bounds);
        let scaled = if self.image.has_alpha() {
            let bytes = self.scaled::<U8x4>(width, height)?;
            ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8)
        } else {
            let bytes = self.scaled::<U8x3>(width, height)?;
            ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8)
        };
        let mut image = scaled.ok_or_else(|| unreadable("it has too few pixels"))?;
        image.apply_orientation(self.orientation);
        encode(image, format).map_err(unreadable)
    }

    /// Typed, so that the code for the library's eleven other kinds of pixel is not compiled.
    fn scaled<Pixel: PixelTrait>(&self, width: u32, height: u32) -> Result<Vec<u8>, Fault> {
        let image = &self.image;
        let source =
            TypedImageRef::<Pixel>::from_buffer(image.width(), image.height(), image.as_bytes());
        let source = source.map_err(unreadable)?;
        let row_bytes = width as usize * size_of::<Pixel>();
        let mut bytes = vec![0; row_bytes * height as usize];
        // With transparency, the library copies the whole source for each band.
        let band_rows = if image.has_alpha() { height } else { BAND_ROWS };
        let [source_width, source_height] = [image.width(), image.height()].map(f64::from);
        let scale = source_height / f64::from(height);
        let filter = ResizeAlg::Convolution(FilterType::CatmullRom);
        let mut resizer = Resizer::new();
        for (number, band) in (0..).zip(bytes.chunks_mut(row_bytes * band_rows as usize)) {
            checkpoint();
            let rows = (band.len() / row_bytes) as u32;
            let top = f64::from(number * band_rows) * scale;
            // Short of the edge by more than a rounding error, which would be refused.
            let source_rows = (f64::from(rows) * scale).min(source_height - top - 1e-9);
            let options = ResizeOptions::new().resize_alg(filter);
            let options = options.crop(0.0, top, source_width, source_rows);
            let mut target = TypedImage::from_buffer(width, rows, band).map_err(unreadable)?;
            resizer
                .resize_typed(&source, &mut target, &options)
                .map_err(unreadable)?;
        }
        Ok(bytes)
    }
}

pub fn fitted(size: [u32; 2], bounds: [u32; 2]) -> [u32; 2] {
    let ratio = |side: usize| f64::from(bounds[side]) / f64::from(size[side]);
    let ratio = ratio(0).min(ratio(1)).min(1.0);
    size.map(|side| ((f64::from(side) * ratio).round() as u32).max(1))
}

fn encode(image: DynamicImage, format: ImageFormat) -> image::ImageResult<Bytes> {
    let mut encoded = Cursor::new(Vec::new());
    if format == ImageFormat::Jpeg {
        let encoder = JpegEncoder::new_with_quality(&mut encoded, 82);
        on_white(image).write_with_encoder(encoder)?;
    } else {
        image.write_to(&mut encoded, format)?;
    }
    // The cache weighs it by its length.
    Ok(encoded.into_inner().into_boxed_slice().into())
}

fn on_white(mut image: DynamicImage) -> image::RgbImage {
    if image.has_alpha() {
        let mut canvas = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
        overlay(&mut canvas, &image.into_rgba8(), 0, 0);
        image = canvas.into();
    }
    image.into_rgb8()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_on_its_side_is_fitted_and_shown_upright() {
        let left_is_red = |x, _| image::Rgb(if x < 20 { [255, 0, 0] } else { [0, 0, 255] });
        let pixels = Pixels {
            image: image::RgbImage::from_fn(40, 20, left_is_red).into(),
            size: [40, 20],
            orientation: Orientation::Rotate90,
        };
        let rendered = pixels.render([10, 4_000], ImageFormat::Png).unwrap();
        let upright = image::load_from_memory(&rendered).unwrap().into_rgb8();
        assert_eq!(upright.dimensions(), (10, 20));
        assert_eq!(upright[(5, 0)].0, [255, 0, 0]);
        assert_eq!(upright[(5, 19)].0, [0, 0, 255]);
    }

    #[test]
    fn bands_leave_no_seam() {
        let stripes = |_, y: u32| image::Rgb([(y * 37 % 256) as u8; 3]);
        let image = DynamicImage::from(image::RgbImage::from_fn(7, 500, stripes));
        let [in_bands, at_once] = [image.clone(), image.into_rgba8().into()].map(|image| Pixels {
            image,
            size: [7, 500],
            orientation: Orientation::NoTransforms,
        });
        for height in [1, 65, 171, 499, 500] {
            let in_bands = in_bands.scaled::<U8x3>(1, height).unwrap();
            let at_once = at_once.scaled::<U8x4>(1, height).unwrap();
            let mut pairs = in_bands.chunks(3).zip(at_once.chunks(4));
            assert!(pairs.all(|(a, b)| a[0].abs_diff(b[0]) <= 1), "{height}");
        }
    }

    #[test]
    fn a_very_long_picture_is_shortened_first_and_keeps_its_shape() {
        let line = image::GrayImage::from_pixel(100_000, 10, image::Luma([200]));
        let file = encode(line.into(), ImageFormat::Png).unwrap();
        let pixels = Pixels::decode(&file, ImageFormat::Png).unwrap();
        assert_eq!(pixels.image.width(), LONGEST_FILTERED);
        let rendered = pixels.render([4_000, 4_000], ImageFormat::Png).unwrap();
        let shown = image::load_from_memory(&rendered).unwrap().into_rgb8();
        assert_eq!(shown.dimensions(), (4_000, 1));
        assert_eq!(shown[(9, 0)].0, [200; 3]);
    }

    #[test]
    fn a_fitted_side_is_never_enlarged_and_never_nothing() {
        assert_eq!(fitted([40, 20], [4_000, 4_000]), [40, 20]);
        assert_eq!(fitted([4_032, 3_024], [4_000, 300]), [400, 300]);
        assert_eq!(fitted([9_000, 2], [10, 4_000]), [10, 1]);
    }
}
