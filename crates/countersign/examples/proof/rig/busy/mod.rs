//! A busy day: writes that bear on each other are approved together, and Business Central goes
//! away in the middle of them. They have a connection of their own, so that its outages do not
//! hold up the other clerks.

mod books;
mod case;
mod evidence;
mod judge;
mod sabotage;
mod script;
mod situations;
mod team;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use self::case::{Case, Kind};
pub use self::situations::Situations;
use super::Rig;

/// Each is a user with an inbox of their own.
pub const REQUESTERS: [&str; 6] = ["bo", "cleo", "dev", "eli", "fay", "gus"];
pub const SECOND_PERSON: &str = "omar";
/// Of each request. With none, there would be little time between a judgement and its write.
pub const LATENCY: Duration = Duration::from_millis(8);
/// For each requester, who does at least so many. That covers every kind in the shortest proof.
const CASES_READY: usize = 2;

const TURNS: [Kind; 9] = [
    Kind::Journal,
    Kind::LongStatement,
    Kind::Invoice,
    Kind::TwinBills,
    Kind::Statements,
    Kind::TwinAllowedBills,
    Kind::Bill,
    Kind::TwinPostings,
    Kind::NegativeLines,
];

/// By number.
#[derive(Default)]
pub struct Cases(Mutex<Vec<Case>>);

impl Cases {
    fn all(&self) -> MutexGuard<'_, Vec<Case>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The requester's next, if one is ready.
    fn begin(&self, requester: &str) -> Option<Case> {
        let mut all = self.all();
        let case = all.iter_mut().find(|case| case.requester == requester && !case.is_begun)?;
        case.is_begun = true;
        Some(case.clone())
    }

    /// The calls of the one whose [`Case::message`] is in `text`.
    pub fn calls_named_in(&self, text: &str) -> Option<Vec<(&'static str, serde_json::Value)>> {
        let (number, _) = text.split_once("case#")?.1.split_once('.')?;
        let all = self.all();
        let case = all.get(number.parse::<usize>().ok()?)?;
        Some(case.asks.iter().map(|ask| (ask.verb, ask.arguments.clone())).collect())
    }
}

impl Rig {
    /// The sandbox must have no quirk on meanwhile.
    pub(super) async fn restock_cases(&self, random: &mut Rng) -> Result<()> {
        for (place, requester) in REQUESTERS.into_iter().enumerate() {
            let theirs = |case: &&Case| case.requester == requester;
            let made = self.cases.all().iter().filter(theirs).count();
            let begun = self.cases.all().iter().filter(theirs).filter(|it| it.is_begun).count();
            for turn in made..begun + CASES_READY {
                let kind = TURNS[(place * CASES_READY + turn) % TURNS.len()];
                let mut case = self.prepare_case(kind, requester, random).await?;
                case.plan_outage(random);
                self.cases.all().push(case);
            }
        }
        Ok(())
    }
}
