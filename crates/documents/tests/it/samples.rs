//! A fictional file of each format that is parsed here.

pub const CAMT: &str = r#"<?xml version="1.0"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>
<Id>3</Id><Acct><Id><IBAN>DE89370400440532013000</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>PRCD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">1000.00</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">1300.50</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>
<Ntry><Amt Ccy="EUR">1200.50</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><DtTm>2027-03-14T00:10:00+02:00</DtTm></BookgDt><AcctSvcrRef>B1</AcctSvcrRef><NtryDtls><TxDtls>
<RltdPties><Dbtr><Pty><Nm>Müller &amp; Söhne</Nm></Pty></Dbtr><DbtrAcct><Id><IBAN>DE02120300000000202051</IBAN></Id></DbtrAcct>
<Cdtr><Pty><Nm>Ourselves</Nm></Pty></Cdtr></RltdPties>
<RmtInf><Ustrd>Invoice 7</Ustrd><Strd><CdtrRefInf><Ref>RF18539007547034</Ref></CdtrRefInf></Strd></RmtInf>
</TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">900.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><Dt>2027-03-14</Dt></BookgDt><AcctSvcrRef>B2</AcctSvcrRef><NtryDtls>
<TxDtls><Amt Ccy="EUR">400.00</Amt><RltdPties><Cdtr><Pty><Nm>Alder</Nm></Pty></Cdtr></RltdPties></TxDtls>
<TxDtls><AmtDtls><TxAmt><Amt Ccy="EUR">500.00</Amt></TxAmt></AmtDtls><RltdPties><Cdtr><Nm>Birch</Nm></Cdtr></RltdPties></TxDtls>
</NtryDtls><AddtlNtryInf>Payment run</AddtlNtryInf></Ntry>
<Ntry><Amt Ccy="EUR">77.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>PDNG</Cd></Sts></Ntry>
</Stmt></BkToCstmrStmt></Document>
"#;

pub const MT940: &str = "{1:F01BANKDEFFAXXX0000000000}{2:I940BANKDEFFXXXXN}{4:
:20:STARTUMS
:25:DE89370400440532013000
:28C:3/1
:60F:C270313EUR1000,00
:61:2703130314CR1200,50NTRFNONREF//B1
:86:166?00GUTSCHRIFT?20EREF+E2E-1?21SVWZ+Rechnung 2027-0007 vom?22 1. Mä
rz?31DE02120300000000202051?32Müller & Söhne
:61:270314D900,NTRFNONREF//B2
:86:/CNTP/NL70ABNA0987654321/ABNANL2A/Alder Lettings///REMI/USTD//Re
nt 03/2027/
:62F:C270314EUR1300,50
:86:Thank you for banking with us
-}
";

pub const OFX: &str = "OFXHEADER:100
DATA:OFXSGML

<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS>
<CURDEF>EUR
<BANKACCTFROM>
<ACCTID>532013000
</BANKACCTFROM><BANKTRANLIST>
<STMTTRN>
<DTPOSTED>20270314233000.000[-8:PST]
<TRNAMT>+1200,50
<FITID>B1
<NAME>Müller & Söhne
</STMTTRN>
<STMTTRN>
<DTPOSTED>20270314
<TRNAMT>-900.00
<FITID>B2
<CHECKNUM>319
<NAME><![CDATA[Alder]]></NAME>
</STMTTRN>
</BANKTRANLIST><LEDGERBAL>
<BALAMT>1300.50
<DTASOF>20270314
</LEDGERBAL></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>
";

pub const BAI2: &str = "01,121000248,LARKSPUR,270315,0600,1,,,2/
02,LARKSPUR,121000248,1,270314,,EUR,2/
03,532013000,,010,100000,,,015,130050,,/
16,165,120050,S,100000,20050,0,B1,INV-7,Müller,
88,invoice 7
16,475,90000,V,270315,,B2,319,Rent
49,440100,5/
98,440100,1,7/
99,440100,1,9/
";

