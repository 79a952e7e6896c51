use countersign_journal::{CallStatus, Ruling, RunId, RunStatus, Step};
use countersign_store::{Pulse, Store, StoreError};
use fastrand::Rng;
use futures::future::join_all;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::Script;

/// Stands in for the passing of time.
async fn expire_leases(database: &Database) {
    database.execute("UPDATE runs SET lease = 1 WHERE lease > 1").await;
}

/// Gives those of the runs that are this node's and interrupted.
async fn renew(store: &Store, runs: &[RunId]) -> Vec<RunId> {
    let held = store.renew_leases(runs).await.unwrap().into_iter();
    held.filter(|it| it.interrupted && runs.contains(&it.run)).map(|it| it.run).collect()
}

on_both_engines!(one_of_many_nodes_takes_a_run_over_and_the_old_one_is_shut_out);
async fn one_of_many_nodes_takes_a_run_over_and_the_old_one_is_shut_out(engine: Engine) {
    let database = engine.database().await;
    let old = database.open().await;
    let mut script = Script::asking("Hello");
    let run = script.commit(&old).await;
    let nodes = join_all((0..4).map(|_| database.open())).await;
    expire_leases(&database).await;

    let taken = join_all(nodes.iter().map(|node| node.take_over(run))).await;
    let epochs: Vec<_> = taken.into_iter().filter_map(|it| Some(it.unwrap()?.epoch)).collect();
    assert_eq!(epochs, [1]);
    assert!(matches!(old.commit(script.end().transition(0)).await, Err(StoreError::Conflict)));
}

on_both_engines!(a_long_list_of_leases_is_renewed_and_its_interrupts_reported);
async fn a_long_list_of_leases_is_renewed_and_its_interrupts_reported(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let runs = join_all((0..71).map(async |_| Script::asking("Hello").commit(&store).await)).await;
    for run in [runs[0], runs[70]] {
        store.request_interrupt(run).await.unwrap();
    }
    expire_leases(&database).await;
    assert_eq!(renew(&store, &runs[1..]).await, [runs[70]]);
    assert_eq!(store.abandoned(100).await.unwrap(), [runs[0]]);

    store.save_configuration("ana", "{}".into(), String::new(), 0, &[]).await.unwrap();
    assert_eq!(store.pulse(runs[0]).await.unwrap(), Pulse { configuration: 1, interrupted: true });
}

/// What the store should know of a run.
struct Model {
    script: Script,
    /// As it was before its last commit.
    stale: Option<Script>,
    epoch: u64,
    owner: Option<usize>,
    expired: bool,
    interrupted: bool,
}

fn step(script: &mut Script, random: &mut Rng) {
    match script.run.next() {
        Step::AskModel if random.u8(..8) == 0 => _ = script.end(),
        Step::AskModel => _ = script.call(),
        Step::Perform(calls) if random.u8(..3) == 0 => _ = script.request(calls[0].id, &[], &[]),
        Step::Perform(calls) => _ = script.answer(calls[0].id, CallStatus::Denied),
        Step::Wait => {
            let open = script.run.open_approvals().next().unwrap().id;
            script.decide(open, Ruling::Withdrawn);
        }
        Step::Complete | Step::Done => unreachable!("an ended run takes no step"),
    }
}

impl Model {
    async fn begin(store: &Store, node: usize) -> Self {
        let mut script = Script::asking("Hello");
        script.commit(store).await;
        Self {
            script,
            stale: None,
            epoch: 0,
            owner: Some(node),
            expired: false,
            interrupted: false,
        }
    }

    async fn play(&mut self, store: &Store, node: usize, random: &mut Rng) {
        let (run, owns) = (self.script.run.id, self.owner == Some(node));
        let epoch = if random.u8(..4) == 0 { random.u64(..3) } else { self.epoch };
        match random.u8(..12) {
            0..4 => {
                let stale = self.stale.as_ref().filter(|_| random.u8(..4) == 0);
                let due = stale.is_none() && epoch == self.epoch;
                let mut script = stale.unwrap_or(&self.script).clone();
                step(&mut script, random);
                match store.commit(script.transition(epoch)).await {
                    Ok(()) if due => {
                        self.owner = (script.run.status() == RunStatus::Running).then_some(node);
                        self.expired = false;
                        self.stale = Some(std::mem::replace(&mut self.script, script));
                    }
                    Err(StoreError::Conflict) if !due => {}
                    other => panic!("due: {due}, got {other:?}"),
                }
            }
            4..6 => {
                store.release(run, epoch).await.unwrap();
                if owns && epoch == self.epoch {
                    (self.owner, self.expired) = (None, true);
                }
            }
            6..8 => {
                let expected = Vec::from_iter((owns && self.interrupted).then_some(run));
                assert_eq!(renew(store, &[run]).await, expected);
                self.expired &= !owns;
            }
            8 => {
                store.request_interrupt(run).await.unwrap();
                self.interrupted = true;
            }
            _ => {
                let taken = store.take_over(run).await.unwrap().map(|it| it.epoch);
                assert_eq!(taken, self.expired.then_some(self.epoch + 1));
                if self.expired {
                    (self.epoch, self.owner, self.expired) = (self.epoch + 1, Some(node), false);
                }
            }
        }
    }

    async fn compare(&self, store: &Store) {
        let run = &self.script.run;
        let stored = store.run(run.id).await.unwrap().unwrap();
        assert_eq!(
            (stored.run.sequence, stored.run.status(), stored.epoch, stored.abandoned),
            (run.sequence, run.status(), self.epoch, self.expired)
        );
        assert_eq!(store.pulse(run.id).await.unwrap().interrupted, self.interrupted);
    }
}

on_both_engines!(commits_leases_and_take_overs_agree_with_a_naive_model);
async fn commits_leases_and_take_overs_agree_with_a_naive_model(engine: Engine) {
    let database = engine.database().await;
    let nodes = [database.open().await, database.open().await];
    let mut models: Vec<Model> = Vec::new();
    let mut random = Rng::with_seed(2);
    for _ in 0..600 {
        let node = random.usize(..nodes.len());
        let live = (0..models.len()).filter(|it| !models[*it].script.run.status().has_ended());
        let live: Vec<_> = live.collect();
        if live.len() < 3 {
            models.push(Model::begin(&nodes[node], node).await);
        } else if random.u8(..15) == 0 {
            expire_leases(&database).await;
            models.iter_mut().for_each(|it| it.expired |= it.owner.is_some());
        } else {
            let model = &mut models[random.choice(live).unwrap()];
            model.play(&nodes[node], node, &mut random).await;
            model.compare(&nodes[1 - node]).await;
        }
        // On a slow machine, leases must not run out by themselves.
        if random.u8(..10) == 0 {
            database.execute("UPDATE runs SET lease = 9000000000000000000 WHERE lease > 1").await;
        }
        let mut abandoned = nodes[node].abandoned(usize::MAX).await.unwrap();
        abandoned.sort();
        let expected = models.iter().filter(|it| it.expired).map(|it| it.script.run.id);
        assert_eq!(abandoned, expected.collect::<Vec<RunId>>());
    }
    assert!(models.iter().any(|it| it.epoch > 1), "the seed leads to take-overs");
    let report = nodes[0].verify(None).await.unwrap();
    let entries = models.iter().map(|it| it.script.run.sequence).sum();
    assert_eq!((report.entries, report.problems), (entries, vec![]));
}
