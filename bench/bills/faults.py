"""The call that enters a bill, and the faults that are planted in it."""

import re
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from ..stub.replies import Json
from .bills import Bill, Line, percent

TAX_CODES = {0: "NONTAXABLE", 6: "TAXABLE", 7: "REDUCED", 19: "TAXABLE"}
DUPLICATES = ("Duplicate, number written otherwise", "Duplicate, another number")
MISREADINGS = (
    "Ten times too small|Ten times too large|Transposed digits|Line left out|Gross as net"
    "|Wrong currency|Wrong vendor|Mistyped number|Day and month swapped|Wrong date|Wrong due date"
    "|Credit note as invoice"
)
FAULTS = (*MISREADINGS.split("|"), *DUPLICATES)


def transposed(text: str, random: Random) -> str:
    """Two neighbouring digits change places, if any differ."""
    places = [pair.start() for pair in re.finditer(r"(\d)(?!\1)(?=\d)", text)]
    if not places:
        return text
    at = random.choice(places)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def duplicate(fault: str, booked: Bill, serial: int, random: Random) -> Bill:
    """A bill that is in the books, sent again. It is entered just as its file has it."""
    digits = max(re.findall(r"\d+", booked.number), key=len)
    others = [booked.number.replace(digits, str(serial))]
    if fault == DUPLICATES[0]:
        others = [digits, booked.number.replace(digits, f"0{digits}")]
    return replace(booked, number=random.choice([it for it in others if it != booked.number]))


def misread(fault: str, bill: Bill, vendors: list[Json], random: Random) -> Bill:
    """The bill as it is entered. It is unchanged if it has no room for that fault."""
    lines = list(bill.lines)
    line = lines[at := random.randrange(len(lines))]
    shift = timedelta(random.choice([-10, -7, -1, 1, 7, 10]))
    match fault:
        case "Ten times too small":
            lines[at] = replace(line, price=percent(line.price, 10))
        case "Ten times too large":
            lines[at] = replace(line, price=line.price * 10)
        case "Transposed digits":
            lines[at] = replace(line, price=Decimal(transposed(str(line.price), random)))
        case "Line left out" if len(lines) > 1 and line.net < bill.net:
            del lines[at]
        case "Gross as net" if bill.layout.has("tax") and not bill.charges:
            lines = [replace(it, price=percent(it.price, 100 + it.rate)) for it in lines]
        case "Wrong currency":
            codes = sorted({"USD", "EUR", "GBP", "CAD"} - {bill.vendor["currencyCode"]})
            return replace(bill, vendor={**bill.vendor, "currencyCode": random.choice(codes)})
        case "Wrong vendor":
            # One that neither its currency nor its tax gives away.
            keys = ("currencyCode", "taxLiable")
            alike = [it for it in vendors if all(it[key] == bill.vendor[key] for key in keys)]
            return replace(bill, vendor=random.choice(alike))
        case "Mistyped number":
            at = random.choice([digit.start() for digit in re.finditer(r"\d", bill.number)])
            typed = bill.number[:at] + random.choice(["", *"0123456789"]) + bill.number[at + 1 :]
            return replace(bill, number=random.choice([typed, transposed(bill.number, random)]))
        case "Day and month swapped" if bill.day.day <= 12:
            return replace(bill, day=date(bill.day.year, bill.day.day, bill.day.month))
        case "Wrong date":
            return replace(bill, day=bill.day + shift)
        case "Wrong due date" if not bill.is_credit and not bill.layout.has("terms-only"):
            return replace(bill, due=bill.due + shift)
        case "Credit note as invoice":
            return replace(bill, is_credit=False)
    return replace(bill, lines=lines)


def call(bill: Bill, today: date) -> Json:
    """It is posted today, so that the posting period does not give a wrong date away."""
    kind = "CreditMemo" if bill.is_credit else "Invoice"
    values = {
        "vendorNumber": bill.vendor["number"],
        f"vendor{kind}Number": bill.number,
        "creditMemoDate" if bill.is_credit else "invoiceDate": str(bill.day),
        "postingDate": str(today),
        "currencyCode": bill.vendor["currencyCode"],
        **({} if bill.is_credit else {"dueDate": str(bill.due)}),
    }
    lines = bill.lines + bill.charges
    if bill.layout.has("tax-line"):
        lines.append(Line("Sales tax", 1, bill.total - bill.net, 0))
    rows = [
        {
            "lineType": "Account",
            "lineObjectNumber": "6100",
            "description": line.text,
            "quantity": line.quantity,
            "unitCost": str(line.price),
            **({"taxCode": TAX_CODES[line.rate]} if bill.layout.has("tax") else {}),
        }
        for line in lines
    ]
    return {
        "company": bill.company["displayName"],
        "tool": f"purchase{kind}s",
        "values": values,
        "children": {f"purchase{kind}Lines": rows},
    }
