//! The levels of a hierarchy, each of which has one colour in every view.

/// How many colours there are. Deeper levels use them again.
pub const COLORS: usize = 6;

/// The level of a node whose path has `steps` steps. A group starts a level, and what it holds
/// directly, such as its transforms, belongs to that level too.
pub fn of(steps: usize, is_group: bool) -> usize {
    if is_group { steps } else { steps.saturating_sub(1) }
}

/// The style sheet's class for a level. It sets `--level` and the colour of text.
pub fn class(level: usize) -> &'static str {
    ["level-0", "level-1", "level-2", "level-3", "level-4", "level-5"][level % COLORS]
}
