//! What customers owe besides their invoices. A balance that was brought in by journal, a charge and
//! a payment on account are in no document set, so a list of open invoices is not what is owed.
//!
//! The rest is each customer's balance less their open invoices. It is read through the agent's own
//! tools, so that rights, row filters and hidden fields hold.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_books::Role;
use countersign_books::sources::{
    AGED_AS_OF, BILL_TO, DUE_DATE, INVOICE_CUSTOMER, OVERDUE_PERIODS, SALES,
};
use countersign_books::traps::{OPEN, PAID};
use countersign_journal::Use;
use countersign_odata::Filter;
use countersign_policy::BoundTool;
use countersign_table::{Value, Worded};
use futures::TryStreamExt;
use rust_decimal::Decimal;

use super::{Context, caveats};

/// With more customers than this, it takes fewer requests to read everyone's invoices.
const MOST_NAMED: usize = 75;

/// One read of a call. `columns` are those that it asked for by name.
#[derive(Clone)]
pub(super) struct Asked {
    pub tool: Arc<BoundTool>,
    pub filter: Filter,
    pub columns: Vec<usize>,
}

impl Asked {
    fn is_on(&self, set: &str) -> bool {
        self.tool.object.standard().is_some_and(|standard| standard.name == set)
    }

    /// Whether it asks what is owed, as against asking for certain invoices or for sales.
    fn seeks_open_items(&self) -> bool {
        let field = |role: Role| self.tool.object.set.position(role.api_name());
        let named = self.filter.fields();
        let is_named = |role| field(role).is_some_and(|at| named.contains(&at));
        let admits = |status: &str| {
            field(Role::Status).is_none_or(|at| self.filter.admits(at, status.into()))
        };
        let uses_remaining = is_named(Role::RemainingAmount)
            || field(Role::RemainingAmount).is_some_and(|at| self.columns.contains(&at));
        self.is_on(SALES.invoices)
            && !is_named(Role::Number)
            && !is_named(Role::Id)
            && admits(OPEN)
            && (uses_remaining || !admits(PAID))
    }

    /// Those of its conditions that say which customers are meant, as conditions on `customers`.
    fn on_customers(&self, customers: &BoundTool) -> Filter {
        let counterpart = |at: usize| {
            let name = &self.tool.object.fields()[at].name;
            let (_, theirs) = INVOICE_CUSTOMER.iter().find(|(own, _)| own == name)?;
            customers.object.set.position(theirs).filter(|at| customers.form.visible[*at])
        };
        Filter::all(self.filter.conjuncts().iter().filter_map(|it| it.renumbered(&counterpart)))
    }
}

/// What a call that read open invoices has not seen, if anything. Adds the rights that this took.
pub(super) async fn note(
    context: Context<'_>,
    asked: &[Asked],
    uses: &mut Vec<Use>,
) -> Option<Worded> {
    let invoices = &asked.iter().find(|it| it.seeks_open_items())?.tool;
    let rests = Reader { context, invoices, uses }.rests(asked).await;
    let Some(mut rests) = rests else {
        return Some(Worded::naming(|name| {
            format!(
                "Balances from journals, charges and unapplied payments are not in {}, and this \
                 agent cannot tell whether there are any.",
                name(&invoices.name)
            )
        }));
    };
    rests.sort_by_key(|rest| std::cmp::Reverse(rest.amount));
    let listed = caveats::list(rests.iter().map(Rest::describe).collect(), "; ");
    let note = Worded::naming(|name| {
        format!(
            "Also open, and not in {}, are balances from journals, charges and (if negative) \
             unapplied payments and credits: {listed}.",
            name(&invoices.name)
        )
    });
    (!rests.is_empty()).then(|| note.advising("Count them in what a customer owes."))
}

/// A customer's balance less their open invoices.
struct Rest {
    customer: Value,
    amount: Decimal,
    /// Absent where the balance adds up several currencies, so that the amount means nothing.
    currency: Option<Value>,
    is_local: bool,
    /// The due date and the remaining amount of each open invoice.
    invoices: Vec<(Value, Decimal)>,
    overdue: Option<Decimal>,
}

impl Rest {
    fn describe(&self) -> String {
        let Self { customer, amount, .. } = self;
        match (&self.currency, self.overdue) {
            (None, _) => format!("{customer} has some, in one of several currencies"),
            (Some(currency), Some(overdue)) if overdue > Decimal::ZERO => {
                format!("{customer} {amount:.2} {currency} (overdue {overdue:.2})")
            }
            (Some(currency), _) => format!("{customer} {amount:.2} {currency}"),
        }
    }
}

struct Reader<'a, 'b> {
    context: Context<'a>,
    invoices: &'b BoundTool,
    uses: &'b mut Vec<Use>,
}

