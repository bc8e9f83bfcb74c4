//! Holds paths and redirects to this: one entry to a path, and no way that ends nowhere.

use percent_encoding::percent_decode_str;

use super::Proposal;
use crate::address::redirect::Redirect;
use crate::address::{Ending, HOPS, normal_path, unreachable};
use crate::entry::Entry;
use crate::fault::clip;
use crate::finding::{Finding, Severity};
use crate::hidden::Class;
use crate::item::{EntryId, ItemId, normal_key};
use crate::locale::Locale;
use crate::media::MEDIA;
use crate::{Code, Fault, settings};

impl Proposal {
    /// Locales that share a path share its fault, which is told once.
    pub(super) fn path_faults(&self, entry: &Entry) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut told = Vec::new();
        for locale in entry.locales().each() {
            if let Some(fault) = self.path_fault(entry, locale)
                && !told.contains(&fault)
            {
                told.push(fault.clone());
                faults.push(fault.in_locale(locale.and_then(Locale::tag)));
            }
        }
        faults
    }

    fn path_fault(&self, entry: &Entry, locale: Option<&Locale>) -> Option<Fault> {
        let path = entry.path(locale)?;
        let shown = clip(&path, 200);
        if let Some(wanted) = unreachable(&path) {
            let message = format!("Its address would be {shown}, but must be {wanted}.");
            return Some(Fault::of(Code::UrlInvalid, message));
        }
        let mut holders = self.after.addresses.pages_at(&path, locale);
        let other = holders.find(|id| **id != entry.id)?;
        let message = format!("`{other}` would also be at {shown}. Give one of them another path.");
        Some(Fault::of(Code::UrlTaken, message))
    }

    /// Each deleted entry's replacement must be there to take its paths.
    pub(super) fn check_replacements(&self, findings: &mut Vec<Finding>) {
        for deleted in self.succession.deletes.keys() {
            if let Some(heir) = self.succession.replacement(deleted)
                && self.after.entry(heir).is_none()
            {
                let message = format!(
                    "It is replaced by `{heir}`, which would not exist. Keep that entry, or delete \
                     this one again with another."
                );
                let fault = Fault::of(Code::ReferenceBroken, message);
                findings.push(Finding::blocking(&ItemId::Entry(deleted.clone()), fault));
            }
        }
    }

    /// A delete is meant to take a page away. An empty slug or a missing pattern may not be.
    pub(super) fn warn_of_lost_paths(&self, findings: &mut Vec<Finding>) {
        let mut elsewhere = 0;
        for former in &self.retired {
            let Some(holder) = former.holder_in(&self.after) else {
                continue;
            };
            let (path, tag) = former.place();
            let locale = tag.and_then(|code| self.before.locales().find(code));
            if tag.is_some() && locale.is_none() {
                continue;
            }
            let was_page = self.before.addresses.pages_at(path, locale).next();
            let Some(page) = was_page.filter(|_| holder.path(locale).is_none()) else {
                continue;
            };
            let item = ItemId::Entry(page.clone());
            if self.after.resolve(path).is_some() {
                continue;
            }
            if self.effect_on(&item).is_none() {
                elsewhere += 1;
                continue;
            }
            let path = clip(path, 200);
            let message = format!(
                "{path} would lead nowhere, since `{}` would have no path.",
                holder.id
            );
            findings.push(warning(
                &item,
                Fault::of(Code::UrlLost, message).in_locale(tag),
            ));
        }
        if elsewhere > 0 {
            let message = format!("Pages that would no longer have a path: {elsewhere}.");
            findings.push(warning(
                &settings::item(),
                Fault::of(Code::UrlLost, message),
            ));
        }
    }

    pub(super) fn check_redirects(&self, findings: &mut Vec<Finding>) {
        let mut written = self.effects.iter().filter_map(|effect| effect.item.entry());
        let may_break_one = !self.retired.is_empty()
            || written.any(|id| matches!(id.class(), Class::Redirect | Class::Settings));
        if !may_break_one {
            return;
        }
        for entry in self.after.redirects() {
            let Some(redirect) = Redirect::of(entry) else {
                continue;
            };
            let item = ItemId::Entry(entry.id.clone());
            let is_written = self.effect_on(&item).is_some();
            if is_written && let Some(finding) = self.start_finding(&item, &redirect) {
                findings.push(finding);
            }
            if let Some(finding) = self.end_finding(&item, &redirect, is_written) {
                findings.push(finding);
            }
        }
    }

    fn start_finding(&self, item: &ItemId, redirect: &Redirect) -> Option<Finding> {
        let path = normal_path(redirect.from);
        let from = clip(redirect.from, 200);
        let mut others = self.after.addresses.redirects_at(&path);
        if let Some(other) = others.find(|id| item.entry() != Some(id)) {
            let message = format!("`{other}` also redirects {from}. Keep one of the two.");
            return Some(Finding::blocking(
                item,
                Fault::of(Code::UrlTaken, message).at("from"),
            ));
        }
        let page = &self.after.page_at(&path, None)?.entry.id;
        let message = format!("`{page}` is at {from}, and a live page wins over a redirect.");
        Some(warning(
            item,
            Fault::of(Code::RedirectUnused, message).at("from"),
        ))
    }

    fn end_finding(&self, item: &ItemId, redirect: &Redirect, is_written: bool) -> Option<Finding> {
        let to = clip(redirect.to, 200);
        let broken = |message| Fault::of(Code::ReferenceBroken, message).at("to");
        let ending = self.after.follow(redirect.to);
        if let Ending::Endless = ending {
            let message = format!(
                "From {to}, redirects would lead in a circle, or through more than {HOPS}. Point \
                 it at a page, or delete it."
            );
            return Some(Finding::blocking(
                item,
                Fault::of(Code::RedirectLoop, message).at("to"),
            ));
        }
        let Ending::Unknown(end) = ending else {
            return None;
        };
        if self.has_file_at(end) {
            return None;
        }
        match self.before.follow(redirect.to) {
            Ending::Page(..) | Ending::OtherSite(_) => {
                let message = format!(
                    "It leads to {to}, where there would be nothing any more. Point it elsewhere, \
                     or delete it, in this set."
                );
                Some(Finding::blocking(item, broken(message)))
            }
            _ if is_written => {
                let message =
                    format!("No entry is at {to}. Make sure that the front end has that page.");
                Some(warning(item, broken(message)))
            }
            _ => None,
        }
    }

    fn has_file_at(&self, path: &str) -> bool {
        let Some(key) = path.strip_prefix("/media/") else {
            return false;
        };
        let key = normal_key(&percent_decode_str(key).decode_utf8_lossy());
        self.after.entry(&EntryId::new(MEDIA, &key)).is_some()
    }
}

pub(super) fn warning(item: &ItemId, fault: Fault) -> Finding {
    Finding {
        severity: Severity::Warn,
        ..Finding::blocking(item, fault)
    }
}
