//! Cheap reads and `/health` beside each kind of costly work, and the memory that a type revision
//! takes and gives back.

use std::io::Write;
use std::net::TcpStream;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rustix::process::{Resource, getrlimit, setrlimit};

use crate::catalogue::{Catalogue, TAGS, day};
use crate::load::{Figures, Load, is_wanted};
use crate::prose::words;
use crate::reads::{megabytes, page_path, resident_megabytes};
use crate::support::*;
use crate::writes::publish_stock;
use crate::{median, report, seconds};

/// A page, and `/health`.
struct Cheap([Figures; 2]);

impl Cheap {
    fn measure(server: &Server) -> Self {
        let pages = Load::new(1_000, page_path);
        let health = Load::new(1, |_| "/health".to_owned());
        Self([pages, health].map(|load| load.gzipped().run(&server.url)))
    }

    /// While each of `clients` does `step` over and over, given its own number and the round's.
    fn beside(server: &Server, clients: usize, step: impl Fn(usize, usize) + Sync) -> Self {
        let is_over = AtomicBool::new(false);
        let repeat = |client| {
            for round in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                step(client, round);
            }
        };
        thread::scope(|scope| {
            for client in 0..clients {
                scope.spawn(move || repeat(client));
            }
            let measuring = scope.spawn(|| Self::measure(server)).join();
            is_over.store(true, Ordering::Relaxed);
            measuring.unwrap()
        })
    }

    fn report(&self, beside: &str, undisturbed: &Self) {
        println!("Beside {beside}");
        for (index, name) in ["a page", "/health"].into_iter().enumerate() {
            let figures = &self.0[index];
            let work = format!("  {name}, p99 {:.1} ms", figures.p99_ms);
            let baseline = ("undisturbed", undisturbed.0[index].rate);
            report(&work, figures.rate, "/s", Some(baseline));
        }
    }
}

/// It gets more rules and types, so it is not the site that other parts measure.
struct Scene {
    catalogue: Catalogue,
    server: Server,
}

