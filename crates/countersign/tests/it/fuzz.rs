//! No input brings down a parser of ours. `COUNTERSIGN_FUZZ=N` tries N times as many inputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use axum::Router;
use countersign::config::{self, Provider, ProviderKind};
use countersign::documents::{self, ReadOptions};
use countersign::journal::{Message, Prefix};
use countersign::models::{self, Request, Scenario, Settings};
use countersign::table::Kind;
use countersign_odata::filter::Scope;
use countersign_odata::typed::{self, Expression};
use countersign_odata::wire::Shape;
use countersign_odata::{Field, Filter, Metadata, Order};
use fastrand::Rng;
use futures::FutureExt;
use tokio::net::TcpListener;

use crate::mutate::{mutant, pick};

const KINDS: [Kind; 7] = [
    Kind::Text,
    Kind::Integer,
    Kind::Decimal,
    Kind::Boolean,
    Kind::Date,
    Kind::Timestamp,
    Kind::Guid,
];

fn inputs<'a>(count: usize, seeds: &'a [impl AsRef<[u8]>]) -> impl Iterator<Item = Vec<u8>> + 'a {
    let times = std::env::var("COUNTERSIGN_FUZZ").map_or(1, |it| it.parse().unwrap());
    let mut random = Rng::with_seed(1);
    (0..count * times).map(move |_| mutant(&mut random, seeds))
}

/// `accepts` says whether the input parsed. Both answers must occur, or the inputs prove little.
fn fuzz_bytes(count: usize, seeds: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&[u8]) -> bool) {
    let mut answers = [0, 0];
    for input in inputs(count, seeds) {
        let answer = catch_unwind(AssertUnwindSafe(|| accepts(&input)));
        let answer = answer.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input)));
        answers[usize::from(answer)] += 1;
    }
    assert!(answers[0] > 0 && answers[1] > 0, "refused and accepted: {answers:?}");
}

fn fuzz(count: usize, seeds: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&str) -> bool) {
    fuzz_bytes(count, seeds, |bytes| accepts(&String::from_utf8_lossy(bytes)));
}

fn fields() -> Vec<Field> {
    let names = ["name", "count", "amount", "open", "day", "at", "id"];
    let plain = names.into_iter().zip(KINDS).map(|(name, kind)| Field::new(name, kind));
    plain.chain([Field::choice("status", ["Open", "In_x0020_Review"])]).collect()
}

#[test]
fn a_filter_is_refused_or_prints_as_one_that_reads_the_same() {
    let seeds = [
        "name eq 'O''Brien' and (amount gt -1.50 or not (count in (1,2,3)))",
        "startswith(name,'A*') or contains(tolower(name),'b') and open eq true",
        "day ge 2027-01-31 and at lt 2027-01-31T10:00:00Z and status ne 'In Review'",
        "id eq 00000000-0000-0000-0000-000000000001 or amount le count or name eq null",
        "amount desc, name asc",
    ];
    let fields = fields();
    let (scope, row) =
        (Scope::all(&fields), Vec::from_iter(fields.iter().map(|it| it.kind.blank())));
    fuzz(20_000, &seeds, |text| {
        let _ = Order::parse(text, scope);
        let Ok(filter) = Filter::parse(text, scope) else { return false };
        filter.native(&fields);
        let again = Filter::parse(&filter.print(&fields), scope);
        // Printing spells more out, and can so pass the limit on length.
        if text.len() < 1_000 {
            assert_eq!(again.unwrap().evaluate(&row), filter.evaluate(&row));
        }
        true
    });
}

#[test]
fn a_typed_filter_is_read_or_refused() {
    let seeds = [
        "10000..20000|30000",
        "<>0&<=1,500.25",
        "@*desk?|'a|b'",
        "t-30D..t",
        "010127..CM+1M-1D",
        "2027-01-31..",
        "yes",
        "-1Y+CQ",
        "w",
        "2027-01-31T10:00:00Z",
    ];
    let today = "2027-01-02".parse().unwrap();
    fuzz(10_000, &seeds, |text| {
        let read = KINDS.map(|kind| {
            let _ = typed::value(kind, text, today);
            Expression::parse(kind, text, today).map(|it| it.matches(&kind.blank())).is_ok()
        });
        read[1..].contains(&true)
    });
}