impl<'a> Reader<'a, '_> {
    /// `None` if the agent's tools do not show enough to tell.
    async fn rests(&mut self, asked: &[Asked]) -> Option<Vec<Rest>> {
        let (invoices, customers) = (self.invoices, self.tool_on(SALES.parties)?);
        // The invoices outside a row filter would pass for other entries.
        (invoices.row_filter == Filter::ALWAYS).then_some(())?;
        let by_invoices = asked.iter().filter(|it| it.seeks_open_items());
        let by_invoices = either(by_invoices.map(|it| it.on_customers(customers)).collect());
        let joined = asked.iter().filter(|it| it.tool.name == customers.name);
        let meant =
            Filter::all([by_invoices, either(joined.map(|it| it.filter.clone()).collect())]);

        let [number, code, id] =
            [Role::Number, Role::CurrencyCode, Role::CurrencyId].map(Role::api_name);
        let balances = self.read(customers, [number, SALES.balance, code, id], meant).await?;
        let mut rests = Vec::new();
        for [customer, balance, currency, currency_id] in balances {
            rests.push(Rest {
                customer,
                amount: balance.as_decimal()?,
                currency: Some(currency),
                is_local: currency_id.is_blank(),
                invoices: Vec::new(),
                overdue: None,
            });
        }
        if rests.is_empty() {
            return Some(rests);
        }
        let status = invoices.object.set.position(Role::Status.api_name())?;
        let open =
            Filter::all([Filter::equals(status, OPEN.into()), of(invoices, BILL_TO, &rests)?]);
        let fields = [BILL_TO, Role::RemainingAmount.api_name(), code, DUE_DATE];
        let open = self.read(invoices, fields, open).await?;
        let mut by_customer = index(&mut rests);
        for [customer, remaining, currency, due] in open {
            let Some(rest) = by_customer.get_mut(&customer) else { continue };
            let remaining = remaining.as_decimal()?;
            rest.amount = rest.amount.checked_sub(remaining)?;
            rest.currency.take_if(|own| *own != currency);
            rest.invoices.push((due, remaining));
        }
        rests.retain(|rest| !rest.amount.is_zero());
        self.find_overdue(&mut rests).await;
        Some(rests)
    }

    /// Aging is in local currency, so it says nothing of a balance in another.
    async fn find_overdue(&mut self, rests: &mut [Rest]) -> Option<()> {
        rests.iter().find(|rest| rest.is_local)?;
        let aging = self.tool_on(SALES.aging)?;
        let party = Role::CustomerNumber.api_name();
        let [first, second, third] = OVERDUE_PERIODS;
        let fields = [party, AGED_AS_OF, first, second, third];
        let aged = self.read(aging, fields, of(aging, party, rests)?).await?;
        let mut by_customer = index(rests);
        for [customer, today, periods @ ..] in aged {
            let Some(rest) = by_customer.get_mut(&customer).filter(|it| it.is_local) else {
                continue;
            };
            let is_late = |due: &Value| due.compare(&today).is_some_and(|order| order.is_lt());
            let invoiced = rest.invoices.iter().filter(|(due, _)| is_late(due)).map(|it| -it.1);
            let mut amounts = periods.iter().filter_map(Value::as_decimal).chain(invoiced);
            rest.overdue = amounts.try_fold(Decimal::ZERO, Decimal::checked_add);
        }
        Some(())
    }

    /// A tool that the user may read, on that set of the invoices' company.
    fn tool_on(&self, set: &str) -> Option<&'a Arc<BoundTool>> {
        let gate = self.context.gate();
        let identity = self.invoices.object.sibling(set)?.identity();
        let tools = gate.catalogue.entries().filter_map(|entry| entry.bound.as_ref().ok());
        let mut on_set = tools.filter(|tool| tool.object.identity() == identity);
        on_set.find_map(|tool| gate.readable(&tool.name).ok())
    }

    async fn read<const N: usize>(
        &mut self,
        tool: &BoundTool,
        fields: [&str; N],
        filter: Filter,
    ) -> Option<Vec<[Value; N]>> {
        let columns = fields.iter().map(|name| tool.object.set.position(name));
        let columns: [usize; N] = columns.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let permit =
            self.context.consult(|gate, facts| gate.read_all(&tool.name, &columns, &filter, facts));
        let mut pages = self.context.agent.erp.scan(permit.await.ok()?);
        let unnoted = tool.read_uses().into_iter().filter(|it| !self.uses.contains(it));
        self.uses.extend(unnoted.collect::<Vec<_>>());
        let mut rows = Vec::new();
        while let Some(page) = pages.try_next().await.ok()? {
            if page.caveats.iter().any(|caveat| caveat.is_doubt()) {
                return None;
            }
            let records = page.records.into_iter();
            rows.extend(records.map(|mut it| columns.map(|at| std::mem::take(&mut it.values[at]))));
        }
        Some(rows)
    }
}

/// Selects what any of `filters` does, and everything if there is none.
fn either(filters: Vec<Filter>) -> Filter {
    if filters.is_empty() || filters.contains(&Filter::ALWAYS) {
        return Filter::ALWAYS;
    }
    Filter::any(filters)
}

/// Selects at least the rows of `tool` that have one of these customers in `field`.
fn of(tool: &BoundTool, field: &str, rests: &[Rest]) -> Option<Filter> {
    let at = tool.object.set.position(field)?;
    let each = rests.iter().map(|rest| Filter::equals(at, rest.customer.clone()));
    Some(if rests.len() > MOST_NAMED { Filter::ALWAYS } else { Filter::any(each) })
}

fn index(rests: &mut [Rest]) -> HashMap<Value, &mut Rest> {
    rests.iter_mut().map(|rest| (rest.customer.clone(), rest)).collect()
}
