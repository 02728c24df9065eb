//! What a scene means: one traversal, and the draw list that it leaves.

mod appearance;
mod budget;
mod camera;
mod fragments;
mod groups;
mod info;
mod instance;
mod list;
mod look;
mod memo;
mod pick;
mod properties;
mod rig;
mod shapes;
mod state;
mod transforms;
mod vrml;
mod walker;

use std::rc::Rc;

use glam::Vec2;

pub use appearance::material;
pub use camera::{Camera, Lens};
pub use groups::keeps_state_in;
pub use info::{Bounds, Info};
pub use instance::Instance;
pub use list::{DrawList, Fragment, Item, Placement};
pub use look::*;
pub use pick::{Picked, pick};
pub use properties::slots_of;
pub use shapes::{Listing, Net, VertexShape, generated_faces, parts_of};
pub use state::{Gathered, Slot, State};
pub use transforms::local_matrix;
pub use vrml::MAX_SKY;
pub use vrml::focused;
pub use walker::{Observer, Visit};

use self::fragments::{Built, Draft};
use self::rig::Rig;
use self::walker::{Halt, Walker};
use crate::geometry::text::Face;
use crate::scene::{Moment, Scene};
use crate::schema::{Field, Kind};
use crate::syntax::{Flags, Node, NodeId};

/// The most instances that a scene may have.
pub const MAX_INSTANCES: u32 = 32_000_000;

/// Something that only the traversal can notice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// About a node, one of its fields, or one number in that.
    Warning { node: NodeId, field: Option<Field>, number: Option<usize>, message: String },
    /// A limit is passed, and nothing is drawn.
    Refusal { node: NodeId, message: String },
    /// A text needs a font that is not there yet.
    NeedsFont(Face),
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// When false, meshes get no normals, colours or texture coordinates. Measurements are the same.
    pub shaded: bool,
    /// The camera and the size of its picture in pixels, for levels of detail.
    pub viewer: Option<(Camera, Vec2)>,
    /// Gives a font's file, if it is at hand.
    pub fonts: &'a dyn Fn(Face) -> Option<Rc<[u8]>>,
    /// Asked now and then. When it says no, the traversal may pause.
    pub keep_going: Option<&'a dyn Fn() -> bool>,
}

/// Carries meshes and fragments from one traversal to the next. An entry lasts as long as a
/// [`Drawing`] holds it. The images and fonts behind names must not change while it is in use.
#[derive(Default)]
pub struct Cache {
    shapes: shapes::Shapes,
    fragments: memo::Memo<Built>,
    /// The work of a paused traversal, and how many nodes it had covered.
    unfinished: Vec<Draft>,
    paused_at: u64,
    /// How many items the root of a moving scene last had. Its next frame makes room for as many.
    moving_items: usize,
}

/// The result of a traversal.
#[derive(Clone, Default)]
pub struct Drawing {
    pub list: Rc<DrawList>,
    built: Rc<Built>,
    rig: Option<Rc<Rig>>,
    /// About as many visits of nodes as it took.
    pub work: u64,
}

impl Drawing {
    /// The same scene's drawing at another time, if that takes no traversal.
    pub fn at(&self, time: f64) -> Option<Self> {
        let rig = self.rig.as_ref()?;
        let root = Rc::new(rig.at(time));
        let camera = rig.camera.map(|camera| vrml::focused(camera, &root.bounds));
        Some(Self { list: Rc::new(DrawList { root, camera, ..DrawList::clone(&self.list) }), ..self.clone() })
    }

    /// Whether the scene passed a limit.
    pub fn is_refused(&self) -> bool {
        matches!(self.built.faults[..], [Fault::Refusal { .. }])
    }

    /// Each once, in no order.
    pub fn faults(&self) -> Vec<Fault> {
        let (mut faults, mut seen) = (rustc_hash::FxHashSet::default(), rustc_hash::FxHashSet::default());
        let mut pending = vec![&self.built];
        while let Some(built) = pending.pop() {
            faults.extend(built.faults.iter().cloned());
            pending
                .extend(built.parts.iter().filter(|part| part.has_faults && seen.insert(Rc::as_ptr(part))));
        }
        faults.into_iter().collect()
    }
}

/// A scene at one moment, ready to be traversed.
#[derive(Clone, Copy)]
pub struct Traversal<'a> {
    pub scene: &'a Scene,
    pub moment: &'a Moment,
    pub options: Options<'a>,
}