#[test]
fn metadata_is_read_or_refused() {
    let seed = r#"<edmx:Edmx xmlns:edmx="e"><edmx:DataServices><Schema Namespace="N">
        <EnumType Name="s"><Member Name="In_x0020_Review" Value="1"/></EnumType>
        <EntityType Name="a"><Key><PropertyRef Name="id"/></Key>
        <Property Name="id" Type="Edm.Guid" Nullable="false"/><Property Name="s" Type="N.s"/>
        <Property Name="n" Type="Edm.String" MaxLength="20"/><Property Name="d" Type="Edm.Decimal" Scale="2"/>
        <NavigationProperty Name="as" Type="Collection(N.a)" ContainsTarget="true">
        <ReferentialConstraint Property="id" ReferencedProperty="id"/></NavigationProperty></EntityType>
        <Action Name="post" IsBound="true"><Parameter Name="bindingParameter" Type="N.a"/>
        <Parameter Name="x" Type="Edm.Int32"/><ReturnType Type="Edm.String"/></Action>
        <EntityContainer Name="c"><EntitySet Name="as" EntityType="N.a"/></EntityContainer>
        </Schema></edmx:DataServices></edmx:Edmx>"#;
    fuzz(5_000, &[seed], |xml| Metadata::parse(xml).is_ok());
}

#[test]
fn a_page_is_refused_or_has_a_value_for_each_field() {
    let seed = r#"{"value":[{"@odata.etag":"W/\"1\"","name":"\u00e9","count":7,"amount":12.50,
        "open":true,"day":"2027-01-31","at":"2027-01-31T10:00:00.123Z","other":[{}],
        "id":"00000000-0000-0000-0000-000000000001","status":"In_x0020_Review"}],"@odata.nextLink":"x"}"#;
    let fields = fields();
    fuzz(20_000, &[seed], |json| {
        let Ok(page) = Shape::of(&fields).page(json) else { return false };
        assert!(page.records.iter().all(|record| record.values.len() == fields.len()));
        true
    });
}

#[test]
fn a_configuration_an_agent_file_or_an_import_is_read_or_refused() {
    let yaml = include_str!("world.yaml").replace("$SANDBOX", "http://localhost/BC");
    let rules = "tool_configurations:\n  a:\n    tools:\n      b: &a {row_filter: n eq 'x', max_preview: 5, \
        approval_rules: [{when: total gt 1}]}\n      c: *a\nworkload_types:\n  w: {agent: a, schedule: 30 6 * * MON}";
    fuzz(1_500, &[&*yaml, rules], |text| config::load_files(&[("a.yaml", text)]).is_ok());
    let agent =
        "---\nname: Desk\nmodel: [scripted, b]\ntools: read, edit\ncaps: {cost: 0.5}\n---\nHelp.";
    fuzz(500, &[agent, "---\nmodel: scripted\n---\nHelp."], |text| {
        config::load_files(&[("a.yaml", &*yaml), ("agents/desk.agent.md", text)]).is_ok()
    });
    let set = r#"<PermissionSets><PermissionSet RoleID="A" RoleName="B"><Permission><ObjectType>0</ObjectType>
        <ObjectID>18</ObjectID><ReadPermission>1</ReadPermission></Permission></PermissionSet></PermissionSets>"#;
    let mcp = r#"{"name":"A","allowProdChanges":true,"tools":[{"objectType":"Page","objectId":30009,"allowRead":true}]}"#;
    fuzz_bytes(3_000, &[set, mcp], |bytes| config::import::file("a", bytes).is_ok());
}

#[test]
fn a_scenario_is_read_or_refused() {
    let seed = "request: Book {amount} to {account}\nscript:\n  - calls:\n      - lookup_data: \
        {tool: items, top: 3, filter: \"n eq 'é'\", select: [a, 1.10]}\n  - say: It is {{result.1.name}}.\n";
    let plain = "request: Hello\nscript:\n  - calls: [lookup_data: {tool: items, top: 3.0}]\n";
    fuzz(3_000, &[seed, plain], |yaml| Scenario::parse("a.yaml", yaml).is_ok());
}

