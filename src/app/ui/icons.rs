//! Icons, as stroked SVG paths on a square of 16 units.

pub const ARCHIVE: &str = "M2 3h12v3H2zM3 6v7h10V6M6.5 8.5h3";
pub const AXES: &str = "M6.5 2v7.5H14M6.5 9.5l-4 4M5 3.5L6.5 2 8 3.5M12.5 8L14 9.5 12.5 11";
pub const CHECK: &str = "M3.5 8.5l3 3 6-7";
pub const CHEVRON: &str = "M6.5 5l3 3-3 3";
pub const CLOCK: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5";
pub const CLOSE: &str = "M4.5 4.5l7 7M11.5 4.5l-7 7";
pub const CUBE: &str = "M8 1.8l5.5 3v6.4L8 14.2l-5.5-3V4.8zM2.5 4.8L8 7.8l5.5-3M8 7.8v6.4";
pub const DOWNLOAD: &str = "M8 2.5v8M5 7.5l3 3 3-3M2.5 11v2.5h11V11";
pub const ERROR: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM6 6l4 4M10 6l-4 4";
pub const FILE: &str = "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5";
pub const FOLDER: &str = "M2 3.5h4l1.5 1.5H14v7.5H2z";
pub const FORMAT: &str = "M2.5 3.5h8M5.5 6.5h8M5.5 9.5h6M2.5 12.5h4";
pub const FRAME: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const GRID: &str = "M2.5 5.5h11M2.5 10.5h11M5.5 2.5v11M10.5 2.5v11";
pub const HOME: &str = "M2.5 7.5L8 2.5l5.5 5M4 6.5v7h8v-7M8 13.5v-3";
pub const LINK: &str = "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1";
pub const OPEN: &str = "M8 10.5v-8M5 5.5l3-3 3 3M2.5 11v2.5h11V11";
pub const PANEL: &str = "M2 3h12v10H2zM10 3v10";
pub const PAUSE: &str = "M5.5 3.5v9M10.5 3.5v9";
pub const PLAY: &str = "M5 3l8 5-8 5z";
pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
pub const TARGET: &str = "M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5";
pub const THEME: &str = "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z";
pub const TRASH: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";
pub const WARNING: &str = "M8 2.5l6 11H2zM8 7v3M8 11.8v.1";
