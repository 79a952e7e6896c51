//! Tables, reports and agents, through the companion extension.

use countersign_config::{ReportFormat, ToolSettings, ToolType};
use countersign_erp::{AgentTask, Cause, Discovered};
use countersign_journal::{CallStatus, Change};
use countersign_policy::Lookup;
use countersign_sandbox::{Options, Quirk};

use crate::desk::{Desk, USER, act, create, delete, lookup, modify, told, values, with_lines};
use crate::property::check;
use crate::relay::Answer;

const CUSTOMERS: &str = "clients: {type: table, object_id: 18, WRITES}";
const SALES: &str = "headers: {type: table, object: Sales Header, WRITES},
    lines: {type: table, object: Sales Line, parent: headers, WRITES,
            parent_links: {Document_Type: Document_Type, No: Document_No}}";

fn quote(items: &[&str]) -> Change {
    let header = "Document_Type=Quote;Sell_to_Customer_No=C10000;External_Document_No=T-1";
    let lines: Vec<_> = items.iter().map(|it| format!("Type=Item;No={it};Quantity=2.5")).collect();
    with_lines(
        create("headers", header),
        "lines",
        &lines.iter().map(String::as_str).collect::<Vec<_>>(),
    )
}

#[tokio::test]
async fn a_table_is_sent_the_filter_that_the_contract_allows() {
    let desk = Desk::new(CUSTOMERS).await;
    let filter = "Blocked eq '' and Credit_Limit_LCY ge 0.10 \
        and Country_Region_Code in ('DK','JP') and contains(Blocked,'')";
    let select = ["No".to_owned()];
    desk.scan(Lookup { select: &select, ..lookup("clients", filter) }).await;
    let body: serde_json::Value = serde_json::from_slice(&desk.site.relay.take()[0].body).unwrap();
    let request: serde_json::Value =
        serde_json::from_str(body["request"].as_str().unwrap()).unwrap();
    let test = |operator, value| serde_json::json!({"operator": operator, "value": value});
    assert_eq!(
        request,
        serde_json::json!({
            "table": "18",
            "fields": ["No", "Credit_Limit_LCY", "Country_Region_Code", "Blocked"],
            "filters": [
                {"field": "Credit_Limit_LCY", "join": "and", "conditions": [test("ge", "0.10")]},
                {"field": "Country_Region_Code", "join": "or",
                 "conditions": [test("eq", "DK"), test("eq", "JP")]},
                {"field": "Blocked", "join": "and", "conditions": [test("eq", " ")]},
            ],
            "pageSize": 5000,
        })
    );
}

#[tokio::test]
async fn a_table_gives_the_rows_that_evaluating_here_gives() {
    let fields = "No Name Country_Region_Code Credit_Limit_LCY Balance_LCY Blocked";
    check("Customer", "type: table", fields, &[], 6).await;
    check("Customer", "type: table", fields, &[Quirk::IgnoredFilters, Quirk::SmallPages], 7).await;
}

#[tokio::test]
async fn a_chain_longer_than_the_companion_takes_is_split() {
    let desk = Desk::new("Item: {type: table}").await;
    let all = desk.values("Item", "", "No").await;
    let wanted = all[..201].iter().map(|it| format!("'{it}'")).collect::<Vec<_>>().join(",");
    assert_eq!(desk.values("Item", &format!("No in ({wanted})"), "No").await, all[..201]);
}

#[tokio::test]
async fn a_record_of_a_table_is_created_modified_and_deleted_unless_it_is_stale() {
    let desk = Desk::new(CUSTOMERS).await;
    let created = desk.write(create("clients", "No=NEW;Name=New;Credit_Limit_LCY=0.10")).await;
    assert_eq!(told(&created), "ok: Created clients NEW.");
    let late = desk.approve(delete("clients", "NEW")).await.unwrap();
    let modified = desk.write(modify("clients", "NEW", "Blocked=All")).await;
    assert_eq!((modified.status, &*modified.stored[0].values["Blocked"]), (CallStatus::Ok, "All"));
    assert_eq!(desk.send(late).await.status, CallStatus::Conflict);
    assert_eq!(told(&desk.write(delete("clients", "NEW")).await), "ok: Deleted clients NEW.");
    assert_eq!(desk.values("clients", "No eq 'NEW'", "No").await, [""; 0]);
}

#[tokio::test]
async fn lines_take_the_number_that_their_header_is_given() {
    let desk = Desk::new(SALES).await;
    let outcome = desk.write(quote(&["1000", "1001"])).await;
    let number = outcome.stored[0].number.as_ref().unwrap();
    assert_eq!(told(&outcome), format!("ok: Created headers {number} with 2 lines."));
    let filter = format!("Document_No eq '{number}'");
    assert_eq!(desk.values("lines", &filter, "Line_No").await, ["10000", "20000"]);
}

