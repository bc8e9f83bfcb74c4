//! People who write and approve only some types and locales.

mod approving;
mod desk;
mod narrowing;
mod people;
mod writing;

use crate::support::*;

const OUTSIDE: &str = "outside_area";
const SENCHA: &str = "entries/tea/sencha";
const BREWING: &str = "entries/story/brewing";

/// A reviewer with an area, on the command line.
struct Member<'a> {
    site: &'a Site,
    email: String,
}

/// Adds `NAME@example.com` with these options of `user add`. The editor stays the site's admin.
fn member<'a>(site: &'a Site, name: &str, area: &[&str]) -> Member<'a> {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let email = format!("{name}@example.com");
    let add = ["user", "add", &email, "--name", name, "--role", "reviewer"];
    let add = [&add, area, &["--password-stdin", "--json"]].concat();
    Run::with_input(&mut site.command(&add), PASSWORD).done();
    Member { site, email }
}

impl Caller for Member<'_> {
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        self.run(&["call", tool, &arguments.to_string()]).outcome()
    }
}

impl Member<'_> {
    fn run(&self, arguments: &[&str]) -> Run {
        self.site.run(&[arguments, &["--as", &self.email]].concat())
    }

    fn review(&self, action: &str, set: &ChangeSet, options: &[&str]) -> Run {
        self.run(&[&["review", action, &set.id], options].concat())
    }

    /// Gives the set's state.
    #[track_caller]
    fn approve(&self, set: &ChangeSet) -> Value {
        self.review("approve", set, &[]).done()["change_set"]["state"].take()
    }

    /// The admin changes them with these options of `user edit`.
    #[track_caller]
    fn becomes(&self, options: &[&str]) -> Value {
        let edit = [&["user", "edit", &self.email], options].concat();
        self.site.cli(&edit)["user"].take()
    }

    fn at_the_desk(&self) -> Visitor {
        Visitor::signed_in(self.site.server(), &self.email)
    }
}

/// A submitted set that gives the tea this name in each of these locales.
fn renaming<'a>(caller: &'a impl Caller, name: &str, codes: &[&str]) -> ChangeSet<'a> {
    let set = caller.open();
    for code in codes {
        set.translate(code, "tea", "sencha", json!({"name": name}));
    }
    set.submit();
    set
}

/// Publishes a routing rule with these terms for every change to a tea.
fn route_teas(site: &Site, terms: Value) {
    let when = "content_type == 'tea' && size(locales) >= 0";
    site.seed_rules([("teas", routing_rule(when, terms))]);
}

fn in_seconds(seconds: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds)).to_string()
}
