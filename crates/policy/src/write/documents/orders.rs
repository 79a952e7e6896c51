//! A bill for ordered goods. It is known by its lines, since whoever enters it may leave the order's
//! number out.

use countersign_books::Role;
use countersign_books::documents::{
    BILLS, Goods, Ordered, PURCHASE_ORDERS, USE_RECEIPT_LINES, mentions,
};
use countersign_config::Rights;
use countersign_journal::{Concern, ConcernKind, Layer};
use countersign_odata::{Filter, Record};
use countersign_table::{Value, Worded};
use rust_decimal::Decimal;

use super::{Finding, sent};
use crate::catalogue::{Lines, declared_lines};
use crate::locate::{as_code, equals_code};
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{Object, Request, Scan, Stop, Under};

const UNREAD: &str = "The vendor's purchase orders could not be read, so it is not known whether \
    this bill is for ordered goods.";

/// One vendor's purchase orders.
struct Orders<'a> {
    object: Object,
    records: &'a [Record],
    lines: Lines,
    all_lines: &'a [Record],
}

impl Case<'_> {
    pub(super) fn check_orders(&self, row: &Examined<'_>) -> Result<Vec<Finding>, Stop> {
        let (tool, bill) = row.header().unwrap_or((&**row.tool, &row.proposed[..]));
        if tool.object.standard().is_none_or(|set| set.name != BILLS) {
            return Ok(Vec::new());
        }
        let billed = billed_goods(row);
        if billed.is_empty() {
            return Ok(Vec::new());
        }
        match self.orders_of(&tool.object, bill) {
            Ok(None) => Ok(Vec::new()),
            Ok(Some(orders)) => {
                let in_file = self.stated_for(row)?.map_or("", |it| &it.text);
                let each = orders
                    .records
                    .iter()
                    .map(|it| self.compare(row, &billed, in_file, &orders, it));
                each.filter_map(Result::transpose).collect()
            }
            Err(Stop::Unavailable(_)) => {
                Ok(vec![Finding::Concern(Concern::new(ConcernKind::OrdersUnread, UNREAD))])
            }
            Err(stop) => Err(stop),
        }
    }

    /// Many vendors share the request for headers, and only one that has orders costs another.
    fn orders_of(&self, bills: &Object, bill: &[Value]) -> Result<Option<Orders<'_>>, Stop> {
        let Some(object) = bills.sibling(PURCHASE_ORDERS) else { return Ok(None) };
        let vendor = Role::Vendor.positions(&bills.set).find(|at| !bill[*at].is_blank());
        let filter = vendor.and_then(|at| {
            Some(equals_code(object.set.position(&bills.fields()[at].name)?, bill[at].clone()))
        });
        let Some((filter, lines)) = filter.zip(declared_lines(&object)) else { return Ok(None) };
        let parents = Scan::whole(self.gate.user, &object, filter, None);
        let records = self.facts.records(parents.clone())?;
        if records.is_empty() {
            return Ok(None);
        }
        let under = Under::Each { parents: Box::new(parents), link: lines.link.clone() };
        let scan = Scan::whole(self.gate.user, &lines.object, Filter::ALWAYS, None);
        let all_lines = self.facts.records(Scan { under: Some(under), ..scan })?;
        Ok(Some(Orders { object, records, lines, all_lines }))
    }

    /// Refuses a new bill or line that both names the order and has its goods. Either alone calls a
    /// person, as does a posting: its lines may have been linked in BC, which the API does not show.
    fn compare(
        &self,
        row: &Examined<'_>,
        billed: &[Goods],
        in_file: &str,
        orders: &Orders<'_>,
        order: &Record,
    ) -> Result<Option<Finding>, Stop> {
        let Lines { object: lines, link } = &orders.lines;
        let is_own = link.children_of(&order.values);
        let own = orders.all_lines.iter().map(|it| &it.values[..]).filter(|it| is_own.matches(it));
        let mut own = own.map(|line| (line, ordered(lines, line)));
        let alike = own.find(|(_, ordered)| billed.iter().any(|it| ordered.could_be(it)));

        let may_tell = |object: &Object, record, role| {
            self.gate.check_right(row.tool.right_on(&object.set.name, Rights::READ)).is_ok()
                && self.gate.catalogue.shows(object, record, object.api_field(role))
        };
        let number = orders.object.number(&order.values);
        let is_named =
            number.as_ref().is_some_and(|it| self.names_order(row, it) || mentions(in_file, it));
        let number = number.filter(|_| may_tell(&orders.object, &order.values, Role::Number));
        let name = number.as_ref().map_or_else(
            || "a purchase order that the agent does not see".to_owned(),
            |number| format!("purchase order {number}"),
        );
        let sign = match alike {
            Some(_) if is_named && matches!(row.request, Request::Create(_)) => {
                let reason = Worded::from(format!("This bill is for {name}. {USE_RECEIPT_LINES}"));
                return Err(Stop::denied(
                    Layer::Check,
                    reason.advising("Enter nothing, and say so."),
                ));
            }
            Some((line, Ordered { goods, received, invoiced })) => {
                let roles = [Role::Quantity, Role::ReceivedQuantity, Role::InvoicedQuantity];
                let is_shown =
                    number.is_some() && roles.iter().all(|it| may_tell(lines, line, *it));
                let [ordered, received, invoiced] =
                    [goods.quantity, received, invoiced].map(|it| it.normalize());
                let state =
                    format!(" ({ordered} ordered, {received} received, {invoiced} invoiced)");
                format!("This bill may be for {name}{}.", if is_shown { &state } else { "" })
            }
            None if is_named => format!("This bill names {name}."),
            None => return Ok(None),
        };
        let kind = ConcernKind::OrderedGoods { order: number };
        Ok(Some(Finding::Concern(Concern::new(kind, format!("{sign} {USE_RECEIPT_LINES}")))))
    }

    /// In a description that it sends, or in the agent's reason for a single change.
    fn names_order(&self, row: &Examined<'_>, number: &str) -> bool {
        let draft = &row.plan.draft;
        let values = draft.children.iter().chain([draft]).flat_map(|it| &it.values);
        let texts =
            values.filter(|(name, _)| name.starts_with("description")).map(|(_, text)| text);
        let reason = self.proposal.reason.iter().filter(|_| !self.is_bulk());
        texts.chain(reason).any(|text| mentions(text, number))
    }
}

