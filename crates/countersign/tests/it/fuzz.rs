//! No input brings down a parser of ours. `COUNTERSIGN_FUZZ=N` tries N times as many inputs.

use std::io::{Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use axum::Router;
use countersign::config::{self, Provider, ProviderKind};
use countersign::documents::{self, Format, ReadError, ReadOptions};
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
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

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

fn times() -> usize {
    std::env::var("COUNTERSIGN_FUZZ").map_or(1, |it| it.parse().unwrap())
}

fn inputs<'a>(count: usize, seeds: &'a [impl AsRef<[u8]>]) -> impl Iterator<Item = Vec<u8>> + 'a {
    let mut random = Rng::with_seed(1);
    (0..count * times()).map(move |_| mutant(&mut random, seeds))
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

/// Reads as the server does, in a child process, which must live and give whole, typed rows.
fn is_read(name: &str, bytes: &[u8]) -> bool {
    let program = env!("CARGO_BIN_EXE_countersign").as_ref();
    let upload = match documents::read_isolated(program, name, bytes, &ReadOptions::default()) {
        Ok(upload) => upload,
        Err(error) => {
            let is_ours = matches!(error, ReadError::Reader(_))
                || ["crashed", "reading it"].iter().any(|it| error.to_string().contains(it));
            assert!(!is_ours, "{error}");
            return false;
        }
    };
    for (_, table) in &upload.tables {
        for row in &table.rows {
            assert_eq!(row.len(), table.columns.len());
            let mut cells = row.iter().zip(&table.columns);
            assert!(cells.all(|(cell, column)| cell.kind().is_none_or(|it| it == column.kind)));
        }
    }
    true
}

/// Damages one of `parts` at a time, and has `pack` put a sound container around them.
fn fuzz_parts(count: usize, name: &str, parts: &[&str], pack: impl Fn(&[&[u8]]) -> Vec<u8>) {
    let sound = Vec::from_iter(parts.iter().map(|part| part.as_bytes()));
    assert!(is_read(name, &pack(&sound)));
    let mut read = 0;
    for (at, part) in parts.iter().enumerate() {
        for input in inputs(count, &[part]) {
            let file = pack(&[&sound[..at], &[&input], &sound[at + 1..]].concat());
            let answer = catch_unwind(|| is_read(name, &file));
            read += usize::from(
                answer.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input))),
            );
        }
    }
    assert!(read > 0);
}

/// Overwrites bytes, since a binary file is lost at once if its offsets move.
fn fuzz_in_place(count: usize, name: &str, seed: &[u8]) {
    assert!(is_read(name, seed));
    let mut random = Rng::with_seed(1);
    for _ in 0..count * times() {
        let mut bytes = seed.to_vec();
        let changes: [_; 4] = std::array::from_fn(|_| {
            let any = random.u8(..);
            (random.usize(..seed.len()), *pick(&mut random, &[0, 1, 0x7f, 0xff, any]))
        });
        changes.iter().for_each(|&(at, byte)| bytes[at] = byte);
        assert!(catch_unwind(|| is_read(name, &bytes)).is_ok(), "on {changes:?}");
    }
}

#[test]
fn a_workbook_is_refused_or_has_whole_typed_rows() {
    let csv = b"Day,At,Amount,Name,Open\n2027-01-31,2027-01-31 10:00,1.50,A,true\n";
    let table = documents::read("a.csv", csv, &ReadOptions::default()).unwrap().tables.remove(0).1;
    let mut seed =
        ZipArchive::new(Cursor::new(documents::export(&table, Format::Excel).unwrap())).unwrap();
    let names = ["xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "_rels/.rels"];
    let [workbook, relations, styles, package] = names.map(|name| {
        let mut text = String::new();
        seed.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    });
    let strings =
        "<sst><si><t>Day</t></si><si><r><t>Amo</t></r><r><t>unt_x0020_</t></r></si></sst>";
    let sheet = r#"<worksheet><dimension ref="A1:C4"/><sheetData>
        <row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c r="C1" t="inlineStr"><is><t>At</t></is></c></row>
        <row r="2"><c r="A2" s="1"><v>46418</v></c><c r="B2" s="3"><v>1.5</v></c><c r="C2" s="2"><v>46418.5</v></c></row>
        <row r="3"><c t="d"><v>2027-01-31</v></c><c><f>B2*2</f><v>3</v></c><c t="b"><v>1</v></c></row>
        <row r="4"><c r="A4" t="e"><v>#N/A</v></c><c r="B4"><f t="shared" ref="B4:B9" si="0">B3</f></c></row>
        </sheetData></worksheet>"#;
    let names = [&names[..], &["xl/sharedStrings.xml"], &["xl/worksheets/sheet1.xml"]].concat();
    fuzz_parts(
        40,
        "a.xlsx",
        &[&workbook, &relations, &styles, &package, strings, sheet],
        |parts| {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, part) in names.iter().zip(parts) {
                archive.start_file(*name, stored).unwrap();
                archive.write_all(part).unwrap();
            }
            archive.finish().unwrap().into_inner()
        },
    );
    fuzz_in_place(40, "a.xlsx", seed.into_inner().get_ref());
    fuzz_in_place(100, "a.xls", include_bytes!("../../../documents/tests/files/old.xls"));
}

#[test]
fn a_pdf_is_read_or_refused() {
    // A stream follows its dictionary after a `|`.
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 595 842]>>",
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</XObject<</X 9 0 R>>/Font<</A 5 0 R/B 6 0 R>>>>>>",
        "|q 1 0 0 1 5 5 cm BT/A 9 Tf 11 TL 40 760 Td(Invoice 7)Tj T*[(1,2)-900(50)]TJ/B 9 Tf<00010002>Tj ET/X Do Q",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[1/Euro]>>>>",
        "<</Type/Font/Subtype/Type0/BaseFont/B/Encoding/Identity-H/DescendantFonts[7 0 R]/ToUnicode 8 0 R>>",
        "<</Type/Font/Subtype/CIDFontType2/BaseFont/B/FontDescriptor<<>>/DW 500/W[1[600]2 9 500]>>",
        "|1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfrange <0001> <0009> <0041> endbfrange",
        "/Subtype/Form/BBox[0 0 9 9]|BT/A 9 Tf 0 1 -1 0 9 9 Tm(Paid)Tj ET",
    ];
    fuzz_parts(25, "a.pdf", &objects, |objects| {
        let (mut file, mut offsets) = (b"%PDF-1.4\n".to_vec(), String::new());
        for (object, number) in objects.iter().zip(1..) {
            offsets += &format!("{:010} 00000 n \n", file.len());
            let object = String::from_utf8_lossy(object);
            let object = object.split_once('|').map_or(object.to_string(), |(keys, data)| {
                format!("<<{keys}/Length {}>>\nstream\n{data}\nendstream", data.len())
            });
            writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
        }
        let (size, start) = (objects.len() + 1, file.len());
        let trailer = format!("trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF");
        writeln!(file, "xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}").unwrap();
        file
    });
    fuzz_in_place(
        50,
        "a.pdf",
        &documents::letter("Reminder", "Pay **1,250.00** €.", Format::Pdf).unwrap(),
    );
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
