use countersign_sandbox::{COMPANY, Options, Quirk, SECOND_COMPANY};
use reqwest::Method;
use rust_decimal::Decimal;
use serde_json::json;

use crate::client::{Answer, Client, amount, show, text};

#[tokio::test]
async fn the_first_company_holds_what_the_demo_relies_on() {
    let client = Client::new().await;
    assert_eq!(client.column("/api/v2.0/companies", "name").await, [COMPANY, SECOND_COMPANY]);
    assert_eq!(client.column("companyInformation", "currencyCode").await, ["USD"]);
    let customers = client.rows("customers").await;
    assert_eq!(
        show(&customers[1], "number currencyCode currencyId blocked"),
        "C10010|USD|00000000-0000-0000-0000-000000000000|_x0020_"
    );
    let owing =
        customers.iter().filter(|it| amount(&it["balanceDue"]) > amount(&it["creditLimit"]));
    let (unlimited, over): (Vec<_>, Vec<_>) =
        owing.partition(|it| amount(&it["creditLimit"]) == Decimal::ZERO);
    let numbers = |rows: Vec<_>| rows.into_iter().map(|it| show(it, "number")).collect::<Vec<_>>();
    assert_eq!(numbers(over), ["C10020", "C10070", "C10130", "C10210"]);
    assert_eq!(numbers(unlimited), ["C10040", "C10090", "C10150"]);
    let accounts = "accounts?$filter=number eq '6100' or number eq '1010'";
    assert_eq!(
        client.column(accounts, "displayName").await,
        ["Checking Account", "Office Supplies"]
    );
    let journals = client.rows("journals?$expand=journalLines&$top=2").await;
    let journals: Vec<_> =
        journals.iter().map(|it| show(it, "code balancingAccountNumber journalLines")).collect();
    assert_eq!(journals, ["DEFAULT||[]", "AGENT|1010|[]"]);
}

#[tokio::test]
async fn every_set_of_every_route_can_be_read_in_both_companies() {
    let client = Client::new().await;
    let routes = client.column("/api/v2.0/apicategoryroutes", "route").await;
    assert!(["v2.0", "larkspur/rentals/v1.0"].iter().all(|it| routes.contains(&it.to_string())));
    for route in routes.iter().map(|it| format!("/api/{it}")).chain(["/ODataV4".into()]) {
        for set in client.column(&route, "name").await {
            for company in [COMPANY, SECOND_COMPANY] {
                let answer = client.get(&format!("{route}/{set}?company={company}&$top=3")).await;
                let needs_parent = answer.message().starts_with("You must specify");
                assert!(needs_parent || !answer.ok()["value"][0].is_null(), "{set} of {company}");
            }
        }
    }
}

#[tokio::test]
async fn filters_that_fit_one_field_each_select_rows() {
    let client = Client::new().await;
    for (filter, numbers) in [
        ("country eq 'gb' and number lt 'C10200'", "C10050 C10160"),
        ("(country eq 'DE' or country eq 'FR') and 'C10060' lt number", "C10120 C10200"),
        ("contains(displayName,'O''Rourke')", "C10110"),
        ("startswith(tolower(displayName),'müller')", "C10060"),
        ("startswith(displayName,'müller')", ""),
        ("number eq 'C1001*'", "C10010"),
        ("blocked ne '_x0020_'", "C10180 C10230"),
        ("email eq null", "C10400"),
        ("number eq 'C10000' and picture/any(p: p/width gt (1))", "C10000"),
        ("number in ('C10000','C10470')&$schemaversion=2.1", "C10000 C10470"),
        ("balanceDue gt 0 and creditLimit eq 0&$apply=x&$search=y", "C10040 C10090 C10150"),
    ] {
        let found = client.column(&format!("customers?$filter={filter}"), "number").await;
        assert_eq!(found.join(" "), numbers, "{filter}");
    }
}

#[tokio::test]
async fn what_business_central_cannot_do_is_refused_with_its_code() {
    let client = Client::new().await;
    let unimplemented = (501, "BadRequest_MethodNotImplemented");
    let long = format!("customers?$filter=city eq '{}'", "x".repeat(8_100));
    for (path, refusal) in [
        ("customers?$filter=balanceDue gt creditLimit", unimplemented),
        ("customers?$filter=city eq 'a' or country eq 'b'", unimplemented),
        ("customers?$filter=(city gt 'a' and city lt 'b') or city eq 'c'", unimplemented),
        ("customers?$filter=not (city eq 'a')", unimplemented),
        ("customers?$filter=number in ('C10000')", unimplemented),
        ("customers?$filter=creditLimit add 1 gt 5", unimplemented),
        ("salesInvoices?$filter=year(postingDate) eq 2026", unimplemented),
        ("customers?$filter=currencyCode eq 'EUR'", (400, "BadRequest_NotSupported")),
        ("customers?$filter=creditLimit eq '5'", (400, "BadRequest")),
        ("customers?$filter=blocked eq 'Maybe'", (400, "Unknown")),
        ("customers?$filter=balanceLocal gt 0", (400, "BadRequest")),
        ("customers?$select=nothing", (400, "BadRequest")),
        ("customers?$orderby=number DESC", (400, "BadRequest")),
        ("customers?$top=-1", (400, "BadRequest")),
        ("customers('C10000')", (400, "BadRequest")),
        ("customers(00000000-0000-0000-0000-000000000001)", (404, "Internal_RecordNotFound")),
        ("contact", (404, "BadRequest_ResourceNotFound")),
        ("/api/v2.0/customers", (404, "Internal_CompanyNotFound")),
        ("salesInvoiceLines", (400, "Application_DialogException")),
        ("journalLines?$filter=amount gt 0", (400, "Application_DialogException")),
        (&long, (414, "BadRequest")),
    ] {
        assert_eq!(client.get(path).await.refusal(), refusal, "{path}");
    }
}