impl Traversal<'_> {
    /// The drawing, or the part of the work that is done if `keep_going` asked for a pause.
    pub fn draw(&self, cache: &mut Cache) -> Result<Drawing, f32> {
        self.draw_from(&self.scene.root, cache)
    }

    /// Draws one node as if it stood alone.
    pub fn draw_node(&self, node: &Rc<Node>, cache: &mut Cache) -> Drawing {
        let root = Node {
            children: [crate::syntax::Child { start: 0, node: node.clone() }].into(),
            ..Node::draft(Kind::Root)
        };
        Self { options: Options { keep_going: None, ..self.options }, ..*self }
            .draw_from(&root.finish(), cache)
            .unwrap_or_default()
    }

    fn draw_from(&self, root: &Node, cache: &mut Cache) -> Result<Drawing, f32> {
        let default_shape = Node::draft(Kind::Cube);
        let expected = cache.moving_items;
        let mut walker = self.walker(cache, None, &default_shape);
        walker.draft.fragment.items.reserve_exact(expected);
        walker.rig = (root.flags.contains(Flags::HAS_CLOCK) && !self.moment.animated).then(Rig::default);
        let halt = walker.group(root).err();
        let Walker { mut draft, mut outer, mut rig, camera, sky, mut view_dependent, work, .. } = walker;
        rig.take_if(|_| halt.is_some() || view_dependent);
        match halt.map(|halt| *halt) {
            Some(Halt::Paused) => {
                outer.push(draft);
                cache.unfinished = outer;
                return Err((cache.paused_at as f32 / root.weight as f32).min(0.99));
            }
            // The refusal stands for every camera, or each move of that would spend the whole budget again.
            Some(Halt::Refused(fault)) => {
                (draft, view_dependent) = (Draft { faults: vec![fault], ..Draft::default() }, false);
            }
            Some(Halt::Stopped) | None => {}
        }
        (cache.unfinished, cache.paused_at) = (Vec::new(), 0);
        let built = draft.finish();
        let animated = self.moment.animated || root.flags.contains(Flags::HAS_CLOCK);
        cache.moving_items = if animated { built.fragment.items.len() } else { 0 };
        if let Some(rig) = &mut rig {
            (rig.camera, rig.items) = (camera, built.fragment.items.len());
        }
        let camera = camera.map(|camera| vrml::focused(camera, &built.fragment.bounds));
        Ok(Drawing {
            list: Rc::new(DrawList { root: built.fragment.clone(), camera, sky, animated, view_dependent }),
            built,
            rig: rig.map(Rc::new),
            work: work + cache.shapes.made.effort,
        })
    }

    /// Shows each node to `observer`. It draws nothing, and adds no fragment to the cache.
    pub fn observe(&self, cache: &mut Cache, observer: &mut dyn Observer) {
        let default_shape = Node::draft(Kind::Cube);
        let unhurried = Self { options: Options { keep_going: None, ..self.options }, ..*self };
        let mut walker = unhurried.walker(cache, Some(observer), &default_shape);
        if let (Ok(()), Some(observer)) = (walker.group(&self.scene.root), walker.observer) {
            observer.end(walker.ordinal, &walker.state);
        }
    }

    fn walker<'a>(
        &'a self,
        cache: &'a mut Cache,
        observer: Option<&'a mut dyn Observer>,
        default_shape: &'a Node,
    ) -> Walker<'a> {
        // The meshes of a paused traversal are still held, so they still count.
        if cache.paused_at == 0 {
            cache.shapes.made = Default::default();
        }
        cache.shapes.is_spent = false;
        // A connection may read any node of the scene, and with it the root's id changes.
        let sources = if self.scene.connected.is_empty() { 0 } else { self.scene.root.id };
        Walker {
            context: shapes::Context {
                scene: self.scene,
                shaded: self.options.shaded,
                fonts: self.options.fonts,
            },
            moment: self.moment,
            options: &self.options,
            cache,
            observer,
            state: State::default(),
            draft: Draft::default(),
            outer: Vec::new(),
            rig: None,
            ordinal: 0,
            steps: 0,
            skipped: 0,
            redone: 0,
            stored: 0,
            work: 0,
            next_check: 4096,
            faults_kept: 0,
            instant: state::mix(sources, self.moment.time.to_bits()),
            measuring: false,
            default_shape,
            camera: None,
            sky: Vec::new(),
            view_dependent: false,
            shared: false,
            ancestors: Vec::new(),
        }
    }
}
