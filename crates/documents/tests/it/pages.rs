//! PDFs by position, and what a model must look at.

use std::io::Cursor;

use countersign_documents::Upload;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::samples::pdf;
use crate::{file, upload};

/// `/X` is a picture, and `/F` a form that is drawn 300 points to the right.
fn page(content: &str, more: &str) -> Upload {
    let font = "/Font<</A<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>";
    upload(
        "a.pdf",
        pdf(&[
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 595 842]>>",
            &format!(
                "<</Type/Page/Parent 2 0 R/Contents 4 0 R{more}/Resources<</XObject<</X 5 0 R/F 6 0 R>>{font}>>>>"
            ),
            &format!("|{content}"),
            "/Subtype/Image/Width 2/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8|ab",
            &format!(
                "/Subtype/Form/BBox[0 0 595 842]/Matrix[1 0 0 1 300 0]/Resources<<{font}>>|BT/A 10 Tf 0 700 Td(right)Tj ET"
            ),
        ]),
    )
}

fn lines(upload: &Upload) -> Vec<String> {
    let lines = upload.text.as_deref().unwrap().lines().filter(|line| !line.is_empty());
    lines.map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}

#[test]
fn a_value_stays_with_its_label() {
    for (name, expected) in [
        ("drawing_order.pdf", "Invoice no. 880123 Customer no. 55017"),
        ("form.pdf", "Invoice no. FJ-2041"),
        ("form.pdf", "Total due 1,480.00"),
        ("fakebold.pdf", "Paid 1,100.00"),
    ] {
        let lines = lines(&upload(name, file(name)));
        assert!(lines.contains(&expected.to_owned()), "{lines:?}");
    }
    assert_eq!(lines(&page("/F Do BT/A 10 Tf 100 700 Td(left)Tj ET", "")), ["left right"]);
    let undrawn = "/Annots[<</Subtype/Widget/FT/Tx/V(77.10)/Rect[200 695 300 712]>>]";
    assert_eq!(lines(&page("BT/A 10 Tf 100 700 Td(Total)Tj ET", undrawn)), ["Total 77.10"]);
    let turned = "BT/A 10 Tf 0 1 -1 0 120 300 Tm(b)Tj 0 1 -1 0 100 400 Tm(1,100)Tj 0 1 -1 0 100 300 Tm(a)Tj ET";
    for rotation in ["", "/Rotate 90"] {
        assert_eq!(lines(&page(turned, rotation)), ["a 1,100", "b"]);
    }
}

#[test]
fn an_empty_cell_keeps_its_column() {
    let text = upload("a.pdf", file("blank_cells.pdf")).text.unwrap();
    let [header, paid_in, paid_out] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
    assert_eq!(
        [paid_in.find("500.00"), paid_out.find("500.00")],
        [header.find("Paid in"), header.find("Paid out")]
    );
}

#[test]
fn cells_in_any_order_of_drawing_come_out_under_their_headings() {
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut cells = Vec::from_iter((0..40).filter(|at| *at < 5 || random.bool()));
        random.shuffle(&mut cells);
        // Narrow letters take more room as text than they do on the page.
        let draw = |at: &usize| {
            let (x, y, padding) =
                (40 + at % 5 * 90, 800 - at / 5 * 14, "i".repeat(random.usize(..24)));
            format!("BT/A 10 Tf {x} {y} Td(#{at:02}{padding})Tj ET\n")
        };
        let text = page(&String::from_iter(cells.iter().map(draw)), "").text.unwrap();
        let column =
            |at: usize| text.lines().find_map(|line| line.find(&format!("#{at:02}"))).unwrap();
        assert!(cells.iter().all(|at| column(*at) == column(at % 5)), "{text}");
    }
}

#[test]
fn a_page_that_is_mostly_a_picture_is_shown_and_keeps_its_text() {
    let footer = "BT/A 8 Tf 40 20 Td(Scanned with a phone app)Tj ET";
    let scan = page(&format!("q 595 0 0 800 0 42 cm/X Do Q {footer}"), "");
    assert_eq!((scan.is_picture, lines(&scan)), (true, vec!["Scanned with a phone app".into()]));
    assert_eq!(scan.notes, ["Pages that show more than their text, for a model that can see: 1."]);
    assert!(!page(&format!("q 100 0 0 60 40 760 cm/X Do Q {footer}"), "").is_picture);
}

#[test]
fn a_large_picture_is_scaled_for_models_on_white() {
    assert_eq!(upload("a.png", file("photo.png")).scaled, None);
    let mut png = Cursor::new(Vec::new());
    RgbaImage::from_pixel(8_000, 40, Rgba([0; 4])).write_to(&mut png, ImageFormat::Png).unwrap();
    let scaled = upload("a.png", png.into_inner()).scaled.unwrap();
    let scaled =
        image::load_from_memory_with_format(&scaled.0, ImageFormat::Jpeg).unwrap().into_rgb8();
    assert_eq!((scaled.dimensions(), scaled.get_pixel(5, 5).0), ((2_000, 10), [255; 3]));
}

#[test]
fn a_comment_comes_once_whether_or_not_it_is_drawn() {
    let total = "BT/A 10 Tf 100 500 Td(Total)Tj ET";
    let typed =
        |more| format!("/Annots[<</Subtype/FreeText/Contents(right)/Rect[0 0 595 842]{more}>>]");
    assert_eq!(lines(&page(total, &typed(""))), ["Total", "[A comment on this page: right]"]);
    assert_eq!(lines(&page(total, &typed("/AP<</N 6 0 R>>"))), ["right", "Total"]);
    assert_eq!(lines(&page(total, &typed("/F 2"))), ["Total"]);
    assert_eq!(page("", &typed("")).notes[1], "A comment on page 1: `right`.");
}
