//! The table agrees with itself, and `corpus` holds it to Business Central's own description.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod corpus;

use std::collections::HashSet;

use countersign_books::conventions::is_posted;
use countersign_books::reversal::Reversal;
use countersign_books::{ClientPage, Posted, Role, SETS, StandardSet};

#[test]
fn each_set_stands_once_and_names_only_sets_of_the_table() {
    let names: HashSet<_> = SETS.iter().map(|set| set.name).collect();
    let publishers: HashSet<_> = SETS.iter().map(|set| set.publisher).collect();
    assert_eq!([names.len(), publishers.len()], [SETS.len(); 2]);
    for set in SETS {
        let mut named = set.makes.iter().map(|(_, made)| *made).chain(set.header);
        assert_eq!(named.find(|name| !names.contains(name)), None, "{}", set.name);
        let second = set.second_table.map_or("", |(_, rights)| rights);
        let mut letters = set.offers.chars().chain(second.chars());
        assert!(letters.all(|letter| "RIMD".contains(letter)), "{}", set.name);
    }
}

#[test]
fn lines_are_shown_on_the_page_of_their_header() {
    let page = |name| StandardSet::named(name).unwrap().client_page();
    assert_eq!(page("salesQuoteLines"), Some(ClientPage::Document(41)));
    assert_eq!(page("vendorPayments"), Some(ClientPage::Batches { template_type: 4 }));
    assert_eq!(page("salesShipmentLines"), None);
}

#[test]
fn a_posted_document_is_known_by_its_status_its_page_or_its_table() {
    for set in SETS {
        let is_mixed = matches!(set.posted, Posted::ByStatus(_));
        assert_eq!(is_posted(set.name, Some("Open")), is_mixed, "{}", set.name);
        assert!(!is_posted(set.name, Some("Draft")), "{}", set.name);
    }
    let names = ["Posted_Sales_Invoice", "Purch_Cr_Memo_Hdr", "Sales Shipment Header"];
    assert_eq!(names.map(|name| is_posted(name, None)), [true; 3]);
    assert!(!is_posted("Sales_Header", None));
}

#[test]
fn a_role_is_found_however_a_page_or_a_table_spells_it() {
    let names = ["vendorInvoiceNumber", "Vendor_Invoice_No", "VendorInvoiceNo", "Vendor_No"];
    assert_eq!(names.map(|name| Role::VendorInvoiceNumber.is(name)), [true, true, true, false]);
}

#[test]
fn every_action_that_makes_or_posts_something_says_how_it_is_taken_back() {
    for set in SETS {
        for action in set.makes.iter().map(|(action, _)| *action).chain(set.posts_batch) {
            assert!(matches!(set.reversal(action), Some(Reversal::Manual(_))), "{action}");
        }
    }
    let cancelled =
        |set: &&StandardSet| matches!(set.reversal("post"), Some(Reversal::Action { .. }));
    assert_eq!(
        Vec::from_iter(SETS.iter().filter(cancelled).map(|set| set.name)),
        ["salesInvoices"]
    );
}
