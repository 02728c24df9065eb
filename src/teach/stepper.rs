//! The traversal, one node at a time.
//!
//! No trace is stored. A place in the traversal is a path, and what the traversal knows there is
//! found by running it again, passing over the cached subtrees that lie well before that place.

use std::ops::Range;

use glam::Affine3A;

use super::chain::{self, Factor};
use super::listing::Line;
use super::origin::Origin;
use super::tracker::{Move, Open, Scope, Tracker, is_group};
use super::why::Appearance;
use crate::document::Document;
use crate::geometry::Rgba;
use crate::scene::Path;
use crate::syntax::Node;
use crate::traverse::{Observer, State, Visit};

/// How many steps on each side of the present one are listed.
const AROUND: usize = 14;
/// The most steps of a whole listing.
pub const MAX_LISTED: usize = 50_000;

/// The step that was made last. A group takes two steps, and any other node one, in which it is left.
/// With the empty path, the traversal is at its start or at its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cursor {
    pub path: Path,
    pub is_leaving: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub cursor: Cursor,
    pub is_group: bool,
    pub lines: Vec<Line>,
}

/// What a group has put on the stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    pub origin: Origin,
    pub scope: Scope,
    pub color: Rgba,
}

/// The traversal after one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// The steps around it, and its own index among them.
    pub steps: Vec<Step>,
    pub index: usize,
    pub origin: Origin,
    /// The number of instances that have been drawn.
    pub drawn: u32,
    /// With the bottom first.
    pub stack: Vec<Saved>,
    pub matrix: Affine3A,
    pub factors: Vec<Factor>,
    pub appearance: Appearance,
}

#[derive(Default)]
struct Snapshot {
    /// The number of steps before it that were not passed over.
    number: usize,
    drawn: u32,
    open: Vec<Open>,
    moves: Vec<Move>,
    appearance: Appearance,
}

struct Scan<'a> {
    tracker: Tracker<'a>,
    is_leaving: bool,
    /// Subtrees whose instances all come before this one are passed over.
    near: u32,
    count: usize,
    /// The numbers of the steps to list. Without them, the scan ends at the cursor.
    listed: Option<Range<usize>>,
    steps: Vec<Step>,
    found: Option<Snapshot>,
}

impl<'a> Scan<'a> {
    fn run(
        document: &mut Document,
        cursor: &'a Cursor,
        near: u32,
        listed: Option<Range<usize>>,
    ) -> Option<Self> {
        let tracker = Tracker::new(&cursor.path, document.time());
        let mut scan = Self {
            tracker,
            is_leaving: cursor.is_leaving,
            near,
            count: 0,
            listed,
            steps: Vec::new(),
            found: None,
        };
        scan.tracker.listing.is_recording = scan.is_listed();
        if scan.step(false, true, 0, &State::default()) {
            document.traverse(|traversal, cache| traversal.observe(cache, &mut scan))?;
        }
        Some(scan)
    }

    fn is_listed(&self) -> bool {
        self.listed.as_ref().is_some_and(|listed| listed.contains(&self.count))
    }

    /// Tells whether to go on.
    fn step(&mut self, is_leaving: bool, is_group: bool, drawn: u32, state: &State) -> bool {
        if self.is_listed() {
            let cursor = Cursor { path: self.tracker.path.clone(), is_leaving };
            self.steps.push(Step {
                cursor,
                is_group,
                lines: std::mem::take(&mut self.tracker.listing.lines),
            });
        }
        let tracker = &self.tracker;
        if tracker.is_at_target() && (is_leaving == self.is_leaving || !is_group) {
            let open = tracker.open[..tracker.open.len().saturating_sub(usize::from(is_leaving))].to_vec();
            let (moves, appearance) = (tracker.moves.clone(), Appearance::of(tracker, state));
            self.found = Some(Snapshot { number: self.count, drawn, open, moves, appearance });
        }
        self.count += 1;
        self.tracker.listing.is_recording = self.is_listed();
        self.listed.as_ref().map_or(self.found.is_none(), |listed| self.count < listed.end)
    }
}

impl Observer for Scan<'_> {
    fn may_skip(&mut self, _: &Node, indices: Range<usize>, ordinals: Range<u32>) -> bool {
        ordinals.end < self.near && self.tracker.is_beside(&indices)
    }

    fn enter(&mut self, visit: &Visit, state: &State) -> bool {
        self.tracker.enter(visit, state);
        !is_group(visit.node) || self.step(false, true, visit.ordinal, state)
    }

    fn leave(&mut self, visit: &Visit, state: &State) -> bool {
        self.tracker.leave(visit, state);
        let goes_on = self.step(true, is_group(visit.node), visit.ordinal, state);
        self.tracker.close();
        goes_on
    }

    fn end(&mut self, drawn: u32, state: &State) {
        self.step(true, true, drawn, state);
    }
}

