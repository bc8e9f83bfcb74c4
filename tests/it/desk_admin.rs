//! Running a site from the desk. The browser tests cover how its pages are used.

mod access;
mod drafts;
mod facts;
mod logs;
mod once;
mod rule_trials;

use reqwest::blocking::Response;

/// Where a form led.
#[track_caller]
fn location(response: Response) -> String {
    let Some(location) = response.headers().get("location") else {
        panic!("{}", crate::desk_website::words(&response.text().unwrap()));
    };
    location.to_str().unwrap().to_owned()
}

/// The page with which a form was refused.
#[track_caller]
fn refusal(response: Response) -> String {
    assert!(response.status().is_client_error(), "{}", response.status());
    response.text().unwrap()
}
