//! A photograph or a scan, made no larger than models take.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Rgb, RgbImage, Rgba};

use super::{Bytes, MIB, ReadError};

/// Every provider takes this, also where a request has many pictures.
const MOST_PIXELS_A_SIDE: u32 = 2_000;
/// As base64 that is just under 5 MB, the least that a provider takes.
const MOST_BYTES: usize = 7 * MIB / 2;
const QUALITY: u8 = 85;
const LEAST_PHOTO_BYTES: usize = 20 << 10;

/// Of a picture within a text.
pub(super) fn is_logo(bytes: &[u8]) -> bool {
    bytes.len() < LEAST_PHOTO_BYTES
}

pub(super) fn logos_left_out(count: usize) -> Option<String> {
    (count > 0).then(|| format!("Small pictures within the text are left out: {count}."))
}

/// `None` if it can be sent as it is.
pub(super) fn scaled(bytes: &[u8]) -> Result<Option<Bytes>, ReadError> {
    scale(bytes).map_err(|error| match error {
        ImageError::Limits(_) => ReadError::TooLarge("the picture has too many pixels".into()),
        other => ReadError::damaged(other),
    })
}

fn scale(bytes: &[u8]) -> Result<Option<Bytes>, ImageError> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    // A phone saves the picture as its sensor lay, and providers do not turn it.
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    let side = width.max(height);
    if side <= MOST_PIXELS_A_SIDE
        && bytes.len() <= MOST_BYTES
        && orientation == Orientation::NoTransforms
    {
        return Ok(None);
    }
    image::Limits::default().reserve(decoder.total_bytes())?;
    let side = side.min(MOST_PIXELS_A_SIDE);
    let mut picture = DynamicImage::from_decoder(decoder)?.thumbnail(side, side);
    picture.apply_orientation(orientation);
    let picture = picture.into_rgba8();
    let on_white = RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let Rgba([colours @ .., alpha]) = *picture.get_pixel(x, y);
        Rgb(colours.map(|it| 255 - (u16::from(255 - it) * u16::from(alpha) / 255) as u8))
    });
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&on_white)?;
    Ok(Some(Bytes(jpeg)))
}
