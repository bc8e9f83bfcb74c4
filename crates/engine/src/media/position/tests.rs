use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::{ImageDecoder, ImageFormat};

use super::*;
use crate::media::inspect::decoder;

/// Stands for the three fractions of a latitude.
const LATITUDE: &[u8; 24] = b"51 degrees 28 minutes 40";
const XMP: &str = "<rdf:RDF><rdf:Description xmlns:gps='n' exif:GPSLatitude=\"51,28.6N\" \
    dc:rights='Ours > theirs' drone-dji:GpsLongtitude = '51,28.6N'><exif:GPSLongitude>\
    51,28.6N</exif:GPSLongitude><exif:GPSAltitude/><dc:title>GPS</dc:title></rdf:Description>\
    </rdf:RDF>";

/// It has a position, and says that the picture lies on its side.
fn exif_block(is_little_endian: bool) -> Vec<u8> {
    let mut bytes = Vec::from(if is_little_endian { b"II" } else { b"MM" });
    // Each number with its width: the header, the first directory, and the GPS one at 38.
    let header = [(42, 2), (8, 4)];
    let orientation = [(2, 2), (0x112, 2), (3, 2), (1, 4), (6, 2), (0, 2)];
    let pointer = [(0x8825, 2), (4, 2), (1, 4), (38, 4), (0, 4)];
    let gps = [(1, 2), (2, 2), (5, 2), (3, 4), (56, 4), (0, 4)];
    for (number, width) in [&header[..], &orientation, &pointer, &gps].concat() {
        let mut digits = u32::to_le_bytes(number)[..width].to_vec();
        if !is_little_endian {
            digits.reverse();
        }
        bytes.extend(digits);
    }
    [&bytes[..], LATITUDE].concat()
}

