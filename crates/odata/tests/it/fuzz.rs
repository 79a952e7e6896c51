//! No input brings down the parser of filters, `$metadata` or records.

use countersign_mutate::fuzz;
use countersign_odata::filter::Scope;
use countersign_odata::typed::{self, Expression};
use countersign_odata::wire::Shape;
use countersign_odata::{Field, Filter, Metadata, Order};
use countersign_table::Kind;

const KINDS: [Kind; 7] = [
    Kind::Text,
    Kind::Integer,
    Kind::Decimal,
    Kind::Boolean,
    Kind::Date,
    Kind::Timestamp,
    Kind::Guid,
];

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
    let scope = Scope::all(&fields);
    let row = Vec::from_iter(fields.iter().map(|it| it.kind.blank()));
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
