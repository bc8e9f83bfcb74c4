//! The page on which a set is read and decided.

mod actions;
mod cards;
mod decisions;
mod plan;
mod summary;
mod tables;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::AffectedPage;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Report, Role, SetReview, Signer};
use maud::{Markup, html};

pub use self::actions::act;
use self::plan::Place;
use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{changes, text, urls, widgets};
use crate::visit::Visit;

const AFFECTED_PER_PAGE: usize = 10;
const CHECKS_AWAITED_FOR: Duration = Duration::from_secs(2);
const DIFFS_REFINED_FOR: Duration = Duration::from_secs(1);

/// What all parts of the page read.
struct Reading<'a> {
    visit: &'a Visit,
    set: &'a ChangeSet,
    review: &'a SetReview,
    report: &'a Report,
    /// By item.
    findings: HashMap<&'a str, Vec<&'a Finding>>,
    signer: &'a Signer,
    /// What a refused decision had typed.
    typed: &'a Fields,
    deadline: Instant,
}

pub async fn show(visit: Visit) -> PageResult {
    let id = visit.segments.get("id").to_owned();
    page(visit, &id, Fields::default(), Vec::new()).await
}

async fn page(visit: Visit, id: &str, typed: Fields, faults: Vec<Fault>) -> PageResult {
    let (engine, started) = (visit.engine.clone(), Instant::now());
    let mut review = engine.review(&visit.actor, id).await?;
    while review.change_set.state == State::ChecksRunning && started.elapsed() < CHECKS_AWAITED_FOR
    {
        tokio::time::sleep(Duration::from_millis(40)).await;
        review = engine.review(&visit.actor, id).await?;
    }
    let report = match review.change_set.state {
        State::ChecksRunning => Report::default(),
        _ => engine.checks(&visit.actor, id).await?.report,
    };
    let (total, affected) = review
        .affected(
            visit
                .query
                .number("affected_pages")
                .unwrap_or(1)
                .saturating_sub(1)
                * AFFECTED_PER_PAGE,
        )
        .await?;
    let (affected, signer): (Vec<_>, _) = (
        affected.take(AFFECTED_PER_PAGE).collect(),
        engine.signer().await?.clone(),
    );
    run_blocking(move || {
        let mut findings = HashMap::<_, Vec<_>>::new();
        report.findings.iter().for_each(|finding| {
            findings
                .entry(finding.item.as_deref().unwrap_or_default())
                .or_default()
                .push(finding)
        });
        let (set, deadline) = (&review.change_set, Instant::now() + DIFFS_REFINED_FOR);
        let reading = Reading {
            visit: &visit,
            set,
            review: &review,
            report: &report,
            findings,
            signer: &signer,
            typed: &typed,
            deadline,
        };
        Ok(visit.page(
            &clip(&set.rationale, 140),
            html! {},
            &faults,
            reading.body(total, &affected),
        ))
    })
    .await
}

impl Reading<'_> {
    fn body(&self, affected_total: usize, affected: &[AffectedPage]) -> Markup {
        let pages = plan::pages(self);
        let page = self
            .visit
            .query
            .number("page")
            .unwrap_or(1)
            .clamp(1, pages.len().max(1));
        let places = pages.get(page - 1).map_or(&[][..], Vec::as_slice);
        html! {
            (self.summary(affected_total))
            @if places.is_empty() { (widgets::empty(html! { "This set is empty. Edit " a href="/entries" { "some content" } ", and add the change to it." })) }
            @for part in places.chunk_by(|a, b| a.is_sampled == b.is_sampled) { section.stack {
                h2 { @match &self.review.sample {
                    Some(sample) if part[0].is_sampled => { "The sample: read these " (sample.len()) }
                    Some(_) => "Outside the sample",
                    None => "Changes",
                } }
                @for group in part.chunk_by(|a: &Place, b: &Place| a.table.is_some() && a.table == b.table) {
                    @if group[0].table.is_some() { (self.table(group)) } @else { (self.card(group[0].index)) }
                }
            } }
            (widgets::pager(self.visit, "page", pages.len()))
            @if affected_total > 0 { (self.affected(affected_total, affected)) }
            (self.decisions())
        }
    }

    fn affected(&self, total: usize, pages: &[AffectedPage]) -> Markup {
        html! { section.stack #affected {
            h2 { (text::count(total, "other page reads", "other pages read")) " differently" }
            @for page in pages { article.card.item tabindex="-1" data-stop {
                header { h3 { @if let Some(id) = page.item.entry() { a href=(urls::entry(id)) { (text::inline(&id.to_string())) } } } (self.preview_link(&page.item)) }
                (changes::list(&page.changes, self.deadline))
            } }
            (widgets::pager(self.visit, "affected_pages", total.div_ceil(AFFECTED_PER_PAGE)))
        } }
    }

    fn is_reviewer(&self) -> bool {
        self.visit.person.is(Role::Reviewer)
    }

    fn is_own(&self) -> bool {
        self.set.initiator.id == self.visit.person.id
    }

    fn may_decide(&self) -> bool {
        self.is_reviewer() && matches!(self.set.state, State::AwaitingReview | State::Approved)
    }

    fn may_edit(&self) -> bool {
        match self.set.state {
            State::Open => self.is_own() || self.is_reviewer(),
            State::ChecksFailed | State::AwaitingReview | State::Approved => self.is_reviewer(),
            _ => false,
        }
    }
}
