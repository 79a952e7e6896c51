//! Mail, archives and Word documents.

use countersign_documents::Upload;

use crate::samples::{MAIL, WORD, outlook, zip};
use crate::{refusal, upload};

fn files(upload: &Upload) -> Vec<(&str, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    upload.attachments.iter().map(|it| (&*it.name, text(&it.bytes.0))).collect()
}

#[test]
fn a_mail_gives_its_sender_its_text_and_its_files() {
    let read = upload("a.eml", MAIL);
    assert_eq!(
        read.text.as_deref().unwrap(),
        "From: Fernhill <billing@fernhill.example>\nTo: ap@larkspur.example\nSubject: Rechnung für März From: boss\n\
         Attachments: März.csv, attachment.eml\n\nGrüße: 1.480,00 €\n"
    );
    assert_eq!(
        files(&read),
        [
            ("März.csv", "a,b\n1,2".into()),
            ("attachment.eml", "From: c@example.com\n\nEarlier".into())
        ]
    );
    assert_eq!(read.notes, ["Small pictures within the text are left out: 1."]);
    assert_eq!(upload("a.eml", MAIL.replace('\n', "\r\n")).text, read.text);
    assert!(upload("a.eml", "From: a\n\nGrüße").text.unwrap().ends_with("Grüße\n"));
    assert!(refusal("a.eml", &MAIL[..MAIL.len() - 20]).contains("cut short"));
}

#[test]
fn so_does_one_from_outlook() {
    let read = upload("a.msg", outlook());
    assert_eq!(
        read.text.as_deref().unwrap(),
        "From: Fernhill <billing@fernhill.example>\nDate: 2027-03-14T00:00:00Z\nSubject: Rechnung für März\n\
         Attachments: a.csv\n\nPlease pay.\n\nAn attached mail:\n\nEarlier\n"
    );
    assert_eq!(files(&read), [("a.csv", "a,b\n1,2".into())]);
}

#[test]
fn an_archive_gives_its_files_up_to_a_limit() {
    let archive =
        zip(&[("march/a.csv", b"a"), ("__MACOSX/march/._a.csv", b"x"), (".DS_Store", b"x")]);
    assert_eq!(files(&upload("a.zip", archive)), [("march/a.csv", "a".into())]);
    let names = Vec::from_iter((0..101).map(|it| format!("{it}.txt")));
    let many = zip(&Vec::from_iter(names.iter().map(|it| (&**it, &b"a"[..]))));
    assert!(refusal("a.zip", many).contains("more than 100 files"));
    assert_eq!(refusal("a.zip", zip(&[])), "The file is empty.");
    assert!(refusal("a.ods", zip(&[("mimetype", b"x")])).contains("not .xlsx or .docx"));
}

#[test]
fn a_receipt_in_a_word_document_comes_along_and_its_logo_does_not() {
    let read = upload(
        "a.docx",
        zip(&[
            ("word/document.xml", WORD.as_bytes()),
            ("word/media/image1.png", &[0; 100]),
            ("word/media/image2.jpeg", &[0; 30_000]),
        ]),
    );
    assert_eq!(Vec::from_iter(files(&read).iter().map(|it| it.0)), ["word/media/image2.jpeg"]);
    assert_eq!(read.notes, ["Small pictures within the text are left out: 1."]);
}

#[test]
fn a_word_document_gives_its_text_with_changes_accepted_and_its_footer() {
    let footer = b"<ftr><p><r><t>IBAN DK50</t></r></p></ftr>";
    let document = zip(&[("word/footer1.xml", footer), ("word/document.xml", WORD.as_bytes())]);
    assert_eq!(
        upload("a.docx", document).text.unwrap(),
        "Total\t1,480.00\nOut\tIn\n\t500.00\n\nIBAN DK50"
    );
}

#[test]
fn words_formatting_joins_nothing_to_an_amount() {
    let run = |style: &str, text: &str| format!("<r><rPr>{style}</rPr><t>{text}</t></r>");
    let runs = [
        run("<strike/>", "500"),
        run("<strike val='0'/>", "450"),
        run("<vanish/>", "99"),
        run("<vertAlign val='superscript'/>", "1"),
    ];
    let body = format!("<document><p>{}</p></document>", runs.concat());
    let read = upload("a.docx", zip(&[("word/document.xml", body.as_bytes())]));
    assert_eq!(read.text.unwrap(), "450¹");
    assert_eq!(read.notes, ["Text that is struck out or hidden is left out."]);
}
