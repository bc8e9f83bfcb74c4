use std::io::Cursor;

use fluentcms_core::media::Focus;
use image::codecs::gif::GifEncoder;
use image::codecs::png::PngEncoder;
use image::{GrayImage, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};
use moxcms::ColorProfile;

use super::*;

/// Each format, and WebP both ways.
const OUTPUTS: [(ImageFormat, Option<u8>); 4] = [
    (ImageFormat::Png, None),
    (ImageFormat::Jpeg, None),
    (ImageFormat::WebP, None),
    (ImageFormat::WebP, Some(90)),
];

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    encode(&image.into(), None, ImageFormat::Png, None).unwrap()
}

fn png_with(image: impl Into<DynamicImage>, name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut chunk = [&(data.len() as u32).to_be_bytes(), name, data].concat();
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    let mut bytes = png(image);
    bytes.splice(33..33, chunk);
    bytes
}

fn profiled(image: impl Into<DynamicImage>, icc: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_icc_profile(icc).unwrap();
    image.into().write_with_encoder(encoder).unwrap();
    bytes
}

fn pixels_of(file: &[u8]) -> Pixels {
    Pixels::decode(file, image::guess_format(file).unwrap()).unwrap()
}

fn recipe(width: u32, (format, quality): (ImageFormat, Option<u8>)) -> Recipe {
    Recipe {
        framing: Framing::new(Some(width), None, None),
        format,
        quality,
    }
}

fn is_near(pixel: &[u8], expected: &[u8]) -> bool {
    (pixel.iter().zip(expected)).all(|(a, b)| a.abs_diff(*b) <= 3)
}

#[test]
fn a_crop_shows_the_same_whichever_way_its_file_lies() {
    let image = RgbImage::from_fn(24, 12, |x, y| [x as u8 * 10, y as u8 * 20, 0].into());
    for code in 1..=8 {
        let orientation = Orientation::from_exif(code).unwrap();
        let mut upright = DynamicImage::from(image.clone());
        upright.apply_orientation(orientation);
        let upright = pixels_of(&png(upright));
        let lying = Pixels {
            size: upright.size,
            orientation,
            ..pixels_of(&png(image.clone()))
        };
        for (width, height) in [(2, 12), (12, 2)] {
            let framing = Framing::new(Some(width), Some(height), Focus::new(0.25, 0.75));
            let [a, b] = [&lying, &upright].map(|pixels| pixels.upright(framing).unwrap());
            assert_eq!((a.width(), a.height()), (width, height));
            assert!(is_near(a.as_bytes(), b.as_bytes()), "{orientation:?}");
        }
    }
}

#[test]
fn no_box_and_no_focus_leads_past_an_edge() {
    let pixels = pixels_of(&png(RgbImage::from_pixel(7, 131, Rgb([200; 3]))));
    for fraction in [0.0, 0.3333, 0.7, 1.0] {
        for width in [1, 3, 7, 4_000] {
            for height in [1, 11, 67, 130, 4_000] {
                let focus = Focus::new(fraction, fraction);
                let image = pixels.upright(Framing::new(Some(width), Some(height), focus));
                assert!(image.unwrap().as_bytes().iter().all(|byte| *byte == 200));
            }
        }
    }
}

#[test]
fn bands_leave_no_seam() {
    let stripes = |_, y: u32| Rgb([(y * 37 % 256) as u8; 3]);
    let image = DynamicImage::from(RgbImage::from_fn(7, 500, stripes));
    let both = [png(image.clone()), png(image.into_rgba8())].map(|file| pixels_of(&file));
    for height in [1, 65, 171, 499, 500] {
        let framing = Framing::new(None, Some(height), None);
        let [in_bands, at_once] = (both.each_ref()).map(|it| it.upright(framing).unwrap());
        let at_once = at_once.into_rgb8();
        let mut pairs = in_bands.as_bytes().iter().zip(at_once.iter());
        assert!(pairs.all(|(a, b)| a.abs_diff(*b) <= 1), "{height}");
    }
}

#[test]
fn a_very_long_picture_is_shortened_first_and_keeps_its_shape_and_its_white() {
    let dashes = RgbaImage::from_fn(70_000, 1, |x, _| Rgba([(x % 2 * 255) as u8; 4]));
    let pixels = pixels_of(&png(dashes));
    assert_eq!(pixels.image.width(), LONGEST_FILTERED);
    let shown = pixels.upright(Framing::new(None, None, None)).unwrap();
    assert_eq!((shown.width(), shown.height()), (4_000, 1));
    assert!(is_near(&shown.into_rgba8()[(9, 0)].0, &[255; 3]));
}

