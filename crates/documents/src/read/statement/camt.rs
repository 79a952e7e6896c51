//! ISO 20022: statements (CAMT.053), notifications (054) and reports of the day (052).

use roxmltree::Node;
use rust_decimal::Decimal;

use super::{Balance, Entry, Payment, Statement};
use crate::read::ReadError;
use crate::read::xml::{all, day, first, number_in, text, texts};

const MESSAGES: &str = "BkToCstmrStmt|BkToCstmrDbtCdtNtfctn|BkToCstmrAcctRpt|\
    BkToCstmrStmtV01|BkToCstmrDbtCdtNtfctnV01|BkToCstmrAcctRptV01";

/// `None` for other XML. A bank may wrap its messages in an envelope.
pub(in crate::read) fn read(root: Node<'_, '_>) -> Option<Result<Vec<Statement>, ReadError>> {
    let messages = root.descendants().filter(|it| it.has_tag_name("Document"));
    let messages = Vec::from_iter(messages.flat_map(|it| all(it, MESSAGES)));
    let statements = messages.iter().flat_map(|it| all(*it, "Stmt|Ntfctn|Rpt"));
    (!messages.is_empty()).then(|| statements.map(statement).collect())
}

fn lacks(node: Node<'_, '_>, what: &str) -> ReadError {
    let line = node.document().text_pos_at(node.range().start).row;
    ReadError::Damaged(format!("the {} on line {line} has no {what}", node.tag_name().name()))
}

fn is_debit(node: Node<'_, '_>) -> Option<bool> {
    match &*text(node, "CdtDbtInd")? {
        "DBIT" => Some(true),
        "CRDT" => Some(false),
        _ => None,
    }
}

fn signed(size: Decimal, is_debit: bool) -> Decimal {
    if is_debit { Decimal::ZERO - size } else { size }
}

/// With its currency.
fn amount(node: Node<'_, '_>) -> Result<(Decimal, String), ReadError> {
    let size = first(node, "Amt").ok_or_else(|| lacks(node, "amount"))?;
    let is_debit = is_debit(node).ok_or_else(|| lacks(node, "CRDT or DBIT"))?;
    Ok((signed(number_in(size)?.abs(), is_debit), size.attribute("Ccy").unwrap_or_default().into()))
}

fn statement(node: Node<'_, '_>) -> Result<Statement, ReadError> {
    let balances = all(node, "Bal");
    let coded = |code| {
        balances
            .iter()
            .filter(move |it| text(**it, "Tp/CdOrPrtry/Cd;Tp/Cd").is_some_and(|it| it == code))
    };
    // The pages of a long statement meet at interim balances.
    let mut interim = coded("ITBD");
    let opening = coded("OPBD").chain(coded("PRCD")).next().or_else(|| interim.next());
    let closing = coded("CLBD").next_back().or_else(|| interim.next_back());
    let balance = |node: &Node<'_, '_>| {
        let (amount, currency) = amount(*node)?;
        Ok(Balance { date: day(*node, "Dt/Dt|DtTm")?, amount, currency })
    };
    let mut statement = Statement {
        account: text(node, "Acct/Id/IBAN;Acct/Id/Othr/Id").unwrap_or_default(),
        number: text(node, "Id").unwrap_or_default(),
        opening: opening.map(balance).transpose()?,
        closing: closing.map(balance).transpose()?,
        ..Statement::default()
    };
    for own in all(node, "Ntry") {
        match text(own, "Sts;Sts/Cd|Prtry").as_deref() {
            Some("BOOK") | None => statement.entries.push(entry(own)?),
            Some(_) => statement.pending += 1,
        }
    }
    let of_balance = statement.opening.iter().chain(&statement.closing).map(|it| &it.currency);
    let shown = of_balance.chain(statement.entries.iter().map(|it| &it.currency)).next().cloned();
    statement.currency = text(node, "Acct/Ccy").or(shown).unwrap_or_default();
    Ok(statement)
}

fn entry(node: Node<'_, '_>) -> Result<Entry, ReadError> {
    let (amount, currency) = amount(node)?;
    let is_reversal = text(node, "RvslInd").is_some_and(|it| it == "true" || it == "1");
    let details = all(node, "NtryDtls/TxDtls");
    let read =
        |it: &Node<'_, '_>| payment(*it, is_debit(node) == Some(true), is_reversal, &currency);
    let mut payments = details.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut whole = if payments.len() == 1 { payments.remove(0) } else { Payment::default() };
    whole.amount = Some(amount);
    if let Some(more) = text(node, "AddtlNtryInf").filter(|it| !whole.text.contains(it)) {
        whole.text = format!("{} {more}", whole.text);
    }
    let value_date = day(node, "ValDt/Dt|DtTm")?;
    Ok(Entry {
        date: day(node, "BookgDt/Dt|DtTm")?.or(value_date),
        id: text(node, "AcctSvcrRef;NtryDtls/TxDtls/Refs/AcctSvcrRef;NtryRef").unwrap_or_default(),
        payment: whole,
        value_date,
        currency,
        payments,
    })
}

fn payment(
    node: Node<'_, '_>,
    is_in_debit: bool,
    is_reversal: bool,
    currency: &str,
) -> Result<Payment, ReadError> {
    let is_debit = is_debit(node).unwrap_or(is_in_debit);
    // Money that is sent back keeps the parties of the payment that it undoes.
    let is_return = is_reversal || first(node, "RtrInf").is_some();
    let other = if is_debit != is_return { "Cdtr" } else { "Dbtr" };
    let sizes = all(node, "Amt;AmtDtls/TxAmt|CntrValAmt|InstdAmt/Amt");
    let size = sizes.into_iter().find(|it| it.attribute("Ccy") == Some(currency));
    let mut references = texts(node, "RmtInf/Strd/CdtrRefInf/Ref;RmtInf/Strd/RfrdDocInf/Nb");
    if references.is_empty() {
        references.extend(text(node, "Refs/EndToEndId").filter(|it| it != "NOTPROVIDED"));
    }
    let own = |paths: &str| text(node, &paths.replace('*', other)).unwrap_or_default();
    let mut payment = Payment {
        amount: size.map(number_in).transpose()?.map(|it| signed(it.abs(), is_debit)),
        counterparty: own(
            "RltdPties/*/Nm;RltdPties/*/Pty/Nm;RltdPties/Ultmt*/Nm;RltdPties/Ultmt*/Pty/Nm",
        ),
        iban: own("RltdPties/*Acct/Id/IBAN;RltdPties/*Acct/Id/Othr/Id"),
        reference: references.join(" "),
        text: texts(node, "RmtInf/Ustrd;RmtInf/Strd/AddtlRmtInf;AddtlTxInf").join(" "),
    };
    for (label, party) in [("Ultimate debtor", "Dbtr"), ("Ultimate creditor", "Cdtr")] {
        let name =
            |party: &str| text(node, &"RltdPties/*/Nm;RltdPties/*/Pty/Nm".replace('*', party));
        let ultimate = name(&format!("Ultmt{party}")).filter(|it| Some(it) != name(party).as_ref());
        payment.remark(label, &ultimate.unwrap_or_default());
    }
    let reason = "RtrInf/Rsn|RtrRsn/Cd|Prtry;RtrInf/AddtlInf|AddtlRtrRsnInf";
    payment.remark("Returned", &texts(node, reason).join(" "));
    Ok(payment)
}
