//! The fictional names, addresses, products and accounts that the companies start with.

/// Name, city, state, country and postal code.
pub const CUSTOMERS: [&str; 48] = [
    "Alder Creek Dental|Portland|OR|US|97205",
    "Brightwater Legal Group|Chicago|IL|US|60606",
    "Copperfield Architects|Denver|CO|US|80202",
    "Dunmore & Pike Insurance|Hartford|CT|US|06103",
    "Eastgate Community College|Columbus|OH|US|43215",
    "Foxglove Publishing Ltd|Bristol||GB|BS1 4DJ",
    "Müller & Söhne Möbelhaus GmbH|München||DE|80331",
    "Granite Peak Engineering|Boise|ID|US|83702",
    "Harborview Medical Clinic|Seattle|WA|US|98104",
    "Ironbark County Library|Sacramento|CA|US|95814",
    "Juniper Lane Realty|Austin|TX|US|78701",
    "O'Rourke's Print Shop|Boston|MA|US|02110",
    "Café Périgord SARL|Lyon||FR|69002",
    "Kestrel Freight Lines|Memphis|TN|US|38103",
    "Lanternfish Studios|Los Angeles|CA|US|90028",
    "Marlowe Hill Academy|Richmond|VA|US|23219",
    "Thistledown Consulting Ltd|Edinburgh||GB|EH2 2BY",
    "Nettlefield Accounting|Omaha|NE|US|68102",
    "Oakhollow Veterinary|Madison|WI|US|53703",
    "Peña y Muñoz Abogados|San Antonio|TX|US|78205",
    "Weißenfels Datentechnik AG|Köln||DE|50667",
    "Quillstone Marketing|New York|NY|US|10018",
    "Redfern Credit Union|Tulsa|OK|US|74103",
    "Saltmarsh Hotels|Charleston|SC|US|29401",
    "Tamarack Software|Minneapolis|MN|US|55401",
    "Érablière Saint-Éloi Inc.|Montréal|QC|CA|H2Y 1C6",
    "Umber & Slate Design|Atlanta|GA|US|30303",
    "Vantage Ridge Partners|Phoenix|AZ|US|85004",
    "Willowmere Senior Living|Tampa|FL|US|33602",
    "Yarrow Biolabs|San Diego|CA|US|92121",
    "Zephyr Point Travel|Las Vegas|NV|US|89101",
    "Ærø Møbler ApS|Odense||DK|5000",
    "Ashgrove Pediatrics|Raleigh|NC|US|27601",
    "Bluestem Farm Bureau|Wichita|KS|US|67202",
    "Cinderpath Athletics|Eugene|OR|US|97401",
    "Pemberly Wharf Chambers|London||GB|EC4Y 7HB",
    "Driftwood Public Radio|Duluth|MN|US|55802",
    "Elmstead Title Company|Nashville|TN|US|37219",
    "Fallowfield Robotics|Pittsburgh|PA|US|15222",
    "Gullwing Auto Finance|Detroit|MI|US|48226",
    "青葉デザイン株式会社|Yokohama||JP|220-0012",
    "Hazelmoor Staffing|Baltimore|MD|US|21202",
    "Inkwell Tutoring|Providence|RI|US|02903",
    "Jasperline Telecom|Dallas|TX|US|75201",
    "Łąka Studio Sp. z o.o.|Kraków||PL|31-008",
    "Kittiwake Marine Survey|Norfolk|VA|US|23510",
    "Longmeadow Church Office|Louisville|KY|US|40202",
    "Mossgiel Coworking|Salt Lake City|UT|US|84101",
];

