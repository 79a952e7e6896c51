"""A fictional file of each format, with so many records."""

import io
import random
import struct
import zipfile
import zlib
from collections.abc import Callable
from email.message import EmailMessage
from math import isqrt

LINES_A_PAGE = 50


def camt(count: int) -> bytes:
    entries = "".join(
        f'<Ntry><Amt Ccy="EUR">{n}.25</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts>'
        f"<BookgDt><Dt>2027-03-14</Dt></BookgDt><AcctSvcrRef>B{n}</AcctSvcrRef><NtryDtls><TxDtls>"
        f"<RltdPties><Dbtr><Nm>Payer {n}</Nm></Dbtr></RltdPties>"
        f"<RmtInf><Ustrd>Invoice {n}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
        for n in range(count)
    )
    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">'
        f"<BkToCstmrStmt><Stmt><Id>1</Id>{entries}</Stmt></BkToCstmrStmt></Document>"
    ).encode()


def mt940(count: int) -> bytes:
    entries = "".join(
        f":61:270314C1,NTRFNONREF//B{n}\n:86:166?00GUTSCHRIFT?20SVWZ+Invoice {n}?32Payer {n}\n"
        for n in range(count)
    )
    return f":20:1\n:25:1\n:28C:1\n:60F:C270313EUR0,\n{entries}:62F:C270314EUR{count},\n".encode()


def ofx(count: int) -> bytes:
    entries = "".join(
        f"<STMTTRN>\n<DTPOSTED>20270314\n<TRNAMT>{n}.25\n<FITID>B{n}\n<NAME>Payer {n}\n</STMTTRN>\n"
        for n in range(count)
    )
    return f"<OFX><STMTRS><CURDEF>EUR\n{entries}</STMTRS></OFX>".encode()


def bai2(count: int) -> bytes:
    entries = "".join(f"16,165,100,Z,B{n},INV-{n},Payer {n}\n" for n in range(count))
    head = "01,1,2,270315,0600,1,,,2/\n02,2,1,1,270314,,USD,2/\n03,1,,/\n"
    return f"{head}{entries}49,{count * 100},1/\n98,0,1,1/\n99,0,1,1/\n".encode()


def marked(count: int) -> bytes:
    rows = "".join(f"14.03.2027;Payer {n};{n},25;{'SH'[n % 2]}\n" for n in range(count))
    return f"Buchungstag;Name;Umsatz;S/H\n{rows}".encode()


def ubl(count: int) -> bytes:
    lines = "".join(
        f"<InvoiceLine><ID>{n}</ID><InvoicedQuantity>1</InvoicedQuantity>"
        f"<LineExtensionAmount>1.00</LineExtensionAmount><Item><Name>Desk {n}</Name></Item>"
        "<Price><PriceAmount>1.00</PriceAmount></Price></InvoiceLine>\n"
        for n in range(count)
    )
    return (
        '<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>1</ID>'
        "<IssueDate>2027-03-14</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>"
        f"<LegalMonetaryTotal><PayableAmount>{count}</PayableAmount></LegalMonetaryTotal>"
        f"{lines}</Invoice>"
    ).encode()


def pdf(count: int) -> bytes:
    pages = range(count // LINES_A_PAGE)
    kids = " ".join(f"{3 + 2 * page} 0 R" for page in pages)
    font = "/Font<</A<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
    ]
    for page in pages:
        text = "".join(
            f"BT/A 9 Tf 40 {800 - 15 * n} Td(Oak desk, model {page}-{n})Tj 400 0 Td({n}.25)Tj ET\n"
            for n in range(LINES_A_PAGE)
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R/Contents {4 + 2 * page} 0 R/Resources<<{font}>>>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    file, offsets = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return f"{file}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode()


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def word(count: int) -> bytes:
    body = "".join(f"<p><r><t>Oak desk, model {n}</t></r></p>" for n in range(count))
    return zipped({"word/document.xml": f"<document><body>{body}</body></document>".encode()})


def invoices(count: int) -> bytes:
    return zipped({f"{n}.xml": ubl(10 + n) for n in range(count // 100)})


def mail(count: int) -> bytes:
    message = EmailMessage()
    message["From"] = "billing@fernhill.example"
    message.set_content("<p>Here is <b>our invoice</b>.</p>" * (count // 10), subtype="html")
    message.add_attachment(pdf(count), "application", "pdf", filename="invoice.pdf")
    return message.as_bytes()


def picture(count: int) -> bytes:
    """Grey noise, with 4,000 pixels for each record."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    side, noise = isqrt(count * 4000), random.Random(count)
    rows = b"".join(b"\0" + noise.randbytes(side) for _ in range(side))
    head = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    parts = (head, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


# Each with its name's ending, and what the reply to its upload holds.
FORMATS: dict[str, tuple[Callable[[int], bytes], str, str]] = {
    "CAMT.053": (camt, "xml", "_balances"),
    "MT940": (mt940, "sta", "entries lead"),
    "OFX": (ofx, "ofx", "_balances"),
    "BAI2": (bai2, "bai", "_balances"),
    "A bank's CSV with debit marks": (marked, "csv", "already signed"),
    "UBL invoice": (ubl, "xml", "_lines"),
    "PDF, 50 lines a page": (pdf, "pdf", '"notes":[]'),
    "Word": (word, "docx", '"notes":[]'),
    "Mail with that PDF": (mail, "eml", '["invoice.pdf"]'),
    "ZIP of 3 and 30 invoices": (invoices, "zip", "2_lines"),
    "PNG of 1.2 and 12 million pixels": (picture, "png", '"notes":[]'),
}
