//! The page on which a set is read and decided.

mod actions;
mod affected;
mod agents;
mod approval;
mod approval_dialogs;
mod areas;
mod beside;
mod campaign;
mod cards;
mod causes;
mod commenting;
mod decisions;
mod draft;
mod folded;
mod item_parts;
mod marks;
mod plan;
mod rounds;
mod selection;
mod structure;
mod summary;
mod tables;
mod threads;
mod translations;
mod viewed;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::AffectedPage;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{
    ChangeSet, Correction, Error, Person, Report, Role, SetReview, Shortfall, Signer,
};
use maud::{Markup, html};

pub use self::actions::act;
use self::marks::Shown;
use self::plan::{Part, Place};
use self::rounds::Changes;
use self::threads::ByItem;
pub use self::viewed::mark as mark_viewed;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::asking;
use crate::show::widgets;
use crate::visit::{Visit, go};

const AFFECTED_PER_PAGE: usize = 10;
const CHECKS_AWAITED_FOR: Duration = Duration::from_secs(2);
const CHECKS_POLLED_EVERY: Duration = Duration::from_millis(40);
const LOOK_AWAITED_FOR: Duration = Duration::from_millis(500);
const DIFFS_REFINED_FOR: Duration = Duration::from_secs(1);

/// What all parts of the page read.
struct Reading<'a> {
    visit: &'a Visit,
    set: &'a ChangeSet,
    review: &'a SetReview,
    report: &'a Report,
    /// By item.
    findings: HashMap<&'a str, Vec<&'a Finding>>,
    schedule_warnings: &'a [Finding],
    origins: &'a agents::Origins,
    /// The set that ends this one as a campaign, once its time has come.
    ending: Option<&'a ChangeSet>,
    /// The latest set opened to undo this one, be it its end or a revert.
    undoing: Option<&'a ChangeSet>,
    threads: ByItem<'a>,
    /// Since this person looked, or since the round that they chose.
    changes: Option<&'a Changes>,
    corrections: &'a [Correction],
    /// By item, its fingerprint when this person marked it.
    viewed: &'a HashMap<String, String>,
    signer: &'a Signer,
    /// Those to whom this person could hand it over.
    colleagues: &'a [Person],
    /// The part to which the thread that the address names has moved.
    part_with_thread: Option<&'a str>,
    /// The other sets of its split that it may have to wait for.
    needed_parts: &'a [String],
    /// The people besides its initiator who have written to it.
    coauthors: &'a [Person],
    shortfalls: &'a [Shortfall],
    /// What a refused decision had typed.
    typed: &'a Fields,
    deadline: Instant,
}

pub async fn show(visit: Visit) -> PageResult {
    page(visit, Fields::default(), Vec::new()).await
}

/// The set's page as it was sorted and paged, with these parameters changed.
fn back_to(visit: &Visit, changes: &[(&str, &str)]) -> String {
    let passing = [("comment", ""), ("thread", ""), (commenting::POSTED, "")];
    visit.here(&[&passing, changes].concat())
}