fn picture(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(8, 4, |x, y| [x as u8 * 30, y as u8 * 60, 9].into());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn jpeg_with(segments: &[&[&[u8]]]) -> Vec<u8> {
    let mut bytes = picture(ImageFormat::Jpeg);
    for parts in segments.iter().rev() {
        let data = parts.concat();
        let length = (data.len() as u16 + 2).to_be_bytes();
        bytes.splice(2..2, [b"\xff\xe1", &length, &data[..]].concat());
    }
    bytes
}

fn png_with(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = picture(ImageFormat::Png);
    bytes.splice(33..33, png::written(name, &parts.concat()));
    bytes
}

fn webp_with(name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let length = (data.len() as u32).to_le_bytes();
    [&picture(ImageFormat::WebP)[..], name, &length, data].concat()
}

fn boxed(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [
        &(content.len() as u32 + 8).to_be_bytes(),
        name,
        &content[..],
    ]
    .concat()
}

fn heic_with(exif: &[u8]) -> Vec<u8> {
    let data = boxed(b"mdat", &[b"\0\0\0\x06Exif\0\0", exif]);
    let item = boxed(b"infe", &[b"\x02\0\0\0\0\x07\0\0Exif\0"]);
    let information = boxed(b"iinf", &[b"\0\0\0\0\0\x01", &item]);
    let length = (data.len() as u32 - 8).to_be_bytes();
    let row = b"\0\x07\0\0\0\0\0\x01\0\0\0\x08";
    let places = boxed(b"iloc", &[b"\x01\0\0\0\x44\0\0\x01", row, &length]);
    [data, boxed(b"meta", &[&[0; 4], &information, &places])].concat()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each with a position that stands in it as plain bytes.
fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let [little, big] = [true, false].map(exif_block);
    let xmp = XMP.as_bytes();
    let (head, tail) = xmp.split_at(XMP.find("Latitude").unwrap());
    let more = [&b"http://ns.adobe.com/xmp/extension/\0"[..], &[b'0'; 40]].concat();
    let camera = jpeg_with(&[&[b"Exif\0\0", &big]]);
    let film = boxed(b"\xa9xyz", &[b"\0\x08\x15\xc7", b"51,28.6N"]);
    let resource = [&b"8BIM\x04\x22\0\0\0\0\0\x50"[..], &little].concat();
    vec![
        ("jpeg", camera.clone()),
        ("jpeg", [picture(ImageFormat::Jpeg), camera, film].concat()),
        (
            "jpeg",
            jpeg_with(&[&[b"http://ns.adobe.com/xap/1.0/\0", xmp]]),
        ),
        ("jpeg", jpeg_with(&[&[&more, head], &[&more, tail]])),
        ("png", png_with(b"eXIf", &[&little])),
        (
            "png",
            png_with(b"iTXt", &[b"XML:com.adobe.xmp\0\0\0\0\0", xmp]),
        ),
        ("png", png_with(b"tEXt", &[b"exif:GPSLatitude\0", LATITUDE])),
        ("webp", webp_with(b"EXIF", &big)),
        ("webp", webp_with(b"XMP ", xmp)),
        ("heif", heic_with(&big)),
        ("jxl", boxed(b"Exif", &[&[0; 4], &little])),
        ("tiff", [&little, xmp].concat()),
        ("vnd.adobe.photoshop", resource),
    ]
}

fn cleared(kind: &str, bytes: &[u8]) -> Bytes {
    removed(Bytes::copy_from_slice(bytes), &format!("image/{kind}"))
}

fn tells_position(bytes: &[u8]) -> bool {
    memmem::find(bytes, LATITUDE).is_some() || memmem::find(bytes, b"51,28.6N").is_some()
}

#[test]
fn the_position_goes_and_the_picture_stays() {
    for (number, (kind, before)) in samples().into_iter().enumerate() {
        let after = cleared(kind, &before);
        assert!(
            tells_position(&before) && !tells_position(&after),
            "{number}"
        );
        assert_eq!(cleared(kind, &after), after, "{number}");
        let Some(format) = ImageFormat::from_extension(kind).filter(|it| it.reading_enabled())
        else {
            continue;
        };
        let [old, new] = [&before[..], &after].map(|bytes| {
            let orientation = decoder(bytes, format).unwrap().orientation().unwrap();
            (orientation, image::load_from_memory(bytes).unwrap())
        });
        assert_eq!(old, new, "{number}");
        assert_eq!(cleared(kind, &picture(format)), picture(format));
    }
}

#[test]
fn the_rest_of_the_metadata_stays() {
    let mut xml = XMP.as_bytes().to_vec();
    xmp::clear(&mut xml);
    let xml = String::from_utf8(xml).unwrap();
    assert_eq!(
        xml.split_whitespace().collect::<Vec<_>>().join(" "),
        "<rdf:RDF><rdf:Description xmlns:gps='n' dc:rights='Ours > theirs' > \
         <dc:title>GPS</dc:title></rdf:Description></rdf:RDF>"
    );
    let mut block = exif_block(true);
    exif::clear(&mut block);
    let only_orientation = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06";
    let rest = block.strip_prefix(only_orientation).unwrap();
    assert!(rest.iter().all(|byte| *byte == 0));
}

#[test]
fn a_compressed_text_goes_if_it_has_a_position_or_no_end() {
    let raw = format!("\nexif\n      80\n{}\n", hex::encode(exif_block(false)));
    let xmp = b"XML:com.adobe.xmp\0\x01\0\0\0";
    let profile = b"Raw profile type exif\0\0";
    for with in [
        png_with(b"zTXt", &[profile, &deflated(raw.as_bytes())]),
        png_with(b"iTXt", &[xmp, &deflated(XMP.as_bytes())]),
        png_with(b"iTXt", &[xmp, &deflated(&vec![b' '; 17 << 20])]),
    ] {
        assert_eq!(cleared("png", &with), picture(ImageFormat::Png));
    }
    let harmless = png_with(b"iTXt", &[xmp, &deflated(b"<dc:title>Tea</dc:title>")]);
    assert_eq!(cleared("png", &harmless), harmless);
}

#[test]
fn a_damaged_file_comes_to_an_end_and_does_not_grow() {
    for (kind, whole) in samples() {
        for place in 0..whole.len().min(400) {
            assert!(cleared(kind, &whole[..place]).len() <= place);
            for byte in [0, 8, 0xff] {
                let mut damaged = whole.clone();
                damaged[place] = byte;
                assert!(cleared(kind, &damaged).len() <= whole.len());
            }
        }
    }
}
