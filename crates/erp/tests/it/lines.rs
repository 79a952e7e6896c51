//! Records that Business Central lists only under a parent.

use countersign_policy::Lookup;
use countersign_sandbox::Quirk;

use crate::desk::{Desk, create, key, lookup, told, with_lines};
use crate::relay::Answer;

/// The row filter reaches only two new quotes. The second line of each has a dimension.
async fn desk() -> (Desk, Vec<String>) {
    let desk = Desk::new(
        "quotes: {object: salesQuotes, WRITES, row_filter: \"externalDocumentNumber eq 'OURS'\"},
         lines: {object: salesQuoteLines, parent: quotes, WRITES},
         dimensionSetLines: {parent: lines, WRITES}",
    )
    .await;
    let mut numbers = Vec::new();
    for quantities in [[1, 2], [3, 4]] {
        let lines =
            quantities.map(|it| format!("lineType=Item;lineObjectNumber=1000;quantity={it}"));
        let header = create("quotes", "customerNumber=C10000;externalDocumentNumber=OURS");
        let mut change = with_lines(header, "lines", &[&lines[0], &lines[1]]);
        let dimension =
            with_lines(create("", ""), "dimensionSetLines", &["code=AREA;valueCode=EAST"]);
        change.children[0][1].children = dimension.children;
        let outcome = desk.write(change).await;
        assert_eq!(outcome.stored.len(), 4, "{}", told(&outcome));
        numbers.extend(outcome.stored[0].number.clone());
    }
    desk.sent();
    (desk, numbers)
}

#[tokio::test]
async fn the_lines_of_many_parents_are_one_request() {
    let (desk, _) = desk().await;
    assert_eq!(desk.values("lines", "quantity gt 1", "quantity").await, ["2", "3", "4"]);
    assert_eq!(
        desk.sent(),
        ["GET salesQuotes?$filter=externalDocumentNumber eq 'OURS'\
          &$select=id,externalDocumentNumber\
          &$expand=salesQuoteLines($filter=quantity gt 1;$select=documentId,quantity)"]
    );
    desk.site.sandbox.set_quirks(&[Quirk::IgnoredFilters, Quirk::SmallPages]);
    assert_eq!(desk.values("lines", "quantity gt 1", "quantity").await, ["2", "3", "4"]);
}

#[tokio::test]
async fn where_expansion_is_ignored_refused_or_cut_each_parent_is_asked() {
    let (desk, _) = desk().await;
    let relay = &desk.site.relay;
    let ways: [&dyn Fn(); 3] = [
        &|| relay.ignore("$expand"),
        &|| relay.intercept(|it| it.target.contains("$expand").then(|| Answer::error(501, "", ""))),
        &|| {
            let cut = r#""salesQuoteLines@odata.nextLink":"more","salesQuoteLines":[],"rest":"#;
            relay.rewrite(move |json| json.replace(r#""salesQuoteLines":"#, cut));
        },
    ];
    for misbehave in ways {
        misbehave();
        assert_eq!(desk.values("lines", "", "quantity").await, ["1", "2", "3", "4"]);
        let sent = desk.sent();
        assert_eq!(
            sent[sent.len() - 2..],
            ["GET salesQuotes(ID)/salesQuoteLines?$select=documentId,quantity"; 2]
        );
    }
}

#[tokio::test]
async fn the_lines_of_one_parent_are_read_through_it() {
    let (desk, numbers) = desk().await;
    let (parent, select) = (key(&numbers[1]), ["quantity".to_owned()]);
    let asked = Lookup {
        parent: Some(&parent),
        select: &select,
        order_by: Some("quantity desc"),
        ..lookup("lines", "")
    };
    let rows = desk.select(asked).await.unwrap();
    assert_eq!(desk.column("lines", "quantity", &rows.records), ["4", "3"]);
    assert_eq!(
        desk.sent()[1..],
        ["GET salesQuotes(ID)/salesQuoteLines?$select=documentId,quantity\
          &$orderby=quantity desc&$top=51"]
    );
}

#[tokio::test]
async fn a_line_is_read_by_its_key_within_the_bounds_of_its_parent() {
    let (desk, _) = desk().await;
    let own = desk.values("lines", "quantity eq 3", "id").await.remove(0);
    desk.sent();
    assert_eq!(desk.values("lines", &format!("id eq {own}"), "quantity").await, ["3"]);
    assert_eq!(desk.sent()[0], "GET salesQuoteLines(ID)");

    let unbounded = desk.with("salesQuoteLines: {}").await;
    let foreign = unbounded.values("salesQuoteLines", "", "id").await.remove(0);
    for id in [&foreign, "00000000-0000-0000-0000-000000000001"] {
        assert_eq!(desk.values("lines", &format!("id eq {id}"), "quantity").await, [""; 0]);
    }
}

#[tokio::test]
async fn the_dimensions_of_lines_are_reached_through_both_parents() {
    let (desk, _) = desk().await;
    assert_eq!(desk.values("dimensionSetLines", "", "valueCode").await, ["EAST", "EAST"]);
}