async fn page(mut visit: Visit, typed: Fields, faults: Vec<Fault>) -> PageResult {
    let review = review_once_checked(&visit, visit.segments.get("id")).await?;
    // Its checks may have ended since the request arrived.
    visit.waiting = visit.engine.count_waiting(&visit.person).await?;
    let Visit { engine, actor, .. } = &visit;
    let id = visit.segments.get("id");
    let mut report = match review.change_set.state {
        State::ChecksRunning => Report::default(),
        _ => engine.checks(actor, id).await?.report,
    };
    let set = approval::as_routed_now(&review, &report);
    let threads = engine.threads(actor, id).await?;
    let part_with_thread = match visit.query.get("thread") {
        Some(thread_id) => engine.part_with_comment(id, thread_id).await?,
        None => None,
    };
    let needed_parts = engine.parts_maybe_needed_by(&set).await?;
    let corrections = engine.corrections(&set).await?;
    let look = engine.look_of(&visit.person, &set).await?;
    let changes = Changes::load(&visit, &set, &look).await?;
    let schedule_warnings = engine.schedule_warnings(&set).await?;
    let origins = agents::Origins::load(&visit, &set).await?;
    let undoing = engine.undoing_of(actor, &set).await?;
    let skip = visit.offset("affected_pages", AFFECTED_PER_PAGE);
    let (affected_total, _) = review.affected(0).await?;
    let signer = engine.signer().await?.clone();
    let mut people = engine.people().await?;
    let colleagues = draft::colleagues(&visit, &set, &people);
    let shortfalls = set.shortfalls(&people);
    people.retain(|person| set.is_written_by(&person.id) && person.id != set.initiator.id);
    let engine = engine.clone();
    let person = visit.person.clone();
    let looked_at = set.clone();
    let has_no_marks = look.earlier.is_none();
    let (response, shown) = run_blocking(visit.engine.clone(), move || {
        let threads = threads::by_item(&threads);
        report
            .findings
            .retain(|finding| !is_told_in_conversation(finding, &threads));
        let reading = Reading {
            visit: &visit,
            set: &set,
            review: &review,
            report: &report,
            findings: by_item(&report.findings),
            schedule_warnings: &schedule_warnings,
            origins: &origins,
            ending: undoing.as_ref().filter(|set| set.is_ending()),
            undoing: undoing.as_ref(),
            threads,
            changes: changes.as_ref(),
            corrections: &corrections,
            viewed: &look.viewed,
            signer: &signer,
            colleagues: &colleagues,
            part_with_thread: part_with_thread.as_deref(),
            needed_parts: &needed_parts,
            coauthors: &people,
            shortfalls: &shortfalls,
            typed: &typed,
            deadline: Instant::now() + DIFFS_REFINED_FOR,
        };
        let pages = plan::pages(&reading);
        if let Some(url) = reading.way_to_thread(&pages).filter(|_| faults.is_empty()) {
            return Ok((go(&url), None));
        }
        let title = clip(&set.rationale, 140);
        let affected = review.affected_pages(skip).take(AFFECTED_PER_PAGE);
        let affected: Vec<AffectedPage> = affected.collect();
        let body = reading.body(&pages, affected_total, &affected);
        let response = visit.page(&title, html! {}, &faults, body);
        Ok((response, reading.shown(&pages)))
    })
    .await?;
    // A page that shows none of their marks uses none up.
    let Some(Shown { marks, settles }) = shown.or_else(|| has_no_marks.then(Shown::nothing)) else {
        return Ok(response);
    };
    // A long write may hold the database, and reading a set must not wait for that.
    let noting = tokio::spawn(async move {
        let noted = engine.note_look(&person, &looked_at, &marks, settles).await;
        noted.map_err(Error::into_faults)
    });
    tokio::time::timeout(LOOK_AWAITED_FOR, noting).await.ok();
    Ok(response)
}

/// A request from before there were threads has its comments only as findings.
fn is_told_in_conversation(finding: &Finding, threads: &ByItem) -> bool {
    if !finding.is(Code::ChangesRequested) {
        return false;
    }
    let item: Option<ItemId> = finding.item.as_ref().and_then(|item| item.parse().ok());
    item.is_none_or(|item| threads.contains_key(&Some(item)))
}

/// Waits a little for checks that are running, since most end at once.
async fn review_once_checked(visit: &Visit, id: &str) -> Result<SetReview, Failure> {
    let started = Instant::now();
    loop {
        let review = visit.engine.review(&visit.actor, id).await?;
        let is_running = review.change_set.state == State::ChecksRunning;
        if !is_running || started.elapsed() >= CHECKS_AWAITED_FOR {
            return Ok(review);
        }
        tokio::time::sleep(CHECKS_POLLED_EVERY).await;
    }
}

fn by_item(findings: &[Finding]) -> HashMap<&str, Vec<&Finding>> {
    let mut by_item: HashMap<&str, Vec<&Finding>> = HashMap::new();
    for finding in findings {
        let item = finding.item.as_deref().unwrap_or_default();
        by_item.entry(item).or_default().push(finding);
    }
    by_item
}