/// 250 screws at 12.00 for each 100, less 5.00; a desk; freight of 20.00; and 25% tax.
pub const UBL: &str = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>FJ-2041</ID><IssueDate>2027-03-14</IssueDate><DueDate>2027-04-13</DueDate><InvoiceTypeCode>380</InvoiceTypeCode>
<DocumentCurrencyCode>EUR</DocumentCurrencyCode><OrderReference><ID>PO-9</ID></OrderReference>
<AdditionalDocumentReference><ID>1</ID><Attachment><EmbeddedDocumentBinaryObject filename="hours.txt">aG91
cnM=</EmbeddedDocumentBinaryObject></Attachment></AdditionalDocumentReference>
<AccountingSupplierParty><Party><PartyTaxScheme><CompanyID>DK12345678</CompanyID></PartyTaxScheme>
<PartyLegalEntity><RegistrationName>Fernhill Joinery</RegistrationName></PartyLegalEntity></Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Larkspur</Name></PartyName></Party></AccountingCustomerParty>
<PaymentMeans><PayeeFinancialAccount><ID>DK5000400440116243</ID></PayeeFinancialAccount></PaymentMeans>
<AllowanceCharge><ChargeIndicator>true</ChargeIndicator><AllowanceChargeReason>Freight</AllowanceChargeReason><Amount>20.00</Amount></AllowanceCharge>
<TaxTotal><TaxAmount currencyID="DKK">2207.00</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">296.00</TaxAmount></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>1184.00</TaxExclusiveAmount><TaxInclusiveAmount>1480.00</TaxInclusiveAmount>
<PrepaidAmount>480.00</PrepaidAmount><PayableAmount>1000.00</PayableAmount></LegalMonetaryTotal>
<InvoiceLine><ID>1</ID><InvoicedQuantity unitCode="H87">250</InvoicedQuantity><LineExtensionAmount>25.00</LineExtensionAmount>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>5.00</Amount></AllowanceCharge><Item><Name>Screw</Name></Item>
<Price><PriceAmount>12.00</PriceAmount><BaseQuantity>100</BaseQuantity>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>3.00</Amount></AllowanceCharge></Price></InvoiceLine>
<InvoiceLine><ID>2</ID><InvoicedQuantity unitCode="H87">1</InvoicedQuantity><LineExtensionAmount>1139.00</LineExtensionAmount>
<Item><Name>Desk</Name></Item><Price><PriceAmount>1139.00</PriceAmount></Price></InvoiceLine>
</Invoice>"#;

/// The same invoice.
pub const CII: &str = r#"<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>FJ-2041</ID><TypeCode>380</TypeCode><IssueDateTime><DateTimeString format="102">20270314</DateTimeString></IssueDateTime></ExchangedDocument>
<SupplyChainTradeTransaction>
<IncludedSupplyChainTradeLineItem><AssociatedDocumentLineDocument><LineID>1</LineID></AssociatedDocumentLineDocument>
<SpecifiedTradeProduct><Name>Screw</Name></SpecifiedTradeProduct>
<SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>12.00</ChargeAmount><BasisQuantity>100</BasisQuantity></NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
<SpecifiedLineTradeDelivery><BilledQuantity unitCode="H87">250</BilledQuantity></SpecifiedLineTradeDelivery>
<SpecifiedLineTradeSettlement><SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>false</Indicator></ChargeIndicator><ActualAmount>5.00</ActualAmount></SpecifiedTradeAllowanceCharge>
<SpecifiedTradeSettlementLineMonetarySummation><LineTotalAmount>25.00</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
</IncludedSupplyChainTradeLineItem>
<IncludedSupplyChainTradeLineItem><AssociatedDocumentLineDocument><LineID>2</LineID></AssociatedDocumentLineDocument>
<SpecifiedTradeProduct><Name>Desk</Name></SpecifiedTradeProduct>
<SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>1139.00</ChargeAmount></NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
<SpecifiedLineTradeDelivery><BilledQuantity unitCode="H87">1</BilledQuantity></SpecifiedLineTradeDelivery>
<SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation><LineTotalAmount>1139.00</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
</IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Fernhill Joinery</Name>
<SpecifiedTaxRegistration><ID schemeID="FC">201/113/40209</ID></SpecifiedTaxRegistration><SpecifiedTaxRegistration><ID schemeID="VA">DK12345678</ID></SpecifiedTaxRegistration></SellerTradeParty>
<BuyerTradeParty><Name>Larkspur</Name></BuyerTradeParty><BuyerOrderReferencedDocument><IssuerAssignedID>PO-9</IssuerAssignedID></BuyerOrderReferencedDocument>
<AdditionalReferencedDocument><AttachmentBinaryObject filename="hours.txt">aG91cnM=</AttachmentBinaryObject></AdditionalReferencedDocument></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
<SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount><IBANID>DK5000400440116243</IBANID></PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>
<SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>true</Indicator></ChargeIndicator><ActualAmount>20.00</ActualAmount><Reason>Freight</Reason></SpecifiedTradeAllowanceCharge>
<SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString format="102">20270413</DateTimeString></DueDateDateTime></SpecifiedTradePaymentTerms>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>1184.00</TaxBasisTotalAmount>
<TaxTotalAmount currencyID="EUR">296.00</TaxTotalAmount><TaxTotalAmount currencyID="DKK">2207.00</TaxTotalAmount>
<GrandTotalAmount>1480.00</GrandTotalAmount><TotalPrepaidAmount>480.00</TotalPrepaidAmount><DuePayableAmount>1000.00</DuePayableAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
</SupplyChainTradeTransaction></CrossIndustryInvoice>"#;

