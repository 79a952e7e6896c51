//! What is drawn on one page, and where.

#![expect(clippy::float_arithmetic, reason = "geometry")]

use compact_str::ToCompactString;
use hayro_interpret::font::{Glyph as Drawn, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict, Name, String as Text};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RectExt, SoftMask, TransformExt, interpret_page,
};

use super::layout::Glyph;
use super::{decoded, dictionaries};

/// In a glyph's own units.
const EM: f64 = 1000.0;
/// With more visible characters than this, a picture behind them is a letterhead.
const MOST_ON_A_PICTURE: usize = 1_000;
const LEAST_PICTURE_SHARE: f64 = 0.4;
/// With more shapes than this for each character, words have been turned into outlines.
const MOST_CURVES_A_CHARACTER: usize = 100;
const FIELD_SIZE: f64 = 9.0;
pub(super) const HIDDEN: u32 = 1 << 1 | 1 << 5;

#[derive(Default)]
pub(super) struct Sheet {
    paper: Rect,
    pub glyphs: Vec<Glyph>,
    /// A scan's recognised text is not.
    visible: usize,
    /// Their fonts do not say which characters they are.
    unknown: usize,
    curves: usize,
    pictured: f64,
}

impl Sheet {
    pub fn of<'a>(page: &'a Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let paper = Rect::new(0.0, 0.0, width.into(), height.into());
        let upright = page.initial_transform(true).to_kurbo();
        let mut context =
            Context::new(upright, paper, cache, page.xref(), InterpreterSettings::default());
        let mut sheet = Self { paper, ..Self::default() };
        interpret_page(page, &mut context, &mut sheet);
        for widget in dictionaries(page.raw(), "Annots") {
            sheet.add_field(&widget, upright);
        }
        sheet
    }

    pub fn is_picture(&self) -> bool {
        let is_covered = self.pictured >= self.paper.area() * LEAST_PICTURE_SHARE;
        is_covered && self.visible < MOST_ON_A_PICTURE
            || self.glyphs.is_empty() && self.pictured > 0.0
            || self.curves > (self.visible + 1) * MOST_CURVES_A_CHARACTER
            || self.unknown * 20 > self.glyphs.len()
    }

    /// A program that fills in a form may leave it to the viewer to draw the values.
    fn add_field(&mut self, widget: &Dict<'_>, upright: Affine) -> Option<()> {
        let is_field = &*widget.get::<Name<'_>>("Subtype")? == b"Widget";
        (is_field && widget.get::<u32>("F").unwrap_or_default() & HIDDEN == 0).then_some(())?;
        let value =
            widget.get::<Text<'_>>("V").or_else(|| widget.get::<Dict<'_>>("Parent")?.get("V"))?;
        let frame = upright.transform_rect_bbox(widget.get::<object::Rect>("Rect")?.to_kurbo());
        let is_drawn =
            |it: &Glyph| frame.contains(it.origin) && it.text.contains(char::is_alphanumeric);
        (!self.glyphs.iter().any(is_drawn)).then_some(())?;
        let top = frame.center().y.min(frame.y0 + FIELD_SIZE);
        for (line, text) in
            decoded(&value).split(['\r', '\n']).filter(|it| !it.is_empty()).enumerate()
        {
            let origin = Point::new(frame.x0 + 2.0, top + FIELD_SIZE * (line as f64 + 1.0 / 3.0));
            let width = frame.width().min(text.len() as f64 * FIELD_SIZE / 2.0);
            self.glyphs.push(Glyph {
                text: text.into(),
                origin,
                width,
                size: FIELD_SIZE,
                turns: 0,
            });
        }
        Some(())
    }
}

impl<'a> Device<'a> for Sheet {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        for glyph in run.glyphs() {
            let placed = props.transform * glyph.transform();
            let [a, b, c, d, x, y] = placed.as_coeffs();
            let (origin, along) = (Point::new(x, y), Vec2::new(a, b));
            let size = (a * d - b * c).abs() / along.length() * EM;
            if !self.paper.inflate(size, size).contains(origin) || !size.is_normal() {
                continue;
            }
            let advance = match &**glyph {
                Drawn::Outline(outline) => outline.advance_width(),
                Drawn::Type3(drawn) => drawn.advance_width(),
            };
            let text = match glyph.as_unicode() {
                Some(BfString::Char(character)) => character.to_compact_string(),
                Some(BfString::String(text)) => text.into(),
                None => {
                    self.unknown += 1;
                    "\u{fffd}".into()
                }
            };
            self.visible += usize::from(!matches!(mode, DrawMode::Invisible));
            let width = advance.map_or(EM / 2.0, f64::from) * along.length();
            let turns = ((along.atan2().to_degrees() / 90.0).round() as i8).rem_euclid(4);
            self.glyphs.push(Glyph { text, origin, width, size, turns });
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.pictured += props.transform.transform_rect_bbox(pixels).intersect(self.paper).area();
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.curves += path.elements().len();
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn pop_clip(&mut self) {}

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn pop_transparency_group(&mut self) {}
}
