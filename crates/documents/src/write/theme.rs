//! The colours that every format shares.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Colour(pub u32);

pub(super) const INK: Colour = Colour(0x1B2430);
pub(super) const MUTED: Colour = Colour(0x5B6675);
pub(super) const ACCENT: Colour = Colour(0x14508C);
pub(super) const RULE: Colour = Colour(0xDCE1E8);
pub(super) const SHADE: Colour = Colour(0xEFF3F8);

impl Colour {
    pub fn hex(self) -> String {
        format!("{:06X}", self.0)
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06X}", self.0)
    }
}
