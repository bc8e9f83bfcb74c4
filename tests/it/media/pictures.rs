//! Crops, qualities, the files that are served as they are, and a photograph's position.

use std::io::Cursor;

use image::codecs::gif::GifEncoder;
use image::codecs::jpeg::JpegEncoder;
use image::{Frame, ImageEncoder, ImageFormat, RgbImage, RgbaImage};

use super::origin::{Origin, open_to};
use super::{path_of, seed_gallery};
use crate::support::*;

const FOR_GOOD: &str = "public, max-age=31536000, immutable";
const LATITUDE: &[u8] = b"51 degrees 28 minutes 40";

fn bytes_at(server: &Server, path: &str) -> Vec<u8> {
    let served = server.request(path);
    assert_eq!(served.status(), 200, "{path}");
    served.bytes().unwrap().to_vec()
}

fn header_at(server: &Server, path: &str, name: &str) -> String {
    let served = server.request(path);
    served.headers()[name].to_str().unwrap().to_owned()
}

fn picture_at(server: &Server, path: &str) -> RgbImage {
    let picture = image::load_from_memory(&bytes_at(server, path));
    picture.unwrap().into_rgb8()
}

/// The column at which a square crop starts, which the gradient tells by its red.
fn crop_start(server: &Server, path: &str) -> u8 {
    let crop = picture_at(server, &format!("{path}&w=20&h=20&fit=cover"));
    assert_eq!(crop.dimensions(), (20, 20));
    crop[(0, 0)][0]
}

fn a_crop_follows_the_focus_and_no_cache_holds_it_back(site: &Site) {
    let fields = json!([{"name": "photo", "type": "media"}, {"name": "body", "type": "markdown"}]);
    site.seed(|set| {
        set.create_type("page", json!({"fields": fields}));
        set.call("upload_media", upload("wide.png", &png(100, 20)));
        let body = "![](media:wide.png?fit=cover&w=9&h=9)";
        set.create("page", "home", json!({"photo": "wide.png", "body": body}))
    });
    let server = site.server();
    let before = site.delivered("page", "home")["values"]["photo"].take();
    let old = path_of(site, &before["url"]);
    assert_eq!((before.get("focus"), crop_start(server, &old)), (None, 40));
    let old_crop = format!("{old}&w=20&h=20&fit=cover");
    let old_tag = header_at(server, &old_crop, "etag");
    assert_eq!(header_at(server, &old_crop, "cache-control"), FOR_GOOD);

    let set = site.open();
    let focusing = |focus: &Value| json!({"key": "wide.png", "focus": focus});
    for wrong in [json!({"x": 80, "y": 0.5}), json!({"x": 0.5})] {
        set.refused("update_media", focusing(&wrong))
            .at(&["focus"])
            .says("from 0 to 1");
    }
    let focus = json!({"x": 0.8, "y": 1});
    let written = set.call("update_media", focusing(&focus));
    assert_eq!(written["media"]["focus"], focus);
    assert_eq!(set.affected().pluck("key"), json!(["home"]));
    let token = site.token("preview", &["--preview"]);
    let preview = format!("/api/v1/entries/page/home?change_set={}", set.id);
    let previewed = server.get_as(&token, &preview).1;
    let signed = path_of(site, &previewed["values"]["photo"]["url"]);
    assert_eq!(crop_start(server, &signed), 70);

    site.publish(set.submit());
    let values = site.delivered("page", "home")["values"].take();
    let url = &values["photo"]["url"];
    assert_eq!(values["photo"]["focus"], focus);
    let asked = server.get("/graphql?query={page(key:\"home\"){photo{focus{x y}}}}");
    let focused = &asked.1["data"]["page"]["photo"]["focus"];
    assert_eq!(
        [&focused["x"], &focused["y"]].map(Value::as_f64),
        [Some(0.8), Some(1.0)],
        "{asked:?}"
    );
    let body = format!("![]({}&fit=cover&w=9&h=9)", url.text());
    assert_eq!(values["body"], body);
    let new = path_of(site, url);
    assert!(written["media"]["url"].text().ends_with(&new));
    assert_eq!(crop_start(server, &new), 70);
    assert_eq!(header_at(server, &new, "cache-control"), FOR_GOOD);
    assert_eq!(header_at(server, &old_crop, "cache-control"), "no-cache");
    assert_ne!(header_at(server, &old_crop, "etag"), old_tag);

    site.revert(&set, &[]);
    assert_eq!(site.delivered("page", "home")["values"]["photo"], before);
    assert_eq!(crop_start(server, &old), 40);
    assert_eq!(header_at(server, &new, "cache-control"), "no-cache");
}

on_both_databases!(a_crop_follows_the_focus_and_no_cache_holds_it_back);

fn animation() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let frames = [0, 255].map(|red| RgbaImage::from_pixel(8, 4, [red, 0, 0, 255].into()));
    (GifEncoder::new(&mut bytes).encode_frames(frames.map(Frame::new))).unwrap();
    bytes.into_inner()
}

