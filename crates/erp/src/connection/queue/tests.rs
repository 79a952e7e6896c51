use std::iter;

use super::Class::{Lookup, Scan, Write};
use super::*;

const ONLINE: Capacity = Capacity { concurrent: 5, scans: 4, per_window: Some(6000) };

struct Request {
    user: &'static str,
    class: Class,
    ticket: Ticket,
}

/// A queue, and a record of its own of what the queue has done.
struct Desk {
    queue: Queue<usize>,
    capacity: Capacity,
    now: Instant,
    /// By order of arrival.
    waiting: BTreeMap<usize, Request>,
    running: VecDeque<Request>,
    started: Vec<(Instant, &'static str)>,
    arrivals: usize,
}

impl Desk {
    fn new(capacity: Capacity) -> Self {
        let (queue, waiting, running, started) = Default::default();
        Self { queue, capacity, now: Instant::now(), waiting, running, started, arrivals: 0 }
    }

    fn ask(&mut self, count: usize, user: &'static str, class: Class) {
        for _ in 0..count {
            self.arrivals += 1;
            let ticket = self.queue.join(user, class, self.arrivals);
            self.waiting.insert(self.arrivals, Request { user, class, ticket });
        }
    }

    fn admit(&mut self) -> Option<(&'static str, Class)> {
        let arrival = self.queue.admit(self.capacity, self.now)?;
        let request = self.waiting.remove(&arrival).expect("it does not wait");
        let lane = (request.user, request.class);
        assert!(self.waiting.range(..arrival).all(|(_, it)| (it.user, it.class) != lane));
        self.started.push((self.now, request.user));
        self.running.push_back(request);
        Some(lane)
    }

    fn fill(&mut self) -> Vec<(&'static str, Class)> {
        iter::from_fn(|| self.admit()).collect()
    }

    fn end(&mut self, at: usize) {
        self.running.remove(at).inspect(|it| self.queue.leave(&it.ticket));
    }

    /// Runs requests one after another for as long as any may go.
    fn drain(&mut self) -> Vec<(&'static str, Class)> {
        iter::from_fn(|| self.admit().inspect(|_| self.end(0))).collect()
    }

    /// The requests of the last window whose user `counts`.
    fn spent(&self, counts: impl Fn(&str) -> bool) -> usize {
        self.started.iter().filter(|(at, user)| self.now - *at < WINDOW && counts(user)).count()
    }

