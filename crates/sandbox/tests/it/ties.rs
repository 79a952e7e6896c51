//! Whatever is posted, the customer and vendor ledgers equal their accounts on every date.

use std::collections::BTreeMap;

use jiff::civil::Date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::books::assert_balanced;
use crate::client::{Client, amount, date, days_ago, path, text};

/// Each day's net change. Where two of these are equal, so are the balances on every date.
type Changes = BTreeMap<Date, Decimal>;

/// `fields` are a date, an amount and perhaps an amount to subtract.
async fn changes(client: &Client, set: &str, filter: &str, fields: &str) -> Changes {
    let mut sums = Changes::new();
    let names: Vec<_> = fields.split(',').collect();
    for row in client.rows(&format!("{set}$filter={filter}&$select={fields}")).await {
        let less = names.get(2).map_or(Decimal::ZERO, |name| amount(&row[name]));
        *sums.entry(date(&row[names[0]])).or_default() += amount(&row[names[1]]) - less;
    }
    sums.retain(|_, sum| !sum.is_zero());
    sums
}

const SIDES: &str = "postingDate,debitAmount,creditAmount";
const LOCAL: &str = "postingDate,amountLocalCurrency";

/// Gives the changes of the receivables account and of the payables account.
pub async fn assert_details_tie(client: &Client) -> [Changes; 2] {
    assert_balanced(client).await;
    assert_eq!(changes(client, "generalLedgerEntries?", "", SIDES).await, Changes::new());
    let tie = async |account: &str, party: &str, prefix: &str| {
        let number = format!("accountNumber eq '{account}'");
        let control = changes(client, "generalLedgerEntries?", &number, SIDES).await;
        let ledger = format!("{}LedgerEntries?", party.to_lowercase());
        let (in_chart, detail) = (
            format!("glAccountNo eq '{account}'"),
            format!("d{prefix}PostingDate,d{prefix}AmountLCY"),
        );
        for (set, filter, fields) in [
            (client.finance("generalLedgerEntries?"), &*number, "postingDate,amount"),
            (
                client.analytics("balanceSheetGeneralLedgerEntries?"),
                &in_chart,
                "postingDate,amount",
            ),
            (client.finance(&format!("detailed{party}LedgerEntries?")), "", LOCAL),
            (client.analytics(&ledger), "", &detail),
        ] {
            assert_eq!(changes(client, &set, filter, fields).await, control, "{set}");
        }

        let [entry, open, local] =
            [format!("{prefix}EntryNo"), format!("{prefix}Open"), format!("d{prefix}AmountLCY")];
        let mut remaining = BTreeMap::<_, Decimal>::new();
        for row in
            client.rows(&client.analytics(&format!("{ledger}$select={entry},{open},{local}"))).await
        {
            *remaining.entry((row[&entry].as_i64(), row[&open] == true)).or_default() +=
                amount(&row[&local]);
        }
        remaining.retain(|(_, is_open), sum| *is_open == sum.is_zero());
        assert_eq!(remaining, BTreeMap::new(), "open with nothing left, or closed with something");
        control
    };
    [tie("1200", "Customer", "cle").await, tie("2000", "Vendor", "vle").await]
}

/// The entries' own amounts, which include their exchange differences.
pub async fn assert_entries_tie(client: &Client, [receivables, payables]: &[Changes; 2]) {
    let query = format!("/ODataV4/Cust_LedgerEntries?company={}&", client.company);
    for (set, fields, control) in [
        (query, "Posting_Date,Amount_LCY", receivables),
        (client.finance("customerLedgerEntries?"), LOCAL, receivables),
        (client.finance("vendorLedgerEntries?"), LOCAL, payables),
    ] {
        assert_eq!(&changes(client, &set, "", fields).await, control, "{set}");
    }
}

/// A document, the field of its price, the action that posts it, and where a vendor's number goes.
const KINDS: [(&str, &str, &str, &str); 6] = [
    ("salesInvoice", "unitPrice", "post", ""),
    ("purchaseInvoice", "unitCost", "post", "vendorInvoiceNumber"),
    ("salesCreditMemo", "unitPrice", "post", ""),
    ("purchaseCreditMemo", "unitCost", "post", "vendorCreditMemoNumber"),
    ("salesOrder", "unitPrice", "shipAndInvoice", ""),
    ("purchaseOrder", "directUnitCost", "receiveAndInvoice", ""),
];

#[derive(Debug, Clone)]
enum Sequel {
    Cancel,
    CancelTwice,
    /// A percentage of the invoice, some days after it.
    Pay(Vec<(i64, i64)>),
    PayOnAccount,
    /// A general journal line between the party and an account that may bear VAT.
    Journal,
}

