//! Remembered replies: each is what a server with no memory would give that reader now.

use std::io::Read;

use flate2::read::GzDecoder;

use crate::support::*;

const STORIES: &str = "/api/v1/entries/story";

/// Every route, and each way in which a reply is put together.
const PATHS: [&str; 17] = [
    "/api/v1/entries/story/brewing?",
    "/api/v1/entries/story/long-1?",
    "/api/v1/entries/story/long-1?depth=0",
    "/api/v1/entries/story/long-1?fields=title,tea",
    "/api/v1/entries/story/long-1?locale=fr",
    "/api/v1/entries/story?",
    "/api/v1/entries/story?locale=fr&sort=-title",
    "/api/v1/entries/story?locale=fr&fallback=none",
    "/api/v1/entries/story?fields=title&filter[tea.price][gt]=9",
    "/api/v1/entries/story?depth=2&filter[body][contains]=9.00",
    "/api/v1/resolve?path=/stories/long-2",
    "/api/v1/resolve?path=/fr/recits/infusion",
    "/api/v1/schema?",
    "/api/v1/openapi.json?",
    "/content/story/long-1.md?",
    "/content/story/brewing.md?locale=fr",
    "/sitemap.xml?",
];
/// These have no other edition.
const PUBLISHED_ONLY: [&str; 3] = [
    "/api/v1/search?q=steep",
    "/api/v1/changes?since=1",
    "/llms.txt",
];

/// Some stories are long enough to be compressed alone, and some are not.
fn seed(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        for number in 0..6 {
            let steeping = "Steep it for a while. ".repeat(number % 3 * 100);
            let body = format!("{steeping} It costs {{{{tea/sencha#price}}}}.");
            let values = json!({"title": format!("Long {number}"), "body": body, "tea": "sencha"});
            set.create("story", &format!("long-{number}"), values);
        }
    });
}

#[derive(Debug, PartialEq)]
struct Answer {
    status: u16,
    etag: Option<String>,
    text: String,
}

fn ask(server: &Server, path: &str, token: Option<&str>, encoding: &str) -> Answer {
    let authorization = token.map(|token| format!("Bearer {token}"));
    let mut headers = vec![("Accept-Encoding", encoding)];
    headers.extend(
        authorization
            .as_deref()
            .map(|value| ("Authorization", value)),
    );
    let mut response = server.request_with(path, &headers);
    let status = response.status().as_u16();
    let header = |name| Some(response.headers().get(name)?.to_str().unwrap().to_owned());
    let etag = header("etag");
    let mut text = String::new();
    if let Some(used) = header("content-encoding") {
        assert_eq!(used, encoding);
        GzDecoder::new(response).read_to_string(&mut text).unwrap();
    } else {
        response.read_to_string(&mut text).unwrap();
        assert!(
            encoding != "gzip" || text.len() < 1_000,
            "{path} is not compressed"
        );
    }
    Answer { status, etag, text }
}

fn server_with(site: &Site, options: &[&str]) -> Server {
    let same_address = ["serve", "--public-url", "https://cms.example"];
    Server::start(site.command(&same_address).args(options))
}

struct Servers {
    remembering: Server,
    forgetful: Server,
}

impl Servers {
    fn start(site: &Site) -> Self {
        Self {
            remembering: server_with(site, &[]),
            forgetful: server_with(site, &["--cache-mb", "0"]),
        }
    }

    fn catch_up(&self) {
        for server in [&self.remembering, &self.forgetful] {
            assert_eq!(server.get("/health").0, 200);
        }
    }

    #[track_caller]
    fn agree(&self, path: &str, token: Option<&str>) -> Answer {
        let expected = ask(&self.forgetful, path, token, "identity");
        // A list is kept when it is asked for again, so only the third answer is from memory.
        for encoding in ["gzip", "identity", "gzip", "identity", "gzip"] {
            let answer = ask(&self.remembering, path, token, encoding);
            assert_eq!(answer, expected, "{path} as {encoding}");
        }
        expected
    }
}

fn no_reader_gets_what_was_remembered_for_another(site: &Site) {
    seed(site);
    let reader = site.token("build", &[]);
    let previewer = site.token("preview", &["--preview"]);
    let set = site.open();
    set.edit("tea", "sencha", json!({"price": "77.77"}));
    set.create("story", "secret", json!({"title": "Embargoed"}));
    let servers = Servers::start(site);

    // Those who may see most ask first.
    for path in PATHS {
        let preview = format!("{path}&change_set={}", set.id);
        assert_eq!(servers.agree(&preview, Some(&previewer)).status, 200);
        assert_eq!(servers.agree(&preview, Some(&reader)).status, 403);
        assert_eq!(servers.agree(&preview, None).status, 401);
    }
    for path in PATHS.into_iter().chain(PUBLISHED_ONLY) {
        for token in [Some(&*previewer), Some(&*reader), None] {
            let Answer { status, text, .. } = servers.agree(path, token);
            assert_eq!(status, 200, "{path}");
            assert!(
                !text.contains("77.77") && !text.contains("mbargoed"),
                "{path}"
            );
            if path.starts_with(STORIES) && text.contains("provenance") {
                assert_eq!(text.contains("change_set_id"), token.is_some(), "{path}");
            }
        }
    }
    let preview = format!("{STORIES}?change_set={}", set.id);
    let previewed = servers.agree(&preview, Some(&previewer)).text;
    assert!(previewed.contains("77.77") && previewed.contains("Embargoed"));

    site.cli(&["token", "revoke", "preview"]);
    eventually("what was remembered for the token is refused", || {
        servers.remembering.get_as(&previewer, &preview).0 == 401
    });
}

