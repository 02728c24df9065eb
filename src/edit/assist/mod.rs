//! Help while typing. Each answer looks only at the text near one place, or at the part in sight.

mod adorn;
mod complete;
mod explain;
mod fixes;
mod hints;
mod nudge;
mod spot;
mod spotlight;

pub use adorn::{Adornments, adornments, huge_lists, set_color};
pub use complete::{Completion, completions};
pub use explain::{Help, help, uses};
pub use fixes::{Fix, fix_title, fixes_at, repair};
pub use hints::{Hint, hints};
pub use nudge::Nudge;
pub use spot::value_start;
pub(super) use spot::{degrees, is_angle};
pub use spotlight::{Spotlight, is_on_geometry, spotlight};
