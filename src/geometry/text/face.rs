//! The bundled typefaces.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    #[default]
    Serif,
    Sans,
    Mono,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Face {
    pub family: Family,
    pub bold: bool,
    pub italic: bool,
}

macro_rules! fonts {
    ($($name:literal),*) => {
        const PATHS: [&str; 12] = [$(concat!("fonts/", $name, ".ttf")),*];
        #[cfg(not(target_arch = "wasm32"))]
        static FILES: [&[u8]; 12] = [$(include_bytes!(concat!("../../../assets/fonts/", $name, ".ttf"))),*];
    };
}

#[rustfmt::skip]
fonts!(
    "serif", "serif-bold", "serif-italic", "serif-bold-italic",
    "sans", "sans-bold", "sans-italic", "sans-bold-italic",
    "mono", "mono-bold", "mono-italic", "mono-bold-italic"
);

impl Face {
    pub fn all() -> impl Iterator<Item = Self> {
        let styles = |family| (0..4).map(move |i| Self { family, bold: i & 1 != 0, italic: i & 2 != 0 });
        [Family::Serif, Family::Sans, Family::Mono].into_iter().flat_map(styles)
    }

    /// Where the font file lies below `assets/`. The page fetches it when a scene needs it.
    pub fn path(self) -> &'static str {
        PATHS[self.index()]
    }

    /// The font file.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn bundled(self) -> &'static [u8] {
        FILES[self.index()]
    }

    fn index(self) -> usize {
        self.family as usize * 4 + usize::from(self.italic) * 2 + usize::from(self.bold)
    }
}
