#![allow(clippy::unwrap_used)]

mod cases;

use countersign_figures::{Holdings, mentions};
use fastrand::Rng;

fn missing<'a>(answer: &'a str, source: &str) -> Vec<&'a str> {
    let holdings = Holdings::of(source);
    mentions(answer).filter(|it| !holdings.has(it)).map(|it| &answer[it.span]).collect()
}

#[test]
fn a_figure_is_found_however_it_is_written_or_rounded() {
    let source =
        "C10020\t-1215432.50\t0.3846\tPS-INV103001\nCustomer Statement-4.pdf\nA1,77.25,8.00";
    for written in [
        "$1,215,432.50",
        "1.215.432,50 €",
        "1 215 432,5",
        "1'215'432.50",
        "USD1,215,433",
        "(1215432.5)",
        "**1.2M**",
        "1,2 Mio.",
        "1,215k",
        "1,215,000",
        "about $1,215,000",
        "more than 1.2 million",
        "près de 1 220 000 €",
        "38.5%",
        "38 %",
        "c10020's",
        "103001",
        "INV103001",
        "Statement-4.pdf",
        "77.25",
    ] {
        assert!(mentions(written).count() == 1 && missing(written, source).is_empty(), "{written}");
    }
}

#[test]
fn a_figure_that_is_a_little_off_is_missing() {
    let source = "C10020\t15432.50\t0.3846\t103001\tresult-2.xlsx";
    for written in [
        "15,432.05",
        "1,543.25",
        "15,431",
        "15,000",
        "15,500",
        "16k",
        "38.4",
        "C10002",
        "103010",
        "result-3.xlsx",
    ] {
        assert_eq!(missing(&format!("It is {written}."), source), [written]);
    }
    assert_eq!(
        missing("39%, nearly 15,000, account 2000 and $45", source),
        ["39", "15,000", "2000", "45"]
    );
}

#[test]
fn a_figure_is_missing_in_another_currency_than_its_source_gives_it() {
    let source = "Split the $1,845 bill, 720.50 DKK and EUR300.25. Fee\t77.25";
    for written in ["1,845", "USD 1,845", "1,845 dollars", "kr. 720,50", "300.25 €", "£77.25"] {
        assert_eq!(missing(written, source), [""; 0], "{written}");
    }
    for written in ["€1,845", "1,845 euros", "GBP1,845", "SEK 720.50", "$300.25", "-$300.25"] {
        assert_eq!(missing(written, source).len(), 1, "{written}");
    }
}

#[test]
fn dates_counts_and_code_need_no_source() {
    let text = "1. On 31 March 2026 (2026-03-31, 31.03.2026, 3/31/2026, bis 31.03., 15-Mar-2026) at 10:30, \
        in Q1 of FY2025/26, 4 of the 12 B2B customers were 120 days late: a 180-day wait, 91-120 or 120+, for \
        the 100th time, 100% of them. See https://example.com/a/12345.\n```sql\nselect 5000.25\n```";
    assert_eq!(missing(text, ""), [""; 0]);
}

#[test]
fn any_text_backs_itself_and_is_cut_only_between_characters() {
    let pieces = Vec::from_iter("1|23|456|0|2026|99999999999999999999999999999|.|,| |\u{a0}|’|-|/|–|%|€|k|M|C|é|pdf|about |\n|```|:|İ".split('|'));
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let text: String = (0..rng.usize(1..12)).map(|_| *rng.choice(&pieces).unwrap()).collect();
        assert_eq!(missing(&text, &text), [""; 0], "{text:?}");
    }
}
