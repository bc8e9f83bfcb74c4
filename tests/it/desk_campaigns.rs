//! Giving a set an end at the desk, and what the desk does with an end that waits.

use std::time::Duration;

use jiff::Timestamp;

use crate::desk_website::{assert_reads, hidden, words};
use crate::support::*;

const SUMMER: &str = "2099-06-01T00:00";
const WINTER: &str = "2099-12-01T00:00";

fn path(set: &ChangeSet) -> String {
    format!("/sets/{}", set.id)
}

/// Presses a button of the set's page as it was shown, and gives the status.
fn press(visitor: &Visitor, set: &ChangeSet, page: &str, fields: &[(&str, &str)]) -> u16 {
    let mut shown = Vec::new();
    for name in ["digest", "seen_until"] {
        if page.contains(&format!(r#"name="{name}" value"#)) {
            shown.push((name, hidden(page, name)));
        }
    }
    let mut sent: Vec<_> = shown
        .iter()
        .map(|(name, value)| (*name, value.as_str()))
        .collect();
    sent.extend(fields);
    visitor.post(&path(set), &sent).status().as_u16()
}

fn sale(site: &Site) -> ChangeSet<'_> {
    site.seed_shop();
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "8.00"}));
    set.submit();
    set
}

fn an_end_is_given_moved_and_taken_back_but_not_from_a_stale_page(site: &Site) {
    let set = sale(site);
    let reviewer = site.visitor("reviewer");
    let author = site.visitor("author");
    let waiting = reviewer.page(&path(&set));
    for refused in [
        [
            ("action", "publish"),
            ("until", "2001-01-01T00:00"),
            ("at", ""),
        ],
        [("action", "schedule"), ("until", SUMMER), ("at", WINTER)],
        [("action", "approve"), ("until", SUMMER), ("at", "")],
    ] {
        assert_eq!(press(&reviewer, &set, &waiting, &refused), 422);
        assert_eq!(set.state(), "awaiting_review");
    }
    let publish = [("action", "publish"), ("until", SUMMER)];
    assert_eq!(press(&reviewer, &set, &waiting, &publish), 303);
    assert_reads(&author.page("/"), &["Running campaigns", "Ends 1 Jun 2099"]);
    assert!(!words(&author.page(&path(&set))).contains("Change the end"));

    let running = reviewer.page(&path(&set));
    let postpone = [("action", "move-end"), ("until", WINTER)];
    let take_back = [("action", "drop-end")];
    assert_eq!(press(&author, &set, &running, &postpone), 403);
    for _click in 0..2 {
        assert_eq!(press(&reviewer, &set, &running, &postpone), 303);
    }
    assert_eq!(press(&reviewer, &set, &running, &take_back), 422);
    assert_eq!(
        press(&reviewer, &set, &running, &[("action", "unschedule")]),
        422
    );
    let postponed = reviewer.page(&path(&set));
    assert_reads(&postponed, &["It ends at 1 Dec 2099"]);
    for _click in 0..2 {
        assert_eq!(press(&reviewer, &set, &postponed, &take_back), 303);
    }
    assert!(!words(&reviewer.page("/")).contains("Running campaigns"));
}

fn a_scheduled_end_goes_only_if_its_page_showed_it(site: &Site) {
    let set = sale(site);
    let reviewer = site.visitor("reviewer");
    let stale = reviewer.page(&path(&set));
    let schedule = [("action", "schedule"), ("at", SUMMER), ("until", WINTER)];
    assert_eq!(press(&reviewer, &set, &stale, &schedule), 303);
    assert_reads(
        &reviewer.page("/audit"),
        &["goes live at 1 Jun 2099, 00:00 UTC and ends at 1 Dec"],
    );
    assert_eq!(
        press(&reviewer, &set, &stale, &[("action", "publish")]),
        422
    );

    let scheduled = reviewer.page(&path(&set));
    assert_reads(
        &scheduled,
        &["published at 1 Jun 2099", "It ends at 1 Dec 2099"],
    );
    assert_eq!(
        press(&reviewer, &set, &scheduled, &[("action", "publish")]),
        303
    );
    assert_eq!(set.state(), "published");
    assert!(!words(&reviewer.page(&path(&set))).contains("It ends at"));
}

fn a_blocked_end_waits_in_the_queue_until_it_is_checked_again_and_approved(site: &Site) {
    site.seed_pages();
    let set = site.open();
    set.create("product", "gift", json!({"title": "Gift", "price": "1.00"}));
    let reviewer = site.visitor("reviewer");
    let waiting = reviewer.page(&path(set.submit()));
    press(
        &reviewer,
        &set,
        &waiting,
        &[("action", "publish"), ("until", SUMMER)],
    );
    site.seed(|later| later.create("page", "gifts", json!({"product": "gift"})));
    let soon = (Timestamp::now() + Duration::from_secs(2)).to_string();
    let hasten = [
        ("action", "move-end"),
        ("until", soon.trim_end_matches('Z')),
    ];
    assert_eq!(
        press(&reviewer, &set, &reviewer.page(&path(&set)), &hasten),
        303
    );
    eventually("the end waits", || {
        reviewer
            .page("/")
            .contains("This campaign should have ended")
    });
    assert_reads(
        &reviewer.page("/"),
        &["It is blocked by entries/page/gifts"],
    );
    assert_reads(
        &reviewer.page("/audit"),
        &["is still live, since its end, set "],
    );
    let overdue = reviewer.page(&path(&set));
    assert_reads(&overdue, &["should have ended, and is still live"]);
    assert!(!overdue.contains(r#"value="revert""#) && !overdue.contains("Undone by"));

    let ending = site.set(
        site.audit(&[]).find("event", "change_set.end_waiting")["details"]["by_change_set"].text(),
    );
    assert_reads(&reviewer.page(&path(&ending)), &["Check again", "Reject"]);
    site.seed(|later| later.delete("page", "gifts", 1));
    for _click in 0..2 {
        assert_eq!(
            press(&reviewer, &ending, "", &[("action", "resubmit")]),
            303
        );
    }
    assert_eq!(ending.checks().0, "awaiting_review");
    assert_reads(&reviewer.page("/"), &["It needs 1 more approval."]);
    assert_eq!(reviewer.publish(&ending), 303);
    let ended = words(&reviewer.page(&path(&set)));
    assert!(ended.contains("This campaign has ended.") && !ended.contains("Make this a rule"));
}

fn the_audit_log_tells_how_a_campaign_ended(site: &Site) {
    let set = sale(site);
    let reviewer = site.visitor("reviewer");
    let waiting = reviewer.page(&path(&set));
    let soon = (Timestamp::now() + Duration::from_secs(3)).to_string();
    let publish = [("action", "publish"), ("until", soon.trim_end_matches('Z'))];
    assert_eq!(press(&reviewer, &set, &waiting, &publish), 303);
    eventually("the campaign ends", || set.state() == "reverted");
    let told = [
        "has ended, undone by set ",
        ", with the approval of reviewer",
    ];
    assert_reads(&reviewer.page("/audit"), &told);
}

on_both_databases!(
    an_end_is_given_moved_and_taken_back_but_not_from_a_stale_page,
    a_scheduled_end_goes_only_if_its_page_showed_it,
    a_blocked_end_waits_in_the_queue_until_it_is_checked_again_and_approved,
    the_audit_log_tells_how_a_campaign_ended,
);
