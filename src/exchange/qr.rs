//! A link as a QR code.

use qrcode::{Color, EcLevel, QrCode};

/// The most characters that a code is sure to hold.
pub const MAX_LENGTH: usize = 2953;
/// The light border that a reader needs, in modules.
const QUIET: usize = 4;

pub struct Code {
    /// In modules, with the border.
    pub side: usize,
    /// The dark modules as the data of an SVG path, to be filled.
    pub path: String,
}

impl Code {
    /// `None` if the link is too long.
    pub fn new(link: &str) -> Option<Self> {
        if link.len() > MAX_LENGTH {
            return None;
        }
        // A screen has no smudges to correct, and less correction makes larger modules.
        let code = QrCode::with_error_correction_level(link, EcLevel::L).ok()?;
        let (width, mut path) = (code.width(), String::new());
        for (y, row) in code.into_colors().chunks(width).enumerate() {
            let mut x = QUIET;
            for run in row.chunk_by(|a, b| a == b) {
                if run[0] == Color::Dark {
                    path += &format!("M{x} {}h{1}v1h-{1}z", y + QUIET, run.len());
                }
                x += run.len();
            }
        }
        Some(Self { side: width + 2 * QUIET, path })
    }
}
