"""A fictional bill as a UBL or a CII e-invoice."""

from datetime import date
from decimal import Decimal
from html import escape

from .bills import Bill, net_of

HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<!-- Fictional sample -->\n'
UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
CII = "urn:un:unece:uncefact:data:standard:"
STANDARD = "urn:cen.eu:en16931:2017"


def tag(path: str, *content: object) -> str:
    """Nested elements. A name may have attributes after it."""
    text = "".join(map(str, content))
    for name in reversed(path.split("/")):
        text = f"<{name}>{text}</{name.split()[0]}>"
    return text


def ubl(bill: Bill) -> bytes:
    def amount(name: str, value: Decimal) -> str:
        return tag(f'b:{name}Amount currencyID="{bill.vendor["currencyCode"]}"', f"{value:.2f}")

    def category(name: str, rate: int) -> str:
        code, scheme = tag("b:ID", "S" if rate else "G"), tag("a:TaxScheme/b:ID", "VAT")
        return tag(name, code, tag("b:Percent", rate), scheme)

    kind = "CreditNote" if bill.is_credit else "Invoice"
    body = tag("b:CustomizationID", STANDARD) + tag("b:ID", bill.number)
    body += tag("b:IssueDate", bill.day) + ("" if bill.is_credit else tag("b:DueDate", bill.due))
    body += tag(f"b:{kind}TypeCode", 381 if bill.is_credit else 380)
    body += tag("b:DocumentCurrencyCode", bill.vendor["currencyCode"])
    for role, party in (("Supplier", bill.vendor), ("Customer", bill.company)):
        name = tag("a:PartyLegalEntity/b:RegistrationName", escape(party["displayName"]))
        country = tag("a:PostalAddress/a:Country/b:IdentificationCode", party["country"])
        body += tag(f"a:Accounting{role}Party/a:Party", country, name)
    for it in bill.charges:
        why = (
            tag("b:ChargeIndicator", str(it.net > 0).lower()),
            tag("b:AllowanceChargeReason", it.text),
        )
        body += tag(
            "a:AllowanceCharge", *why, amount("", abs(it.net)), category("a:TaxCategory", it.rate)
        )
    taxes = amount("Tax", bill.total - bill.net)
    for rate, base, tax in bill.taxes:
        figures = amount("Taxable", base), amount("Tax", tax), category("a:TaxCategory", rate)
        taxes += tag("a:TaxSubtotal", *figures)
    sums = amount("LineExtension", net_of(bill.lines)) + amount("TaxExclusive", bill.net)
    sums += amount("TaxInclusive", bill.total)
    for it in reversed(bill.charges):
        sums += amount("ChargeTotal" if it.net > 0 else "AllowanceTotal", abs(it.net))
    sums += amount("Prepaid", bill.paid) + amount("Payable", bill.payable)
    body += tag("a:TaxTotal", taxes) + tag("a:LegalMonetaryTotal", sums)
    quantity = f'b:{"Credited" if bill.is_credit else "Invoiced"}Quantity unitCode="C62"'
    for n, it in enumerate(bill.lines, 1):
        start = tag("b:ID", n), tag(quantity, it.quantity), amount("LineExtension", it.net)
        item = tag("a:Item", tag("b:Name", it.text), category("a:ClassifiedTaxCategory", it.rate))
        body += tag(f"a:{kind}Line", *start, item, tag("a:Price", amount("Price", it.price)))
    spaces = f'xmlns:a="{UBL}CommonAggregateComponents-2" xmlns:b="{UBL}CommonBasicComponents-2"'
    return (HEAD + tag(f'{kind} xmlns="{UBL}{kind}-2" {spaces}', body)).encode()


def cii(bill: Bill) -> bytes:
    def day(path: str, value: date) -> str:
        return tag(f'{path}/u:DateTimeString format="102"', f"{value:%Y%m%d}")

    def category(rate: int, base: str = "") -> str:
        code = tag("CategoryCode", "S" if rate else "G")
        return tag("TypeCode", "VAT") + base + code + tag("RateApplicablePercent", rate)

    trade, code = "", bill.vendor["currencyCode"]
    for n, it in enumerate(bill.lines, 1):
        line = tag("AssociatedDocumentLineDocument/LineID", n)
        line += tag("SpecifiedTradeProduct/Name", it.text)
        line += tag("SpecifiedLineTradeAgreement/NetPriceProductTradePrice/ChargeAmount", it.price)
        line += tag('SpecifiedLineTradeDelivery/BilledQuantity unitCode="C62"', it.quantity)
        net = tag("SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", it.net)
        line += tag(
            "SpecifiedLineTradeSettlement", tag("ApplicableTradeTax", category(it.rate)), net
        )
        trade += tag("IncludedSupplyChainTradeLineItem", line)
    seller = tag("SellerTradeParty/Name", escape(bill.vendor["displayName"]))
    buyer = tag("BuyerTradeParty/Name", escape(bill.company["displayName"]))
    trade += tag("ApplicableHeaderTradeAgreement", seller, buyer)
    terms = tag("InvoiceCurrencyCode", code)
    for rate, base, tax in bill.taxes:
        figures = tag("CalculatedAmount", tax), category(rate, tag("BasisAmount", base))
        terms += tag("ApplicableTradeTax", *figures)
    sums = tag("LineTotalAmount", net_of(bill.lines))
    for it in bill.charges:
        charge = tag("ChargeIndicator/u:Indicator", str(it.net > 0).lower())
        charge += tag("ActualAmount", abs(it.net)) + tag("Reason", it.text)
        charge += tag("CategoryTradeTax", category(it.rate))
        terms += tag("SpecifiedTradeAllowanceCharge", charge)
        sums += tag("ChargeTotalAmount" if it.net > 0 else "AllowanceTotalAmount", abs(it.net))
    if not bill.is_credit:
        terms += day("SpecifiedTradePaymentTerms/DueDateDateTime", bill.due)
    sums += tag("TaxBasisTotalAmount", bill.net)
    sums += tag(f'TaxTotalAmount currencyID="{code}"', bill.total - bill.net)
    sums += tag("GrandTotalAmount", bill.total) + tag("TotalPrepaidAmount", bill.paid)
    sums += tag("DuePayableAmount", bill.payable)
    terms += tag("SpecifiedTradeSettlementHeaderMonetarySummation", sums)
    trade += tag("ApplicableHeaderTradeDelivery") + tag("ApplicableHeaderTradeSettlement", terms)
    body = tag("r:ExchangedDocumentContext/GuidelineSpecifiedDocumentContextParameter/ID", STANDARD)
    head = tag("ID", bill.number), tag("TypeCode", 381 if bill.is_credit else 380)
    body += tag("r:ExchangedDocument", *head, day("IssueDateTime", bill.day))
    body += tag("r:SupplyChainTradeTransaction", trade)
    spaces = f'xmlns="{CII}ReusableAggregateBusinessInformationEntity:100"'
    spaces += f' xmlns:r="{CII}CrossIndustryInvoice:100" xmlns:u="{CII}UnqualifiedDataType:100"'
    return (HEAD + tag(f"r:CrossIndustryInvoice {spaces}", body)).encode()
