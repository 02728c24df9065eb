//! Restates VRML97's nodes, PROTOs and ROUTEs as Inventor's nodes and connections.

mod shapes;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::{Route, Scene};
use crate::schema::{Category, Field, Kind};
use crate::syntax::{Child, Connection, Entry, Node, NodeId, Value};

pub struct Plain {
    pub root: Rc<Node>,
    /// What has no counterpart in Inventor.
    pub losses: Vec<String>,
}

/// A scene with no VRML97 in it comes back as it is. Other nodes keep their ids, too. Without
/// `animated`, ROUTEs are left out.
pub fn restate(scene: &Scene, animated: bool) -> Plain {
    let (routes, reached, names, taken, losses) = Default::default();
    let mut pass = Pass { scene, routes, reached, names, taken, losses };
    if !pass.count(&scene.root) {
        return Plain { root: scene.root.clone(), losses: Vec::new() };
    }
    for route in &scene.routes {
        if !animated {
            pass.lose("ROUTEs are left out, since Coin3D reads their timers from no binary file");
        } else if route.from.kind.spec().category == Category::Engine {
            pass.routes.insert((route.to.id, route.field), route);
            *pass.reached.entry(route.from.id).or_default() += 2;
        } else {
            pass.lose("a ROUTE that starts at a plain field is left out");
        }
    }
    let root = Rc::new(pass.native(&scene.root));
    Plain { root, losses: pass.losses.into_iter().collect() }
}

struct Pass<'a> {
    scene: &'a Scene,
    routes: FxHashMap<(NodeId, Field), &'a Route>,
    /// How many places hold each node.
    reached: FxHashMap<NodeId, u32>,
    /// Of the nodes that come again. Each PROTO's body has names of its own, so they are given anew.
    names: FxHashMap<NodeId, Rc<str>>,
    taken: FxHashSet<Rc<str>>,
    losses: BTreeSet<String>,
}

/// A node in the making.
struct Made(Node);

impl Made {
    fn new(kind: Kind) -> Self {
        Self(Node::draft(kind))
    }

    fn set(mut self, field: Field, value: Value) -> Self {
        let entry = Entry { field, ignored: false, start: 0, value_start: 0, end: 0, value };
        self.0.entries = self.0.entries.into_iter().chain([entry]).collect();
        self
    }

    fn floats(self, field: Field, values: &[f32]) -> Self {
        self.set(field, Value::Floats(values.into()))
    }

    fn ints(self, field: Field, values: &[i32]) -> Self {
        self.set(field, Value::Ints(values.into()))
    }

    fn text(self, field: Field, text: &str) -> Self {
        self.set(field, Value::Texts([text.into()].into()))
    }

    fn choose(self, field: Field, word: &str) -> Self {
        let choices = self.0.kind.field(field).map_or(&[][..], |spec| spec.choices);
        self.ints(field, choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).as_slice())
    }

    fn holding(mut self, children: impl IntoIterator<Item = Rc<Node>>) -> Self {
        self.0.children = children.into_iter().map(|node| Child { start: 0, node }).collect();
        self
    }

    fn done(self) -> Rc<Node> {
        self.0.finish()
    }
}

/// An Inline's file is written out in its place, and a File stays a File.
fn opens(node: &Node) -> bool {
    !node.is_link() || node.kind.spec().vrml
}

