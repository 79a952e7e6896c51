//! A fictional extension that rents furniture out, with its own API route.

use super::{Access, Choice, Index, MODIFIED, Set, Source, actions, fields, links};
use crate::business::{rental, views};

const CONTRACT_STATUS: Choice = Choice { name: "rentalStatus", members: "Draft|Active" };

pub static CONTRACTS: Set = Set {
    number: 42,
    name: "rentalContracts",
    type_name: "rentalContract",
    specs: &[
        fields! {
            id: Id, number: Code(20).read_only, customerId: Guid, customerNumber: Code(20).required,
            customerName: Text(100).read_only, reference: Text(35), startDate: Date,
            monthlyAmount: Decimal.read_only, status: Choice(&CONTRACT_STATUS).read_only,
        },
        MODIFIED,
    ],
    links: links! { rentalContractLines: many CONTRACT_LINES(id = contractId) },
    actions: actions! { activate: rental::activate },
    access: Access::Full,
    index: Index::Unique("number"),
    save: rental::save_contract,
    calculate: rental::calculate_amount,
    ..Set::PLAIN
};

pub static CONTRACT_LINES: Set = Set {
    number: 43,
    name: "rentalContractLines",
    type_name: "rentalContractLine",
    specs: &[fields! {
        id: Id, contractId: Guid, lineNumber: Integer, itemId: Guid, itemNumber: Code(20),
        description: Text(100), quantity: Decimal, monthlyRate: Decimal, amount: Decimal.read_only,
    }],
    links: links! { rentalContract: one CONTRACTS(contractId = id) },
    access: Access::Full,
    index: Index::Parent("contractId"),
    save: rental::save_line,
    ..Set::PLAIN
};

/// An API query.
pub static ITEM_SALES: Set = Set {
    number: 44,
    name: "itemSales",
    type_name: "itemSale",
    specs: &[fields! {
        itemNumber: Code(20).required, description: Text(100), quantity: Decimal,
        salesAmount: Decimal, costAmount: Decimal, dateFilter_FilterOnly: Date.flow_filter,
    }],
    key: &["itemNumber"],
    sortable: false,
    source: Source::View(views::item_sales),
    ..Set::PLAIN
};
