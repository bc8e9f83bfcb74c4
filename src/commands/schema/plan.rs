//! How the files differ from the site. Nothing here is stored or sent.

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::Doc;
use fluentcms_core::settings::SiteSettings;
use fluentcms_tools::{Code, Fault};
use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{self, Overlay};
use super::folder::Folder;
use super::following::{Following, with_own_renames};
use super::item::{Bodies, Item, Kind};
use super::live::Live;
use super::reading::{Model, Parser};
use super::{PushOptions, losses, settings};

#[derive(Default, Serialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// What the site has and the files lack.
    pub kept: Vec<Kept>,
    /// What this caller cannot bring into line.
    pub left: Vec<Left>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Change {
    pub item: Item,
    pub action: Action,
    pub details: Vec<String>,
    /// What is sent: the whole body or, for the settings, a patch.
    #[serde(skip)]
    pub content: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Update,
    Delete,
    /// The site rewrites it, since it names a renamed field.
    Follow,
}

#[derive(Serialize)]
pub struct Kept {
    pub item: Item,
    /// Of a field, a block or a setting; absent for the whole item.
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Left {
    pub item: Item,
    pub reason: Reason,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    RoutingRule,
    OutsideScope,
}

struct Planner<'a> {
    parser: &'a Parser,
    folder: &'a Folder,
    live: &'a Live,
    options: &'a PushOptions,
    plan: Plan,
    faults: Vec<Fault>,
}

pub fn make(
    parser: &Parser,
    folder: &Folder,
    live: &Live,
    options: &PushOptions,
) -> Result<Plan, Vec<Fault>> {
    let mut planner = Planner {
        parser,
        folder,
        live,
        options,
        plan: Plan::default(),
        faults: Vec::new(),
    };
    let given = planner.given();
    let written = planner.laid_over_site(&given);
    let following = Following::new(parser, &given);
    let mut wanted = Bodies::new();
    for (item, body) in &written {
        wanted.insert(item.clone(), following.apply(item, body));
    }
    let model = parser.model(&wanted);
    planner.compare_all(&model, &written, &wanted);
    if planner.faults.is_empty() && !planner.plan.changes.is_empty() {
        planner.check_base_locale(&model, &wanted);
        planner.check_losses(&wanted);
        planner.check_together(&model);
    }
    planner.plan.changes.sort_by(|a, b| a.item.cmp(&b.item));
    unless_faults(planner.plan, planner.faults)
}

