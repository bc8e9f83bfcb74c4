//! A WordPress export of 20,000 posts, moved in by the command line.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::prose::words;
use crate::reads::peak_megabytes;
use crate::support::*;
use crate::{report, seconds};

#[allow(dead_code)]
#[path = "../../tests/it/moving_in/wxr.rs"]
mod wxr;

const POSTS: u32 = 20_000;
const PICTURES: u32 = 500;
const PARAGRAPHS: usize = 8;

fn picture_url(number: u32) -> String {
    format!(
        "{}/wp-content/uploads/2030/{}.png",
        wxr::HOME,
        number % PICTURES
    )
}

fn path(number: u32) -> String {
    format!("/2030/{:02}/post-{number}/", number % 12 + 1)
}

/// Every other one is from the block editor.
fn body(number: u32) -> String {
    let mut parts = vec![format!("<h2>{}</h2>", words(number as usize, 5))];
    for paragraph in 0..PARAGRAPHS {
        let text = words(number as usize * PARAGRAPHS + paragraph, 70);
        parts.push(match number % 2 {
            0 => format!("<!-- wp:paragraph -->\n<p>{text}</p>\n<!-- /wp:paragraph -->"),
            _ => text,
        });
    }
    let other = path(number * 7 % POSTS + 1);
    parts.push(format!(
        "<p><em>See</em> <a href=\"{}{other}\">this</a></p>",
        wxr::HOME
    ));
    parts.push(format!(
        "[caption]<img src=\"{}\"> A picture[/caption]",
        picture_url(number)
    ));
    parts.join("\n\n")
}

/// Gives its size in megabytes.
fn write_export(site: &Site) -> f64 {
    let uploads = site.folder().join("uploads/2030");
    fs::create_dir_all(&uploads).unwrap();
    let mut items = Vec::new();
    for number in 0..PICTURES {
        fs::write(uploads.join(format!("{number}.png")), png(number + 1, 20)).unwrap();
        items.push(wxr::attachment(POSTS + 1 + number, &picture_url(number)).with("link", ""));
    }
    for number in 1..=POSTS {
        let post = wxr::post(number, &format!("post-{number}"))
            .at(&path(number))
            .body(&body(number))
            .term("category", &format!("category-{}", number % 20))
            .term("post_tag", &format!("tag-{}", number % 500))
            .meta(
                "_thumbnail_id",
                &(POSTS + 1 + number % PICTURES).to_string(),
            );
        items.push(post);
    }
    let export = wxr::export(&[], &items);
    fs::write(site.folder().join("export.xml"), &export).unwrap();
    export.len() as f64 / 1e6
}

/// Gives what it printed.
fn run(site: &Site, work: &str, arguments: &[&str]) -> Value {
    let output = site.folder().join("output.json");
    let mut command = site.command(&[arguments, &["--json"]].concat());
    command
        .stdout(fs::File::create(&output).unwrap())
        .stdin(Stdio::null());
    let (time, peak) = seconds(|| {
        let mut child = command.spawn().unwrap();
        let mut peak = 0.0;
        while child.try_wait().unwrap().is_none() {
            peak = peak_megabytes(child.id()).unwrap_or(peak);
            thread::sleep(Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success());
        peak
    });
    report(work, time, "s", None);
    report("  its peak memory", peak, "MB", None);
    serde_json::from_slice(&fs::read(output).unwrap()).unwrap()
}

pub fn measure(name: &str, database: Database) {
    let site = Site::from(database);
    report(
        &format!("{name}: an export of 20,000 posts"),
        write_export(&site),
        "MB",
        None,
    );
    let migrate = [
        "migrate",
        "wordpress",
        "export.xml",
        "--media-from",
        "uploads",
    ];
    let moved = run(&site, "move it in, with its checks", &migrate);
    assert_eq!(moved["counts"]["by_type"]["post"], POSTS);
    let id = moved["change_set"]["id"].text();
    run(&site, "publish it", &["review", "approve", id, "--publish"]);
    let again = run(&site, "the same export again", &migrate);
    assert_eq!(again["change_set"], Value::Null);
}
