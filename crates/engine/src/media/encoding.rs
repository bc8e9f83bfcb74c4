//! Writes a copy's pixels as a JPEG, a PNG or a WebP, with their colour profile.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, RgbImage};
use webp::PixelLayout;

use super::chunks;

const JPEG_QUALITY: u8 = 82;

/// The image is of 8-bit RGB or RGBA. A WebP is lossless unless it is given a quality.
pub fn encode(
    image: &DynamicImage,
    icc: Option<&[u8]>,
    format: ImageFormat,
    quality: Option<u8>,
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match (format, quality) {
        (ImageFormat::Jpeg, _) => {
            let quality = quality.unwrap_or(JPEG_QUALITY);
            let encoder = JpegEncoder::new_with_quality(&mut bytes, quality);
            write(encoder, on_white(image).as_ref().unwrap_or(image), icc)?;
        }
        (ImageFormat::WebP, Some(quality)) => return lossy_webp(image, icc, quality),
        (ImageFormat::WebP, None) => write(WebPEncoder::new_lossless(&mut bytes), image, icc)?,
        _ => write(PngEncoder::new(&mut bytes), image, icc)?,
    }
    Ok(bytes)
}

fn write(
    mut encoder: impl ImageEncoder,
    image: &DynamicImage,
    icc: Option<&[u8]>,
) -> Result<(), String> {
    if let Some(icc) = icc {
        let setting = encoder.set_icc_profile(icc.to_vec());
        setting.map_err(|error| error.to_string())?;
    }
    let writing = image.write_with_encoder(encoder);
    writing.map_err(|error| error.to_string())
}

/// Absent for an image that has no transparency.
fn on_white(image: &DynamicImage) -> Option<DynamicImage> {
    let image = image.as_rgba8()?;
    let flat = RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u16::from);
        let over_white = |colour: u16| 255 - (((255 - colour) * alpha + 127) / 255) as u8;
        [red, green, blue].map(over_white).into()
    });
    Some(flat.into())
}

/// By libwebp, which is given only our own pixels. The encoder of `image-webp` predicts nothing,
/// and blurs every block.
fn lossy_webp(image: &DynamicImage, icc: Option<&[u8]>, quality: u8) -> Result<Vec<u8>, String> {
    let layout = if image.has_alpha() {
        PixelLayout::Rgba
    } else {
        PixelLayout::Rgb
    };
    let encoder = webp::Encoder::new(image.as_bytes(), layout, image.width(), image.height());
    let encoded = encoder.encode_simple(false, quality.into());
    let encoded = encoded.map_err(|error| format!("{error:?}"))?;
    Ok(match icc {
        Some(icc) => with_profile(&encoded, icc, image),
        None => encoded.to_vec(),
    })
}

/// A profile needs the extended header, which announces it, and follows that at once.
fn with_profile(webp: &[u8], icc: &[u8], image: &DynamicImage) -> Vec<u8> {
    const HAS_PROFILE: u8 = 0x20;
    const HAS_ALPHA: u8 = 0x10;
    let mut header = vec![HAS_PROFILE, 0, 0, 0];
    for side in [image.width(), image.height()] {
        header.extend_from_slice(&(side - 1).to_le_bytes()[..3]);
    }
    let mut pixels = Vec::new();
    for chunk in chunks::of_webp(webp).filter(|chunk| chunk.name != *b"VP8X") {
        if chunk.name == *b"ALPH" {
            header[0] |= HAS_ALPHA;
        }
        pixels.extend_from_slice(&webp[chunk.whole]);
    }
    let parts = [riff(b"VP8X", &header), riff(b"ICCP", icc), pixels];
    riff(b"RIFF", &[b"WEBP", &parts.concat()[..]].concat())
}

fn riff(name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let length = (data.len() as u32).to_le_bytes();
    [name, &length, data, &[0][..data.len() % 2]].concat()
}
