//! A gallery of 24 photographs at four widths, asked for all at once.

use std::fs;
use std::thread;

use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};

use crate::load::{Figures, Load};
use crate::prose::Dice;
use crate::reads::megabytes;
use crate::support::*;
use crate::{report, seconds};

const PHOTOGRAPHS: usize = 24;
const WIDTHS: [usize; 4] = [400, 800, 1_200, 1_600];

/// 12 megapixels, with patches of light at several scales and a sensor's grain.
fn photograph() -> Vec<u8> {
    let mut dice = Dice::new(1);
    let patches: Vec<f32> = (0..1 << 16).map(|_| dice.below(256) as f32).collect();
    let image = RgbImage::from_fn(4_032, 3_024, |x, y| {
        let patch = |size: u32| patches[(y / size * 509 + x / size) as usize % patches.len()];
        let detail = patch(157) * 0.25 + patch(23) * 0.15 + patch(5) * 0.1;
        let light = detail + dice.below(12) as f32;
        let glow = |scale: f32| 50.0 + 50.0 * ((x + 2 * y) as f32 / scale).sin();
        Rgb([700.0, 1_100.0, 1_900.0].map(|scale| (light + glow(scale)) as u8))
    });
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, 88);
    image.write_with_encoder(encoder).unwrap();
    bytes
}

/// Gives the size of each. They differ only after their end, so each is decoded for itself.
fn publish_photographs(site: &Site) -> usize {
    let photograph = photograph();
    let author = site.visitor("author");
    for number in 0..PHOTOGRAPHS {
        let bytes = [&photograph[..], &[number as u8]].concat();
        assert_eq!(
            author.upload(&format!("{number}.jpg"), &bytes).status(),
            303
        );
        let set = site.set(site.cli(&["review", "list"])["items"][0]["id"].text());
        set.checks();
        site.review("approve", &set, &["--publish"]).done();
    }
    photograph.len()
}

/// The seconds until the last picture has come. None may fail.
fn view(server: &Server) -> f64 {
    let fetch = |asker: usize| {
        let width = WIDTHS[asker % WIDTHS.len()];
        let reply = server.request(&format!("/media/{}.jpg?w={width}", asker / WIDTHS.len()));
        assert_eq!(reply.status(), 200);
        assert!(reply.bytes().unwrap().starts_with(b"\xff\xd8"));
    };
    seconds(|| race(PHOTOGRAPHS * WIDTHS.len(), fetch)).0
}

pub fn measure(database: Database) {
    let site = Site::from(database);
    site.seed_pages();
    let size = publish_photographs(&site) as f64 / 1e6;

    let server = site.another_server();
    let at_rest = megabytes(&server);
    let cold = view(&server);
    let work = format!("A cold gallery: 24 photographs of {size:.1} MB, four widths");
    report(&work, cold, "s", None);
    let memory = megabytes(&server);
    report("  peak memory", memory, "MB", Some(("at rest", at_rest)));
    let stored = view(&site.another_server());
    report("  from another server", stored, "s", Some(("cold", cold)));

    drop(server);
    fs::remove_dir_all(site.folder().join("media/resized")).unwrap();
    let server = site.another_server();
    let loads = ["/api/v1/entries/page/whole", "/health"].map(|path| Load::new(1, |_| path.into()));
    let run = || loads.each_ref().map(|load| load.run(&server.url));
    let alone = run();
    let (busy, beside) = thread::scope(|scope| {
        let viewing = scope.spawn(|| view(&server));
        let beside = run();
        if viewing.is_finished() {
            println!("(the gallery was ready before the reads beside it ended)");
        }
        (viewing.join().unwrap(), beside)
    });
    report(
        "  beside 6 s of other load",
        busy,
        "s",
        Some(("cold", cold)),
    );
    report_beside("a page", &beside[0], &alone[0]);
    report_beside("/health", &beside[1], &alone[1]);
}

fn report_beside(work: &str, beside: &Figures, alone: &Figures) {
    let work = format!("  {work} beside it");
    report(&work, beside.rate, "/s", Some(("alone", alone.rate)));
    report(
        "    p99",
        beside.p99_ms,
        "ms",
        Some(("alone", alone.p99_ms)),
    );
}
