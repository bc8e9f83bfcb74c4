//! Media files: proposed, reviewed and served.

mod by_url;
mod origin;
mod pictures;
mod private;

use crate::support::*;

fn seed_gallery(site: &Site) {
    let photo = json!({"name": "photo", "type": "media", "settings": {"accept": ["image/*"]}});
    site.seed(|set| set.create_type("page", json!({"fields": [photo]})));
}

fn path_of(site: &Site, url: &Value) -> String {
    url.text()
        .strip_prefix(&site.server().url)
        .unwrap()
        .to_owned()
}

fn a_file_is_public_only_while_it_is_published(site: &Site) {
    seed_gallery(site);
    let agent = site.agent("writer");
    let server = site.server();
    let bytes = png(40, 20);
    let set = agent.open();
    set.call(
        "upload_media",
        merged(upload("café/front.txt", &bytes), json!({"tags": ["shop"]})),
    );
    set.create("page", "home", json!({"photo": "café/front.txt"}));
    server.refuses(404, "/media/café/front.txt");

    let token = site.token("preview", &["--preview"]);
    let preview = server
        .get_as(
            &token,
            &format!("/api/v1/entries/page/home?change_set={}", set.id),
        )
        .1;
    let signed = path_of(site, &preview["values"]["photo"]["url"]);
    assert_eq!(server.request(&signed).bytes().unwrap(), bytes);
    server
        .refuses(403, &signed.replace("expires=", "expires=1"))
        .is("signature_not_accepted");

    site.publish(set.submit());
    let photo = site.delivered("page", "home")["values"]["photo"].take();
    assert_eq!(
        photo.pick(&["alt", "width", "height"]),
        json!(["A gradient", 40, 20])
    );
    let served = server.request(&path_of(site, &photo["url"]));
    assert_eq!(
        served.headers()["content-type"],
        "image/png",
        "the type comes from the bytes"
    );
    assert_eq!(served.bytes().unwrap(), bytes);
    assert_eq!(
        agent.call("list_media", json!({"tag": "shop"}))["items"].pluck("used_by"),
        json!([1])
    );

    site.revert(&set, &[]);
    server.refuses(404, "/media/café/front.txt");
}

fn links_to_files_are_checked(site: &Site) {
    seed_gallery(site);
    site.seed(|set| {
        set.call("upload_media", upload("notes.png", b"Plain text"));
        set.call("upload_media", upload("front.png", &png(4, 4)));
        set.create("page", "home", json!({"photo": "front.png"}))
    });
    let set = site.open();
    set.delete("_media", "front.png", 1);
    set.create("page", "notes", json!({"photo": "notes.png"}));
    set.submit_failing()
        .about(&["entries/page/home", "entries/page/notes"])
        .says("text/plain");

    let retitled = site.open();
    retitled.call(
        "update_media",
        json!({"key": "front.png", "alt": "The door"}),
    );
    assert_eq!(retitled.affected().pluck("key"), json!(["home"]));
}

fn images_are_resized_and_converted(site: &Site) {
    let bytes = png(40, 20);
    site.seed(|set| set.call("upload_media", upload("front.png", &bytes)));
    for (query, format, size) in [
        ("w=10", image::ImageFormat::Png, (10, 5)),
        ("h=4&format=jpeg", image::ImageFormat::Jpeg, (8, 4)),
        ("w=4000&format=webp", image::ImageFormat::WebP, (40, 20)),
    ] {
        let served = site
            .server()
            .request(&format!("/media/front.png?{query}"))
            .bytes()
            .unwrap();
        let image = image::load_from_memory_with_format(&served, format).unwrap();
        assert_eq!((image.width(), image.height()), size, "{query}");
    }
    for query in ["w=4001", "w=0", "format=tiff"] {
        site.server()
            .refuses(400, &format!("/media/front.png?{query}"))
            .is("argument_invalid");
    }
    let part = site
        .server()
        .request_with("/media/front.png", &[("Range", "bytes=1-3")]);
    assert_eq!(
        (part.status().as_u16(), part.bytes().unwrap().to_vec()),
        (206, b"PNG".to_vec())
    );
}

/// A small PNG whose header claims this size.
fn claiming(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = png(1, 1);
    bytes.splice(
        16..24,
        [width, height].into_iter().flat_map(u32::to_be_bytes),
    );
    let step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let crc = !bytes[12..29].iter().fold(u32::MAX, |crc, byte| {
        (0..8).fold(crc ^ u32::from(*byte), step)
    });
    bytes.splice(29..33, crc.to_be_bytes());
    bytes
}

fn hostile_files_cannot_run_or_exhaust_the_server(site: &Site) {
    let set = site.open();
    for (width, height) in [(60_000, 60_000), (10_000, 5_001)] {
        set.refused("upload_media", upload("bomb.png", &claiming(width, height)))
            .is("limit_exceeded");
    }
    set.call("upload_media", upload("cut.png", &claiming(10_000, 5_000)));
    set.call(
        "upload_media",
        upload(
            "a.svg",
            b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>",
        ),
    );
    set.call(
        "upload_media",
        upload("a.html", b"<!doctype html><html><script>1</script></html>"),
    );
    site.publish(set.submit());
    site.server()
        .refuses(400, "/media/cut.png?w=10&format=png")
        .is("file_invalid");
    for (key, content_type) in [
        ("a.svg", "image/svg+xml"),
        ("a.html", "text/plain; charset=utf-8"),
    ] {
        let served = site.server().request(&format!("/media/{key}"));
        assert_eq!(served.headers()["content-type"], content_type);
        assert!(
            served.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("sandbox;")
        );
    }
}

on_both_databases!(
    a_file_is_public_only_while_it_is_published,
    links_to_files_are_checked,
    images_are_resized_and_converted,
    hostile_files_cannot_run_or_exhaust_the_server
);
