//! Writing a rule, and trying it on what is published.

use fluentcms_core::item::{ItemId, Version, normal_key};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Error;
use maud::html;
use serde_json::{Value, json};

use super::editor::{self, Contest, Dressing, Editor, Subject, Unsaved, Written};
use super::entry_form::KEY;
use super::{rule_form, rule_seeds, rule_trial};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{Control, Input};
use crate::visit::Visit;

pub async fn show(mut visit: Visit) -> PageResult {
    let unsaved = Unsaved::load(&mut visit).await?;
    editor::show(&visit, RuleEditor::open(&visit).await, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    editor::save(&visit, &RuleEditor::open(&visit).await?, &fields).await
}

struct RuleEditor {
    subject: Subject,
    /// The version that a save builds on; absent for a new rule.
    base: Option<i64>,
}

impl RuleEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let mut base = None;
        let mut contest = None;
        let present = if let Some(key) = visit.query.get("key") {
            let item = ItemId::Rule(key.into());
            let version = &view.site().item(&item).ok_or_else(no_such_rule)?.version;
            base = Some(version.number);
            if let Some(set) = visit.set_id()
                && let Some(sides) = visit.engine.contest_on(&visit.person, set, &item).await?
            {
                base = Some(sides.published.number);
                contest = Some(Contest {
                    base: contents(&sides.base),
                    published: contents(&sides.published),
                });
            }
            contents(version)
        } else if let Some(set) = visit.query.get("from") {
            rule_form::to_form(rule_seeds::lesson_of(visit, set).await?)
        } else if visit.query.raw("kind") == "routing" {
            rule_form::to_form(rule_seeds::routing_rule())
        } else {
            rule_form::to_form(rule_seeds::content_rule(&view))
        };

        let mut inputs = if present["kind"] == "routing" {
            rule_form::for_routing_rule(view.site(), &present)
        } else {
            rule_form::for_content_rule(view.site(), &present, &visit.engine.settings().check_types)
        };
        if base.is_none() {
            let key = Input::new(KEY, Control::Line).required().wide();
            inputs.insert(0, key.help("A short name, such as no-hype."));
        }
        let subject = Subject {
            view,
            control: Control::Group(inputs),
            present,
            is_new: base.is_none(),
            follows_a_type: false,
            contest,
        };
        Ok(Self { subject, base })
    }

    async fn propose(
        &self,
        visit: &Visit,
        sent: &Fields,
        key: &str,
        rule: Value,
    ) -> Result<Written, Error> {
        let item = ItemId::Rule(normal_key(key).into());
        if self.base.is_none() && self.subject.view.site().item(&item).is_some() {
            let message = format!("There is a rule `{key}` already. Choose another key.");
            return Err(Fault::of(Code::KeyTaken, message).at("key").into());
        }
        let target = visit.target(sent, &format!("Propose the rule {key}"));
        let proposing = (visit.engine).propose_rule(&visit.actor, &target, key, rule, self.base);
        let set = proposing.await.map_err(editor::overtaken)?.change_set;
        Ok(Written::saved(Some(set), "/rules".to_owned()))
    }
}

impl Editor for RuleEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let title = match visit.query.get("key") {
            Some(key) => format!("Edit the rule {key}"),
            None => "New rule".to_owned(),
        };
        let buttons = html! {
            @if visit.engine.settings().model.is_some() {
                button name="then" value="draft" formnovalidate { "Let the model draft a check" }
            }
            button name="then" value="try" formnovalidate { "Try it" }
        };
        Dressing {
            title,
            buttons,
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let mut rule = rule_form::from_form(value.clone());
        if let Value::Object(members) = &mut rule {
            members.shift_remove(KEY);
        }
        let key = visit.query.get("key").or(value[KEY].as_str());
        match sent.raw("then") {
            "try" => {
                let report = rule_trial::report(visit, key.unwrap_or("new"), rule).await?;
                Ok(Written::Tried { report, value })
            }
            "draft" => {
                let text = rule["text"].as_str().unwrap_or_default();
                let slug = rule["scope"]["types"][0].as_str();
                let drafted = visit.engine.compile_rule(&visit.actor, text, slug).await?;
                let rule = drafted.rule.to_json();
                let report = rule_trial::report(visit, key.unwrap_or("new"), rule.clone()).await?;
                let mut drafted = rule_form::to_form(rule);
                drafted[KEY] = value[KEY].clone();
                Ok(Written::Tried {
                    report,
                    value: drafted,
                })
            }
            _ => {
                self.propose(visit, sent, key.unwrap_or_default(), rule)
                    .await
            }
        }
    }

    fn path_of(&self, fault: &Fault) -> Option<String> {
        match fault.path.as_deref()? {
            "key" => Some(KEY.to_owned()),
            path => Some(path.strip_prefix("rule.").unwrap_or(path).to_owned()),
        }
    }
}

/// The rule as the form's value.
fn contents(version: &Version) -> Value {
    rule_form::to_form(json!(version.rule().map(|rule| rule.to_json())))
}

fn no_such_rule() -> Fault {
    Fault::of(
        Code::RuleNotFound,
        "There is no such rule. Choose one in the rule book.",
    )
}
