//! One version of the scene, with its moment and its drawing kept for as long as they hold.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Vec2, Vec3};

use crate::geometry::Aabb;
use crate::geometry::text::Face;
use crate::scene::{Files, Linker, Moment, Scene};
use crate::syntax::Node;
use crate::traverse::{Bounds, Cache, Camera, Drawing, Options, Traversal};

/// What a drawing depends on, beside the text.
#[derive(Clone)]
pub(super) struct Setting {
    pub time: f64,
    pub viewer: Option<(Camera, Vec2)>,
    pub shaded: bool,
    /// By their paths. The page fetches them when a scene needs them.
    pub fonts: BTreeMap<&'static str, Rc<[u8]>>,
}

impl Setting {
    fn font(&self, face: Face) -> Option<Rc<[u8]>> {
        let fetched = self.fonts.get(face.path()).cloned();
        #[cfg(not(target_arch = "wasm32"))]
        let fetched = fetched.or_else(|| Some(face.bundled().into()));
        fetched
    }

    fn traverse<T>(
        &self,
        scene: &Scene,
        moment: &Moment,
        keep_going: Option<&dyn Fn() -> bool>,
        query: impl FnOnce(&Traversal) -> T,
    ) -> T {
        let options =
            Options { shaded: self.shaded, viewer: self.viewer, fonts: &|face| self.font(face), keep_going };
        query(&Traversal { scene, moment, options })
    }
}

#[derive(Clone)]
pub(super) struct Stage {
    linker: Linker,
    pub scene: Rc<Scene>,
    /// These outlive their use, since what they hold is what the next ones are made from.
    moment: Rc<Moment>,
    drawing: Drawing,
    moment_holds: bool,
    /// The time and the viewer that the drawing was made for.
    drawn_for: Option<(f64, Option<(Camera, Vec2)>)>,
}

impl Stage {
    pub fn new(files: &dyn Files, main: &str) -> Self {
        let mut linker = Linker::default();
        let scene = Rc::new(linker.link(files, main));
        Self {
            linker,
            scene,
            moment: Rc::default(),
            drawing: Drawing::default(),
            moment_holds: false,
            drawn_for: None,
        }
    }

    pub fn relink(&mut self, files: &dyn Files, main: &str) {
        self.scene = Rc::new(self.linker.link(files, main));
        (self.moment_holds, self.drawn_for) = (false, None);
    }

    pub fn moment(&mut self, setting: &Setting, cache: &mut Cache) -> Rc<Moment> {
        if !self.moment_holds || self.moment.time != setting.time {
            let cache = RefCell::new(cache);
            let measure = |node: &Rc<Node>| {
                let mut still = Moment::default();
                still.time = setting.time;
                let drawing = setting.traverse(&self.scene, &still, None, |traversal| {
                    traversal.draw_node(node, &mut cache.borrow_mut())
                });
                let root = &drawing.list.root;
                let corners = Bounds::of(root).into_iter().flat_map(|bounds| [bounds.min, bounds.max]);
                let bounds = Aabb::of(corners.map(Vec3::from));
                let work = (drawing.work as usize).saturating_add(4 * root.instances as usize);
                let center = if bounds.is_empty() { Vec3::ZERO } else { root.mean_center() };
                (bounds, center, if drawing.is_refused() { usize::MAX } else { work })
            };
            self.moment = Rc::new(Moment::new(&self.scene, setting.time, &self.moment, &measure));
            self.moment_holds = true;
        }
        self.moment.clone()
    }

    /// The drawing, or the fraction of it that is done.
    pub fn try_drawing(
        &mut self,
        setting: &Setting,
        cache: &mut Cache,
        keep_going: Option<&dyn Fn() -> bool>,
    ) -> Result<Drawing, f32> {
        let list = &self.drawing.list;
        let holds = |(time, viewer)| {
            (!list.animated || time == setting.time) && (!list.view_dependent || viewer == setting.viewer)
        };
        if !self.drawn_for.is_some_and(holds) {
            self.drawing = match self.drawn_for.and_then(|_| self.drawing.at(setting.time)) {
                Some(drawing) => drawing,
                None => {
                    let moment = self.moment(setting, cache);
                    setting.traverse(&self.scene, &moment, keep_going, |traversal| traversal.draw(cache))?
                }
            };
            self.drawn_for = Some((setting.time, setting.viewer));
        }
        Ok(self.drawing.clone())
    }

    pub fn drawing(&mut self, setting: &Setting, cache: &mut Cache) -> Drawing {
        self.try_drawing(setting, cache, None).unwrap_or_default()
    }

    /// The drawing with its levels of detail chosen by the file's camera alone.
    pub fn neutral_drawing(&mut self, setting: &Setting, cache: &mut Cache) -> Drawing {
        let drawing = self.drawing(setting, cache);
        if !drawing.list.view_dependent || setting.viewer.is_none() {
            return drawing;
        }
        self.clone().drawing(&Setting { viewer: None, ..setting.clone() }, cache)
    }

    /// `None` when the scene is past a limit.
    pub fn traverse<T>(
        &mut self,
        setting: &Setting,
        cache: &mut Cache,
        query: impl FnOnce(&Traversal, &mut Cache) -> T,
    ) -> Option<T> {
        let refused = self.drawing(setting, cache).is_refused();
        let moment = self.moment(setting, cache);
        (!refused).then(|| setting.traverse(&self.scene, &moment, None, |traversal| query(traversal, cache)))
    }
}