type Disturbance = (&'static str, fn(&Scene) -> Cheap);

/// The later ones leave the site changed.
const DISTURBANCES: [Disturbance; 10] = [
    ("32 readers of distinct ranges and `contains`", scans),
    (
        "32 readers of distinct lists, with `depth` and gzip",
        deep_lists,
    ),
    ("32 readers of 50 query shapes", shapes),
    ("30 proposals of a costly rule, which hang up", costly_rules),
    ("an agent that publishes without a pause", many_sets),
    ("32 readers of /changes", changes),
    ("eight previews of a set of 10,000", previews),
    ("100 stalled readers and 1,030 idle connections", stalled),
    ("four 1 MB bodies under 50 rules", large_bodies),
    ("openapi.json with 200 types, and llms.txt", documents),
];

pub fn measure([_, large]: &[Catalogue; 2]) {
    let mut wanted = DISTURBANCES.to_vec();
    wanted.retain(|(name, _)| is_wanted(name));
    let catalogue = Catalogue::build(Database::sqlite(), 1);
    let server = catalogue.site.another_server();
    let scene = Scene { catalogue, server };
    // The first run fills the caches.
    Cheap::measure(&scene.server);
    for pair in wanted.chunks(2) {
        let undisturbed = Cheap::measure(&scene.server);
        undisturbed.report("nothing", &undisturbed);
        for (name, disturb) in pair {
            disturb(&scene).report(name, &undisturbed);
        }
    }
    drop(scene);
    if is_wanted("tenfold") {
        measure_tenfold(large);
    }
}

impl Scene {
    fn writer(&self) -> Agent {
        self.server.connect(&self.catalogue.writer_key)
    }

    /// Gives the new revision.
    fn publish(&self) -> u64 {
        let agent = self.server.connect(&self.catalogue.publisher_key);
        let stock = jiff::Timestamp::now().as_microsecond() as usize;
        publish_stock(&agent, "p999", stock);
        self.server.get("/health").1["revision"].as_u64().unwrap()
    }

    fn fetch(&self, path: &str) {
        let reply = self
            .server
            .request_with(path, &[("Accept-Encoding", "gzip")]);
        assert_eq!(reply.status(), 200, "{path}");
        reply.bytes().unwrap();
    }

    /// No two requests are the same, so no reply is remembered.
    fn beside_lists(&self, query: fn(usize) -> String) -> Cheap {
        const EACH_ROUND: usize = 20_000;
        Cheap::beside(&self.server, 1, |_, round| {
            let path =
                |index| format!("/api/v1/entries/page?{}", query(round * EACH_ROUND + index));
            Load::new(EACH_ROUND, path).gzipped().run(&self.server.url);
        })
    }
}

fn scans(scene: &Scene) -> Cheap {
    scene.beside_lists(|number| {
        let from = day(number / 2);
        if number % 2 == 0 {
            return format!("filter[date][gte]={from}&filter[rank][lt]={number}");
        }
        format!(
            "filter[body][contains]={}",
            words(number, 2).replace(' ', "+")
        )
    })
}

fn deep_lists(scene: &Scene) -> Cheap {
    scene.beside_lists(|number| {
        format!(
            "depth=2&sort=title&offset={}&limit={}",
            number % 9_000,
            25 + number / 9_000
        )
    })
}

fn shapes(scene: &Scene) -> Cheap {
    scene.beside_lists(|number| {
        let filters = [
            format!("filter[tags]=t{}", number / 50 % TAGS),
            format!("filter[section]=s{}", number / 50 % 100),
            format!("filter[rank][gte]={}", number / 50 % 1_000),
            format!("filter[date][lt]={}", day(number / 50)),
            format!("filter[product]=p{}", number / 50 % 1_000),
        ];
        let sort = ["title", "date", "rank", "section", "_key"][number / 5 % 5];
        let direction = ["", "-"][number / 25 % 2];
        let offset = number / 2_000;
        format!(
            "{}&sort={direction}{sort}&offset={offset}",
            filters[number % 5]
        )
    })
}

fn costly_rules(scene: &Scene) -> Cheap {
    let list = json!((0..100).collect::<Vec<_>>());
    let expression = format!("{list}.all(a, {list}.all(b, a + b >= 0)) && after.title != 'No'");
    let check = json!({"type": "expression", "settings": {"expression": expression}});
    let rule = field_rule("page", "title", check, ["No", "Yes"]);
    let arguments = json!({"key": "slow", "rule": rule, "session_id": "s", "rationale": "Slow"});
    let agent = scene.writer();
    Cheap::beside(&scene.server, 30, |_, _| {
        let params = json!({"name": "propose_rule", "arguments": arguments});
        let request = agent.post("tools/call", params).bearer_auth(&agent.key);
        let outcome = request.timeout(Duration::from_secs(2)).send();
        assert!(outcome.unwrap_err().is_timeout());
    })
}

fn many_sets(scene: &Scene) -> Cheap {
    Cheap::beside(&scene.server, 1, |_, _| {
        scene.publish();
    })
}

/// Each compares the site with one from before its pages, or soon after. A build is pinned too.
fn changes(scene: &Scene) -> Cheap {
    let token = scene.catalogue.site.token("build", &[]);
    let waits = Mutex::new(Vec::new());
    let cheap = Cheap::beside(&scene.server, 33, |client, _| {
        if client > 0 {
            return scene.fetch(&format!("/api/v1/changes?since={}", client % 8));
        }
        let pinned = format!("{}?revision={}", page_path(0), scene.publish() - 1);
        let (waited, (status, _)) = seconds(|| scene.server.get_as(&token, &pinned));
        assert_eq!(status, 200);
        waits.lock().unwrap().push(waited * 1e3);
        thread::sleep(Duration::from_millis(200));
    });
    let waited = median(waits.into_inner().unwrap());
    report(
        "A pinned read beside 32 readers of /changes",
        waited,
        "ms",
        None,
    );
    cheap
}

/// Each round edits the set, so that it is built again.
fn previews(scene: &Scene) -> Cheap {
    let token = scene.catalogue.site.token("preview", &["--preview"]);
    let agent = scene.writer();
    let set = agent.open();
    set.call(
        "update_entries",
        json!({"type": "page", "values": {"rank": -1}}),
    );
    let path = format!("{}?change_set={}", page_path(0), set.id);
    let before = resident_megabytes(&scene.server);
    let cheap = Cheap::beside(&scene.server, 1, |_, round| {
        set.create("page", &format!("new-{round}"), json!({"title": "New"}));
        race(8, |_| assert_eq!(scene.server.get_as(&token, &path).0, 200));
    });
    let baseline = Some(("before", before));
    let resident = || resident_megabytes(&scene.server);
    report("Memory after those previews", resident(), "MB", baseline);
    thread::sleep(Duration::from_secs(30));
    report("  30 s later", resident(), "MB", baseline);
    cheap
}

fn stalled(scene: &Scene) -> Cheap {
    let mut files = getrlimit(Resource::Nofile);
    files.current = files.maximum;
    setrlimit(Resource::Nofile, files).unwrap();
    let host = scene.server.url.trim_start_matches("http://");
    let connect = |_| TcpStream::connect(host).unwrap();
    let mut sockets: Vec<TcpStream> = (0..1_130).map(connect).collect();
    let request = format!("GET /api/v1/entries/page?limit=200 HTTP/1.1\r\nHost: {host}\r\n\r\n");
    for socket in &mut sockets[..100] {
        socket.write_all(request.repeat(20).as_bytes()).unwrap();
    }
    Cheap::measure(&scene.server)
}

fn large_bodies(scene: &Scene) -> Cheap {
    scene.catalogue.site.seed(|set| {
        set.create_type(
            "essay",
            json!({"fields": [{"name": "body", "type": "markdown"}]}),
        );
        for number in 0..50 {
            let rule = banning("essay", "body", &format!("term{number}"));
            set.propose(&format!("essay-{number}"), rule);
        }
    });
    let body: String = words(1, 200_000).chars().take(950_000).collect();
    let agent = scene.writer();
    Cheap::beside(&scene.server, 4, |client, round| {
        let key = format!("essay-{client}-{round}");
        agent.open().create("essay", &key, json!({"body": body}));
    })
}

/// One client publishes, so that they are built again.
fn documents(scene: &Scene) -> Cheap {
    let agent = scene.writer();
    let set = agent.open();
    for number in 0..200 {
        set.create_type(&format!("kind{number}"), page());
    }
    scene.catalogue.site.publish(set.submit());
    Cheap::beside(&scene.server, 9, |client, _| {
        if client > 0 {
            return scene.fetch(["/api/v1/openapi.json", "/llms.txt"][client % 2]);
        }
        scene.publish();
        thread::sleep(Duration::from_millis(200));
    })
}

fn measure_tenfold(large: &Catalogue) {
    let server = large.site.another_server();
    let search = || server.request("/api/v1/search?q=tea").status();
    let searching = thread::scope(|scope| {
        scope.spawn(search);
        Cheap::measure(&server)
    });
    eventually("the search is ready", || search() == 200);
    let undisturbed = Cheap::measure(&server);
    undisturbed.report("nothing, on the tenfold site", &undisturbed);
    searching.report("its first search", &undisturbed);

    let admin = admin_at(&large.site, &server);
    let agent = server.connect(&large.writer_key);
    let before = resident_megabytes(&server);
    let set = agent.open();
    let mut page = agent.call("get_content_type", json!({"slug": "page"}))["content_type"].take();
    let fields = page["definition"]["fields"].as_array_mut().unwrap();
    fields.push(json!({"name": "note", "type": "text"}));
    let version = page["version"].as_u64().unwrap();
    let check = || {
        set.revise_type("page", version, page["definition"].clone());
        set.ask("submit_change_set");
        eventually("the checks pass", || set.checks().0 == "awaiting_review");
    };
    let publish = || assert_eq!(admin.publish(&set), 303);
    let steps: [(&str, &(dyn Fn() + Sync)); 2] = [("checks", &check), ("publish", &publish)];
    for (name, step) in steps {
        let (took, cheap) = thread::scope(|scope| {
            let timing = scope.spawn(|| seconds(step).0);
            let cheap = Cheap::measure(&server);
            (timing.join().unwrap(), cheap)
        });
        cheap.report(
            &format!("a type revision's {name}, of {took:.1} s"),
            &undisturbed,
        );
    }
    thread::sleep(Duration::from_secs(30));
    report(
        "Memory at tenfold, before that revision",
        before,
        "MB",
        None,
    );
    let baseline = Some(("before", before));
    report("  at its peak", megabytes(&server), "MB", baseline);
    report("  30 s later", resident_megabytes(&server), "MB", baseline);
}

/// Through the desk, so that the server itself publishes.
fn admin_at(site: &Site, server: &Server) -> Visitor {
    let email = "admin@example.com";
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let add = [
        "user",
        "add",
        email,
        "--role",
        "admin",
        "--password-stdin",
        "--json",
    ];
    Run::with_input(&mut site.command(&add), PASSWORD).done();
    Visitor::signed_in(server, email)
}
