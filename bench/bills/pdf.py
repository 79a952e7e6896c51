"""A fictional bill as a PDF with a text layer."""

import re
import zlib
from datetime import date, timedelta
from decimal import Decimal

from .bills import Bill, net_of, percent

KEYS = (
    "invoice|credit|number|date|due|customer|item|quantity|price|amount|net|tax|total|paid|balance"
    "|payable|carried|terms|cash|slip|untaxed|prose"
)
WORDS = {
    "en": "Invoice|Credit Note|{} No.|Date|Due Date|Account No.|Description|Qty|Unit Price|Amount"
    "|Subtotal|Sales Tax|Total|Deposit received|Previous balance|Amount Due|Carried forward"
    "|Terms: Net {}|Pay {1} if paid by {0} (2% discount)|Please return this slip with your payment"
    "|No tax is charged.|{} {} of {}",
    "de": "Rechnung|Gutschrift|{} Nr.|Datum|Fällig am|Kunden-Nr.|Bezeichnung|Menge|Einzelpreis"
    "|Betrag|Nettobetrag|MwSt.|Gesamtbetrag|Abzgl. Anzahlung|Alter Saldo|Zahlbetrag|Übertrag"
    "|Zahlbar innerhalb von {} Tagen ohne Abzug|Bei Zahlung bis {} 2 % Skonto: {}|Zahlschein"
    "|Steuerfreie Lieferung.|{} Nr. {} vom {}",
    "da": "Faktura|Kreditnota|{}nr.|Dato|Forfaldsdato|Kundenr.|Beskrivelse|Antal|Enhedspris|Beløb"
    "|I alt ekskl. moms|Moms|I alt|Forudbetalt|Tidligere saldo|At betale|Transport"
    "|Betalingsbetingelser: netto {} dage|Ved betaling senest {} 2 % kontantrabat: {}"
    "|Indbetalingskort|Momsfrit salg.|{} {} af {}",
    "fr": "Facture|Avoir|{} n°|Date|Échéance|Code client|Désignation|Qté|P.U. HT|Montant HT"
    "|Total HT|TVA|Total TTC|Acompte versé|Solde précédent|Net à payer|Report|Paiement à {} jours"
    "|Escompte de 2 % avant le {} : {}|Coupon de paiement|Exonération de taxe.|{} n° {} du {}",
    "nl": "Factuur|Creditnota|{}nummer|Datum|Vervaldatum|Debiteurnr.|Omschrijving|Aantal|Prijs"
    "|Bedrag|Totaal excl. btw|Btw|Totaal|Aanbetaling|Vorig saldo|Te betalen|Transport"
    "|Betaling binnen {} dagen|Bij betaling vóór {} 2% betalingskorting: {}|Betaalstrook"
    "|Btw 0%.|{} {} van {}",
}
MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "da": "januar februar marts april maj juni juli august september oktober november december",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
}
SIGNS = {"USD": "$", "CAD": "$", "EUR": "€", "GBP": "£"}
LINES_A_PAGE = 28

Pairs = list[tuple[str, str]]


class Sheet:
    """A bill's pages, each a list of marks. `y` runs down the last one."""

    def __init__(self, bill: Bill) -> None:
        self.bill, self.layout, self.y = bill, bill.layout, 790
        self.pages: list[list[tuple[float, str]]] = [[]]

    def money(self, amount: Decimal, is_bare: bool = False) -> str:
        before, group, mark, after = re.split(r"1(\D?)234(?:(\D)56)?", self.layout.money)
        digits = f"{abs(amount):,.{2 if mark else 0}f}".translate({44: group, 46: mark})
        text, code = (
            digits if is_bare else before + digits + after,
            self.bill.vendor["currencyCode"],
        )
        text = text.replace("¤", SIGNS[code]).replace("XXX", code)
        if amount and (amount < 0) != (self.bill.is_credit and self.layout.has("signed")):
            return f"({text})" if code == "USD" else f"-{text}"
        return text

    def day(self, day: date) -> str:
        month = MONTHS[self.layout.language].split()[day.month - 1]
        parts = {"d": day.day, "m": day.month, "y": day.year, "yy": day.year % 100}
        return self.layout.day.format(month=month, mon=month[:3], **parts)

    def row(self, *cells: tuple[int, str], size: int = 9, gap: int = 14) -> None:
        """A cell with a negative place ends there."""
        for x, text in cells:
            widths = (
                0.6 if self.layout.has("mono") else 0.278 if c in " .,iljt" else 0.556 for c in text
            )
            left = x if x > 0 else -x - size * sum(widths)
            mark = f"BT/A {size} Tf {left:.1f} {self.y} Td<{text.encode('cp1252').hex()}>Tj ET"
            self.pages[-1].append((abs(x), mark))
        self.y -= gap

    def block(self, style: str, pairs: Pairs) -> None:
        if style in ("under", "boxes"):
            width = 500 // len(pairs)
            places = range(50, 550, width)[: len(pairs)]
            if style == "boxes":
                self.pages[-1] += [(0, f"{x - 4} {self.y - 20} {width} 32 re S") for x in places]
            for texts in zip(*pairs, strict=True):
                self.row(*zip(places, texts, strict=True), size=8)
        else:
            for label, value in pairs:
                self.row((330, f"{label}:"), (-545, value))
        self.y -= 14

    def file(self) -> bytes:
        font = "Courier" if self.layout.has("mono") else "Helvetica"
        fonts = f"/Font<</A<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>>>"
        kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(self.pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(self.pages)}/MediaBox[0 0 595 842]>>",
        ]
        for marks in self.pages:
            # Some programs draw a column at a time, so that a label and its value lie far apart.
            drawn = sorted(marks) if self.layout.has("by-column") else marks
            data = zlib.compress("\n".join(mark for _, mark in drawn).encode()).decode("latin-1")
            objects += [
                f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R/Resources<<{fonts}>>>>",
                f"<</Length {len(data)}/Filter/FlateDecode>>\nstream\n{data}\nendstream",
            ]
        file, offsets, size = "%PDF-1.4\n", "", len(objects) + 1
        for number, body in enumerate(objects, 1):
            offsets += f"{len(file):010} 00000 n \n"
            file += f"{number} 0 obj\n{body}\nendobj\n"
        trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF"
        return f"{file}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode("latin-1")