impl Reading<'_> {
    fn body(
        &self,
        pages: &[Vec<Place>],
        affected_total: usize,
        affected: &[AffectedPage],
    ) -> Markup {
        let number = self.visit.page_number("page");
        let places = pages.iter().flatten();
        let viewed = places.map(|place| place.viewed).sum();
        html! {
            (self.summary(pages, affected_total))
            (self.conversation())
            @if number == 1 { (self.left_out()) }
            @if let Some(places) = pages.get(number - 1).or(pages.last()) {
                @for places in places.chunk_by(|a, b| a.part == b.part) {
                    (self.section(places))
                }
            } @else {
                (self.emptiness())
            }
            (widgets::pager(self.visit, "page", pages.len()))
            @if affected_total > 0 { (self.affected(affected_total, affected)) }
            @if self.may_ask_for_help() { (asking::form()) }
            (self.decisions(viewed))
        }
    }

    /// Items that are all in one part.
    fn section(&self, places: &[Place]) -> Markup {
        let has_changes = self.changes.is_some_and(Changes::has_items);
        let heading = match (places[0].part, &self.review.sample) {
            (Part::Changed, _) => format!("Changed since {}", self.earlier_moment()),
            (Part::Sample, Some(_)) if has_changes => "The rest of the sample".to_owned(),
            (Part::Sample, Some(sample)) => format!("The sample: read these {}", sample.len()),
            (_, Some(_)) => "Outside the sample".to_owned(),
            _ if has_changes => format!("Unchanged since {}", self.earlier_moment()),
            _ => "Changes".to_owned(),
        };
        html! {
            section.stack aria-label=(heading) {
                h2 { (heading) }
                @for group in places.chunk_by(Place::shares_table_with) {
                    @if group[0].table.is_some() {
                        (self.table(group))
                    } @else {
                        (self.card(&group[0]))
                    }
                }
            }
        }
    }

    /// Where the thread that the address names stands.
    fn way_to_thread(&self, pages: &[Vec<Place>]) -> Option<String> {
        let query = &self.visit.query;
        let id = query.get("thread")?;
        let [done, posted] = ["done", commenting::POSTED].map(|name| (name, query.raw(name)));
        let mut threads = self.threads.values().flatten();
        let thread = threads.find(|thread| thread.first.id == id)?;
        let item = thread.first.item.as_ref();
        let page = item.and_then(|item| plan::page_of(pages, item));
        let page = page.filter(|page| *page > 1).map(|page| page.to_string());
        let url = back_to(
            self.visit,
            &[("page", &page.unwrap_or_default()), done, posted],
        );
        Some(format!("{url}#thread-{}", thread.first.id))
    }

    fn findings_on(&self, item: &ItemId) -> &[&Finding] {
        let findings = self.findings.get(item.to_string().as_str());
        findings.map_or(&[], Vec::as_slice)
    }

    fn is_reviewer(&self) -> bool {
        self.visit.person.is(Role::Reviewer)
    }

    fn is_own(&self) -> bool {
        self.set.initiator.id == self.visit.person.id
    }

    fn may_decide(&self) -> bool {
        self.reviews_some() && self.is_waiting()
    }

    fn reviews_some(&self) -> bool {
        self.is_reviewer() && self.set.reaches_area_of(&self.visit.person)
    }

    fn is_waiting(&self) -> bool {
        self.set.state.is_waiting()
    }

    /// It passed its checks, and would not pass them on the site as it is now.
    fn is_overtaken(&self) -> bool {
        self.is_waiting() && self.report.findings.iter().any(Finding::blocks)
    }

    fn may_edit(&self) -> bool {
        if self.set.reverts.is_some() {
            return false;
        }
        match self.set.state {
            State::Open => self.is_own() || self.is_reviewer(),
            State::ChecksFailed | State::AwaitingReview => self.is_reviewer(),
            State::Approved => self.reviews_some() || (self.is_reviewer() && self.is_own()),
            _ => false,
        }
    }
}
