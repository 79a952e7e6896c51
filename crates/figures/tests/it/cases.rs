//! Fictional answers, written and labelled by a model that had not seen this crate.

use countersign_figures::{Holdings, mentions};
use serde::Deserialize;

use crate::missing;

#[derive(Deserialize)]
struct Case {
    sources: String,
    right: String,
    /// The right answer with faults, each between ⟦ and ⟧.
    wrong: String,
}

#[derive(Debug, Default)]
struct Score {
    planted: usize,
    missed: Vec<String>,
    right: usize,
    marked: Vec<String>,
}

fn score(cases: &str) -> Score {
    let mut score = Score::default();
    for line in cases.lines() {
        let Case { sources, right, wrong } = serde_json::from_str(line).unwrap();
        score.right += mentions(&right).count();
        score.marked.extend(missing(&right, &sources).into_iter().map(str::to_owned));

        let (answer, holdings) = (wrong.replace(['⟦', '⟧'], ""), Holdings::of(&sources));
        let marks = Vec::from_iter(mentions(&answer).filter(|it| !holdings.has(it)));
        let mut end = 0;
        for (at, piece) in wrong.split(['⟦', '⟧']).enumerate() {
            let start = end;
            end += piece.len();
            if at % 2 == 1 {
                score.planted += 1;
                let is_caught = marks.iter().any(|it| it.span.start < end && start < it.span.end);
                score.missed.extend((!is_caught).then(|| piece.to_owned()));
            }
        }
    }
    score
}

#[test]
fn planted_faults_are_caught_and_right_figures_are_left_alone() {
    for cases in [
        include_str!("../cases/first.jsonl"),
        include_str!("../cases/second.jsonl"),
        include_str!("../cases/third.jsonl"),
    ] {
        let score = score(cases);
        println!("{score:?}");
        assert!(score.planted > 100 && score.missed.len() * 100 <= score.planted, "{score:?}");
        assert!(score.marked.len() * 100 < score.right, "{score:?}");
    }
}