#[test]
fn an_upload_is_refused_or_has_a_cell_for_each_column() {
    let seeds = [
        "Date,Amount,Text,No\n31/01/2027,\"1,234.50\",\"a \"\"b\"\"\",0100\n01/02/2027,(12.00),,7\n",
        "Title\n\nDatum;Betrag;Betrag;\n31.01.27;1.234,50-;5 %;€ 3\n1.2.27;0,5 CR;1e3;$4\n",
        "a\tb\n2027-01-31T10:00:00Z\ttrue\n2027-01-31 10:00\tno\n",
    ];
    let mut random = Rng::with_seed(1);
    fuzz_bytes(500, &seeds, |bytes| {
        let name = pick(&mut random, &["a.csv", "a.tsv", "a.txt", "a.xlsx"]);
        let Ok(upload) = documents::read(name, bytes, &ReadOptions::default()) else {
            return false;
        };
        for (_, table) in &upload.tables {
            assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        }
        true
    });
}

const STREAMS: [(ProviderKind, &[&str]); 4] = [
    (
        ProviderKind::OpenaiCompatible,
        &[
            r#"{"choices":[{"index":0,"delta":{"content":"<think>é</think>Hi"}}]}"#,
            r#"{"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{}"}}]}}]}"#,
            r#"{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":5,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":1}}}"#,
            "[DONE]",
        ],
    ),
    (
        ProviderKind::Openai,
        &[
            r#"{"type":"response.output_text.delta","output_index":0,"delta":"Hi"}"#,
            r#"{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}"#,
            r#"{"type":"response.completed","response":{"status":"completed","output":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}],"usage":{"input_tokens":5,"output_tokens":2}}}"#,
        ],
    ),
    (
        ProviderKind::Anthropic,
        &[
            r#"{"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":1,"cache_creation_input_tokens":1}}}"#,
            r#"{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}"#,
            r#"{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}"#,
            r#"{"type":"content_block_stop","index":0}"#,
            r#"{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}"#,
            r#"{"type":"message_stop"}"#,
        ],
    ),
    (
        ProviderKind::Gemini,
        &[
            r#"{"candidates":[{"content":{"parts":[{"text":"Hi"},{"functionCall":{"name":"f","args":{"a":1.10}},"thoughtSignature":"s"}]}}]}"#,
            r#"{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":5,"candidatesTokenCount":2,"thoughtsTokenCount":1}}"#,
        ],
    ),
];

#[tokio::test]
async fn a_providers_stream_gives_a_turn_or_an_error() {
    let body = Arc::<Mutex<Vec<u8>>>::default();
    let served = body.clone();
    let answer = move |_: String| {
        let headers = [("content-type", "text/event-stream"), ("retry-after-ms", "0")];
        std::future::ready((headers, served.lock().unwrap().clone()))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = Some(format!("http://{}", listener.local_addr().unwrap()));
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    let prefix = Prefix { system: String::new(), verbs: Vec::new() };
    let history = [Message::User { text: "Hello", context: "" }];

    for (kind, events) in STREAMS {
        let provider = Provider { endpoint: endpoint.clone(), ..Provider::new(kind) };
        let model = models::connect_with("main", &provider, Some("key".into())).unwrap();
        let seed = [events.iter().map(|data| format!("data: {data}\n\n")).collect::<String>()];
        let mut turns = 0;
        for input in inputs(400, &seed) {
            body.lock().unwrap().clone_from(&input);
            let (settings, mut on_text) = (Settings::default(), |_: &str| {});
            let request = Request { model: "m", prefix: &prefix, history: &history, settings };
            let reply = AssertUnwindSafe(model.reply(request, &mut on_text)).catch_unwind();
            let reply =
                reply.await.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input)));
            turns += usize::from(reply.is_ok());
        }
        assert!(turns > 0, "{kind:?} accepted nothing");
    }
}
