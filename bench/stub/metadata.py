"""`$metadata` for the 20 entity sets that contestants have tools for."""

NAMESPACE = "Microsoft.NAV"
PRIMITIVES = {
    "guid": 'Type="Edm.Guid"',
    "decimal": 'Type="Edm.Decimal" Scale="Variable"',
    "integer": 'Type="Edm.Int32"',
    "boolean": 'Type="Edm.Boolean"',
    "date": 'Type="Edm.Date"',
    "instant": 'Type="Edm.DateTimeOffset"',
}
ENUMS = {
    "party": "Company Person",
    "block": "_x0020_ Ship Invoice All",
    "progress": "Draft In_x0020_Review Open Paid Canceled",
    "stock": "Inventory Service Non_x002D_Inventory",
    "movement": "Purchase Sale Transfer Consumption Output",
    "category": "Assets Liabilities Equity Income Expense",
    "employment": "Active Inactive Terminated",
}

# A field is `name:type`, where a number is the length of a text.
NAMED = "number:20 displayName:100"
CODED = "code:10 displayName:100"
ADDRESS = """addressLine1:100 addressLine2:50 city:30 state:30 country:10 postalCode:20
    phoneNumber:30 email:80 website:80"""
CURRENCY = "currencyId:guid currencyCode:10"
TOTALS = f"""{CURRENCY} paymentTermsId:guid discountAmount:decimal totalAmountExcludingTax:decimal
    totalTaxAmount:decimal totalAmountIncludingTax:decimal status:progress"""
SHIP_TO = """shipToName:100 shipToAddressLine1:100 shipToCity:30 shipToState:30 shipToCountry:10
    shipToPostCode:20"""
SALE = f"""number:20 externalDocumentNumber:35 postingDate:date customerId:guid customerNumber:20
    customerName:100 billToName:100 billToCustomerNumber:20 salesperson:20 {SHIP_TO}"""
PURCHASE = f"""number:20 postingDate:date vendorId:guid vendorNumber:20 vendorName:100
    payToName:100 payToVendorNumber:20 purchaser:20 {SHIP_TO}"""
ENTRY = "entryNumber:integer postingDate:date documentNumber:20 description:100"
SETS = {
    "customers": f"""{NAMED} type:party {ADDRESS} salespersonCode:20 balanceDue:decimal
        creditLimit:decimal taxLiable:boolean taxAreaId:guid taxAreaDisplayName:100
        taxRegistrationNumber:20 {CURRENCY} paymentTermsId:guid shipmentMethodId:guid
        paymentMethodId:guid blocked:block""",
    "vendors": f"""{NAMED} {ADDRESS} taxRegistrationNumber:20 {CURRENCY} paymentTermsId:guid
        paymentMethodId:guid taxLiable:boolean blocked:block balance:decimal""",
    "items": f"""{NAMED} type:stock itemCategoryId:guid itemCategoryCode:20 blocked:boolean gtin:14
        inventory:decimal unitPrice:decimal unitCost:decimal baseUnitOfMeasureCode:10""",
    "salesOrders": f"{SALE} orderDate:date {TOTALS} fullyShipped:boolean",
    "salesInvoices": f"{SALE} invoiceDate:date dueDate:date {TOTALS} remainingAmount:decimal",
    "salesQuotes": f"{SALE} documentDate:date validUntilDate:date {TOTALS}",
    "salesCreditMemos": f"{SALE} creditMemoDate:date {TOTALS} invoiceNumber:20",
    "salesShipments": f"{SALE} dueDate:date orderNumber:20 currencyCode:10",
    "purchaseOrders": f"{PURCHASE} orderDate:date {TOTALS} fullyReceived:boolean",
    "purchaseInvoices": f"{PURCHASE} invoiceDate:date dueDate:date vendorInvoiceNumber:35 {TOTALS}",
    "purchaseReceipts": f"{PURCHASE} dueDate:date orderNumber:20 currencyCode:10",
    "accounts": f"""{NAMED} category:category subCategory:80 blocked:boolean
        directPosting:boolean netChange:decimal""",
    "generalLedgerEntries": f"""{ENTRY} accountId:guid accountNumber:20 debitAmount:decimal
        creditAmount:decimal""",
    "itemLedgerEntries": f"""{ENTRY} itemNumber:20 entryType:movement sourceNumber:20
        quantity:decimal salesAmountActual:decimal costAmountActual:decimal""",
    "bankAccounts": f"{NAMED} bankAccountNumber:30 blocked:boolean {CURRENCY} iban:50",
    "employees": f"""{NAMED} givenName:30 surname:30 jobTitle:30 {ADDRESS} employmentDate:date
        status:employment""",
    "contacts": f"{NAMED} type:party companyNumber:20 companyName:100 {ADDRESS}",
    "locations": f"{CODED} contact:100 {ADDRESS}",
    "currencies": f"{CODED} symbol:10 amountDecimalPlaces:5 amountRoundingPrecision:decimal",
    "paymentTerms": f"""{CODED} dueDateCalculation:32 discountDateCalculation:32
        discountPercent:decimal""",
}


def _property(field: str) -> str:
    name, kind = field.split(":")
    if kind.isdigit():
        attributes = f'Type="Edm.String" MaxLength="{kind}"'
    else:
        attributes = f'Type="{NAMESPACE}.{kind}"' if kind in ENUMS else PRIMITIVES[kind]
    return f'<Property Name="{name}" {attributes}/>'


def _entity_type(name: str, fields: str) -> str:
    properties = "".join(map(_property, f"id:guid {fields} lastModifiedDateTime:instant".split()))
    key = '<Key><PropertyRef Name="id"/></Key>'
    return f'<EntityType Name="{name}Row">{key}{properties}</EntityType>'


def _enum_type(name: str, choices: str) -> str:
    members = (f'<Member Name="{it}" Value="{at}"/>' for at, it in enumerate(choices.split()))
    return f'<EnumType Name="{name}">{"".join(members)}</EnumType>'


def sets(copies: int) -> dict[str, str]:
    """The 20 sets, then the same again as `customers1` and so on."""
    return {f"{name}{copy or ''}": SETS[name] for copy in range(copies) for name in SETS}


def document(copies: int = 1) -> str:
    named = sets(copies)
    entities = "".join(_entity_type(name, fields) for name, fields in named.items())
    enums = "".join(_enum_type(name, choices) for name, choices in ENUMS.items())
    listed = "".join(f'<EntitySet Name="{it}" EntityType="{NAMESPACE}.{it}Row"/>' for it in named)
    return (
        '<?xml version="1.0" encoding="utf-8"?>'
        '<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx">'
        "<edmx:DataServices>"
        f'<Schema Namespace="{NAMESPACE}" xmlns="http://docs.oasis-open.org/odata/ns/edm">'
        f'{entities}{enums}<EntityContainer Name="NAV">{listed}</EntityContainer>'
        "</Schema></edmx:DataServices></edmx:Edmx>"
    )
