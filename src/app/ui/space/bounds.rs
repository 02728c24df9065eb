//! The Bounds tab.

use std::cell::{Cell, RefCell};

use glam::{Quat, Vec3};
use ivlab::edit::{self, navigate};
use ivlab::geometry::Aabb;
use ivlab::teach::bounds::collisions::{self, Tally};
use ivlab::teach::bounds::culling::{self, Spotlight};
use ivlab::teach::bounds::trees::{self, Partition};
use ivlab::teach::bounds::{levels, volumes};
use ivlab::teach::sheet::Action;
use ivlab::traverse::Camera;
use leptos::prelude::*;

use super::sheet::{self, Draw, live};
use crate::settings::Setting;
use crate::state::{doc, singleton};
use crate::ui::controls::{bar, button, choice, pages, switch};
use crate::{update, viewer};

const PAGE: Setting = Setting::new("bounds.page", "boxes");
const LEVEL: Setting = Setting::new("boxes.level", "");
const NESTED: Setting = Setting::new("boxes.nested", "on");
const VOLUME: Setting = Setting::new("volumes.only", "0");
/// A position, a quaternion and a focal distance. Without them it is the scene's own camera.
const EYE: Setting = Setting::new("cull.eye", "");
const TURN: Setting = Setting::new("cull.turn", "12");
const ANGLE: Setting = Setting::new("cull.angle", "18");
const REACH: Setting = Setting::new("cull.far", "100");
const TREE: Setting = Setting::new("trees.kind", "octree");
const DEPTH: Setting = Setting::new("trees.depth", "3");
const CAPACITY: Setting = Setting::new("trees.capacity", "6");
const PLANE: Setting = Setting::new("trees.plane", "xz");
const PAINTED: Setting = Setting::new("trees.painted", "0");

singleton!(fn tally() -> RefCell<Tally> = RefCell::default());
singleton!(fn partition() -> RefCell<Partition> = RefCell::default());

pub fn tab() -> AnyView {
    pages(
        PAGE,
        &[
            ("boxes", "Boxes", boxes),
            ("volumes", "Volumes", compare),
            ("culling", "Culling", cull),
            ("collisions", "Collisions", collide),
            ("trees", "Trees", divide),
        ],
    )
}

fn keep_choice(setting: Setting, action: &Action) {
    if let Action::Choose(entry) = action {
        setting.set(&entry.to_string());
    }
}

fn slider(setting: Setting, title: &'static str, [least, most]: [i32; 2], unit: &'static str) -> AnyView {
    view! {
        <label class="slider">
            {title}
            <input type="range" aria-label=title min=least max=most prop:value=move || setting.get() on:input=move |event| setting.set(&event_target_value(&event)) />
            <span>{move || edit::number(setting.number()) + unit}</span>
        </label>
    }
    .into_any()
}

fn command(title: &'static str, run: fn()) -> AnyView {
    let when_free = move || {
        if !update::is_busy() {
            untrack(run);
            sheet::redraw();
        }
    };
    button(title, None, Box::new(when_free))
}

fn boxes() -> AnyView {
    let prepare = || -> Draw {
        let (level, nested) = (LEVEL.get().parse().ok(), NESTED.is_on());
        Box::new(move |sheet| levels::show(&mut doc(), level, nested, sheet))
    };
    vec![
        bar("Boxes", vec![switch(NESTED, "Box of boxes")]),
        live(false, prepare, |action| keep_choice(LEVEL, action)),
    ]
    .into_any()
}

fn compare() -> AnyView {
    let prepare = || -> Draw {
        let chosen = VOLUME.number() as usize;
        Box::new(move |sheet| volumes::show(&mut doc(), chosen, sheet))
    };
    live(false, prepare, |action| keep_choice(VOLUME, action))
}

fn spotlight() -> Spotlight {
    let picture = doc().picture();
    let number = |word| fast_float2::parse::<f32, _>(word).ok().filter(|number| number.abs() < 1e18);
    let base = match EYE.get().split(' ').filter_map(number).collect::<Vec<_>>()[..] {
        [x, y, z, a, b, c, d, distance] => Camera {
            position: Vec3::new(x, y, z),
            orientation: Quat::from_vec4(glam::vec4(a, b, c, d).normalize_or(glam::Vec4::W)),
            focal_distance: distance.max(1e-6),
            ..Camera::default()
        },
        _ => picture.camera.unwrap_or_else(|| navigate::overview(&picture.root.bounds)),
    };
    Spotlight::new(base, &picture.root.bounds, TURN.number(), ANGLE.number(), REACH.number() / 100.0)
}

