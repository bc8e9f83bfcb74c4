//! Locales at the desk, where two people or a stale page meet. The browser tests cover the layout.

/// The form with its first "Still right" ticked.
macro_rules! ticked {
    ($form:expr) => {{
        let form = $form;
        let [name, value] = super::tick_on(&form.page);
        form.with(&name, &value)
    }};
}

mod editing;
mod forms;
mod reading;

use regex::Regex;

use crate::support::*;

const FRENCH: &str = "/translate/story?key=brewing&locale=fr";
const ENGLISH: &str = "/edit/story?key=brewing";

/// The live story in a locale, with its own values and their statuses.
#[track_caller]
fn story_in(site: &Site, locale: &str) -> Value {
    let arguments = json!({"type": "story", "key": "brewing", "locale": locale});
    let mut read = site.call("get_entry", arguments);
    read.get_mut("entry").map(Value::take).unwrap_or(read)
}

/// The fields of stories whose live French translations are outdated.
fn outdated(site: &Site) -> Vec<String> {
    let arguments = json!({"locale": "fr", "status": "outdated", "type": "story"});
    let listed = site.call("list_translations", arguments);
    let items = listed["items"].as_array().unwrap().iter();
    items.map(|item| item["field"].text().to_owned()).collect()
}

fn retitle(site: &Site, title: &str) {
    site.seed(|set| set.edit("story", "brewing", json!({"title": title})));
}

/// The name and the value of a page's first "Still right".
#[track_caller]
fn tick_on(page: &str) -> [String; 2] {
    let pattern = Regex::new(r#"name="(still-right[^"]*)" value="([^"]*)""#).unwrap();
    let found = pattern.captures(page).expect("a box to tick");
    [found[1].to_owned(), found[2].to_owned()]
}

#[track_caller]
fn assert_saved(response: reqwest::blocking::Response) {
    let status = response.status();
    assert_eq!(
        status,
        303,
        "{}",
        crate::desk_website::words(&response.text().unwrap())
    );
}
