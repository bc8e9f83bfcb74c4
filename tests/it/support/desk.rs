//! A person at the desk, without a browser.

use reqwest::blocking::{RequestBuilder, Response};

use super::{Caller, ChangeSet, EDITOR, Json, Run, Server, Site, http_client};

pub const PASSWORD: &str = "a made-up password";

pub struct Visitor {
    url: String,
    cookie: String,
}

impl Site {
    /// Adds `ROLE@example.com` and signs them in. The editor goes on acting on the command line.
    pub fn visitor(&self, role: &str) -> Visitor {
        self.set_variable("FLUENTCMS_AS", EDITOR);
        let email = format!("{role}@example.com");
        let add = [
            "user",
            "add",
            &email,
            "--role",
            role,
            "--password-stdin",
            "--json",
        ];
        Run::with_input(&mut self.command(&add), PASSWORD).done();
        Visitor::signed_in(self.server(), &email)
    }
}

impl Visitor {
    pub fn stranger(server: &Server) -> Self {
        Self {
            url: server.url.clone(),
            cookie: String::new(),
        }
    }

    #[track_caller]
    pub fn signed_in(server: &Server, email: &str) -> Self {
        let credentials = [("email", email), ("password", PASSWORD)];
        let response = Self::stranger(server).post("/sign-in", &credentials);
        let header = response.headers().get("set-cookie").expect("a session");
        let cookie = header.to_str().unwrap();
        Self {
            url: server.url.clone(),
            cookie: cookie.split(';').next().unwrap().to_owned(),
        }
    }

    /// The same browser, sent to another server.
    pub fn at(&self, server: &Server) -> Self {
        Self {
            url: server.url.clone(),
            cookie: self.cookie.clone(),
        }
    }

    /// The value of the `Cookie` header that this browser sends.
    pub fn cookie(&self) -> &str {
        &self.cookie
    }

    pub fn get(&self, path: &str) -> Response {
        http_client()
            .get(format!("{}{path}", self.url))
            .header("Cookie", &self.cookie)
            .send()
            .unwrap()
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let response = self.get(path);
        assert_eq!(response.status(), 200, "{path}");
        response.text().unwrap()
    }

    /// A form that does not say yet where it was sent from.
    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        self.sending(path, "application/x-www-form-urlencoded")
            .body(body)
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.form(path, fields)
            .header("Sec-Fetch-Site", "same-origin")
            .send()
            .unwrap()
    }

    /// Submits a media file for review.
    pub fn upload(&self, name: &str, bytes: &[u8]) -> Response {
        let start = format!(
            "--part\r\n\
             Content-Disposition: form-data; name=\"then\"\r\n\r\n\
             submit\r\n\
             --part\r\n\
             Content-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        let request = self.sending("/file-editor", "multipart/form-data; boundary=part");
        let body = [start.as_bytes(), bytes, b"\r\n--part--\r\n"].concat();
        request
            .header("Sec-Fetch-Site", "same-origin")
            .body(body)
            .send()
            .unwrap()
    }

    /// The draft that they work in.
    pub fn draft<'a>(&self, site: &'a Site) -> Option<ChangeSet<'a>> {
        let page = self.page("/draft");
        let (_, rest) = page.split_once(r#"<h2><a href="/sets/"#)?;
        Some(site.set(rest.split('"').next()?))
    }

    /// Presses "Approve and publish" on the set as it is now, and gives the status.
    pub fn publish(&self, set: &ChangeSet) -> u16 {
        let digest = set.read()["digest"].take();
        let fields = [("action", "publish"), ("digest", digest.text())];
        self.post(&format!("/sets/{}", set.id), &fields)
            .status()
            .as_u16()
    }

    fn sending(&self, path: &str, content_type: &str) -> RequestBuilder {
        let request = http_client().post(format!("{}{path}", self.url));
        request
            .header("Cookie", &self.cookie)
            .header("Content-Type", content_type)
    }
}
