//! Lines and rows are added and removed at random, and each must end with the values typed for it.

use countersign_journal::{Approval, Change, Child, Operation, Signature, Values};
use fastrand::Rng;

use crate::concerns::APPROVAL;

/// A line as the person sees it: what the model gave it, and what people have typed for it.
type Seen = (Option<String>, Option<String>);

/// Does on a plain list what a person does on the page, and gives the edits that the page would send.
fn edit(lines: &mut Vec<Seen>, list: &str, rng: &mut Rng) -> Values {
    let (mut edits, mut next, mut result) = (Values::new(), lines.len(), Vec::new());
    let mut keep = |edits: &mut Values, rng: &mut Rng, number: usize, mut line: Seen| {
        if rng.bool() {
            let text = rng.u32(..).to_string();
            edits.insert(format!("{list}{number}.quantity"), text.clone());
            line.1 = Some(text);
        }
        result.push(line);
    };
    for (number, line) in (1..).zip(&*lines) {
        match rng.u8(..4) {
            0 if number > 1 => drop(edits.insert(format!("{list}{number}"), "remove".into())),
            _ => keep(&mut edits, rng, number, line.clone()),
        }
        if rng.u8(..4) == 0 {
            next += 1;
            edits.insert(format!("{list}{next}"), format!("copy {number}"));
            keep(&mut edits, rng, next, line.clone());
        }
    }
    if rng.bool() {
        edits.insert(format!("{list}{}", next + 1), "new".into());
        keep(&mut edits, rng, next + 1, (None, None));
    }
    *lines = result;
    edits
}

fn named(number: usize) -> Values {
    [("name".to_owned(), format!("line {number}"))].into()
}

#[test]
fn every_line_keeps_its_own_values_through_several_approvers_edits() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(1..6);
        let mut approval: Approval = serde_json::from_str(APPROVAL).unwrap();
        let mut document = Change::new("quotes", Operation::Create);
        let children = (0..count).map(|it| Child { values: named(it), ..Child::default() });
        document.children.insert("lines".into(), children.collect());
        approval.proposal.changes = vec![document];
        approval.plans = vec![crate::plan(rng)];
        let mut lines = Vec::from_iter((0..count).map(|it| (Some(format!("line {it}")), None)));
        for _ in 0..3 {
            let edits = edit(&mut lines, "lines.", rng);
            let edited = approval.signed(Signature::new("maria", None), &edits);
            assert_eq!(edited.strays, [""; 0], "seed {seed}");
            approval.proposal = edited.proposal;
            let found =
                (1..).zip(&approval.proposal.changes[0].children["lines"]).map(|(at, it)| {
                    let typed = approval.proposal.entered.get(&format!("lines.{at}.quantity"));
                    (it.values.get("name").cloned(), typed.cloned())
                });
            assert_eq!(Vec::from_iter(found), lines, "seed {seed}: {edits:?}");
        }
    }
}

#[test]
fn every_row_keeps_its_own_values() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(2..6);
        let mut approval: Approval = serde_json::from_str(APPROVAL).unwrap();
        let row = |it| Change { values: named(it), ..Change::new("lines", Operation::Create) };
        approval.proposal.changes = (0..count).map(row).collect();
        approval.plans = (0..count).map(|_| crate::plan(rng)).collect();
        let mut rows = Vec::from_iter((0..count).map(|it| (Some(format!("line {it}")), None)));
        let edits = edit(&mut rows, "rows.", rng);
        let proposal = approval.signed(Signature::new("maria", None), &edits).proposal;
        let found = (1..).zip(&proposal.changes).map(|(at, it)| {
            let row = if rows.len() == 1 { String::new() } else { format!("rows.{at}.") };
            (it.values.get("name").cloned(), proposal.entered.get(&(row + "quantity")).cloned())
        });
        assert_eq!(Vec::from_iter(found), rows, "seed {seed}: {edits:?}");
    }
}