def pdf(bill: Bill) -> bytes:
    sheet, layout, vendor = Sheet(bill), bill.layout, bill.vendor
    money, row = sheet.money, sheet.row
    word = dict(zip(KEYS.split("|"), WORDS[layout.language].split("|"), strict=True))
    title = word["credit" if bill.is_credit else "invoice"]
    number, customer = (word["number"].format(title), bill.number), (word["customer"], "70412")
    has_due = not bill.is_credit and not layout.has("terms-only")
    due = [(word["due"], sheet.day(bill.due))] if has_due else []
    totals = [(it.text, money(it.net)) for it in bill.charges]
    if bill.total != bill.net or layout.language != "en":
        totals.append((word["net"], money(bill.net)))
    totals += [(f"{word['tax']} {rate}%", money(tax)) for rate, _, tax in bill.taxes if rate]
    is_named = "¤" in layout.money or "XXX" in layout.money or vendor["currencyCode"] == "USD"
    currency = "" if is_named else f" {vendor['currencyCode']}"
    totals.append((word["total"] + currency, money(bill.total)))
    if rest := bill.balance - bill.paid:
        totals.append((word["paid" if bill.paid else "balance"], money(rest)))
        totals.append((word["payable"], money(bill.payable)))

    row((50, vendor["displayName"]), (-545, "" if layout.head == "prose" else title), size=15)
    for party in (vendor, bill.company):
        if party is not vendor:
            row((50, party["displayName"]))
        row((50, party["addressLine1"]))
        row((50, f"{party['postalCode']} {party['city']} {party['country']}".strip()), gap=30)
    if layout.head == "prose":
        row((50, word["prose"].format(title, bill.number, sheet.day(bill.day))), size=12, gap=20)
        sheet.block("beside", [customer, *due])
    else:
        sheet.block(layout.head, [number, (word["date"], sheet.day(bill.day)), customer, *due])
    if layout.totals == "first":
        sheet.block("boxes", totals)
    for start in range(0, len(bill.lines), LINES_A_PAGE):
        if start:
            carried = (330, word["carried"]), (-545, money(net_of(bill.lines[:start])))
            row(*carried)
            sheet.pages.append([])
            sheet.y = 790
            row((50, " ".join(number)), (-545, "2 / 2"), gap=28)
            row(*carried)
        places = (50, -330, -440, -545)
        row(*zip(places, (word[it] for it in ("item", "quantity", "price", "amount")), strict=True))
        sheet.pages[-1].append((0, f"50 {sheet.y + 10} m 545 {sheet.y + 10} l S"))
        for line in bill.lines[start : start + LINES_A_PAGE]:
            text = f"{line.text} ({line.rate}%)" if layout.has("two-rates") else line.text
            cells = text, str(line.quantity), money(line.price, True), money(line.net, True)
            row(*zip(places, cells, strict=True))
    sheet.y -= 14
    if layout.totals != "first":
        sheet.block(layout.totals, totals)
    if bill.total == bill.net and layout.language != "en":
        row((50, word["untaxed"]))
    if not bill.is_credit:
        row((50, word["terms"].format((bill.due - bill.day).days)))
        if layout.has("cash"):
            early = sheet.day(bill.day + timedelta(10)), money(percent(bill.total, 98))
            row((50, word["cash"].format(*early)))
        if layout.has("slip"):
            sheet.y = 170
            row((50, "- " * 20 + word["slip"] + " -" * 20), gap=28)
            sheet.block("boxes", [customer, number, *due, (word["payable"], money(bill.payable))])
    sheet.y = 40
    row((50, f"{vendor['phoneNumber']}  {vendor['email']}"), (-545, "Fictional sample"), size=7)
    return sheet.file()