fn every_reply_follows_each_kind_of_publish(site: &Site) {
    seed(site);
    let token = site.token("build", &[]);
    let servers = Servers::start(site);
    let read_all = || {
        servers.catch_up();
        let mut texts = String::new();
        for path in PATHS.into_iter().chain(PUBLISHED_ONLY) {
            servers.agree(path, Some(&token));
            texts += &servers.agree(path, None).text;
        }
        texts
    };
    assert!(read_all().contains("It costs 9.00"));

    let repricing = site.change(|set| set.edit("tea", "sencha", json!({"price": "11.00"})));
    assert!(!read_all().contains("It costs 9.00"));
    site.revert(&repricing, &[]);
    assert!(!read_all().contains("11.00"));

    site.seed(|set| set.delete("story", "long-5", 1));
    assert!(!read_all().contains("Long 5"));

    let moved = json!({"types": {"story": {"url": {"en": "/tales/{slug}"}}}});
    site.seed(|set| set.settings(moved));
    assert!(!read_all().contains("/stories/"));

    site.seed(|set| set.translate("fr", "story", "long-1", json!({"title": "Longue"})));
    assert!(read_all().contains("Longue"));

    let mut hiding = story();
    hiding["fields"][2]["private"] = json!(true);
    site.seed(|set| set.revise_type("story", 1, hiding));
    assert!(!read_all().contains("Steep it"));
    for path in &PATHS[..7] {
        let earlier = servers.agree(&format!("{path}&revision=2"), Some(&token));
        assert!(!earlier.text.contains("Steep it"), "{path}");
    }
}

fn a_preview_follows_its_set_and_its_approvals(site: &Site) {
    seed(site);
    let token = site.token("preview", &["--preview"]);
    let set = site.open();
    let path = format!("{STORIES}?change_set={}&filter[minutes]=2", set.id);
    let story = || {
        // Twice, so that the list is kept.
        site.server().get_as(&token, &path);
        site.server().get_as(&token, &path).1["items"][0].take()
    };
    for title in ["First", "Second"] {
        set.edit("story", "brewing", json!({"title": title}));
        assert_eq!(story()["values"]["title"], title);
    }
    set.submit();
    assert_eq!(story()["provenance"]["reviewers"], json!([]));
    site.review("approve", &set, &[]).done();
    assert_eq!(
        story()["provenance"]["reviewers"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn what_is_remembered_stays_within_the_budget() {
    let site = Site::from(Database::sqlite());
    seed(&site);
    let server = server_with(&site, &["--cache-mb", "1"]);
    for limit in 6..=200 {
        let path = format!("{STORIES}?limit={limit}");
        for _ in 0..2 {
            assert!(ask(&server, &path, None, "identity").text.len() > 10_000);
        }
    }
    assert_eq!(metric(&server, "reply_cache_budget_bytes"), 1_000_000);
    assert!((500_000..=1_000_000).contains(&metric(&server, "reply_cache_bytes")));
}

fn metric(server: &Server, name: &str) -> u64 {
    let metrics = server.request("/metrics").text().unwrap();
    let start = format!("fluentcms_{name} ");
    let line = metrics.lines().find_map(|line| line.strip_prefix(&start));
    line.unwrap().parse().unwrap()
}

/// How many entries and replies the server makes anew, and remembers, for a request.
fn stores_for(server: &Server, path: &str, token: Option<&str>) -> u64 {
    let before = metric(server, "reply_cache_stores_total");
    assert_eq!(ask(server, path, token, "gzip").status, 200, "{path}");
    metric(server, "reply_cache_stores_total") - before
}

#[test]
fn work_is_done_once_and_outlives_a_publish_that_leaves_it_true() {
    let site = Site::from(Database::sqlite());
    seed(&site);
    let token = site.token("build", &[]);
    let server = site.server();
    for token in [None, Some(&*token)] {
        let mut first = 0;
        for path in PATHS.into_iter().chain(PUBLISHED_ONLY) {
            first += stores_for(server, path, token);
            let second = stores_for(server, path, token);
            assert!(
                second <= u64::from(path.contains("/entries/story?")),
                "{path}"
            );
            assert_eq!(stores_for(server, path, token), 0, "{path}");
        }
        assert!(first > 20);
    }
    assert_eq!(stores_for(server, "/llms.txt?utm_source=mail", None), 0);
    // Its entries are known, and the list is kept once it has been asked for again.
    let stores = [(); 3].map(|()| stores_for(server, &format!("{STORIES}?sort=-_key"), None));
    assert_eq!(stores, [0, 1, 0]);
    site.seed(|set| set.edit("story", "long-1", json!({"minutes": 9})));
    assert_eq!(stores_for(server, &format!("{STORIES}/long-2"), None), 0);
    assert_eq!(
        stores_for(server, &format!("{STORIES}?sort=-_key"), None),
        2
    );
}

#[test]
fn an_address_whose_signature_expires_is_not_remembered() {
    let site = Site::from(Database::sqlite());
    site.seed_pages();
    site.seed(|set| {
        set.call("upload_media", upload("mug.png", &png(2, 2)));
        set.create("page", "shown", json!({"body": "![A mug](media:mug.png)"}))
    });
    let token = site.token("preview", &["--preview"]);
    let set = site.open();
    set.call("update_media", upload("mug.png", &png(3, 3)));
    for route in ["/api/v1/entries/page/shown", "/content/page/shown.md"] {
        let path = format!("{route}?change_set={}", set.id);
        assert_eq!(stores_for(site.server(), &path, Some(&token)), 0);
        let text = ask(site.server(), &path, Some(&token), "gzip").text;
        assert!(text.contains("signature="), "{text}");
    }
}

on_both_databases!(
    no_reader_gets_what_was_remembered_for_another,
    every_reply_follows_each_kind_of_publish,
    a_preview_follows_its_set_and_its_approvals,
);
