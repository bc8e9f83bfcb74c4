//! Delivery's rate for each shape of request: warm, on a miss, with no cache, and on the tenfold
//! site while it is published to.

use std::cell::Cell;

use crate::baselines::Bare;
use crate::catalogue::Catalogue;
use crate::load::{Load, is_wanted};
use crate::prose::Dice;
use crate::reads::{WARM_LISTS, megabytes, rates, while_publishing};
use crate::shapes::{self, Shape};
use crate::support::*;
use crate::{report, seconds};

/// How many different pages a warm run repeats.
const WARM_PAGES: usize = 10_000;
/// More than a run has time for.
const DISTINCT: usize = 150_000;

#[derive(Clone, Copy, PartialEq)]
enum Client {
    Plain,
    Gzip,
    /// With gzip too.
    Token,
}

const WORK: [(&str, Shape, Client); 15] = [
    ("A page, gzip", shapes::page, Client::Gzip),
    ("A page, plain", shapes::page, Client::Plain),
    ("A page, with a token", shapes::page, Client::Token),
    ("A list of 25, gzip", shapes::section, Client::Gzip),
    ("A list of 25, plain", shapes::section, Client::Plain),
    ("A list of 25, with a token", shapes::section, Client::Token),
    ("A range of dates", shapes::range, Client::Gzip),
    ("`in` three sections", shapes::one_of, Client::Gzip),
    ("`in` 25 keys", shapes::keys, Client::Gzip),
    ("A prefix", shapes::prefix, Client::Gzip),
    ("Two filters", shapes::two_filters, Client::Gzip),
    ("`contains`", shapes::contains, Client::Gzip),
    ("50 shapes in turn", shapes::fifty, Client::Gzip),
    ("`fields`", shapes::fields, Client::Gzip),
    ("`depth`", shapes::depth, Client::Gzip),
];

/// A site with a server.
struct Target<'a> {
    catalogue: &'a Catalogue,
    server: Server,
    token: String,
    /// How many distinct requests have been made up.
    spelled: Cell<usize>,
}

impl<'a> Target<'a> {
    fn new(catalogue: &'a Catalogue, name: &str, options: &[&str]) -> Self {
        let site = &catalogue.site;
        Self {
            catalogue,
            token: site.token(name, &[]),
            server: Server::start(site.command(&["serve"]).args(options)),
            spelled: Cell::new(0),
        }
    }

    fn request(&self, shape: Shape, number: usize) -> String {
        shape(&mut Dice::new(number), self.catalogue.pages)
    }

    fn load(&self, client: Client, count: usize, request: impl Fn(usize) -> String) -> Load {
        let load = Load::new(count, request);
        match client {
            Client::Plain => load,
            Client::Gzip => load.gzipped(),
            Client::Token => load
                .gzipped()
                .with_header(&format!("Authorization: Bearer {}", self.token)),
        }
    }

    fn repeating(&self, shape: Shape, client: Client) -> Load {
        let is_list = self.request(shape, 0).contains('?');
        let count = if is_list { WARM_LISTS } else { WARM_PAGES };
        self.load(client, count, |number| self.request(shape, number))
    }

    fn distinct(&self, shape: Shape, client: Client) -> Load {
        let first = self.spelled.replace(self.spelled.get() + DISTINCT);
        self.load(client, DISTINCT, |number| {
            shapes::respelled(&self.request(shape, first + number), first + number)
        })
    }

    /// After a run that fills the caches.
    fn rate(&self, load: impl Fn() -> Load) -> f64 {
        load().rate(&self.server.url);
        load().rate(&self.server.url)
    }

    /// The mean, as sent.
    fn reply_bytes(&self, shape: Shape, client: Client) -> usize {
        let bytes = |number| self.fetch(&self.request(shape, number), client);
        (0..50).map(bytes).sum::<usize>() / 50
    }

    /// As a site's build does. A run is too short to render every page of the tenfold site.
    fn read_every_page(&self, shape: Shape, client: Client) {
        let request = self.request(shape, 0);
        let is_extent = |part: &&str| part.starts_with("fields=") || part.starts_with("depth=");
        let extent = request.split('&').find(is_extent).unwrap_or_default();
        for offset in (0..self.catalogue.pages).step_by(200) {
            let path = format!("/api/v1/entries/page?limit=200&offset={offset}&{extent}");
            self.fetch(&path, client);
        }
    }

    /// Gives the reply's size, as sent.
    fn fetch(&self, path: &str, client: Client) -> usize {
        let bearer = format!("Bearer {}", self.token);
        let headers = [("Accept-Encoding", "gzip"), ("Authorization", &bearer)];
        let reply = self.server.request_with(path, &headers[..client as usize]);
        assert_eq!(reply.status(), 200);
        reply.bytes().unwrap().len()
    }
}

pub fn measure([small, large]: &[Catalogue; 2]) {
    let forgetful = Target::new(small, "forgetful", &["--cache-mb", "0"]);
    let small = Target::new(small, "front end", &[]);
    let large = Target::new(large, "front end", &[]);
    for (work, shape, client) in WORK {
        if is_wanted(work) {
            measure_shape(work, shape, client, [&small, &forgetful, &large]);
        }
    }
    let own = megabytes(&small.server);
    report("Peak memory after those loads", own, "MB", None);
    report(
        "  on the tenfold site",
        megabytes(&large.server),
        "MB",
        Some(("own", own)),
    );
}

fn measure_shape(work: &str, shape: Shape, client: Client, targets: [&Target; 3]) {
    let [small, forgetful, large] = targets;
    let bytes = small.reply_bytes(shape, client);
    large.reply_bytes(shape, client);
    small.read_every_page(shape, client);
    let (reading, ()) = seconds(|| large.read_every_page(shape, client));
    let bare = Bare::answering(bytes);
    let publishing = |load: &dyn Fn() -> Load| {
        while_publishing(large.catalogue, &large.server, || large.rate(load))
    };
    let [baseline, warm, uncached, tenfold] = rates([
        &|| small.repeating(shape, client).rate(&bare.url),
        &|| small.rate(|| small.repeating(shape, client)),
        &|| {
            forgetful
                .repeating(shape, client)
                .rate(&forgetful.server.url)
        },
        &|| publishing(&|| large.repeating(shape, client)),
    ]);
    let bare_axum = Some(("bare axum", baseline));
    report(&format!("{work} ({bytes} bytes)"), warm, "/s", bare_axum);
    report(
        "  tenfold, with five publishes a second",
        tenfold,
        "/s",
        Some(("own", warm)),
    );
    if small.request(shape, 0).contains('?') {
        let [missing, tenfold] = rates([&|| small.rate(|| small.distinct(shape, client)), &|| {
            publishing(&|| large.distinct(shape, client))
        }]);
        report("  distinct requests", missing, "/s", bare_axum);
        report(
            "    tenfold, with five publishes a second",
            tenfold,
            "/s",
            Some(("own", missing)),
        );
    }
    report(
        "  every page of the tenfold site, first",
        reading,
        "s",
        None,
    );
    report("  with no cache", uncached, "/s", bare_axum);
}
