//! Charts, read back from their SVG.

use countersign_documents::{Chart, chart};

use crate::{table, texts};

#[test]
fn bars_stand_on_zero_and_are_as_long_as_their_values() {
    let svg =
        chart(Chart::Bar, "<Sales>", &table("m|net:decimal\nJan|4000\nFeb|-2000\nMar|")).unwrap();
    assert_eq!(texts(&svg, "title"), ["<Sales>", "Jan, Net: 4,000.00", "Feb, Net: -2,000.00"]);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let bars = document.descendants().filter(|it| it.has_tag_name("rect") && it.has_children());
    let spans: Vec<_> =
        bars.map(|bar| ["y", "height"].map(|it| bar.attribute(it).unwrap())).collect();
    assert_eq!(spans, [["80", "184"], ["264", "92"]]);
}

#[test]
fn a_pie_lists_exact_amounts_and_shares() {
    let svg = chart(Chart::Pie, "T", &table("c|n:decimal\nA|0.1\n|0.2")).unwrap();
    assert_eq!(texts(&svg, "text").join("|"), "T|(blank)|0.20|66.7%|A|0.10|33.3%|Total|0.30");
}

#[test]
fn extreme_values_still_have_a_place() {
    let most = "79228162514264337593543950335";
    for values in ["0", "", "0.0000000000000000000000000001", &format!("{most}\nB|-{most}")] {
        for kind in [Chart::Bar, Chart::Line] {
            let svg = chart(kind, "T", &table(&format!("c|n:decimal\nA|{values}"))).unwrap();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}

#[test]
fn an_unsuitable_result_is_told_the_shape_it_needs() {
    let refusal = |kind, text| chart(kind, "T", &table(text)).unwrap_err().to_string();
    assert_eq!(
        refusal(Chart::Bar, "n:decimal|c\n1|A"),
        "A bar chart needs a first column of labels and then 1 to 8 columns of numbers, and this result has 0."
    );
    assert_eq!(
        refusal(Chart::Line, "c|n:decimal"),
        "A line chart needs 1 to 2000 rows, and this result has 0. Group, filter or limit the rows."
    );
    assert_eq!(
        refusal(Chart::Pie, "c|n:decimal\nA|2\nB|-1"),
        "A pie chart needs a total above zero and no negative value. Use a bar chart."
    );
}