#[test]
fn white_on_transparent_black_gets_no_fringe() {
    let is_inside = |x: u32, y: u32| (9..30).contains(&x) && (9..30).contains(&y);
    let square = RgbaImage::from_fn(41, 41, |x, y| Rgba([u8::from(is_inside(x, y)) * 255; 4]));
    let pixels = pixels_of(&png(square));
    for output in OUTPUTS {
        for width in [16, 41] {
            let copy = pixels.render(recipe(width, output)).unwrap();
            let shown = image::load_from_memory(&copy).unwrap().into_rgba8();
            assert_eq!(shown[(0, 0)][3] == 0, output.0 != ImageFormat::Jpeg);
            for pixel in shown.pixels().filter(|pixel| pixel[3] > 0) {
                assert!(is_near(&pixel.0, &[255; 3]), "{output:?} {pixel:?}");
            }
        }
    }
}

#[test]
fn a_copy_carries_its_profile_in_every_format() {
    let icc = ColorProfile::new_display_p3().encode().unwrap();
    let image = RgbaImage::from_fn(32, 32, |x, _| Rgba([200, 70, 50, 255 - x as u8 / 16]));
    let pixels = pixels_of(&profiled(image, icc.clone()));
    for output in OUTPUTS {
        let copy = pixels.render(recipe(16, output)).unwrap();
        let mut decoder = decoder(&copy, output.0).unwrap();
        assert_eq!(decoder.icc_profile().unwrap().as_ref(), Some(&icc));
        let shown = DynamicImage::from_decoder(decoder).unwrap().into_rgba8();
        assert!(is_near(&shown[(2, 2)].0, &[200, 70, 50]), "{output:?}");
        assert_eq!(shown[(15, 2)][3] == 254, output.0 != ImageFormat::Jpeg);
    }
}

#[test]
fn colours_that_a_copy_cannot_carry_are_converted() {
    let red = RgbImage::from_pixel(4, 4, Rgb([200, 70, 50]));
    let grey = GrayImage::from_pixel(4, 4, [128].into());
    let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let mut long = ColorProfile::new_display_p3().encode().unwrap();
    long.resize(60_000, 0);
    let gamma = |gamma: u32| png_with(grey.clone(), b"gAMA", &gamma.to_be_bytes());
    for (file, expected) in [
        (profiled(red.clone(), long), [217, 56, 38]),
        (
            png_with(red.clone(), b"cICP", &[12, 13, 0, 1]),
            [217, 56, 38],
        ),
        (profiled(grey.clone(), linear), [188; 3]),
        // Its profile is made up, and this is what Little CMS makes of it.
        (include_bytes!("cyan-ink.jpg").to_vec(), [0, 161, 214]),
        (gamma(100_000), [188; 3]),
        (gamma(45_455), [128; 3]),
        (gamma(0), [128; 3]),
        (profiled(red, b"No profile".to_vec()), [200, 70, 50]),
    ] {
        let copy = pixels_of(&file).render(recipe(2, OUTPUTS[0])).unwrap();
        let mut decoder = decoder(&copy, ImageFormat::Png).unwrap();
        assert_eq!(decoder.icc_profile().unwrap(), None);
        let shown = DynamicImage::from_decoder(decoder).unwrap().into_rgb8()[(0, 0)];
        assert!(is_near(&shown.0, &expected), "{shown:?} for {expected:?}");
    }
}

#[test]
fn the_copy_of_a_lossy_webp_is_lossy_and_smaller() {
    let noise = RgbImage::from_fn(100, 100, |x, y| {
        Rgb([((x * x * 7 + y * y * y) % 251) as u8; 3])
    });
    for quality in [30, 90] {
        let file = encode(
            &noise.clone().into(),
            None,
            ImageFormat::WebP,
            Some(quality),
        )
        .unwrap();
        let pixels = pixels_of(&file);
        let copy = pixels.render(recipe(95, OUTPUTS[2])).unwrap();
        assert!(is_lossy_webp(&copy, ImageFormat::WebP) && copy.len() < file.len());
        assert!(pixels.would_repeat(recipe(800, OUTPUTS[2])));
        assert!(!pixels.would_repeat(recipe(800, OUTPUTS[3])));
    }
    let lossless = encode(&noise.into(), None, ImageFormat::WebP, None).unwrap();
    let copy = pixels_of(&lossless).render(recipe(9, OUTPUTS[2])).unwrap();
    assert!(!is_lossy_webp(&copy, ImageFormat::WebP));
}

#[test]
fn only_a_second_frame_makes_an_animation() {
    let still = RgbaImage::from_pixel(4, 4, Rgba([9, 9, 9, 255]));
    for frames in [1, 2] {
        let mut gif = Cursor::new(Vec::new());
        let all = vec![image::Frame::new(still.clone()); frames];
        GifEncoder::new(&mut gif).encode_frames(all).unwrap();
        let apng = png_with(still.clone(), b"acTL", &[0, 0, 0, frames as u8, 0, 0, 0, 0]);
        let webp = [&b"RIFF\0\0\0\0WEBP"[..], &b"ANMF\0\0\0\0".repeat(frames)].concat();
        for file in [gif.into_inner(), apng, webp] {
            let format = image::guess_format(&file).unwrap();
            assert_eq!(is_animated(&file, format), frames > 1, "{format:?}");
        }
    }
}
