//! The Matrices and Steps tabs, and what they add to the text, the tree and the picture.

mod board;
mod chain;
mod change;
mod drawing;
mod frames;
mod readings;
mod steps;
mod why;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use ivlab::document::{Document, Path};
use ivlab::overlay::Overlay;
use ivlab::scene::Scene;
use ivlab::teach::chain::Chain;
use ivlab::teach::origin::Origin;
use ivlab::traverse::{DrawList, Fragment};
use leptos::prelude::*;

pub use frames::{forget, probe};
pub use steps::STEPPER;

use self::board::{block, note};
use crate::settings::Setting;
use crate::state::{app, doc, singleton};
use crate::ui::controls;
use crate::{layers, update};

const MATRICES: Setting = Setting::new("matrices.page", "chain");
const STEPS: Setting = Setting::new("steps.page", "stepper");

pub fn matrices() -> AnyView {
    controls::pages(
        MATRICES,
        &[
            ("chain", "Chain", chain::page),
            ("readings", "Readings", readings::page),
            ("change", "Insert", change::page),
            ("frames", "Frames", frames::page),
        ],
    )
}

pub fn steps() -> AnyView {
    controls::pages(
        STEPS,
        &[("stepper", "Stepper", steps::page), ("why", "Why here, why this colour?", why::page)],
    )
}

/// The name of the open page, if it is one of these.
fn open_page() -> Option<String> {
    untrack(|| match app().side.get()? {
        "Matrices" => Some(MATRICES.get()),
        "Steps" => Some(STEPS.get()),
        _ => None,
    })
}

/// Something that is worked out from the document, and kept while the scene and a key stay the same.
struct Kept<K, T> {
    made_for: RefCell<Option<Basis<K>>>,
    value: RefCell<Option<Rc<T>>>,
}

type Basis<K> = (Weak<Scene>, Weak<DrawList>, K);

// Counts the changes of all that is kept.
singleton!(fn version() -> Cell<u32> = Cell::new(0));

impl<K: PartialEq, T> Kept<K, T> {
    fn new() -> Self {
        Self { made_for: RefCell::default(), value: RefCell::default() }
    }

    fn get(&self, key: K, make: &dyn Fn(&mut Document, &K) -> Option<T>) -> Option<Rc<T>> {
        if !update::is_busy() {
            let document = &mut *doc();
            let (scene, picture) = (Rc::downgrade(&document.scene()), Rc::downgrade(&document.picture()));
            let holds = |old: &Basis<K>| old.0.ptr_eq(&scene) && old.1.ptr_eq(&picture) && old.2 == key;
            if !self.made_for.borrow().as_ref().is_some_and(holds) {
                self.value.replace(make(document, &key).map(Rc::new));
                self.made_for.replace(Some((scene, picture, key)));
                version().set(version().get().wrapping_add(1));
            }
        }
        self.value.borrow().clone()
    }
}

singleton!(fn kept_chain() -> Kept<Option<Path>, Chain> = Kept::new());

/// The chain of the selected node.
fn chain() -> Option<Rc<Chain>> {
    let selected = doc().selected().cloned();
    kept_chain().get(selected, &|document, path| Chain::of(document, path.as_ref()?))
}

/// A page: its controls, and a body that is made anew when `source`, or a signal that it reads, changes.
/// `draw` adds to the picture for as long as the page is open.
fn lesson(
    name: &'static str,
    controls: Vec<AnyView>,
    source: fn(),
    body: Box<dyn Fn() -> AnyView + Send>,
    draw: fn(&mut Overlay),
) -> AnyView {
    layers::show_for_camera(name, move |overlay| untrack(|| draw(overlay)));
    update::refresh_panels();
    on_cleanup(move || {
        layers::hide(name);
        // The picture holds meshes, which must not outlive their scene.
        kept_picture().made_for.take();
        kept_picture().value.take();
        update::refresh_panels();
    });
    let changes = update::live(move || {
        untrack(source);
        version().get()
    });
    let body = move || {
        changes.get();
        body()
    };
    block("lesson", controls.into_iter().chain([body.into_any()]).collect())
}

/// A page about the selected node's chain.
fn chain_lesson(
    name: &'static str,
    controls: Vec<AnyView>,
    body: fn(&Rc<Chain>) -> Vec<AnyView>,
    draw: fn(&mut Overlay),
) -> AnyView {
    let body = move || match chain() {
        Some(chain) => block("", body(&chain)),
        None if doc().selected().is_some() => note("The traversal does not reach the selected node."),
        None => note("Select a shape or a group in the picture, the tree or the text."),
    };
    lesson(name, controls, || drop(chain()), Box::new(body), draw)
}

/// The nodes that the open page colours in the text and the tree, each with its level.
pub fn tints() -> Vec<(Origin, usize)> {
    let Some(page) = open_page() else { return Vec::new() };
    if page == "stepper" {
        return untrack(steps::tints);
    }
    let Some(chain) = chain() else { return Vec::new() };
    let groups = chain.levels.iter().enumerate().map(|(level, group)| (group.origin.clone(), level));
    let factors = chain.factors.iter().map(|factor| (factor.origin.clone(), factor.level));
    let causes = chain.appearance.causes.iter().filter(|cause| cause.is_in_force && page == "why");
    let causes = causes.map(|cause| (cause.origin.clone(), cause.origin.level_in(&chain.target)));
    groups.skip(1).chain(factors).chain(causes).collect()
}

/// A tree row's class, with its level's colour if it has one.
pub fn tinted(class: &str, path: &Path) -> String {
    match tints().iter().find(|(origin, _)| origin.path.leads_as(path)) {
        Some((_, level)) => board::at_level(&[class, " tinted"].concat(), *level),
        None => class.into(),
    }
}

singleton!(fn kept_picture() -> Kept<(String, Option<Path>), DrawList> = Kept::new());

/// A picture to show in the scene's place, which is made only when `key` or the scene has changed.
fn staged(key: String, make: &dyn Fn(&mut Document) -> Rc<Fragment>) -> Option<Rc<DrawList>> {
    let selected = doc().selected().cloned();
    kept_picture().get((key, selected), &|document, _| {
        Some(DrawList { root: make(document), ..(*document.picture()).clone() })
    })
}

/// To be called before each frame. It gives what the open page shows instead of the scene and its selection.
pub fn picture() -> Option<Rc<DrawList>> {
    untrack(|| match &*open_page()? {
        "readings" => readings::picture(),
        "stepper" => steps::picture(),
        "why" => staged("why".into(), &|document| document.picture().root.clone()),
        _ => None,
    })
}