impl Pass<'_> {
    fn lose(&mut self, what: &str) {
        self.losses.insert(what.into());
    }

    /// Counts the places of each node, and tells whether any is VRML97's.
    fn count(&mut self, written: &Rc<Node>) -> bool {
        let node = written.target();
        let reached = self.reached.entry(node.id).or_default();
        *reached += 1;
        if *reached > 1 || node.kind.is_statement() {
            return node.kind.is_statement();
        }
        // The nodes in an instance's fields count where its body takes them in.
        let held =
            node.entries.iter().filter(|_| node.kind != Kind::Instance).flat_map(|entry| entry.value.nodes());
        let parts = held.chain(node.children.iter().filter(|_| opens(node)));
        let is_vrml = node.kind.spec().vrml || node.flags.contains(crate::syntax::Flags::VRML97);
        parts.fold(is_vrml, |found, part| self.count(&part.node) | found)
    }

    /// The node in Inventor's terms the first time, and a `USE` of that afterwards.
    fn node(&mut self, written: &Rc<Node>) -> Rc<Node> {
        let node = self.scene.source(written);
        if let Some(name) = self.names.get(&node.id) {
            return Node { name: Some(name.clone()), ..Node::draft(Kind::Use) }.finish();
        }
        let repeats = self.reached.get(&node.id).is_some_and(|&count| count > 1);
        let name = node.name.as_deref().or(repeats.then(|| node.kind.vrml_name())).map(|name| {
            let numbered = (self.taken.len()..).map(|number| Rc::from(format!("{name}_{number}")));
            let mut candidates = [Rc::from(name)].into_iter().chain(numbered);
            candidates.find(|name| !self.taken.contains(name)).unwrap_or_default()
        });
        if let Some(name) = name.clone().filter(|_| repeats) {
            self.taken.insert(name.clone());
            self.names.insert(node.id, name);
        }
        match node.kind.spec().vrml {
            true => Node { name, ..self.vrml(node).0 }.finish(),
            false => Rc::new(Node { name, ..self.native(node) }),
        }
    }

    fn native(&mut self, node: &Node) -> Node {
        let mut copy = node.redraft();
        for part in copy.entries.iter_mut().flat_map(|entry| entry.value.nodes_mut()) {
            part.node = self.node(&part.node);
        }
        if opens(node) {
            copy = Made(copy).holding(self.members(node)).0;
        }
        if node.flags.contains(crate::syntax::Flags::VRML97) {
            copy.extra = None;
        }
        copy
    }

    /// Timers and interpolators come where they are connected. They keep a place only where places are counted.
    fn members(&mut self, node: &Node) -> Vec<Rc<Node>> {
        let counted = matches!(node.kind, Kind::VRMLSwitch | Kind::VRMLLOD)
            || !node.kind.spec().vrml && node.kind != Kind::Root;
        let mut members = Vec::new();
        for (_, child) in node.members() {
            let spec = child.node.target().kind.spec();
            let is_idle =
                spec.category == Category::Engine || spec.inert || spec.kind == Kind::VRMLBackground;
            if !(spec.vrml && is_idle) {
                members.push(self.node(&child.node));
                continue;
            }
            if spec.category != Category::Engine {
                self.lose(&format!("{} is left out, since Inventor lacks it", spec.kind.vrml_name()));
            }
            members.extend(counted.then(|| Made::new(Kind::Group).done()));
        }
        members
    }

    fn held(&mut self, node: &Node, field: Field) -> Option<Rc<Node>> {
        node.nodes(field).first().map(|part| self.node(&part.node))
    }

    /// Gives `made` the field's value, and its ROUTE as a connection, under the name `to`.
    fn carry(&mut self, mut made: Made, node: &Node, from: Field, to: Field) -> Made {
        let value = node.value(from);
        if value != made.0.value(to) && value != Value::None {
            made = made.set(to, value);
        }
        let Some(route) = self.routes.get(&(node.id, from)).copied() else { return made };
        self.lose("timers and interpolators are written as Coin3D's engines, which SGI's library lacks");
        let source = Child { start: 0, node: self.node(&route.from) };
        made.set(to, Value::Connection(Connection { source, output: route.output.into() }.into()))
    }

    /// A node of `kind` with each field that both types have, and the `renamed` ones.
    fn like(&mut self, node: &Node, kind: Kind, renamed: &[(Field, Field)]) -> Made {
        let common = node.kind.spec().fields.iter().filter(|spec| {
            let same = |other: &crate::schema::FieldSpec| other.ty.element == spec.ty.element;
            node.kind.field(spec.field).is_some() && kind.field(spec.field).is_some_and(same)
        });
        let pairs = common.map(|spec| (spec.field, spec.field)).chain(renamed.iter().copied());
        pairs.fold(Made::new(kind), |made, (from, to)| self.carry(made, node, from, to))
    }

    fn vrml(&mut self, node: &Node) -> Made {
        use Field as F;
        let group = Made::new(Kind::Separator);
        match node.kind {
            Kind::VRMLTransform => {
                let own = self.like(node, Kind::Transform, &[(F::scale, F::scaleFactor)]).done();
                group.holding(
                    [own].into_iter().filter(|own| !own.entries.is_empty()).chain(self.members(node)),
                )
            }
            Kind::VRMLSwitch => {
                self.like(node, Kind::Switch, &[(F::whichChoice, F::whichChild)]).holding(self.members(node))
            }
            Kind::VRMLLOD => self.like(node, Kind::LOD, &[]).holding(self.members(node)),
            Kind::VRMLAnchor => self
                .like(node, Kind::WWWAnchor, &[])
                .text(F::name, node.text(F::url))
                .holding(self.members(node)),
            Kind::VRMLInline if !node.is_link() => {
                Made::new(Kind::WWWInline).text(F::name, node.text(F::url))
            }
            Kind::VRMLBillboard => {
                self.lose("a Billboard no longer turns, since Inventor lacks it");
                group.holding(self.members(node))
            }
            Kind::VRMLGroup | Kind::VRMLCollision | Kind::VRMLInline => group.holding(self.members(node)),
            Kind::Instance => {
                let first = node.members().next().filter(|_| node.is_link());
                Made::new(Kind::Group).holding(first.map(|first| self.node(&first.1.node)))
            }
            Kind::VRMLDirectionalLight | Kind::VRMLPointLight | Kind::VRMLSpotLight => {
                if node.float(F::ambientIntensity) > 0.0 || node.has(F::attenuation) {
                    self.lose("a light's own ambient part and attenuation are left out");
                }
                self.like(node, Kind::named(node.kind.vrml_name()).unwrap_or(Kind::PointLight), &[])
            }
            Kind::VRMLViewpoint if self.taken.insert("the first Viewpoint".into()) => self
                .like(node, Kind::PerspectiveCamera, &[(F::fieldOfView, F::heightAngle)])
                .floats(F::farDistance, &[1000.0]),
            Kind::VRMLViewpoint => {
                self.lose("each Viewpoint but the first is left out");
                Made::new(Kind::Info).text(F::string, node.text(F::description))
            }
            Kind::VRMLFog if node.float(F::visibilityRange) > 0.0 => self
                .like(
                    node,
                    Kind::Environment,
                    &[(F::color, F::fogColor), (F::visibilityRange, F::fogVisibility)],
                )
                .choose(F::fogType, if node.text(F::fogType) == "EXPONENTIAL" { "FOG" } else { "HAZE" }),
            Kind::VRMLWorldInfo => Made::new(Kind::Info)
                .text(F::string, &[node.texts(F::title), node.texts(F::info)].concat().join("\n")),
            kind if kind.spec().category == Category::Engine => self.like(node, kind, &[]),
            _ => self.shape_part(node),
        }
    }
}
