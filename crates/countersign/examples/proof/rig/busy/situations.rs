//! How often each situation arose. A count of no faults means nothing where it never did.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::super::outage::Symptom;
use super::books::Effect;
use super::case::{Ask, Case, Exchange, Kind};
use super::evidence::Evidence;

#[derive(Debug, Default)]
pub struct Situations {
    /// Those that came to a decision or a write.
    pub cases: BTreeMap<Kind, usize>,
    /// Cases in which a second write was let go, unwarned, before the first had landed.
    pub races: BTreeMap<Kind, usize>,
    pub races_across_nodes: usize,
    /// Cases in which one run had several cards open.
    pub cards_side_by_side: usize,
    pub approvals: usize,
    /// Cards that followed an approval of the same call.
    pub later_cards_for_a_second_person: usize,
    pub later_cards_with_a_warning: usize,
    /// By the code of the refusal.
    pub approvals_refused: BTreeMap<String, usize>,
    pub calls: BTreeMap<&'static str, usize>,
    pub writes_in_the_books: usize,
    /// With or without a second person.
    pub writes_over_a_limit: usize,
    /// With or without a warning.
    pub duplicates_in_the_books: usize,
    pub outages: BTreeMap<Symptom, usize>,
    /// Approved calls with rows still to send when Business Central was away.
    pub approvals_that_met_an_outage: usize,
    /// Those of them that were bulk writes under way.
    pub bulk_writes_cut_by_an_outage: usize,
    /// Those of them that sent rows after it.
    pub approvals_that_outlasted_an_outage: usize,
    pub calls_seen_waiting_out_an_outage: usize,
    pub rows_answered_with_503: usize,
    pub unknown_rows: usize,
}

impl Situations {
    pub(super) fn new(evidence: &Evidence<'_>) -> Self {
        let mut situations = Self::default();
        for outage in &evidence.outages {
            *situations.outages.entry(outage.symptom).or_default() += 1;
        }
        let lost = evidence.arrivals.iter().filter(|arrival| arrival.outage.is_some());
        situations.rows_answered_with_503 =
            lost.map(|arrival| super::case::marks_in(&arrival.text).count()).sum();
        situations
    }

    pub(super) fn add(&mut self, case: &Case, effects: &[Effect], evidence: &Evidence<'_>) {
        if effects.is_empty() && case.asks.iter().all(|ask| ask.decisions.is_empty()) {
            return;
        }
        *self.cases.entry(case.kind).or_default() += 1;
        self.add_races(case, evidence);
        for ask in &case.asks {
            self.add_cards(ask);
            self.add_outages(case, ask, evidence);
            if let Some(call) = evidence.call(ask) {
                *self.calls.entry(call.status().name()).or_default() += 1;
            }
        }
        let first_cards = case.asks.iter().filter_map(|ask| ask.decisions.first());
        let looks: BTreeSet<_> = first_cards.clone().map(|first| first.card.seen).collect();
        self.cards_side_by_side +=
            usize::from(case.is_one_turn && looks.len() < first_cards.count());

        let identities = effects.iter().filter_map(|effect| effect.identity.as_ref());
        let distinct: BTreeSet<_> = identities.clone().collect();
        self.duplicates_in_the_books += identities.count() - distinct.len();
        self.writes_in_the_books += effects.len();
        self.writes_over_a_limit += effects.iter().filter_map(|it| it.total_past_limit).count();
    }

    fn add_races(&mut self, case: &Case, evidence: &Evidence<'_>) {
        let windows: Vec<_> =
            case.asks.iter().filter_map(|ask| window(case, ask, evidence)).collect();
        let mut nodes = Vec::new();
        for (place, one) in windows.iter().enumerate() {
            let overlaps =
                |other: &&Exchange| one.sent < other.answered && other.sent < one.answered;
            nodes.extend(windows[..place].iter().filter(overlaps).map(|it| (one.node, it.node)));
        }
        if !nodes.is_empty() {
            *self.races.entry(case.kind).or_default() += 1;
        }
        self.races_across_nodes += usize::from(nodes.iter().any(|(one, other)| one != other));
    }

    fn add_cards(&mut self, ask: &Ask) {
        self.approvals += ask.decisions.iter().filter(|decision| decision.approves).count();
        for card in ask.decisions.iter().skip(1).map(|decision| decision.card) {
            self.later_cards_for_a_second_person += usize::from(!card.admits_the_requester);
            self.later_cards_with_a_warning += usize::from(card.warns_of_a_duplicate);
        }
        for code in &ask.refusals {
            *self.approvals_refused.entry(code.clone()).or_default() += 1;
        }
    }

    fn add_outages(&mut self, case: &Case, ask: &Ask, evidence: &Evidence<'_>) {
        let reports = evidence.reports(ask);
        self.unknown_rows += reports.iter().filter(|it| it.was_unknown).count();
        self.calls_seen_waiting_out_an_outage += usize::from(ask.was_seen_waiting_out_an_outage);

        let Some(approval) = ask.decisions.iter().find(|it| it.approves) else { return };
        let Some(ended) = evidence.run(ask).map(|run| run.updated) else { return };
        let arrivals: Vec<_> =
            own_marks(case, ask).map(|mark| evidence.times(mark).next()).collect();
        let met = evidence.outages.iter().find(|outage| {
            let has_rows_left = arrivals.iter().any(|at| at.is_none_or(|at| at > outage.from));
            has_rows_left && approval.exchange.answered < outage.until && outage.from < ended
        });
        let Some(outage) = met else { return };
        let mut arrivals = arrivals.iter().flatten();
        self.approvals_that_met_an_outage += 1;
        self.bulk_writes_cut_by_an_outage +=
            usize::from(ask.marks.len() > 1 && arrivals.clone().any(|at| *at < outage.until));
        self.approvals_that_outlasted_an_outage +=
            usize::from(arrivals.any(|at| *at > outage.until));
    }
}

/// From when an ask was let go, with no warning and no second person, until it had landed.
fn window(case: &Case, ask: &Ask, evidence: &Evidence<'_>) -> Option<Exchange> {
    let release = match case.kind {
        Kind::TwinAllowedBills => ask.asked?,
        _ => {
            let first = ask.decisions.first()?;
            let is_plain = first.card.admits_the_requester && !first.card.warns_of_a_duplicate;
            (first.approves && is_plain).then_some(first.exchange)?
        }
    };
    // What arrives after a later card was let go by that one.
    let next = ask.decisions.iter().map(|it| it.exchange.sent).find(|sent| *sent > release.sent);
    let arrivals = own_marks(case, ask).flat_map(|mark| evidence.times(mark));
    let arrivals = arrivals.filter(|at| *at < next.unwrap_or(Timestamp::MAX));
    Some(Exchange { answered: arrivals.fold(release.answered, Timestamp::max), ..release })
}

/// Those whose requests can only be this ask's.
fn own_marks<'a>(case: &'a Case, ask: &'a Ask) -> impl Iterator<Item = &'a String> {
    ask.marks.iter().filter(|mark| case.holders(mark).count() == 1)
}