#[tokio::test]
async fn a_refused_operation_names_its_line_and_nothing_remains() {
    let desk = Desk::new(SALES).await;
    let text = told(&desk.write(quote(&["1000", "NOPE", "1001"])).await);
    let start = "failed: Nothing was written: lines 2 was refused. Business Central answered 400 \
        Countersign.Refused: ";
    assert!(
        text.starts_with(start) && text.ends_with(" Correlation id: ID. Connection: erp."),
        "{text}"
    );
    assert_eq!(desk.values("headers", "External_Document_No eq 'T-1'", "No").await, [""; 0]);
}

#[tokio::test]
async fn a_lost_write_to_a_table_is_sent_once_and_found() {
    let desk = Desk::direct(Options::default(), CUSTOMERS).await;
    let permit = desk.approve(create("clients", "No=NEW;Name=New")).await.unwrap();
    let intent = permit.intent.clone();
    desk.site.sandbox.set_quirks(&[Quirk::LostReply]);
    assert_eq!(desk.send(permit).await.status, CallStatus::Unknown);
    assert_eq!(desk.reconcile(&intent).await.unwrap().stored[0].key, "NEW");
    assert_eq!(desk.writes().iter().filter(|it| it.contains("WriteTables")).count(), 1);
}

#[tokio::test]
async fn a_report_runs_with_its_saved_request_page() {
    let page = "<ReportParameters><DataItems><DataItem name=\"Customer\">VERSION(1) \
        SORTING(Field1) WHERE(Field1=1(C10000))</DataItem></DataItems></ReportParameters>";
    let tool = format!("list: {{type: report, object_id: 101, report_parameters: '{page}'}}");
    let desk = Desk::new(&tool).await;
    let permit =
        desk.ask(|gate, _| gate.report("list", Some(ReportFormat::Xml), None)).await.unwrap().0;
    let report = desk.erp.report(permit).await.unwrap();
    let xml = String::from_utf8(report.bytes).unwrap();
    assert_eq!(report.name, "Customer - List.xml");
    assert!(xml.contains("C10000") && !xml.contains("C10010"), "{xml}");
}

#[tokio::test]
async fn an_agents_task_is_found_by_the_id_of_its_write() {
    let desk = Desk::new("credit: {type: bc-agent, object: CREDIT AGENT, WRITES}").await;
    let start =
        Change { key: None, values: values("task=Check C10000"), ..act("credit", "", "start") };
    let permit = desk.approve(start).await.unwrap();
    let (tool, intent) = (desk.tool("credit"), permit.intent.clone());
    assert_eq!(desk.erp.agent_task(tool, intent.id, USER).await, Ok(AgentTask::default()));
    assert_eq!(told(&desk.send(permit).await), "ok: Ran start on credit.");
    let task = desk.erp.agent_task(tool, intent.id, USER).await.unwrap();
    assert!(
        task.completed && task.messages[0].starts_with("C10000 Alder Creek Dental"),
        "{task:?}"
    );
}

#[tokio::test]
async fn tables_are_listed_and_described() {
    let desk = Desk::new(CUSTOMERS).await;
    assert_eq!(desk.erp.companion_version("erp", None, USER).await, Ok(Some(1)));
    let (object, caption) = ("Customer".into(), "Customer".into());
    assert_eq!(
        desk.erp.discover("erp", None, ToolType::Table, USER).await.unwrap()[0],
        Discovered { object, object_id: Some(18), route: None, caption }
    );
    let captions = desk.erp.captions(&desk.tool("clients").object, USER).await.unwrap();
    assert_eq!(captions["Balance_LCY"], "Balance (LCY)");
    let table = ToolSettings { kind: ToolType::Table, ..ToolSettings::default() };
    let error = desk.erp.resolve("erp", None, "Vendors", &table, USER).await.unwrap_err();
    assert!(error.to_string().starts_with("Unknown table `Vendors`. Did you mean `Vendor`?"));
}

#[tokio::test]
async fn the_companion_is_no_codeunit_for_a_tool() {
    let desk = Desk::new("").await;
    let service = ToolSettings { kind: ToolType::WebService, ..ToolSettings::default() };
    let error = desk.erp.resolve("erp", None, "Countersign", &service, USER).await.unwrap_err();
    assert!(matches!(error.cause, Cause::NotFound { .. }));
}

#[tokio::test]
async fn a_missing_companion_says_how_to_get_it() {
    let desk = Desk::new("").await;
    let missing = || Answer::error(404, "BadRequest_NotFound", "");
    desk.site.relay.intercept(move |it| it.target.contains("Countersign_").then(missing));
    assert_eq!(desk.erp.companion_version("erp", None, USER).await, Ok(None));
    let table = ToolSettings { kind: ToolType::Table, ..ToolSettings::default() };
    let error = desk.erp.resolve("erp", None, "Customer", &table, USER).await.unwrap_err();
    assert_eq!(error.cause, Cause::NoCompanion);
}
