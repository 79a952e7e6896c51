//! Binding against Business Central's real `$metadata`.

use std::path::Path;
use std::sync::Arc;

use countersign_odata::Metadata;
use countersign_policy::Catalogue;

use crate::company;
use crate::world::World;

#[test]
#[ignore = "needs the corpus"]
fn every_standard_set_binds_and_lines_find_their_headers() {
    let corpus = std::env::var("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS");
    let xml = std::fs::read_to_string(Path::new(&corpus).join("bc/metadata/api-v2.0.xml")).unwrap();
    let metadata = Arc::new(Metadata::parse(&xml).unwrap());
    let tools: Vec<String> = metadata.sets.keys().map(|name| format!("{name}: {{}}")).collect();
    let config = World::new(&tools.join(", ")).config;
    let catalogue =
        Catalogue::bind(&config, "desk", |name| Ok(company::object(&metadata, name, "v2.0")));

    let need_a_parent = catalogue.entries().filter(|entry| entry.fault().is_some());
    let need_a_parent: Vec<&str> = need_a_parent.map(|entry| &*entry.name).collect();
    let families = catalogue
        .entries()
        .filter_map(|entry| Some(format!("{}/{}", entry.tool().ok()?.header()?.name, entry.name)));
    assert_eq!(
        need_a_parent,
        ["defaultDimensions", "documentAttachments", "dimensionSetLines", "attachments"]
    );
    assert_eq!(
        families.collect::<Vec<_>>(),
        [
            "items/itemVariants",
            "customers/contactsInformation",
            "salesInvoices/salesInvoiceLines",
            "customerPaymentJournals/customerPayments",
            "journals/journalLines",
            "employees/timeRegistrationEntries",
            "dimensions/dimensionValues",
            "salesOrders/salesOrderLines",
            "salesQuotes/salesQuoteLines",
            "salesCreditMemos/salesCreditMemoLines",
            "purchaseInvoices/purchaseInvoiceLines",
            "vendorPaymentJournals/vendorPayments",
            "salesShipments/salesShipmentLines",
            "purchaseReceipts/purchaseReceiptLines",
            "purchaseOrders/purchaseOrderLines",
            "purchaseCreditMemos/purchaseCreditMemoLines",
            "jobQueueEntries/jobQueueLogEntries"
        ]
    );
}
