//! Keeps a picture's colours: a copy carries its profile, or else is converted to sRGB.

use image::{DynamicImage, ImageBuffer, ImageFormat};
use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, Layout,
    MatrixCoefficients, TransformOptions, curve_from_gamma,
};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::chunks::{self, array_at};

/// A longer profile would outweigh a thumbnail.
const LONGEST_CARRIED: usize = 16 << 10;

/// What a picture's numbers mean.
pub enum Colours {
    /// Also what a browser takes them for, if their profile cannot be read.
    Srgb,
    /// Carried whole, so that a wide screen still shows what sRGB lacks.
    Carried(Vec<u8>),
    Converted(Box<ColorProfile>),
}

impl Colours {
    pub fn of(original: &[u8], format: ImageFormat, icc: Option<Vec<u8>>) -> Self {
        let profile = match icc {
            Some(icc) if icc.len() <= LONGEST_CARRIED && array_at(&icc, 16) == Some(*b"RGB ") => {
                return Self::Carried(icc);
            }
            Some(icc) => ColorProfile::new_from_slice(&icc).ok(),
            None if format == ImageFormat::Png => profile_of_png(original),
            None => None,
        };
        profile.map_or(Self::Srgb, |profile| Self::Converted(profile.into()))
    }

    /// A JPEG that is made for print, in sRGB. The usual decoder gives its inks no profile.
    pub fn decode_inks(&self, original: &[u8]) -> Option<DynamicImage> {
        let profile = self.profile_for(DataColorSpace::Cmyk)?;
        let options = DecoderOptions::default()
            .set_strict_mode(false)
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX)
            .jpeg_set_out_colorspace(ColorSpace::CMYK);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(original), options);
        decoder.decode_headers().ok()?;
        if decoder.input_colorspace()?.num_components() != 4 {
            return None;
        }
        let mut inks = decoder.decode().ok()?;
        // Such files store 255 for no ink.
        for ink in &mut inks {
            *ink = 255 - *ink;
        }
        let (width, height) = decoder.dimensions()?;
        let bytes = in_srgb(profile, &inks, Layout::Rgba, Layout::Rgb)?;
        ImageBuffer::from_raw(width as u32, height as u32, bytes).map(DynamicImage::ImageRgb8)
    }

    /// For an image of 8-bit RGB or RGBA. One whose profile cannot be applied stays as it is.
    pub fn convert(&self, image: &mut DynamicImage) {
        match image {
            DynamicImage::ImageRgb8(pixels) => self.convert_bytes(pixels, Layout::Rgb),
            DynamicImage::ImageRgba8(pixels) => self.convert_bytes(pixels, Layout::Rgba),
            _ => {}
        }
    }

    fn convert_bytes(&self, bytes: &mut [u8], layout: Layout) {
        if let Some(profile) = self.profile_for(DataColorSpace::Rgb)
            && let Some(converted) = in_srgb(profile, bytes, layout, layout)
        {
            bytes.copy_from_slice(&converted);
        } else if let Some(profile) = self.profile_for(DataColorSpace::Gray)
            && let levels = Vec::from_iter(0..=u8::MAX)
            && let Some(greys) = in_srgb(profile, &levels, Layout::Gray, Layout::Rgb)
        {
            for pixel in bytes.chunks_exact_mut(layout.channels()) {
                let grey = usize::from(pixel[0]) * 3;
                pixel[..3].copy_from_slice(&greys[grey..grey + 3]);
            }
        }
    }

    pub fn carried(&self) -> Option<&[u8]> {
        match self {
            Self::Carried(icc) => Some(icc),
            Self::Srgb | Self::Converted(_) => None,
        }
    }

    fn profile_for(&self, space: DataColorSpace) -> Option<&ColorProfile> {
        match self {
            Self::Converted(profile) if profile.color_space == space => Some(profile),
            _ => None,
        }
    }
}

fn in_srgb(profile: &ColorProfile, bytes: &[u8], from: Layout, to: Layout) -> Option<Vec<u8>> {
    let srgb = ColorProfile::new_srgb();
    let transform = profile.create_transform_8bit(from, &srgb, to, TransformOptions::default());
    let mut converted = vec![0; bytes.len() / from.channels() * to.channels()];
    transform.ok()?.transform(bytes, &mut converted).ok()?;
    Some(converted)
}

/// A PNG may name its colours by a code, or by a gamma and its primaries.
fn profile_of_png(bytes: &[u8]) -> Option<ColorProfile> {
    let data = |name: &[u8; 4]| {
        let chunk = chunks::of_png(bytes).find(|chunk| chunk.name == *name)?;
        Some(&bytes[chunk.data])
    };
    if let Some(&[primaries, transfer, ..]) = data(b"cICP") {
        return Some(ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: primaries.try_into().ok()?,
            transfer_characteristics: transfer.try_into().ok()?,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        }));
    }
    if data(b"sRGB").is_some() {
        return None;
    }
    let number = |data: &[u8], index: usize| {
        Some(u32::from_be_bytes(array_at(data, index * 4)?) as f32 / 100_000.0)
    };
    let gamma = 1.0 / number(data(b"gAMA")?, 0)?;
    if !(0.1..10.0).contains(&gamma) {
        return None;
    }
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    let mut is_srgb = true;
    if let Some(points) = data(b"cHRM") {
        let [white, red, green, blue] = [0, 2, 4, 6].map(|index| {
            let x = number(points, index)?;
            let y = number(points, index + 1).filter(|y| *y > 0.0)?;
            Some(Chromaticity { x, y })
        });
        let primaries = ColorPrimaries {
            red: red?,
            green: green?,
            blue: blue?,
        };
        let srgb = profile.colorant_matrix();
        profile.update_rgb_colorimetry(white?.to_xyyb(), primaries);
        let own = profile.colorant_matrix();
        let mut pairs = srgb.v.as_flattened().iter().zip(own.v.as_flattened());
        is_srgb = pairs.all(|(srgb, own)| (srgb - own).abs() < 0.005);
    }
    // Many programs write 2.2 where they mean the curve of sRGB.
    if (gamma - 2.2).abs() > 0.05 {
        let curve = Some(curve_from_gamma(gamma));
        profile.red_trc = curve.clone();
        profile.green_trc = curve.clone();
        profile.blue_trc = curve;
        is_srgb = false;
    }
    (!is_srgb).then_some(profile)
}