/// The lines that the change adds to a bill, makes a line for, posts, or gives another vendor.
fn billed_goods(row: &Examined<'_>) -> Vec<Goods> {
    let object = &row.tool.object;
    let sends =
        |roles: &[Role]| roles.iter().any(|it| sent(object, row.request.values(), *it).is_some());
    let present = || {
        let lines = row.tool.lines.iter();
        lines.flat_map(|it| row.lines.iter().map(|line| goods(&it.object, &line.values))).collect()
    };
    match &row.request {
        Request::Create(_) => {
            row.new_lines().map(|(tool, line)| goods(&tool.object, line)).collect()
        }
        Request::Modify { .. } if row.header().is_some() => {
            let roles = [Role::ItemId, Role::AccountId, Role::LineObjectNumber, Role::Quantity];
            Vec::from_iter(sends(&roles).then(|| goods(object, &row.proposed)))
        }
        Request::Modify { values, .. } => {
            let is_vendor = |(at, _): &(usize, Value)| Role::Vendor.is(&object.fields()[*at].name);
            if values.iter().any(is_vendor) { present() } else { Vec::new() }
        }
        Request::Action { .. } => present(),
        Request::Delete { .. } => Vec::new(),
    }
}

fn goods(lines: &Object, line: &[Value]) -> Goods {
    let names = [Role::LineObjectNumber, Role::ItemId, Role::AccountId];
    let names = names.map(|role| as_code(lines.api_value(line, role)));
    Goods {
        names: names.iter().filter(|name| !name.is_blank()).map(Value::to_string).collect(),
        quantity: amount(lines, line, Role::Quantity),
        price: amount(lines, line, Role::Price),
    }
}

fn ordered(lines: &Object, line: &[Value]) -> Ordered {
    Ordered {
        goods: goods(lines, line),
        received: amount(lines, line, Role::ReceivedQuantity),
        invoiced: amount(lines, line, Role::InvoicedQuantity),
    }
}

fn amount(lines: &Object, line: &[Value], role: Role) -> Decimal {
    lines.find(role).and_then(|at| line[at].as_decimal()).unwrap_or_default()
}