/// Takes the view to the side of the culling camera, from where all of its frustum can be seen.
fn watch() {
    let spotlight = spotlight();
    let bounds = doc().picture().root.bounds.union(Aabb::of(spotlight.frustum().corners));
    let aside = navigate::orbit(&spotlight.camera, glam::vec2(0.55, -0.6), viewer::up());
    let framed = Camera { lens: Camera::default().lens, ..aside }.framing(&bounds, viewer::aspect());
    // Framing goes by the sphere around the box, of which a frustum fills little.
    // A narrow view needs that margin for the camera's label.
    let closer = navigate::zoom(&framed, 1.2, glam::Vec2::ZERO, viewer::aspect());
    viewer::detour(if viewer::aspect() < 1.0 { framed } else { closer });
}

fn cull_for_view() {
    let Camera { position, orientation, focal_distance, .. } = viewer::camera();
    EYE.set(&edit::numbers(&[&position.to_array()[..], &orientation.to_array(), &[focal_distance]].concat()));
    TURN.set("0");
    watch();
}

fn cull() -> AnyView {
    singleton!(fn just_opened() -> Cell<bool> = Cell::default());
    just_opened().set(true);
    on_cleanup(viewer::end_detour);
    let prepare = || -> Draw {
        [EYE, TURN, ANGLE, REACH].into_iter().for_each(|setting| drop(setting.get()));
        Box::new(|sheet| {
            let spotlight = spotlight();
            // From the culling camera's own place, there would be nothing to see.
            if just_opened().take()
                && viewer::camera().position.distance(spotlight.camera.position) < 4.0 * spotlight.near
            {
                watch();
            }
            culling::show(&mut doc(), &spotlight, sheet);
        })
    };
    let buttons = vec![
        command("Cull for this view", cull_for_view),
        command("Watch from the side", watch),
        command("Look through it", || viewer::detour(spotlight().camera)),
    ];
    vec![
        bar("Cameras", buttons),
        slider(TURN, "Turn", [-90, 90], "°"),
        slider(ANGLE, "View angle", [2, 90], "°"),
        slider(REACH, "Far plane", [10, 120], "%"),
        live(false, prepare, |_| ()),
    ]
    .into_any()
}

fn collide() -> AnyView {
    on_cleanup(|| drop(tally().take()));
    let buttons = vec![
        command("Keep as A", || collisions::choose(&mut doc(), 0)),
        command("Keep as B", || collisions::choose(&mut doc(), 1)),
        command("Release", || doc().bookmarks.retain(|mark| !collisions::PARTS.contains(&mark.tag))),
        command("Reset count", || drop(tally().take())),
    ];
    let prepare =
        || -> Draw { Box::new(|sheet| collisions::show(&mut doc(), &mut tally().borrow_mut(), sheet)) };
    vec![bar("Parts", buttons), live(false, prepare, |_| ())].into_any()
}

fn divide() -> AnyView {
    pages(
        TREE,
        &[
            ("octree", "Octree", || cells(Vec::new())),
            ("quadtree", "Quadtree", quadtree),
            ("bsp", "BSP tree", bsp),
        ],
    )
}

fn depth() -> AnyView {
    slider(DEPTH, "Depth", [0, trees::MAX_DEPTH as i32], "")
}

/// In the order of the axes that they leave whole.
const PLANES: [(&str, &str); 3] = [("yz", "Side, YZ"), ("xz", "Ground, XZ"), ("xy", "Front, XY")];

fn quadtree() -> AnyView {
    cells(vec![bar("Plane", vec![choice(PLANE, "Plane", &PLANES)])])
}

fn cells(mut parts: Vec<AnyView>) -> AnyView {
    let prepare = || -> Draw {
        let whole =
            TREE.is("quadtree").then(|| PLANES.iter().position(|plane| PLANE.is(plane.0)).unwrap_or(1));
        let (depth, capacity) = (DEPTH.number() as usize, CAPACITY.number() as usize);
        Box::new(move |sheet| trees::show_cells(&mut doc(), whole, depth, capacity, sheet))
    };
    parts.extend([
        depth(),
        slider(CAPACITY, "Cell holds", [0, 40], ""),
        live(false, prepare, |action| keep_choice(DEPTH, action)),
    ]);
    parts.into_any()
}

fn bsp() -> AnyView {
    on_cleanup(|| drop(partition().take()));
    let prepare = || -> Draw {
        let (depth, painted) = (DEPTH.number() as usize, PAINTED.number() as usize);
        Box::new(move |sheet| {
            partition().borrow_mut().show(&mut doc(), &viewer::camera(), depth, painted, sheet)
        })
    };
    vec![depth(), live(true, prepare, |action| keep_choice(PAINTED, action))].into_any()
}