#[tokio::test]
async fn a_wrong_environment_answers_in_xml_and_a_wrong_instance_in_html() {
    let client = Client::new().await;
    let origin = client.server.url().strip_suffix("/BC").unwrap();
    let companies = async |root| client.get(&format!("{origin}/{root}/api/v2.0/companies")).await;
    assert_eq!(companies("v2.0/contoso.example/Production").await.status, 200);
    assert!(
        text(&companies("v2.0/contoso.example/Staging").await.body).contains("<code>NoEnvironment")
    );
    assert!(text(&companies("NAV").await.body).starts_with("<!DOCTYPE html>"));
}

#[tokio::test]
async fn pages_add_up_to_the_same_list_whatever_their_size() {
    let client = Client::new().await;
    for query in ["", "$top=21", "$skip=5&$top=16", "$orderby=country desc,displayName&$skip=3"] {
        let path = format!("customers?$select=number&$filter=creditLimit gt 0&{query}");
        client.sandbox.set_quirks(&[]);
        let whole = client.rows(&path).await;
        client.sandbox.set_quirks(&[Quirk::SmallPages]);
        assert!(whole.len() > 7);
        assert_eq!(client.rows(&path).await, whole, "{query}");
    }
}

#[tokio::test]
async fn a_full_last_page_links_to_an_empty_one_unless_top_is_met() {
    let client = Client::new().await;
    let page = async |path| {
        let request = client.request(Method::GET, path).header("Prefer", "odata.maxpagesize=2");
        Answer::to(request).await.ok()
    };
    let first = page("dimensions?$count=true").await;
    assert_eq!(first["@odata.count"], 2);
    assert_eq!(client.get(text(&first["@odata.nextLink"])).await.ok()["value"], json!([]));
    assert!(page("customers?$top=2").await["@odata.nextLink"].is_null());
}

#[tokio::test]
async fn lines_are_reached_through_their_parent_in_three_ways() {
    let client = Client::new().await;
    let expand =
        "salesInvoices?$top=1&$expand=salesInvoiceLines($select=id;$expand=item($select=number))";
    let invoice = client.rows(expand).await.remove(0);
    let (id, lines) = (text(&invoice["id"]), invoice["salesInvoiceLines"].as_array().unwrap());
    let items: Vec<_> = lines.iter().map(|line| text(&line["item"]["number"])).collect();
    assert!(!items.is_empty());
    for path in [
        format!("salesInvoices({id})/salesInvoiceLines"),
        format!("salesInvoiceLines?$filter=documentId eq {id}"),
    ] {
        assert_eq!(client.column(&path, "lineObjectNumber").await, items);
    }
}

#[tokio::test]
async fn a_server_that_ignores_filters_still_finds_the_parent() {
    let client =
        Client::with(Options { quirks: vec![Quirk::IgnoredFilters], ..Options::default() }).await;
    assert_eq!(client.rows("items?$filter=number in ('1000','1001')").await.len(), 244);
    let journal = client.rows("journals").await.remove(2);
    let lines =
        format!("journalLines?$filter=amount eq 1 and journalId eq {}", text(&journal["id"]));
    assert_eq!(client.column(&lines, "accountNumber").await, ["6300", "6650"]);
}

#[tokio::test]
async fn captions_are_in_the_entity_definitions() {
    let client = Client::new().await;
    let customer = client.one("/api/v2.0/entityDefinitions", "entityName eq 'customer'").await;
    let caption = |at: usize| text(&customer["properties"][at]["captions"][0]["caption"]);
    assert_eq!([1, 2, 4].map(caption), ["No.", "Display Name", "Address Line 1"]);
}

#[tokio::test]
async fn no_jumble_of_odata_breaks_the_server() {
    const WORDS: [&str; 30] = [
        "(",
        ")",
        "'",
        ",",
        ";",
        "=",
        "/any(",
        " eq ",
        " or ",
        " and ",
        " in ",
        "not ",
        "*",
        "é",
        "1",
        "1e30",
        "2027-01-01",
        "null",
        "true",
        "number",
        "status",
        "postingDate",
        "customer",
        "salesQuoteLines",
        "contains(",
        "tolower(",
        "substring(",
        "$expand=",
        "$top=",
        " desc",
    ];
    let (client, mut random) = (Client::new().await, fastrand::Rng::with_seed(7));
    for place in ["?$filter=", "?$expand=", "?$orderby=", "(", "/"].iter().cycle().take(600) {
        let jumble: String =
            (0..random.usize(1..7)).map(|_| random.choice(WORDS).unwrap()).collect();
        let status = client.get(&format!("salesQuotes{place}{jumble}")).await.status;
        assert!([200, 400, 404, 501].contains(&status), "{place}{jumble}: {status}");
    }
}

#[tokio::test]
async fn a_slow_sandbox_gives_the_same_rows_and_works_on_five_requests_at_once() {
    let client = Client::new().await;
    let path = "generalLedgerEntries?$top=500&$select=entryNumber";
    let rows = client.rows(path).await;
    client.sandbox.set_quirks(&[Quirk::Slow]);
    let began = std::time::Instant::now();
    let all = futures::future::join_all((0..6).map(|_| client.rows(path))).await;
    assert!(all.iter().all(|it| *it == rows));
    // The sixth waits for one of the five. A busy machine can only make it later.
    assert!(began.elapsed().as_millis() >= 2 * (150 + 100));
}