impl Cursor {
    pub const START: Self = Self { path: Path(Vec::new()), is_leaving: false };
    pub const END: Self = Self { path: Path(Vec::new()), is_leaving: true };

    /// The number of instances that are drawn by then. Where the traversal does not come, the cursor
    /// goes back to the start of the nearest group where it does.
    fn settle(&mut self, document: &mut Document) -> u32 {
        while !self.path.0.is_empty() {
            match document.traverse(|traversal, cache| traversal.instance(cache, &self.path)).flatten() {
                Some(found) => {
                    return if self.is_leaving { found.ordinals.end } else { found.ordinals.start };
                }
                None => *self = Self { path: self.path.parent().unwrap_or_default(), is_leaving: false },
            }
        }
        if self.is_leaving { document.picture().root.instances } else { 0 }
    }
}

impl Stop {
    /// `None` when the scene is past a limit.
    pub fn at(document: &mut Document, cursor: &Cursor) -> Option<Self> {
        let mut cursor = cursor.clone();
        // Each instance takes a step, so none of the listed steps is passed over.
        let near = cursor.settle(document).saturating_sub(AROUND as u32);
        let Snapshot { number, drawn, open, moves, appearance } =
            Scan::run(document, &cursor, near, None)?.found?;
        let first = number.saturating_sub(AROUND);
        let steps = Scan::run(document, &cursor, near, Some(first..number + AROUND + 1))?.steps;
        let saved = |(depth, open): (usize, &Open)| {
            let origin = Origin::of(document, &Path(cursor.path.0[..=depth].to_vec()));
            Saved { origin, scope: open.scope, color: open.color }
        };
        let stack =
            open.iter().enumerate().filter(|(_, open)| open.scope != Scope::Nothing).map(saved).collect();
        Some(Self {
            index: Some(number - first).filter(|&index| index < steps.len())?,
            steps,
            origin: Origin::of(document, &cursor.path),
            drawn,
            stack,
            matrix: moves.last().map_or(Affine3A::IDENTITY, |last| last.after),
            factors: chain::factors(document, &moves, &[], &cursor.path),
            appearance: appearance.named(document),
        })
    }

    pub fn step(&self) -> &Step {
        &self.steps[self.index]
    }

    /// What the step did, in a few words.
    pub fn describe(&self) -> String {
        let (Step { cursor, is_group, lines }, title) = (self.step(), &self.origin.title);
        let calls = |start: &str| lines.iter().any(|line| line.call.starts_with(start));
        match (cursor.path.0.is_empty(), is_group, cursor.is_leaving) {
            (true, _, false) => "Nothing has been visited yet".into(),
            (true, _, true) => "The traversal is complete".into(),
            (_, true, false) if calls("glPush") => format!("Enter {title}: push the state"),
            (_, true, false) => format!("Enter {title}: it saves nothing"),
            (_, true, true) if calls("glPop") => format!("Leave {title}: pop the state"),
            (_, true, true) => format!("Leave {title}: its changes stay"),
            _ if calls("draw") => format!("Draw {title}"),
            _ if self.factors.last().is_some_and(|last| last.origin.path == cursor.path) => {
                format!("Multiply the matrix by {title}")
            }
            _ if self.appearance.causes.last().is_some_and(|last| last.origin.path == cursor.path) => {
                format!("Put {title} into the state")
            }
            _ => format!("Visit {title}"),
        }
    }

    pub fn back(&self) -> Cursor {
        self.steps[self.index.saturating_sub(1)].cursor.clone()
    }

    /// The next step, which goes into a group.
    pub fn forward(&self) -> Cursor {
        self.steps.get(self.index + 1).unwrap_or(self.step()).cursor.clone()
    }

    /// The end of the group that was just entered, and otherwise the next step.
    pub fn over(&self) -> Cursor {
        match &self.step().cursor {
            Cursor { path, is_leaving: false } if !path.0.is_empty() => {
                Cursor { path: path.clone(), is_leaving: true }
            }
            _ => self.forward(),
        }
    }

    /// The end of the group around the node.
    pub fn out(&self) -> Cursor {
        Cursor { path: self.step().cursor.path.parent().unwrap_or_default(), is_leaving: true }
    }
}

/// The OpenGL calls for a whole scene, unless it takes more than [`MAX_LISTED`] steps.
pub fn whole_listing(document: &mut Document) -> Option<String> {
    let end = Cursor::END;
    let scan = Scan::run(document, &end, 0, Some(0..MAX_LISTED)).filter(|scan| scan.found.is_some())?;
    Some(scan.steps.iter().flat_map(|step| &step.lines).map(|line| format!("{line}\n")).collect())
}