/// An address as above, and the account that the vendor's bills go to; none sells stock.
pub const VENDORS: [(&str, &str); 26] = [
    ("Ridgeline Furniture Works|Grand Rapids|MI|US|49503", ""),
    ("Paperbirch Mills|Green Bay|WI|US|54301", ""),
    ("Lumenary Lighting|Cleveland|OH|US|44114", ""),
    ("Schäfer-Lindt Stahlmöbel GmbH|Düsseldorf||DE|40213", ""),
    ("Wrenfield Seating Ltd|Leeds||GB|LS1 4AP", ""),
    ("Cobalt Row Electronics|San Jose|CA|US|95113", ""),
    ("Tallgrass Storage Systems|Des Moines|IA|US|50309", ""),
    ("Boiseries Côté Ltée|Québec|QC|CA|G1R 4P5", ""),
    ("Penny Lane Stationers|Albany|NY|US|12207", "6100"),
    ("Clipwell Office Goods|Newark|NJ|US|07102", "6100"),
    ("Three Rivers Power & Light|Pittsburgh|PA|US|15219", "6300"),
    ("Clearbrook Water|Dayton|OH|US|45402", "6300"),
    ("Signalhill Internet|Reston|VA|US|20190", "6350"),
    ("Bellwether Advertising|New York|NY|US|10016", "6400"),
    ("Poster & Pixel|Oakland|CA|US|94607", "6400"),
    ("Swiftfoot Couriers|Indianapolis|IN|US|46204", "6500"),
    ("Longhaul Cartage|Kansas City|MO|US|64105", "6500"),
    ("Harrow & Finch CPAs|Chicago|IL|US|60603", "6600"),
    ("Ibáñez Legal Services|Miami|FL|US|33131", "6600"),
    ("Stonewell Mutual|Hartford|CT|US|06106", "6650"),
    ("Wayfarer Business Travel|Denver|CO|US|80203", "6800"),
    ("Cloudberry Software Oy|Helsinki||FI|00100", "6850"),
    ("Keystroke IT Support|Columbus|OH|US|43219", "6850"),
    ("Spotless Crew Janitorial|Columbus|OH|US|43201", "6900"),
    ("Fixwright Maintenance|Akron|OH|US|44308", "6900"),
    ("Old Quay Trading|Savannah|GA|US|31401", "6100"),
];

pub const STREETS: [&str; 7] = [
    "Market Street",
    "Mill Road",
    "Harbor Way",
    "Station Avenue",
    "Orchard Lane",
    "Canal Row",
    "Summit Drive",
];

/// A product, its category and its base price in cents. Each comes in every line and finish.
pub const PRODUCTS: [(&str, &str, i64); 20] = [
    ("Desk", "DESK", 42_000),
    ("Standing Desk", "DESK", 69_000),
    ("Corner Desk", "DESK", 56_000),
    ("Office Chair", "CHAIR", 24_000),
    ("Guest Chair", "CHAIR", 12_500),
    ("Drafting Stool", "CHAIR", 16_000),
    ("Conference Table", "TABLE", 98_000),
    ("Side Table", "TABLE", 11_000),
    ("Bookcase", "STORAGE", 18_500),
    ("Filing Cabinet", "STORAGE", 21_000),
    ("Mobile Pedestal", "STORAGE", 14_000),
    ("Locker", "STORAGE", 26_500),
    ("Desk Lamp", "LIGHTING", 4_500),
    ("Floor Lamp", "LIGHTING", 9_800),
    ("Whiteboard", "ACCESSORY", 13_000),
    ("Monitor Arm", "ACCESSORY", 7_900),
    ("Acoustic Panel", "ACCESSORY", 8_800),
    ("Coat Stand", "ACCESSORY", 5_600),
    ("Letter Tray", "SUPPLIES", 1_400),
    ("Desk Organizer", "SUPPLIES", 2_200),
];

/// A product line and its price, in percent of the base.
pub const LINES: [(&str, i64); 4] = [("Aspen", 100), ("Birch", 115), ("Cedar", 140), ("Dune", 85)];
pub const FINISHES: [&str; 3] = ["black", "white", "oak"];

/// Sold by the hour, at a price in cents.
pub const SERVICES: [(&str, i64); 4] =
    [("Delivery", 6_500), ("Assembly", 5_500), ("Space Planning", 12_000), ("Repair", 7_500)];

/// A code, a name, a symbol and its worth in ten-thousandths of a US dollar.
pub const CURRENCIES: [(&str, &str, &str, i64); 4] = [
    ("USD", "US dollar", "$", 10_000),
    ("EUR", "Euro", "€", 10_850),
    ("GBP", "Pound sterling", "£", 12_700),
    ("CAD", "Canadian dollar", "$", 7_300),
];

pub const PAYMENT_TERMS: [(&str, &str, &str); 5] = [
    ("30 DAYS", "Net 30 days", "30D"),
    ("14 DAYS", "Net 14 days", "14D"),
    ("60 DAYS", "Net 60 days", "60D"),
    ("CM", "Current month", "CM"),
    ("COD", "Cash on delivery", "0D"),
];

/// A code and a name.
type Named = (&'static str, &'static str);