    fn scanning(&self) -> usize {
        self.running.iter().filter(|it| it.class == Scan).count()
    }
}

#[test]
fn a_place_is_kept_from_scans_and_the_next_that_comes_free_goes_to_whoever_has_least() {
    let mut desk = Desk::new(ONLINE);
    desk.ask(40, "ana", Scan);
    assert_eq!(desk.fill(), [("ana", Scan); 4]);
    desk.ask(40, "maria", Scan);
    desk.ask(1, "ana", Write);
    assert_eq!(desk.fill(), [("ana", Write)]);
    desk.ask(1, "otto", Lookup);
    (0..3).for_each(|_| desk.end(0));
    assert_eq!(desk.fill(), [("otto", Lookup), ("maria", Scan), ("ana", Scan)]);
}

#[test]
fn a_lone_user_gets_nearly_all_of_the_allowance_and_leaves_some_for_each_who_comes_later() {
    let mut desk = Desk::new(ONLINE);
    let mut gets = |user, class| {
        desk.ask(6000, user, class);
        let count = desk.drain().len();
        std::mem::take(&mut desk.waiting).values().for_each(|it| desk.queue.leave(&it.ticket));
        count
    };
    assert_eq!(gets("ana", Scan), 6000 * 90 / 100);
    assert_eq!(gets("ana", Write), 6000 * 5 / 100);
    assert_eq!(gets("maria", Scan), 6000 * 3 / 100);
    assert_eq!(gets("otto", Scan), 0);
    assert_eq!(gets("otto", Lookup), 6000 * 2 / 100 * 95 / 100);
}

#[test]
fn under_endless_demand_those_who_come_late_get_their_part_of_the_allowance_and_scans_go_on() {
    let mut desk = Desk::new(Capacity { per_window: Some(600), ..ONLINE });
    let mut served = Vec::new();
    for second in 0..1200 {
        let late = [("maria", Lookup), ("otto", Scan)].into_iter().filter(|_| second >= 300);
        for (user, class) in late.chain([("ana", Write)]) {
            let waiting = desk.waiting.values().filter(|it| it.user == user).count();
            desk.ask(2 - waiting, user, class);
        }
        served.extend(desk.drain().into_iter().filter(|_| second >= 900));
        desk.now += Duration::from_secs(1);
    }
    let count = |user| served.iter().filter(|it| it.0 == user).count();
    let [ana, maria, otto] = ["ana", "maria", "otto"].map(count);
    assert!(ana >= 600 / 3 && maria >= 600 / 3 && otto >= 600 / 10, "{ana} {maria} {otto}");
    assert!(ana + maria + otto >= 570, "{ana} {maria} {otto}");
}

#[test]
fn whatever_comes_and_goes_the_limits_hold_no_room_is_wasted_and_all_are_served() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let concurrent = random.usize(1..=6);
        let allowance = random.usize(1..=120);
        let scans = (concurrent - 1).max(1);
        let mut desk = Desk::new(Capacity { concurrent, scans, per_window: Some(allowance) });
        let mut passes = 0;
        for _ in 0..300 {
            match random.u8(..12) {
                0..=2 => {
                    let user = random.choice(["ana", "ana", "maria", "otto"]).unwrap();
                    let class = random.choice([Write, Lookup, Scan]).unwrap();
                    desk.ask(random.usize(1..=4), user, class);
                }
                3 => {
                    let given_up = random.choice(desk.waiting.keys().copied());
                    let given_up = given_up.and_then(|it| desk.waiting.remove(&it));
                    given_up.inspect(|it| desk.queue.leave(&it.ticket));
                }
                4 => desk.now += Duration::from_secs(random.u64(..60)),
                _ => desk.end(random.usize(..desk.running.len().max(1))),
            }
            loop {
                // Well inside the allowance, only places decide.
                let is_ample = desk.spent(|_| true) < allowance * 9 / 10;
                let is_free = desk.running.len() < concurrent;
                let scan_could_go =
                    desk.scanning() < scans && desk.waiting.values().any(|it| it.class == Scan);
                let other_waits = desk.waiting.values().any(|it| it.class != Scan);
                let Some((user, class)) = desk.admit() else {
                    assert!(!(is_ample && is_free && (scan_could_go || other_waits)), "{seed}");
                    let is_new = |it: &Request| desk.spent(|user| user == it.user) == 0;
                    let newcomer = desk.waiting.values().any(|it| it.class != Scan && is_new(it));
                    assert!(!(newcomer && is_free && desk.spent(|_| true) < allowance), "{seed}");
                    break;
                };
                assert!(desk.running.len() <= concurrent && desk.scanning() <= scans, "{seed}");
                assert!(desk.spent(|_| true) <= allowance, "{seed}");
                assert!(desk.spent(|it| it == user) <= (allowance * 95).div_ceil(100), "{seed}");
                if is_ample && scan_could_go && other_waits {
                    assert_eq!(class == Scan, passes >= MOST_PASSES, "{seed}");
                }
                passes = if class == Scan { 0 } else { passes + u32::from(scan_could_go) };
            }
        }
        while !desk.running.is_empty() {
            desk.end(0);
        }
        while !desk.waiting.is_empty() {
            desk.now += WINDOW;
            assert!(!desk.drain().is_empty(), "{seed}");
        }
        assert!(desk.queue.lanes.is_empty(), "{seed}");
    }
}