#[test]
fn a_page_can_ask_for_a_width_whatever_the_file_is() {
    let site = Site::from(Database::sqlite());
    let originals = [
        ("moving", animation(), "image/gif"),
        (
            "drawn",
            b"<svg width='48' height='24'/>".to_vec(),
            "image/svg+xml",
        ),
        ("old", b"BM\x46\0\0\0\0\0\0\0".to_vec(), "image/bmp"),
        ("cars", b"BMW,Price\n320d,41000\n".to_vec(), "text/csv"),
        ("captions", b"WEBVTT\n\n".to_vec(), "text/vtt"),
    ];
    site.seed(|set| {
        for (key, bytes, _) in &originals {
            set.call("upload_media", upload(key, bytes));
        }
        set.call("upload_media", upload("tall", &png(10, 8_000)));
        set.call("upload_media", upload("plain", &png(64, 64)))
    });
    let server = site.server();
    let listed = site.call("list_media", json!({}));
    let drawn = listed["items"].find("key", "drawn");
    assert_eq!(drawn.pick(&["width", "height"]), json!([48, 24]));

    // The still comes first, since it must not be found in the animation's place.
    let still = bytes_at(server, "/media/moving?w=4&format=png");
    assert_eq!(image::guess_format(&still).unwrap(), ImageFormat::Png);
    for (key, bytes, content_type) in &originals {
        for query in ["w=4", "w=4&h=4&fit=cover&format=webp&quality=70"] {
            let path = format!("/media/{key}?{query}");
            assert_eq!(bytes_at(server, &path), *bytes, "{path}");
            assert_eq!(header_at(server, &path, "content-type"), *content_type);
        }
    }
    assert_eq!(
        picture_at(server, "/media/tall?w=8").dimensions(),
        (8, 6_400)
    );

    let plain = |query: &str| bytes_at(server, &format!("/media/plain?{query}"));
    assert_eq!(&plain("format=webp")[12..16], b"VP8L");
    assert_eq!(&plain("format=webp&quality=50")[12..16], b"VP8 ");
    for format in ["webp", "jpeg"] {
        let [low, high] = [10, 100].map(|it| plain(&format!("format={format}&quality={it}")));
        assert!(low.len() < high.len(), "{format}");
    }
    for asked in [
        "plain?quality=0",
        "plain?quality=101",
        "plain?fit=stretch",
        "drawn?format=png",
        "drawn?format=tiff",
    ] {
        (server.refuses(400, &format!("/media/{asked}"))).is("argument_invalid");
    }
}

/// It lies on its side, and records where it was taken.
fn photograph() -> Vec<u8> {
    let exif = [
        b"II*\0\x08\0\0\0\x02\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0",
        &b"\x25\x88\x04\0\x01\0\0\0\x26\0\0\0\0\0\0\0"[..],
        b"\x01\0\x02\0\x05\0\x03\0\0\0\x38\0\0\0\0\0\0\0",
        LATITUDE,
    ];
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.concat()).unwrap();
    RgbImage::new(16, 8).write_with_encoder(encoder).unwrap();
    bytes
}

#[test]
fn no_way_in_keeps_a_photographs_position() {
    let site = Site::from(Database::sqlite());
    let taken = photograph();
    let origin = Origin::with(&taken);
    open_to(&site, &[&origin]);
    seed_gallery(&site);
    let set = site.open();
    set.call("upload_media", upload("sent.jpg", &taken));
    let by_url = json!({"key": "fetched.jpg", "url": origin.url(), "alt": ""});
    set.call("upload_media", by_url);
    set.call("upload_media", upload("replaced.jpg", b"At first"));
    set.call("update_media", upload("replaced.jpg", &taken));
    site.publish(set.submit());

    std::fs::create_dir(site.folder().join("photos")).unwrap();
    std::fs::write(site.folder().join("photos/imported.jpg"), &taken).unwrap();
    let imported = site.cli(&["media", "import", "photos"]);
    site.publish(&site.set(imported["change_set"]["id"].text()));
    assert_eq!(site.cli(&["media", "import", "photos"])["unchanged"], 1);

    let files = site.call("list_media", json!({}))["items"].take();
    assert_eq!(files.list().len(), 4);
    let has_position = |bytes: &[u8]| bytes.windows(LATITUDE.len()).any(|it| it == LATITUDE);
    for file in files.list() {
        assert_eq!(file.pick(&["width", "height"]), json!([8, 16]));
        let served = bytes_at(site.server(), &format!("/media/{}", file["key"].text()));
        assert!(has_position(&taken) && !has_position(&served));
        assert_eq!(served.len(), taken.len());
    }
}

#[test]
fn a_picture_that_breaks_off_is_served_as_it_is() {
    let site = Site::from(Database::sqlite());
    let whole = png(200, 200);
    let cut = &whole[..whole.len() * 2 / 3];
    site.seed(|set| set.call("upload_media", upload("cut.png", cut)));
    assert_eq!(
        bytes_at(site.server(), "/media/cut.png?w=80&format=webp&quality=75"),
        cut
    );
    site.server()
        .refuses(400, "/media/cut.png?format=jpeg")
        .is("file_invalid");
}
