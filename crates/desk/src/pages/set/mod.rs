//! The page on which a set is read and decided.

mod actions;
mod affected;
mod campaign;
mod cards;
mod decisions;
mod draft;
mod folded;
mod item_parts;
mod plan;
mod structure;
mod summary;
mod tables;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::AffectedPage;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Person, Report, Role, SetReview, Signer};
use maud::{Markup, html};

pub use self::actions::act;
use self::plan::Place;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::widgets;
use crate::visit::Visit;

const AFFECTED_PER_PAGE: usize = 10;
const CHECKS_AWAITED_FOR: Duration = Duration::from_secs(2);
const CHECKS_POLLED_EVERY: Duration = Duration::from_millis(40);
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
    /// The set that ends this one as a campaign, once its time has come.
    ending: Option<&'a ChangeSet>,
    signer: &'a Signer,
    /// Those to whom this person could hand it over.
    colleagues: &'a [Person],
    /// The people besides its initiator who have written to it.
    coauthors: &'a [Person],
    /// What a refused decision had typed.
    typed: &'a Fields,
    deadline: Instant,
}

pub async fn show(visit: Visit) -> PageResult {
    page(visit, Fields::default(), Vec::new()).await
}

async fn page(visit: Visit, typed: Fields, faults: Vec<Fault>) -> PageResult {
    let id = visit.segments.get("id");
    let review = review_once_checked(&visit, id).await?;
    let report = match review.change_set.state {
        State::ChecksRunning => Report::default(),
        _ => visit.engine.checks(&visit.actor, id).await?.report,
    };
    let schedule_warnings = visit.engine.schedule_warnings(&review.change_set).await?;
    let ending = visit
        .engine
        .ending_of(&visit.actor, &review.change_set)
        .await?;
    let skip = visit.offset("affected_pages", AFFECTED_PER_PAGE);
    let (affected_total, affected) = review.affected(skip).await?;
    let affected: Vec<AffectedPage> = affected.take(AFFECTED_PER_PAGE).collect();
    let signer = visit.engine.signer().await?.clone();
    let colleagues = draft::colleagues(&visit, &review.change_set).await?;
    let mut coauthors = visit.engine.people().await?;
    coauthors.retain(|person| {
        let set = &review.change_set;
        set.is_by(&person.id) && person.id != set.initiator.id
    });
    run_blocking(move || {
        let reading = Reading {
            visit: &visit,
            set: &review.change_set,
            review: &review,
            report: &report,
            findings: by_item(&report.findings),
            schedule_warnings: &schedule_warnings,
            ending: ending.as_ref(),
            signer: &signer,
            colleagues: &colleagues,
            coauthors: &coauthors,
            typed: &typed,
            deadline: Instant::now() + DIFFS_REFINED_FOR,
        };
        let title = clip(&reading.set.rationale, 140);
        let body = reading.body(affected_total, &affected);
        Ok(visit.page(&title, html! {}, &faults, body))
    })
    .await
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
    fn body(&self, affected_total: usize, affected: &[AffectedPage]) -> Markup {
        let pages = plan::pages(self);
        let asked_for = pages.get(self.visit.page_number("page") - 1);
        html! {
            (self.summary(affected_total))
            @if let Some(places) = asked_for.or(pages.last()) {
                @for part in places.chunk_by(|a, b| a.is_sampled == b.is_sampled) {
                    (self.section(part))
                }
            } @else {
                (self.emptiness())
            }
            (widgets::pager(self.visit, "page", pages.len()))
            @if affected_total > 0 { (self.affected(affected_total, affected)) }
            (self.decisions())
        }
    }

    /// Items that are all in the sample, or all outside it.
    fn section(&self, places: &[Place]) -> Markup {
        let heading = match &self.review.sample {
            Some(sample) if places[0].is_sampled => {
                format!("The sample: read these {}", sample.len())
            }
            Some(_) => "Outside the sample".to_owned(),
            None => "Changes".to_owned(),
        };
        html! {
            section.stack {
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
        self.is_reviewer() && self.is_waiting()
    }

    fn is_waiting(&self) -> bool {
        matches!(self.set.state, State::AwaitingReview | State::Approved)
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
            State::ChecksFailed | State::AwaitingReview | State::Approved => self.is_reviewer(),
            _ => false,
        }
    }
}
