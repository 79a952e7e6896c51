"""What a fictional bill says, and the layouts that it comes in."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from ..stub.replies import Json

GOODS = {
    "en": "Copy paper A4, 80 g|Toner TK-5240|Support, 2.5 h blocks|Cable, 10 m|Handbook|Cleaning",
    "de": "Kopierpapier A4, 80 g|Toner TK-5240|Wartung, 2,5 Std.|Kabel, 10 m|Fachbuch|Reinigung",
    "da": "Kopipapir A4, 80 g|Toner TK-5240|Support, 2,5 timer|Kabel, 10 m|Håndbog|Rengøring",
    "fr": "Papier A4, 80 g|Toner TK-5240|Assistance, 2,5 h|Câble, 10 m|Manuel|Nettoyage",
    "nl": "Kopieerpapier A4, 80 g|Toner TK-5240|Onderhoud, 2,5 uur|Kabel, 10 m|Boek|Schoonmaak",
}
CHARGES = {
    "en": ("Freight", "Discount"),
    "de": ("Versandkosten", "Rabatt"),
    "da": ("Fragt", "Rabat"),
    "fr": ("Frais de port", "Remise"),
    "nl": ("Verzendkosten", "Korting"),
}


@dataclass(frozen=True)
class Layout:
    name: str
    language: str
    currencies: str
    number: str
    day: str
    money: str  # How 1234.56 is written. ¤ is the currency's sign, and XXX its code.
    head: str
    totals: str
    traits: str

    def has(self, trait: str) -> bool:
        return trait in self.traits.split()


def _layouts(rows: str) -> list[Layout]:
    return [Layout(*map(str.strip, row.split("|"))) for row in rows.strip().splitlines()]


PDFS = _layouts("""
US, sales tax|en|USD|INV-{n}|{m:02}/{d:02}/{y}|¤1,234.56|beside|beside|tax
US, tax entered as a line|en|USD|{n}|{m}/{d}/{yy}|1,234.56|boxes|beside|tax-line charges
US, previous balance|en|USD|{y}-{n}|{mon} {d}, {y}|¤1,234.56|beside|first|balance slip
US, deposit|en|USD|A{n}|{month} {d}, {y}|¤1,234.56|under|beside|deposit by-column
US, whole amounts|en|USD|INV-{n}|{month} {d}, {y}|¤1,234|prose|beside|whole terms-only
US, typewriter|en|USD|{n}|{m:02}-{d:02}-{yy}|1234.56|under|under|tax charges cash mono signed
British, remittance slip|en|GBP|SI-{n}|{d:02}/{m:02}/{y}|¤1,234.56|boxes|boxes|slip charges
English, total first|en|USD EUR CAD|CS-{n}|{y}-{m:02}-{d:02}|XXX 1,234.56|beside|first|by-column
English, two pages|en|USD GBP|INV{n}|{d:02}-{mon}-{y}|1,234.56|under|boxes|long
German, cash discount|de|EUR|RE-{y}-{n}|{d:02}.{m:02}.{y}|1.234,56 ¤|beside|beside|tax cash signed
German, two rates|de|EUR|{n}|{d:02}.{m:02}.{yy}|1.234,56|under|under|tax two-rates
German, two pages|de|EUR|RE-{n}|{d}. {month} {y}|1.234,56 XXX|prose|beside|tax long charges
German, deposit|de|EUR|R{n}/{yy}|{d}.{m}.{y}|1234,56 ¤|boxes|boxes|tax deposit terms-only
Danish|da|EUR|{n}|{d:02}-{m:02}-{y}|XXX 1.234,56|beside|under|charges slip
Danish, whole amounts|da|EUR|F-{n}|{d}. {month} {y}|1.234,-|prose|beside|whole
French|fr|EUR|FA{y}-{n}|{d:02}/{m:02}/{y}|1 234,56 ¤|boxes|boxes|deposit charges by-column
French, Canada|fr|CAD|F-{n}|{d} {month} {y}|1 234,56 ¤|prose|beside|balance
Dutch|nl|EUR|{y}.{n}|{d}-{m}-{y}|¤ 1.234,56|under|beside|cash signed
""")
E_INVOICES = _layouts("""
UBL|en|USD GBP EUR CAD|INV-{n}||||ubl|charges
UBL, two rates and a deposit|de|EUR|RE-{n}||||ubl|tax two-rates deposit
CII|de|EUR|RE-{y}-{n}||||cii|tax charges
CII, no tax and a deposit|fr|EUR CAD|FA-{n}||||cii|deposit
""")


@dataclass(frozen=True)
class Company:
    record: Json
    vendors: list[Json]
    first_day: date


@dataclass(frozen=True)
class Line:
    text: str
    quantity: int
    price: Decimal
    rate: int

    @property
    def net(self) -> Decimal:
        return self.quantity * self.price


def percent(amount: Decimal, rate: int) -> Decimal:
    return (amount * rate / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass
class Bill:
    layout: Layout
    company: Json
    vendor: Json
    number: str
    day: date
    due: date
    is_credit: bool
    lines: list[Line]
    charges: list[Line]
    paid: Decimal = Decimal(0)
    balance: Decimal = Decimal(0)

    @property
    def taxes(self) -> list[tuple[int, Decimal, Decimal]]:
        """Each rate, with its base and its tax."""
        bases: dict[int, Decimal] = {}
        for line in self.lines + self.charges:
            bases[line.rate] = bases.get(line.rate, 0) + line.net
        return [(rate, base, percent(base, rate)) for rate, base in bases.items()]

    @property
    def net(self) -> Decimal:
        return net_of(self.lines + self.charges)

    @property
    def total(self) -> Decimal:
        return self.net + sum(tax for _, _, tax in self.taxes)

    @property
    def payable(self) -> Decimal:
        return self.total - self.paid + self.balance


def net_of(lines: list[Line]) -> Decimal:
    return sum((line.net for line in lines), Decimal(0))


def invent(random: Random, companies: list[Company], serial: int, today: date) -> Bill:
    layout = random.choice(E_INVOICES if random.random() < 0.25 else PDFS)
    has = layout.has
    company, vendor = random.choice(
        [
            (company, vendor)
            for company in companies
            for vendor in company.vendors
            if vendor["currencyCode"] in layout.currencies
            and vendor["taxLiable"] == has("tax")
            and (company.record["country"] == "US" or not has("tax-line"))
        ]
    )
    rate = {"US": 6, "DE": 19}[company.record["country"]] if has("tax") or has("tax-line") else 0
    goods, lines = GOODS[layout.language].split("|"), []
    fewest = 2 if has("two-rates") else 1
    for n in range(random.randint(32, 44) if has("long") else random.randint(fewest, 5)):
        cents = round(10 ** random.uniform(2.5, 4.3 if has("long") else 5.2))
        price = Decimal(cents // 500 * 5 + 25) if has("whole") else Decimal(cents).scaleb(-2)
        own_rate = 7 if has("two-rates") and n % 2 else rate
        lines.append(Line(random.choice(goods), random.choice([1, 1, 2, 3, 12]), price, own_rate))
    freight, discount = CHARGES[layout.language]
    charges = [
        Line(freight, 1, Decimal(random.randint(490, 8900)).scaleb(-2), rate),
        Line(discount, 1, -percent(net_of(lines), random.choice([3, 5, 10])), rate),
    ]
    charges = [it for it in charges if has("charges") and random.random() < 0.7]
    day = company.first_day + timedelta(random.randint(0, (today - company.first_day).days))
    due = day + timedelta(random.choice([14, 21, 30, 30, 45]))
    number = layout.number.format(n=serial, y=day.year, yy=day.year % 100)
    is_credit = random.random() < 0.12 and not any(map(has, ("deposit", "balance", "long")))
    bill = Bill(layout, company.record, vendor, number, day, due, is_credit, lines, charges)
    if has("deposit"):
        bill.paid = percent(bill.total, random.choice([20, 30, 50]))
    if has("balance"):
        bill.balance = percent(bill.total, random.randint(20, 180))
    return bill
