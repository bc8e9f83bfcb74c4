//! Someone who is signing in: they keep every cookie, and follow no redirect.

use std::collections::BTreeMap;
use std::sync::Mutex;

use regex::Regex;
use reqwest::blocking::RequestBuilder;

use crate::support::*;

pub struct Browser {
    url: String,
    cookies: Mutex<BTreeMap<String, String>>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    location: Option<String>,
    pub page: String,
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        Self {
            url: server.url.clone(),
            cookies: Mutex::default(),
        }
    }

    /// A copy with the cookies that it has now, which talks to this server.
    pub fn at(&self, server: &Server) -> Self {
        Self {
            url: server.url.clone(),
            cookies: self.cookies.lock().unwrap().clone().into(),
        }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(http_client().get(format!("{}{path}", self.url)))
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        let request = http_client()
            .post(format!("{}{path}", self.url))
            .header("Sec-Fetch-Site", "same-origin")
            .body(form.extend_pairs(fields).finish());
        self.send(request)
    }

    pub fn give_password(&self, email: &str) -> Reply {
        self.post("/sign-in", &[("email", email), ("password", PASSWORD)])
    }

    /// The address of whoever is signed in.
    pub fn who(&self) -> Option<String> {
        let account = self.get("/account");
        (account.status == 200).then(|| account.capture(r"<p>(?:<\w+>)?([^<>\s]+@[^<>\s]+)"))
    }

    /// Sends the form of the "Signing in" page as it is now, with these changes.
    pub fn save_rules(&self, changes: &[(&str, &str)]) -> Reply {
        self.save_rules_from(&self.get("/signing-in"), changes)
    }

    pub fn save_rules_from(&self, page: &Reply, changes: &[(&str, &str)]) -> Reply {
        let shown = page.capture(r#"name="shown" value="(\w+)""#);
        let form = [
            ("action", "rules"),
            ("shown", &shown),
            ("join_as", "author"),
            ("factor", "nobody"),
        ];
        self.post("/signing-in", &[&form, changes].concat())
    }

    fn send(&self, request: RequestBuilder) -> Reply {
        let mut cookies = self.cookies.lock().unwrap();
        let pairs: Vec<&str> = cookies.values().map(String::as_str).collect();
        let response = request.header("Cookie", pairs.join("; ")).send().unwrap();
        for header in response.headers().get_all("set-cookie") {
            let (pair, _) = header.to_str().unwrap().split_once(';').unwrap();
            match pair.split_once('=').unwrap() {
                (name, "") => cookies.remove(name),
                (name, _) => cookies.insert(name.to_owned(), pair.to_owned()),
            };
        }
        let header = |name| Some(response.headers().get(name)?.to_str().unwrap().to_owned());
        let refresh = header("refresh").map(|refresh| refresh.replace("0; url=", ""));
        Reply {
            status: response.status().as_u16(),
            location: header("location").or(refresh),
            page: response.text().unwrap(),
        }
    }
}

impl Reply {
    #[track_caller]
    pub fn leads_to(&self) -> &str {
        self.location.as_ref().expect(&self.page)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.page.contains(words), "no `{words}` in {self:?}");
        self
    }

    #[track_caller]
    pub fn is_refused(&self, words: &str) -> &Self {
        assert!(self.status >= 400, "{self:?}");
        self.says(words)
    }

    #[track_caller]
    pub fn capture(&self, pattern: &str) -> String {
        let found = Regex::new(pattern).unwrap().captures(&self.page);
        found.expect(&self.page)[1].to_owned()
    }

    /// The lines of the page's box with something to copy.
    #[track_caller]
    pub fn secrets(&self) -> Vec<String> {
        let text = self.capture("<pre>([^<]+)</pre>");
        text.lines().map(str::to_owned).collect()
    }
}
