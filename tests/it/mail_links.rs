//! Invitations and forgotten passwords by mail, and how mail is set up.

use crate::support::*;

const NEWCOMER: &str = "newcomer@example.com";

fn link_in(mail: &Mail) -> &str {
    let (_, rest) = mail.text.split_once("/welcome/").unwrap();
    rest.lines().next().unwrap()
}

fn choose_password(stranger: &Visitor, secret: &str) -> u16 {
    let answer = stranger.post(&format!("/welcome/{secret}"), &[("password", PASSWORD)]);
    answer.status().as_u16()
}

fn an_invitation_is_mailed_and_works_once(site: &Site) {
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let stranger = Visitor::stranger(site.server());
    site.cli(&["user", "add", NEWCOMER, "--role", "author"]);
    let mail = mailpit.awaited(NEWCOMER, &format!("{}/welcome/", site.server().url));
    assert_eq!(mail.subject, "You are invited to the desk");

    // A stranger who asks for a reset does not undo the invitation.
    stranger.post("/forgot", &[("email", NEWCOMER)]);
    let requested = mailpit.awaited(NEWCOMER, "within an hour");
    assert_eq!(choose_password(&stranger, link_in(&mail)), 303);
    Visitor::signed_in(site.server(), NEWCOMER);
    for used in [&mail, &requested] {
        assert_eq!(
            stranger
                .get(&format!("/welcome/{}", link_in(used)))
                .status(),
            404
        );
    }
}

fn asking_for_a_link_does_not_tell_who_has_an_account(site: &Site) {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.cli(&["user", "add", "gone@example.com"]);
    site.cli(&["user", "disable", "gone@example.com"]);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let stranger = Visitor::stranger(site.server());
    assert!(stranger.page("/sign-in").contains("Forgot my password"));
    let answers = |email: &str| {
        let ask = |_| {
            let answer = stranger.post("/forgot", &[("email", email)]);
            let head = (
                answer.status().as_u16(),
                answer.headers().get("location").cloned(),
            );
            (head, answer.text().unwrap().replace(email, ""))
        };
        (0..4).map(ask).collect::<Vec<_>>()
    };
    let for_nobody = answers("nobody@example.com");
    let statuses: Vec<u16> = for_nobody.iter().map(|((status, _), _)| *status).collect();
    assert_eq!(statuses, [303, 303, 303, 429]);
    assert_eq!(answers("gone@example.com"), for_nobody);
    assert_eq!(answers("Editor@Example.com"), for_nobody);

    let mail = mailpit.awaited(EDITOR, "/welcome/");
    assert!(
        mailpit.to("nobody@example.com").is_empty() && mailpit.to("gone@example.com").is_empty()
    );
    assert_eq!(choose_password(&stranger, link_in(&mail)), 303);
    Visitor::signed_in(site.server(), EDITOR);
}

#[test]
fn without_mail_nobody_is_promised_any() {
    let site = Site::from(Database::sqlite());
    let stranger = Visitor::stranger(site.server());
    assert!(!stranger.page("/sign-in").contains("/forgot"));
    let answer = stranger.post("/forgot", &[("email", EDITOR)]);
    assert_eq!(answer.status(), 422);
    assert!(answer.text().unwrap().contains("This site sends no mail."));
}

#[test]
fn mail_that_is_set_up_wrongly_is_refused_at_once_and_no_password_is_shown() {
    let database = Database::sqlite();
    let from = "desk@example.com";
    for (url, from, cause) in [
        ("smtp://127.0.0.1:1", "", "needs both"),
        ("smtp://127.0.0.1:1", "nobody", "--mail-from"),
        ("127.0.0.1:1", from, "--smtp-url"),
        ("https://me:hunter2@127.0.0.1:1", from, "--smtp-url"),
        ("smtp://me:hunter2@mail.invalid", from, "unencrypted"),
        (
            "smtp://me:hunter2@mail.invalid?tls=opportunistic",
            from,
            "unencrypted",
        ),
        (
            "smtps://me:hunter2@mail.invalid",
            from,
            "not among the hosts",
        ),
    ] {
        let list = ["user", "list", "--smtp-url", url, "--mail-from", from];
        let run = Run::of(
            database
                .command(&list)
                .args(["--allow-outbound", "127.0.0.1"]),
        );
        assert_ne!(run.status, Some(0), "{url}");
        assert!(
            run.stderr.contains(cause) && !run.stderr.contains("hunter2"),
            "{run:?}"
        );
    }
}

#[test]
fn mail_goes_encrypted_and_signed_in_and_only_to_a_server_that_is_trusted() {
    for (scheme, query, demand) in [
        ("smtps", "", "--smtp-require-tls"),
        ("smtp", "?tls=required", "--smtp-require-starttls"),
    ] {
        let site = Site::from(Database::sqlite());
        let file = |name: &str| site.folder().join(name).display().to_string();
        let certificate = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
            -keyout key.pem -out cert.pem";
        let mut openssl = std::process::Command::new("openssl");
        Run::of(
            openssl
                .args(certificate.split_whitespace())
                .current_dir(site.folder()),
        )
        .printed();
        std::fs::write(file("users"), "desk:p@ss\n").unwrap();
        let options = [
            demand,
            "--smtp-tls-cert",
            &file("cert.pem"),
            "--smtp-tls-key",
            &file("key.pem"),
            "--smtp-auth-file",
            &file("users"),
        ];
        let address = free_address();
        let Some(mailpit) = Mailpit::start(&address, &options) else {
            return;
        };
        site.mail_through(&address);
        let url = format!("{scheme}://desk:p%40ss@{address}{query}");
        site.set_variable("FLUENTCMS_SMTP_URL", &url);
        site.cli(&["user", "reset", EDITOR]);

        let distrustful = site.another_server();
        eventually("it has tried", || {
            distrustful.output().contains("a mail was not sent")
        });
        drop(distrustful);
        assert!(mailpit.to(EDITOR).is_empty());
        site.set_variable("SSL_CERT_FILE", &file("cert.pem"));
        site.server();
        mailpit.awaited(EDITOR, "/welcome/");
    }
}

on_both_databases!(
    an_invitation_is_mailed_and_works_once,
    asking_for_a_link_does_not_tell_who_has_an_account,
);