pub const DIMENSIONS: [(&str, &str, &[Named]); 2] = [
    (
        "DEPARTMENT",
        "Department",
        &[("ADM", "Administration"), ("SALES", "Sales"), ("WAREHOUSE", "Warehouse")],
    ),
    ("AREA", "Area", &[("EAST", "East"), ("WEST", "West"), ("EXPORT", "Export")]),
];

/// A number, a name and a subcategory.
type Account = (&'static str, &'static str, &'static str);

/// By category.
pub const ACCOUNTS: [(&str, &[Account]); 6] = [
    (
        "Assets",
        &[
            ("1000", "Petty Cash", "Cash"),
            ("1010", "Checking Account", "Cash"),
            ("1020", "Savings Account", "Cash"),
            ("1200", "Accounts Receivable", "Accounts Receivable"),
            ("1300", "Inventory", "Inventory"),
            ("1400", "Purchase Tax Receivable", "Current Assets"),
            ("1450", "Prepaid Expenses", "Prepaid Expenses"),
            ("1500", "Equipment", "Equipment"),
            ("1510", "Accumulated Depreciation", "Accumulated Depreciation"),
        ],
    ),
    (
        "Liabilities",
        &[
            ("2000", "Accounts Payable", "Current Liabilities"),
            ("2100", "Accrued Expenses", "Current Liabilities"),
            ("2200", "Sales Tax Payable", "Current Liabilities"),
            ("2500", "Bank Loan", "Long Term Liabilities"),
        ],
    ),
    (
        "Equity",
        &[
            ("3000", "Share Capital", "Common Stock"),
            ("3100", "Retained Earnings", "Retained Earnings"),
        ],
    ),
    (
        "Income",
        &[
            ("4000", "Product Sales", "Income, Product Sales"),
            ("4100", "Service Revenue", "Income, Services"),
            ("4200", "Retail Sales", "Income, Product Sales"),
            ("4900", "Other Income", "Other Income"),
        ],
    ),
    (
        "Cost of Goods Sold",
        &[
            ("5000", "Cost of Goods Sold", "Materials"),
            ("5100", "Direct Costs", "Materials"),
            ("5200", "Inventory Adjustments", "Materials"),
        ],
    ),
    (
        "Expense",
        &[
            ("6000", "Salaries", "Payroll Expense"),
            ("6100", "Office Supplies", "Office Supplies Expense"),
            ("6200", "Rent", "Rent Expense"),
            ("6300", "Utilities", "Utilities Expense"),
            ("6350", "Phone and Internet", "Utilities Expense"),
            ("6400", "Advertising", "Advertising Expense"),
            ("6500", "Freight and Postage", "Other Expense"),
            ("6600", "Professional Fees", "Fees Expense"),
            ("6650", "Insurance", "Insurance Expense"),
            ("6700", "Bank Charges", "Fees Expense"),
            ("6800", "Travel", "Travel Expense"),
            ("6850", "Software and IT", "Other Expense"),
            ("6900", "Repairs and Cleaning", "Repairs and Maintenance Expense"),
            ("6950", "Depreciation", "Other Expense"),
            ("7000", "Exchange Gains and Losses", "Other Income & Expenses"),
        ],
    ),
];

/// The accounts that give the chart its shape: a number, a name, a type, a category and a range.
pub const OUTLINE: [(&str, &str, &str, &str, &str); 16] = [
    ("0900", "Balance Sheet", "Heading", "", ""),
    ("0990", "Assets", "Begin-Total", "Assets", ""),
    ("1990", "Total Assets", "End-Total", "Assets", "0990..1990"),
    ("1995", "Liabilities", "Begin-Total", "Liabilities", ""),
    ("2990", "Total Liabilities", "End-Total", "Liabilities", "1995..2990"),
    ("2995", "Equity", "Begin-Total", "Equity", ""),
    ("3990", "Total Equity", "End-Total", "Equity", "2995..3990"),
    ("3994", "Income Statement", "Heading", "", ""),
    ("3995", "Income", "Begin-Total", "Income", ""),
    ("4990", "Total Income", "End-Total", "Income", "3995..4990"),
    ("4995", "Cost of Sales", "Begin-Total", "Cost of Goods Sold", ""),
    ("5990", "Total Cost of Sales", "End-Total", "Cost of Goods Sold", "4995..5990"),
    ("5992", "Gross Profit", "Total", "", "3995..5990"),
    ("5995", "Expenses", "Begin-Total", "Expense", ""),
    ("7990", "Total Expenses", "End-Total", "Expense", "5995..7990"),
    ("8990", "Net Income", "Total", "", "3995..7990"),
];