#[derive(Debug)]
struct Trade {
    kind: usize,
    party: usize,
    /// The item or account, the quantity in quarters, the price in thousandths, and the discount.
    lines: Vec<(&'static str, i64, i64, u8)>,
    discount_cents: i64,
    /// The exchange rates last changed ten days ago.
    age: i64,
    sequel: Sequel,
}

fn trade() -> impl Strategy<Value = Trade> {
    let kind = prop_oneof![2 => 0..2_usize, 1 => 2..KINDS.len()];
    let object = prop::sample::select(&["1000", "1012", "1018", "1240", "4900", "6100"][..]);
    let lines = prop::collection::vec((object, 1..40_i64, 5_000..900_000_i64, 0..30_u8), 1..5);
    let sequel = prop_oneof![
        1 => Just(Sequel::Cancel),
        2 => Just(Sequel::CancelTwice),
        1 => Just(Sequel::PayOnAccount),
        1 => Just(Sequel::Journal),
        4 => prop::collection::vec((5..130_i64, 0..28_i64), 1..4).prop_map(Sequel::Pay),
    ];
    (kind, 0..8_usize, lines, 0..80_i64, 0..28_i64, sequel).prop_map(
        |(kind, party, lines, discount_cents, age, sequel)| Trade {
            kind,
            party,
            lines,
            discount_cents,
            age,
            sequel,
        },
    )
}

fn number(value: Decimal) -> Value {
    value.to_string().parse().unwrap()
}

impl Trade {
    fn is_sale(&self) -> bool {
        KINDS[self.kind].0.starts_with("sales")
    }

    /// The party's role and number.
    fn party(&self) -> (&str, String) {
        let (role, prefix) = if self.is_sale() { ("customer", 'C') } else { ("vendor", 'V') };
        (role, format!("{prefix}100{}0", self.party))
    }

    async fn post(&self, client: &Client, at: usize) {
        let (kind, price, action, theirs) = KINDS[self.kind];
        let lines = self.lines.iter().map(|&(object, quarters, thousandths, percent)| {
            json!({"lineType": if object < "2000" { "Item" } else { "Account" },
                   "lineObjectNumber": object, "quantity": number(Decimal::new(quarters * 25, 2)),
                   price: number(Decimal::new(thousandths, 3)), "discountPercent": percent})
        });
        let (role, party) = self.party();
        let mut body = json!({
            format!("{role}Number"): party,
            format!("{kind}Lines"): lines.collect::<Value>(),
            "discountAmount": number(Decimal::new(self.discount_cents, 2)),
            "postingDate": days_ago(self.age).to_string(),
        });
        if !theirs.is_empty() {
            body[theirs] = format!("R{at}").into();
        }
        let record = path(&format!("{kind}s"), &client.post(&format!("{kind}s"), body).await.ok());
        client.act(&record, action).await.ok();
        if kind.ends_with("Invoice") {
            self.follow(client, &record).await;
        }
    }

    async fn follow(&self, client: &Client, invoice: &str) {
        let posted = client.get(invoice).await.ok();
        let total = amount(&posted["totalAmountIncludingTax"]);
        match &self.sequel {
            // The standard API has no action that cancels a purchase invoice.
            Sequel::Cancel | Sequel::CancelTwice if self.is_sale() => {
                client.act(invoice, "cancel").await.ok();
                if let Sequel::CancelTwice = self.sequel {
                    let filter = format!("invoiceId eq {}", text(&posted["id"]));
                    let memo = client.one("salesCreditMemos", &filter).await;
                    client.act(&path("salesCreditMemos", &memo), "cancel").await.ok();
                }
            }
            Sequel::Cancel | Sequel::CancelTwice => {
                let body = json!({
                    "vendorNumber": self.party().1, "invoiceNumber": posted["number"],
                    "vendorCreditMemoNumber": posted["vendorInvoiceNumber"],
                    "purchaseCreditMemoLines": [{"lineObjectNumber": "1000", "quantity": 3}],
                });
                let memo = client.post("purchaseCreditMemos", body).await.ok();
                client.act(&path("purchaseCreditMemos", &memo), "post").await.ok();
            }
            Sequel::Pay(parts) => {
                for &(percent, days) in parts {
                    let part = (total * Decimal::new(percent, 2)).round_dp(2);
                    self.pay(client, part, text(&posted["number"]), (self.age - days).max(0)).await;
                    if client.get(invoice).await.ok()["status"] == "Paid" {
                        break;
                    }
                }
            }
            Sequel::PayOnAccount => self.pay(client, total, "", 0).await,
            Sequel::Journal => {
                let journal = client.path("journals", "DEFAULT").await;
                let line = json!({
                    "accountType": if self.is_sale() { "Customer" } else { "Vendor" },
                    "accountNumber": self.party().1, "balancingAccountNumber": "6100",
                    "amount": number(total), "postingDate": posted["postingDate"],
                });
                client.post(&format!("{journal}/journalLines"), line).await.ok();
                client.act(&journal, "post").await.ok();
            }
        }
    }

    async fn pay(&self, client: &Client, sum: Decimal, invoice: &str, age: i64) {
        let (role, party) = self.party();
        let (sum, poster) =
            if self.is_sale() { (-sum, "CashReceipts") } else { (sum, "VendorPayments") };
        let payment = json!({
            "journalDisplayName": "GENERAL", format!("{role}Number"): party, "amount": number(sum),
            "appliesToInvoiceNumber": invoice, "postingDate": days_ago(age).to_string(),
        });
        client.post(&format!("{role}Payments"), payment).await.ok();
        let procedure = format!("/ODataV4/{poster}_Post?company={}", client.company);
        client.post(&procedure, json!({"journalCode": "GENERAL"})).await.ok();
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_ledgers_tie_after_any_trade(trades in prop::collection::vec(trade(), 30..50)) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut client = Client::new().await;
            for company in client.companies().await {
                client.company = company;
                for (at, trade) in trades.iter().enumerate() {
                    trade.post(&client, at).await;
                }
                assert_entries_tie(&client, &assert_details_tie(&client).await).await;
            }
        });
    }
}
