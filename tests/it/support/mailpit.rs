//! A Mailpit on loopback: a real mail server, whose mail the test can read.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::{Database, Json, eventually, http_client};

pub struct Mailpit {
    process: Child,
    smtp: String,
    api: String,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Mail {
    pub id: String,
    pub subject: String,
    pub text: String,
}

/// One that nothing listens on at this moment.
pub fn free_address() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().to_string()
}

impl Database {
    /// Has its servers send to this address, after a second's quiet.
    pub fn mail_through(&self, smtp: &str) {
        self.set_variable("FLUENTCMS_SMTP_URL", &format!("smtp://{smtp}"));
        self.set_variable("FLUENTCMS_MAIL_FROM", "Desk <desk@example.com>");
        self.set_variable("FLUENTCMS_NOTIFY_AFTER", "1");
    }
}

impl Mailpit {
    /// Absent, and says so, if there is no Mailpit.
    pub fn for_site(site: &Database) -> Option<Self> {
        let mailpit = Self::start(&free_address(), &[])?;
        site.mail_through(&mailpit.smtp);
        Some(mailpit)
    }

    pub fn start(smtp: &str, options: &[&str]) -> Option<Self> {
        let Some(program) = std::env::var_os("FLUENTCMS_TEST_MAILPIT") else {
            eprintln!("skipped: FLUENTCMS_TEST_MAILPIT is not set; scripts/test sets it");
            return None;
        };
        let folder = TempDir::new().unwrap();
        let api = free_address();
        let process = Command::new(program)
            .args(["--disable-version-check", "--smtp-disable-rdns", "--quiet"])
            .args(["--smtp", smtp, "--listen", &api])
            .args(options)
            .env("TMPDIR", folder.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("Mailpit listens", || {
            TcpStream::connect(&api).is_ok() && TcpStream::connect(smtp).is_ok()
        });
        Some(Self {
            process,
            smtp: smtp.to_owned(),
            api,
            _folder: folder,
        })
    }

    pub fn get(&self, path: &str) -> Value {
        let url = format!("http://{}/api/v1/{path}", self.api);
        http_client().get(url).send().unwrap().json().unwrap()
    }

    /// Oldest first.
    pub fn to(&self, address: &str) -> Vec<Mail> {
        let mut mails = Vec::new();
        for message in self.get("messages")["messages"].list().iter().rev() {
            if message["To"][0]["Address"] == address {
                let id = message["ID"].text().to_owned();
                let whole = self.get(&format!("message/{id}"));
                mails.push(Mail {
                    id,
                    subject: whole["Subject"].text().to_owned(),
                    text: whole["Text"].text().replace("\r\n", "\n"),
                });
            }
        }
        mails
    }

    /// Waits for a mail to the address that holds these words.
    #[track_caller]
    pub fn awaited(&self, address: &str, words: &str) -> Mail {
        let find = || {
            self.to(address)
                .into_iter()
                .rfind(|mail| mail.text.contains(words))
        };
        eventually(&format!("{address} reads {words}"), || find().is_some());
        find().unwrap()
    }

    /// Whether any mail to the address holds these words.
    pub fn has_told(&self, address: &str, words: &str) -> bool {
        self.to(address)
            .iter()
            .any(|mail| mail.text.contains(words))
    }
}

impl Drop for Mailpit {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