impl Planner<'_> {
    /// Every item that the site is to have: the files', and those that stay without a file.
    fn given(&mut self) -> Bodies {
        let mut given = Bodies::from([(Item::settings(), json!({}))]);
        for (item, body) in &self.folder.bodies {
            if !is_retired(item, body) {
                let body = with_own_renames(slug_of(item), body.clone());
                given.insert(item.clone(), body);
            }
        }
        for (item, body) in &self.live.bodies {
            if given.contains_key(item) {
                continue;
            }
            // A file that is not among the given ones says `retired`.
            let is_asked = self.options.delete || self.folder.bodies.contains_key(item);
            if is_asked && !self.is_for_people(item, body) {
                let details = slug_of(item).map(|_| "with all its entries".to_owned());
                self.add(item, Action::Delete, Vec::from_iter(details), Value::Null);
                continue;
            }
            if is_asked {
                self.leave(item, Reason::RoutingRule);
            } else {
                self.keep(item, None);
            }
            given.insert(item.clone(), body.clone());
        }
        given
    }

    /// With the fields and settings that are kept, and only the renames that are still to be made.
    fn laid_over_site(&mut self, given: &Bodies) -> Bodies {
        let deletes = self.options.delete;
        let mut laid = Bodies::new();
        for (item, body) in given {
            let live = self.live.bodies.get(item);
            let mut body = body.clone();
            let mut overlay = Overlay {
                deletes,
                ..Overlay::default()
            };
            if item.kind.has_fields() {
                overlay.lay(&mut body, live);
                body = with_own_renames(slug_of(item), body);
            } else if let Some(live) = live.filter(|_| item.kind == Kind::Settings) {
                overlay.missing = settings::lay(&mut body, live, deletes);
            }
            for path in overlay.missing.into_iter().filter(|_| !deletes) {
                self.keep(item, Some(path));
            }
            for note in overlay.notes {
                self.plan.notes.push(format!("{item}: {note}"));
            }
            self.refuse(item, overlay.faults);
            laid.insert(item.clone(), body);
        }
        laid
    }

    /// `wanted` is `written` after it has followed the renames.
    fn compare_all(&mut self, model: &Model, written: &Bodies, wanted: &Bodies) {
        let renames_fields = written.values().any(fields::has_hints);
        let mut has_faulty_component = false;
        for (item, body) in wanted {
            // A component's faults would be found again in each type that uses it.
            if item.kind == Kind::Type && has_faulty_component {
                continue;
            }
            let is_unedited = self.is_live(model, item, &written[item]);
            if !is_unedited {
                let count = self.faults.len();
                self.compare(model, item, body);
                has_faulty_component |= item.kind == Kind::Component && self.faults.len() > count;
            } else if renames_fields && !self.is_live(model, item, body) {
                self.follow(item, body);
            }
        }
    }

    fn follow(&mut self, item: &Item, body: &Value) {
        if self.is_for_people(item, body) {
            let message = "It names a field that is renamed, and an agent may not change a routing \
                           rule. A person must push this rename.";
            return self.refuse(item, vec![Fault::of(Code::AgentScopeDenied, message)]);
        }
        self.add(item, Action::Follow, Vec::new(), Value::Null);
    }

    /// Whether the site has just this, as far as the caller can see.
    fn is_live(&self, model: &Model, item: &Item, body: &Value) -> bool {
        let Some(live) = self.live.bodies.get(item) else {
            return false;
        };
        let seen = || model.as_seen(item, body, &self.live.scope).ok().flatten();
        body == live || (!fields::has_hints(body) && seen().as_ref() == Some(live))
    }

    fn compare(&mut self, model: &Model, item: &Item, body: &Value) {
        if self.is_live(model, item, body) {
            return;
        }
        if self.is_for_people(item, body) {
            return self.leave(item, Reason::RoutingRule);
        }
        let goes_to_a_server = self.options.server.is_named() && !self.options.dry_run;
        let mut seen = match model.as_seen(item, body, &self.live.scope) {
            Ok(Some(seen)) => seen,
            Ok(None) => return self.leave(item, Reason::OutsideScope),
            // The server may have a plugin that this program lacks, and judges for itself.
            Err(faults) if goes_to_a_server && faults.iter().all(may_need_a_plugin) => {
                return self.add_unread(item, body);
            }
            Err(faults) => return self.refuse(item, faults),
        };
        let Some(live) = self.live.bodies.get(item) else {
            return self.add(item, Action::Create, Vec::new(), body.clone());
        };
        match item.kind {
            Kind::Component | Kind::Type => {
                fields::copy_hints(&mut seen, body);
                let details = fields::describe(&seen, live);
                self.add(item, Action::Update, details, body.clone());
            }
            Kind::Settings => {
                let patch = settings::patch(&seen, live);
                let details = settings::describe(&patch, live);
                self.add(item, Action::Update, details, patch);
            }
            Kind::Rule => {
                let details = changed_members(&seen, live);
                self.add(item, Action::Update, details, body.clone());
            }
        }
    }

    fn add_unread(&mut self, item: &Item, body: &Value) {
        let action = if self.live.bodies.contains_key(item) {
            Action::Update
        } else {
            Action::Create
        };
        self.add(item, action, Vec::new(), body.clone());
    }

    /// Only a person may propose a routing rule, or change one into anything else.
    fn is_for_people(&self, item: &Item, body: &Value) -> bool {
        let mut sides = self.live.bodies.get(item).into_iter().chain([body]);
        self.live.is_agent && item.kind == Kind::Rule && sides.any(|it| it["kind"] == "routing")
    }

    fn check_base_locale(&mut self, model: &Model, wanted: &Bodies) {
        let item = Item::settings();
        let read = |bodies: &Bodies| match model.read(&item, bodies.get(&item)?) {
            Ok(Doc::Entry(doc)) => Some(SiteSettings::read(&doc)),
            _ => None,
        };
        if let Some(new) = read(wanted)
            && let Some(old) = read(&self.live.bodies)
            && let Err(fault) = new.keeps_base_of(&old)
        {
            self.refuse(&item, vec![fault]);
        }
    }

    fn check_losses(&mut self, wanted: &Bodies) {
        if self.options.delete {
            return;
        }
        for (item, paths) in losses::find(self.parser, &self.live.bodies, wanted) {
            let message = format!(
                "This would delete `{}`, since what holds them changes its type or component. Give \
                 that the same fields, or add --delete.",
                paths.join("`, `")
            );
            self.refuse(&item, vec![Fault::of(Code::ArgumentMissing, message)]);
        }
    }

    /// Only what is newly wrong. A key that sees part of the site leaves this to the set's checks.
    fn check_together(&mut self, model: &Model) {
        if self.live.scope.hides_content() {
            return;
        }
        let known = self.parser.model(&self.live.bodies).findings();
        let known = known.unwrap_or_default();
        for finding in model.findings().unwrap_or_default() {
            if known.contains(&finding) {
                continue;
            }
            let mut items = self.folder.bodies.keys();
            let fault = match items.find(|item| finding.item == Some(item.to_string())) {
                Some(item) => {
                    let mut fault = finding.to_fault();
                    fault.message = finding.message;
                    self.folder.blame(item, fault)
                }
                None => finding.to_fault(),
            };
            self.faults.push(fault);
        }
    }

    fn add(&mut self, item: &Item, action: Action, details: Vec<String>, content: Value) {
        self.plan.changes.push(Change {
            item: item.clone(),
            action,
            details,
            content,
        });
    }

    fn keep(&mut self, item: &Item, path: Option<String>) {
        let item = item.clone();
        self.plan.kept.push(Kept { item, path });
    }

    fn leave(&mut self, item: &Item, reason: Reason) {
        let item = item.clone();
        self.plan.left.push(Left { item, reason });
    }

    fn refuse(&mut self, item: &Item, faults: Vec<Fault>) {
        for fault in faults {
            self.faults.push(self.folder.blame(item, fault));
        }
    }
}

fn slug_of(item: &Item) -> Option<&str> {
    (item.kind == Kind::Type).then_some(&item.name)
}

fn is_retired(item: &Item, body: &Value) -> bool {
    matches!(item.kind, Kind::Component | Kind::Rule) && body["retired"] == true
}

fn may_need_a_plugin(fault: &Fault) -> bool {
    fault.is(Code::FieldTypeUnknown) || fault.is(Code::CheckTypeUnknown)
}

fn changed_members(body: &Value, live: &Value) -> Vec<String> {
    let members = [
        "text", "kind", "severity", "scope", "check", "examples", "routing",
    ];
    let changed = members.iter().filter(|name| body[name] != live[name]);
    changed.map(|name| format!("change its {name}")).collect()
}