pub const MAIL: &str = "From: Fernhill <billing@fernhill.example>
To: ap@larkspur.example
Subject: Rechnung =?utf-8?q?f=C3=BCr_M=C3=A4rz=0AFrom:_boss?=
Content-Type: multipart/mixed; boundary=a

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain

See the HTML.
--b
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<style>p {}</style><p>Gr=FC=DFe: 1.480,00 &euro;</p>
--b--
--a
Content-Type: image/png; name=logo.png

PNG
--a
Content-Type: text/csv
Content-Disposition: attachment; filename*=utf-8''M%C3%A4rz.csv
Content-Transfer-Encoding: base64

YSxiCjEsMg==
--a
Content-Type: message/rfc822

From: c@example.com

Earlier
--a--
";

pub const WORD: &str = r#"<document xmlns:w="w"><body>
<p><pPr><tabs><tab/></tabs></pPr><r><t>Total</t><tab/></r><del><r><delText>900</delText></r></del><ins><r><t>1,4</t></r></ins><r><t>80.00</t></r></p>
<tbl><tr><tc><p><r><t>Out</t></r></p></tc><tc><p><r><t>In</t></r></p></tc></tr>
<tr><tc><p/></tc><tc><p><r><t>500.00</t></r></p></tc></tr></tbl>
</body></document>"#;

/// `objects` are numbered from 1, and a stream follows its dictionary after a `|`.
pub fn pdf(objects: &[impl AsRef<[u8]>]) -> Vec<u8> {
    use std::io::Write;
    let mut file = b"%PDF-1.4\n".to_vec();
    let mut offsets = String::new();
    for (object, number) in objects.iter().zip(1..) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        let object = String::from_utf8_lossy(object.as_ref());
        let object = object.split_once('|').map_or(object.to_string(), |(keys, data)| {
            format!("<<{keys}/Length {}>>\nstream\n{data}\nendstream", data.len())
        });
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let (size, start) = (objects.len() + 1, file.len());
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF");
    writeln!(file, "xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}").unwrap();
    file
}

pub fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    use std::io::{Cursor, Write};
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in parts {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(part).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// As Outlook saves a mail with a file and another mail in it.
pub fn outlook() -> Vec<u8> {
    use std::io::{Cursor, Write};
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    // 14 March 2027 at midnight, in ten-millionths of a second since 1601.
    let sent =
        [&[0; 32][..], &[0x40, 0, 0x39, 0, 0, 0, 0, 0], &134_494_560_000_000_000_i64.to_le_bytes()]
            .concat();
    let inner = "/__attach_version1.0_#00000001/__substg1.0_3701000D";
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (folder, name, bytes) in [
        ("", "__properties_version1.0", sent),
        ("", "__substg1.0_0C1A001F", wide("Fernhill")),
        ("", "__substg1.0_5D01001F", wide("billing@fernhill.example")),
        ("", "__substg1.0_0037001F", wide("Rechnung für März")),
        ("", "__substg1.0_1000001E", b"Please pay.\r\n\0".to_vec()),
        ("/__attach_version1.0_#00000000", "__substg1.0_3707001F", wide("a.csv")),
        ("/__attach_version1.0_#00000000", "__substg1.0_37010102", b"a,b\n1,2".to_vec()),
        (inner, "__properties_version1.0", Vec::new()),
        (inner, "__substg1.0_10130102", b"<p>Earlier</p>".to_vec()),
    ] {
        file.create_storage_all(format!("{folder}/")).unwrap();
        file.create_stream(format!("{folder}/{name}")).unwrap().write_all(&bytes).unwrap();
    }
    file.into_inner().into_inner()
}
