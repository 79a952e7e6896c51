//! The table and the roles against Business Central's real `$metadata`.

use std::path::Path;

use countersign_books::journals::JournalLines;
use countersign_books::references::{COMPANY_INFORMATION, EXCHANGE_RATES, LINE_ITEM, PARTIES};
use countersign_books::sources::{AGED_AS_OF, Ledger, OVERDUE_PERIODS};
use countersign_books::traps::Trap;
use countersign_books::{Posted, Role, SETS, StandardSet, plain, prominent};
use countersign_odata::Metadata;

fn metadata(file: &str) -> Metadata {
    let corpus = std::env::var("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS");
    let xml = std::fs::read_to_string(Path::new(&corpus).join("bc/metadata").join(file)).unwrap();
    Metadata::parse(&xml).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn every_set_has_the_fields_actions_and_header_that_its_entry_names() {
    let api = metadata("api-v2.0.xml");
    for entry in SETS {
        let name = entry.name;
        let set = api.sets.get(name).expect(name);
        let balancing = entry.journal_lines.map(|lines| match lines {
            JournalLines::General => Role::BalancingAccountType.api_name(),
            JournalLines::Payments(payments) => {
                assert!(
                    api.sets[payments.invoices]
                        .position(payments.invoiced_party.by_number)
                        .is_some()
                );
                payments.party.by_number
            }
        });
        let status = matches!(entry.posted, Posted::ByStatus(_)).then(|| Role::Status.api_name());
        let fields = [entry.date_field, entry.adjusts_stock, balancing, status];
        for field in fields.into_iter().flatten() {
            assert!(set.position(field).is_some(), "{name}.{field}");
        }
        for action in entry.makes.iter().map(|(action, _)| *action).chain(entry.posts_batch) {
            assert!(set.actions.iter().any(|it| it.name == action), "{name}.{action}");
        }
        if let Some(header) = entry.header {
            let navigations = &api.sets[header].navigations;
            assert!(navigations.iter().any(|it| it.collection && it.target == name), "{name}");
        }
        for trap in entry.traps() {
            let fields = match *trap {
                Trap::ReleasedDrafts { .. } => vec!["number", "status", Ledger::POSTING_DATE],
                Trap::ClosingEntries => vec![Role::EntryNumber.api_name(), Ledger::POSTING_DATE],
                Trap::TotalAccounts { amounts } => [amounts, &["accountType"]].concat(),
                Trap::TotalRow => {
                    vec![&*set.fields[Role::AgedParty.positions(set).next().unwrap()].name]
                }
                Trap::AgedToday => [&OVERDUE_PERIODS[..], &[AGED_AS_OF]].concat(),
                Trap::LocalAmount(field) => vec![field, "currencyId"],
                Trap::ClosingDates(field) => vec![field],
                Trap::FormattedAmounts(fields) => fields.to_vec(),
                Trap::Unsigned(turnover) => vec![turnover.total, "number", "dateFilter"],
            };
            assert_eq!(fields.iter().find(|it| set.position(it).is_none()), None, "{name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_action_that_is_named_for_making_a_document_says_which() {
    let api = metadata("api-v2.0.xml");
    let mut checked = 0;
    for set in api.sets.values() {
        let names = set.actions.iter().map(|action| action.name.as_str());
        for action in names.filter(|it| it.starts_with("make") || it.ends_with("AndInvoice")) {
            let made = StandardSet::named(&set.name).and_then(|entry| entry.made_by(action));
            assert!(made.is_some(), "{}.{action}", set.name);
            checked += 1;
        }
    }
    assert_eq!(checked, 5);
}

#[test]
#[ignore = "needs the corpus"]
fn every_name_on_an_api_page_is_one_that_business_central_has() {
    let api = metadata("api-v2.0.xml");
    let references = || PARTIES.iter().chain([&LINE_ITEM]);
    let fields = Role::ALL.iter().map(|role| role.api_name());
    let fields = fields.chain(prominent::MOST_ASKED.iter().copied());
    let fields = fields.chain(references().flat_map(|it| [it.by_number, it.by_id]));
    for field in fields {
        assert!(api.sets.values().any(|set| set.position(field).is_some()), "{field}");
    }
    for set in references().map(|it| it.set).chain([COMPANY_INFORMATION, EXCHANGE_RATES]) {
        assert!(api.sets.contains_key(set), "{set}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_other_spelling_is_on_some_page() {
    let services = [metadata("api-v2.0.xml"), metadata("odatav4-web-services.xml")];
    let fields = || services.iter().flat_map(|it| it.sets.values()).flat_map(|set| &set.fields);
    let spellings = Role::ALL.iter().flat_map(|role| role.spellings()).copied();
    let unseen = spellings.filter(|it| !fields().any(|field| plain(&field.name).eq(plain(it))));
    // Field 2 of Sales Header and of Purchase Header, which no page of the corpus shows by name.
    assert_eq!(
        std::collections::BTreeSet::from_iter(unseen),
        ["Buy-from Vendor No.", "Sell-to Customer No."].into()
    );
}
