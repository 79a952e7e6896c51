//! One question to a server that may never answer, and all who wait for that answer.
//!
//! They wait together, and only while the reply makes progress. The attempt goes on without them,
//! so that an answer that is merely late is there for whoever asks next.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::lock;

/// For this long after a wait in vain, nobody waits at all: one page may ask hundreds of times.
const REST: Duration = Duration::from_secs(2);
/// For this long after it, a wait is only a [`GLANCE`], since each step of a run asks again.
const RECENT: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_secs(1);
/// The first, which may be slow, and the latest, since the first may be lost.
const MOST_ATTEMPTS: usize = 3;

tokio::task_local! {
    static CURRENT: Arc<Mutex<Patience>>;
}

/// Part of a reply has come. If it is to an inquiry, those who wait for that go on waiting.
pub fn note_progress() {
    let _ = CURRENT.try_with(|patience| lock(patience).extend(Instant::now()));
}

pub struct Inquiry<T> {
    answer: watch::Sender<Option<T>>,
    patience: Arc<Mutex<Patience>>,
    attempts: Mutex<Vec<AbortOnDropHandle<()>>>,
}

impl<T: Clone + Send + Sync + 'static> Inquiry<T> {
    /// `patience` is how long the reply may make no progress.
    pub fn new(patience: Duration) -> Self {
        Self {
            answer: watch::Sender::new(None),
            patience: Arc::new(Mutex::new(Patience { full: patience, until: None })),
            attempts: Mutex::default(),
        }
    }

    pub fn answer(&self) -> Option<T> {
        self.answer.borrow().clone()
    }

    /// The first answer that any attempt gets, or `None` if patience runs out before.
    pub async fn ask<F>(&self, attempt: impl FnOnce() -> F) -> Option<T>
    where
        F: Future<Output = T> + Send + 'static,
    {
        if let Some(answer) = self.answer() {
            return Some(answer);
        }
        if lock(&self.patience).renew(Instant::now()) {
            self.start(attempt());
        }
        let mut answers = self.answer.subscribe();
        loop {
            let until = lock(&self.patience).until.filter(|until| *until > Instant::now());
            let Some(until) = until else { return self.answer() };
            if timeout_at(until, answers.wait_for(Option::is_some)).await.is_ok() {
                return self.answer();
            }
        }
    }

    fn start(&self, attempt: impl Future<Output = T> + Send + 'static) {
        let answer = self.answer.clone();
        let task = tokio::spawn(CURRENT.scope(self.patience.clone(), async move {
            let mut answers = answer.subscribe();
            tokio::select! {
                own = attempt => answer.send_modify(|first| _ = first.get_or_insert(own)),
                _ = answers.wait_for(Option::is_some) => {}
            }
        }));
        let mut attempts = lock(&self.attempts);
        if attempts.len() == MOST_ATTEMPTS {
            attempts.remove(1).abort();
        }
        attempts.push(AbortOnDropHandle::new(task));
    }
}

struct Patience {
    full: Duration,
    /// When the latest wait ends, or ended.
    until: Option<Instant>,
}

impl Patience {
    /// Begins a new wait if one is due, and says whether it did.
    fn renew(&mut self, now: Instant) -> bool {
        let wait = match self.until {
            Some(until) if now < until + REST => return false,
            Some(until) if now < until + RECENT => GLANCE,
            _ => self.full,
        };
        self.until = Some(now + wait);
        true
    }

    fn extend(&mut self, now: Instant) {
        self.until = Some(now + self.full);
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    #[test]
    fn a_wait_is_shared_and_after_one_in_vain_is_short_until_that_is_long_ago() {
        let start = Instant::now();
        let mut patience = Patience { full: Duration::from_secs(12), until: None };
        let waits = [0, 5, 13, 14, 16, 20, 60].map(|second| {
            let now = start + Duration::from_secs(second);
            let tries = patience.renew(now);
            (tries, (patience.until.unwrap() - now).as_secs())
        });
        let expected =
            [(true, 12), (false, 7), (false, 0), (true, 1), (false, 0), (true, 1), (true, 12)];
        assert_eq!(waits, expected);
    }

    #[tokio::test]
    async fn an_answer_that_comes_late_is_there_for_the_next_who_asks() {
        let inquiry = Inquiry::new(Duration::ZERO);
        let (reply, replied) = oneshot::channel();
        assert_eq!(inquiry.ask(|| replied.map(Result::unwrap)).await, None);
        reply.send("late").unwrap();
        inquiry.answer.subscribe().wait_for(Option::is_some).await.unwrap();
        assert_eq!(inquiry.ask(|| ready("again")).await, Some("late"));
    }

    #[tokio::test]
    async fn an_attempt_that_is_lost_is_overtaken_and_ended() {
        let inquiry = Inquiry::new(Duration::ZERO);
        let (alive, ended) = oneshot::channel::<()>();
        let lost = pending().inspect(move |_| drop(alive));
        assert_eq!(inquiry.ask(|| lost).await, None);
        lock(&inquiry.patience).until = Some(Instant::now() - REST);
        inquiry.ask(|| ready("second")).await;
        assert!(ended.await.is_err());
        assert_eq!(inquiry.answer(), Some("second"));
    }
}
