//! The side panel's Graph, Mesh and Bounds tabs.

pub mod bounds;
pub mod graph;
mod sheet;

use std::cell::RefCell;

use glam::Vec3;
use ivlab::teach::mesh::{List, MeshView, Options};
use ivlab::teach::sheet::Action;
use leptos::prelude::*;

use super::controls::{bar, choice, switch};
use crate::settings::Setting;
use crate::state::{app, doc, singleton};
use crate::{layers, viewer};

singleton!(fn mesh_view() -> RefCell<MeshView> = RefCell::default());

/// Tells the mesh view where in the world a click on the picture has landed.
pub fn clicked(point: Option<Vec3>) {
    if app().side.get_untracked() == Some("Mesh") {
        mesh_view().borrow_mut().clicked = point;
        layers::redraw();
    }
}

pub fn mesh() -> AnyView {
    const LIST: Setting = Setting::new("mesh.list", "faces");
    const NUMBERS: Setting = Setting::new("mesh.numbers", "on");
    const WINDING: Setting = Setting::new("mesh.winding", "off");
    const NORMALS: Setting = Setting::new("mesh.normals", "off");
    const LISTS: [(&str, &str); 5] = [
        ("vertices", "Vertices"),
        ("edges", "Edges"),
        ("faces", "Faces"),
        ("normals", "Normals"),
        ("net", "Control net"),
    ];
    let prepare = || -> sheet::Draw {
        let lists = [List::Vertices, List::Edges, List::Faces, List::Normals, List::Net];
        let list = LISTS.iter().position(|list| LIST.is(list.0)).map(|at| lists[at]).unwrap_or_default();
        let options =
            Options { list, numbers: NUMBERS.is_on(), winding: WINDING.is_on(), normals: NORMALS.is_on() };
        Box::new(move |sheet| mesh_view().borrow_mut().show(&mut doc(), &viewer::camera(), options, sheet))
    };
    let act = |action: &Action| {
        let view = &mut *mesh_view().borrow_mut();
        match *action {
            Action::Choose(entry) => view.current = Some(entry).filter(|_| view.current != Some(entry)),
            Action::Page(page) => view.page = page,
            _ => {}
        }
    };
    on_cleanup(|| drop(mesh_view().take()));
    let marks =
        vec![switch(NUMBERS, "Numbers"), switch(WINDING, "Winding"), switch(NORMALS, "Normal arrows")];
    vec![
        bar("Lists", vec![choice(LIST, "List", &LISTS)]),
        bar("In the picture", marks),
        sheet::live(true, prepare, act),
    ]
    .into_any()
}
