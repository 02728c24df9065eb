//! Icons, as stroked SVG paths on a square of 16 units.

pub const ARCHIVE: &str = "M2 3h12v3H2zM3 6v7h10V6M6.5 8.5h3";
pub const AXES: &str = "M6.5 2v7.5H14M6.5 9.5l-4 4M5 3.5L6.5 2 8 3.5M12.5 8L14 9.5 12.5 11";
pub const BOOK: &str =
    "M8 4.2C6.5 3 4.5 2.8 2 3v9.5c2.5-.2 4.5 0 6 1.2 1.5-1.2 3.5-1.4 6-1.2V3c-2.5-.2-4.5 0-6 1.2v9.5";
pub const CHECK: &str = "M3.5 8.5l3 3 6-7";
pub const CLOCK: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5";
pub const CLOSE: &str = "M4.5 4.5l7 7M11.5 4.5l-7 7";
pub const COPY: &str = "M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1";
pub const CUBE: &str = "M8 1.8l5.5 3v6.4L8 14.2l-5.5-3V4.8zM2.5 4.8L8 7.8l5.5-3M8 7.8v6.4";
pub const DOT: &str = "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z";
pub const DOWN: &str = "M8 3v10M4.5 9.5L8 13l3.5-3.5";
pub const DOWNLOAD: &str = "M8 2.5v8M5 7.5l3 3 3-3M2.5 11v2.5h11V11";
pub const ERROR: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM6 6l4 4M10 6l-4 4";
pub const EYE: &str = "M1.5 8C3 5 5.3 3.5 8 3.5S13 5 14.5 8C13 11 10.7 12.5 8 12.5S3 11 1.5 8zM8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z";
pub const EXPAND: &str = "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4";
pub const EXPORT: &str = "M6.5 3h-4v10.5H13v-4M9.5 2.5h4v4M13.5 2.5L7 9";
pub const FILE: &str = "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5";
pub const FOLDER: &str = "M2 3.5h4l1.5 1.5H14v7.5H2z";
pub const FORMAT: &str = "M2.5 3.5h8M5.5 6.5h8M5.5 9.5h6M2.5 12.5h4";
pub const FRAME: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const GRID: &str = "M2.5 5.5h11M2.5 10.5h11M5.5 2.5v11M10.5 2.5v11";
pub const HOME: &str = "M2.5 7.5L8 2.5l5.5 5M4 6.5v7h8v-7M8 13.5v-3";
pub const INFO: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 7.5V11M8 5.2v.1";
pub const KEYS: &str = "M1.5 4h13v8h-13zM4 6.5h.1M6.6 6.5h.1M9.3 6.5h.1M12 6.5h.1M5 9.5h6";
pub const LARGER: &str = "M1.5 13.5l4-11 4 11M3 9.5h5M12.5 3v5M10 5.5h5";
pub const LAYOUT: &str = "M2 3h12v10H2zM7 3v10M2 8.5h5";
pub const LINK: &str = "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1";
pub const MORE: &str = "M3.5 7.6v.8M8 7.6v.8M12.5 7.6v.8";
pub const OPEN: &str = "M8 10.5v-8M5 5.5l3-3 3 3M2.5 11v2.5h11V11";
pub const PANEL: &str = "M2 3h12v10H2zM10 3v10";
pub const PASTE: &str = "M5.5 3.5h-2V14h9V3.5h-2M5.5 2h5v3h-5z";
pub const PAUSE: &str = "M5.5 3.5v9M10.5 3.5v9";
pub const PENCIL: &str = "M2.5 13.5l.8-3.3L11 2.5 13.5 5l-7.7 7.7zM9.5 4l2.5 2.5";
pub const PLAY: &str = "M5 3l8 5-8 5z";
pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
pub const PROMPT: &str = "M3 4.5L6.5 8 3 11.5M8.5 11.5H13";
pub const REDO: &str = "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
pub const RING: &str = "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3z";
pub const SCISSORS: &str =
    "M4 2.5l6.5 8M12 2.5l-6.5 8M4.5 10a1.8 1.8 0 1 0 .1 0zM11.5 10a1.8 1.8 0 1 0 .1 0z";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2";
pub const SCREEN: &str = "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5V12M5.5 14L8 12l2.5 2";
pub const SMALLER: &str = "M2.5 13.5l3-8 3 8M3.6 10.8h3.8M10 5.5h5";
pub const TARGET: &str = "M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5";
pub const THEME: &str = "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z";
pub const TRASH: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";
pub const TREE: &str = "M2.5 3h6M4.5 3v10M4.5 8h2M4.5 13h2M9 8h4.5M9 13h4.5";
pub const UNDO: &str = "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
pub const UNLINK: &str =
    "M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1M3 3l2 2M11 11l2 2";
pub const UP: &str = "M8 13V3M4.5 6.5L8 3l3.5 3.5";
pub const WARNING: &str = "M8 2.5l6 11H2zM8 7v3M8 11.8v.1";

// The canvas's tools.
pub const BALL: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM2 8c2 2.4 10 2.4 12 0M8 2c-2.4 2-2.4 10 0 12";
pub const BULB: &str = "M6 11.5c0-2-2-2.6-2-5.5a4 4 0 0 1 8 0c0 2.9-2 3.5-2 5.5zM6.5 14h3";
pub const CAMERA: &str = "M2 4.5h8.5v7H2zM10.5 7L14 5v6l-3.5-2";
pub const DROP: &str = "M8 2C6 5 4 7 4 10a4 4 0 0 0 8 0c0-3-2-5-4-8z";
pub const JACK: &str =
    "M8 3v10M3.5 5.5l9 5M12.5 5.5l-9 5M7 2h2M7 14h2M2.5 6l1-1.6M13.5 6l-1-1.6M2.5 10l1 1.6M13.5 10l-1 1.6";
pub const MOVE: &str = "M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2";
pub const PIVOT: &str = "M8 2l6 6-6 6-6-6zM7.5 7.5h1v1h-1z";
pub const POINTER: &str = "M3.5 2.5l9.5 5-4.2 1.3L7 13z";
pub const ROTATE: &str = "M13.3 9.5A5.5 5.5 0 1 1 13 5.7M13.5 2.5V6H10";
pub const SCALE: &str = "M2.5 8.5h5v5h-5zM2.5 6V2.5H6M10 13.5h3.5V10M9.5 2.5h4v4M13.5 2.5L9 7";
pub const SPOT: &str = "M6.5 2h3l3 7h-9zM8 11.5V14M4.5 11.5l-1 2M11.5 11.5l1 2";
pub const SUN: &str = "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6zM8 1.5V3M8 13v1.5M1.5 8H3M13 8h1.5M3.4 3.4l1 1M11.6 11.6l1 1M3.4 12.6l1-1M11.6 4.4l1-1";
pub const TABS: &str = "M2 2h3v3H2zM11 2h3v3h-3zM2 11h3v3H2zM11 11h3v3h-3zM5 3.5h6M5 12.5h6M3.5 5v6M12.5 5v6";
pub const TO_CHILD: &str = "M4 3v7h8M9.5 7.5L12 10l-2.5 2.5";
pub const TO_PARENT: &str = "M13 12H6V4M3.5 6.5L6 4l2.5 2.5";
