//! An editor's form, filled in and sent as a browser without the script would.

use std::collections::BTreeMap;

use regex::Regex;
use reqwest::blocking::Response;

use super::Visitor;

#[derive(Clone)]
pub struct Form<'a> {
    visitor: &'a Visitor,
    action: String,
    pub page: String,
    fields: BTreeMap<String, String>,
}

impl Visitor {
    #[track_caller]
    pub fn open(&self, path: &str) -> Form<'_> {
        Form::on(self, self.page(path))
    }
}

impl<'a> Form<'a> {
    #[track_caller]
    fn on(visitor: &'a Visitor, page: String) -> Self {
        let (action, inputs) = captures(&page, r#"(?s)action="([^"]*)" data-editor(.*?)</form>"#)
            .pop()
            .expect("an editor's form");
        let mut fields = BTreeMap::new();
        for (tag, _) in captures(&inputs, "<input ([^>]*)>()") {
            let is_box = tag.contains(r#"type="checkbox""#) || tag.contains(r#"type="radio""#);
            if !is_box || tag.contains(" checked") {
                fields.insert(attribute(&tag, "name"), attribute(&tag, "value"));
            }
        }
        for (tag, text) in captures(&inputs, "(?s)<textarea ([^>]*)>\n(.*?)</textarea>") {
            fields.insert(attribute(&tag, "name"), unescaped(&text));
        }
        for (tag, options) in captures(&inputs, "(?s)<select ([^>]*)>(.*?)</select>") {
            let chosen = captures(&options, r#"value="([^"]*)" selected()"#).pop();
            fields.insert(attribute(&tag, "name"), chosen.unwrap_or_default().0);
        }
        Self {
            visitor,
            action: unescaped(&action),
            page,
            fields,
        }
    }

    /// The name of the first input with this label.
    #[track_caller]
    fn name_of(&self, label: &str) -> String {
        let pattern = format!(r#"for="([^"]*)">{}(<)"#, regex::escape(label));
        let mut found = captures(&self.page, &pattern).into_iter();
        found.next().expect("an input with this label").0
    }

    #[track_caller]
    pub fn text(&self, label: &str) -> &str {
        &self.fields[&self.name_of(label)]
    }

    #[track_caller]
    pub fn fill(mut self, label: &str, text: &str) -> Self {
        self.fields.insert(self.name_of(label), text.to_owned());
        self
    }

    /// Presses the first button that adds a row.
    pub fn add_row(&self) -> Self {
        let (edit, _) = captures(&self.page, r#"value="(add [^"]*)"()"#).remove(0);
        let response = self.send_to(&self.action, &[("edit", &edit)]);
        Self::on(self.visitor, response.text().unwrap())
    }

    /// Sets an input that has no label of its own.
    pub fn with(mut self, name: &str, text: &str) -> Self {
        self.fields.insert(name.to_owned(), text.to_owned());
        self
    }

    /// Answers every conflict.
    pub fn keep_mine(mut self) -> Self {
        for (name, _) in captures(&self.page, r#"name="(clash-[^"]*)"()"#) {
            self.fields.insert(name, "mine".to_owned());
        }
        self
    }

    /// `then` is `keep`, `submit` or `publish`.
    pub fn press(&self, then: &str) -> Response {
        self.send_to(&self.action, &[("then", then)])
    }

    /// Gives the form as it comes back.
    #[track_caller]
    pub fn refused(&self, then: &str) -> Self {
        let response = self.press(then);
        assert_eq!(response.status(), 422);
        Self::on(self.visitor, response.text().unwrap())
    }

    /// Sends what the script sends while the person types, and gives the status.
    pub fn autosave(&self) -> u16 {
        let (url, _) = captures(&self.page, r#"data-editor="([^"]*)"()"#).remove(0);
        self.send_to(&unescaped(&url), &[]).status().as_u16()
    }

    fn send_to(&self, url: &str, more: &[(&str, &str)]) -> Response {
        let fields = self.fields.iter();
        let mut fields: Vec<_> = fields.map(|(name, text)| (&**name, &**text)).collect();
        fields.extend(more);
        self.visitor.post(url, &fields)
    }
}

fn captures(text: &str, pattern: &str) -> Vec<(String, String)> {
    let pattern = Regex::new(pattern).unwrap();
    let found = pattern.captures_iter(text);
    found.map(|both| (both[1].into(), both[2].into())).collect()
}

fn attribute(tag: &str, name: &str) -> String {
    let found = captures(tag, &format!(r#"(?:^| ){name}="([^"]*)"()"#)).pop();
    unescaped(&found.unwrap_or_default().0)
}

fn unescaped(text: &str) -> String {
    let text = text.replace("&quot;", "\"").replace("&lt;", "<");
    text.replace("&gt;", ">").replace("&amp;", "&")
}
