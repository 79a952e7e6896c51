//! The embedded font, and the system's fonts for the scripts that it lacks.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use fontdb::{Database, FaceInfo, ID, Stretch, Style, Weight};
use rustybuzz::{Face, ttf_parser};

/// One face, as the shaper and the PDF writer each want it.
pub(super) struct Font {
    pub face: Face<'static>,
    pub embedded: krilla::text::Font,
}

impl Font {
    fn new(data: &'static [u8], index: u32) -> Option<Self> {
        let embedded = krilla::text::Font::new(data.into(), index)?;
        Some(Self { face: Face::from_slice(data, index)?, embedded })
    }

    pub fn has(&self, character: char) -> bool {
        self.face.glyph_index(character).is_some_and(|glyph| glyph.0 != 0)
    }

    /// Inter, which has Latin, Greek and Cyrillic.
    #[expect(clippy::expect_used, reason = "the files are fixed, and every PDF test loads them")]
    pub fn built_in(is_bold: bool) -> &'static Self {
        static FONTS: LazyLock<[Font; 2]> = LazyLock::new(|| {
            let regular = include_bytes!("../../../fonts/Inter-Regular.otf").as_slice();
            let bold = include_bytes!("../../../fonts/Inter-SemiBold.otf").as_slice();
            [regular, bold].map(|data| Font::new(data, 0).expect("a valid font"))
        });
        &FONTS[usize::from(is_bold)]
    }

    /// The first call looks through the system's fonts. One that is used stays in memory.
    pub fn installed(character: char) -> Option<&'static Self> {
        static SYSTEM: LazyLock<System> = LazyLock::new(System::scan);
        let (id, font) = &SYSTEM.faces[*SYSTEM.coverage.get(&character)?];
        let load = |data: &[u8], index| Self::new(data.to_vec().leak(), index);
        font.get_or_init(|| SYSTEM.database.with_face_data(*id, load)?)
            .as_ref()
            .filter(|it| it.has(character))
    }
}

struct System {
    database: Database,
    faces: Vec<(ID, OnceLock<Option<Font>>)>,
    /// The best of `faces` for each character.
    coverage: HashMap<char, usize>,
}

impl System {
    fn scan() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<&FaceInfo> =
            database.faces().filter(|it| it.style == Style::Normal).collect();
        // The closest in look to the built-in font come first.
        faces.sort_by_key(|face| {
            let name = &face.post_script_name;
            let is_plain = face.stretch == Stretch::Normal && !face.monospaced;
            let weight = face.weight.0.abs_diff(Weight::NORMAL.0);
            (weight, !is_plain, !name.starts_with("NotoSans"), !name.contains("Sans"), name)
        });
        let mut coverage = HashMap::new();
        for (place, face) in faces.iter().enumerate() {
            database.with_face_data(face.id, |data, index| {
                each_character(data, index, |character| {
                    coverage.entry(character).or_insert(place);
                })
            });
        }
        let faces = faces.iter().map(|face| (face.id, OnceLock::new())).collect();
        Self { database, faces, coverage }
    }
}

/// Nothing for a font of bitmaps, or one whose licence forbids embedding.
fn each_character(data: &[u8], index: u32, mut visit: impl FnMut(char)) -> Option<()> {
    let face = ttf_parser::Face::parse(data, index).ok()?;
    let tables = face.tables();
    let has_outlines = tables.glyf.is_some() || tables.cff.is_some() || tables.cff2.is_some();
    if !has_outlines || face.permissions() == Some(ttf_parser::Permissions::Restricted) {
        return None;
    }
    for table in tables.cmap?.subtables.into_iter().filter(|table| table.is_unicode()) {
        table.codepoints(|code| char::from_u32(code).into_iter().for_each(&mut visit));
    }
    Some(())
}
