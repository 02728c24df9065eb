//! The scene: trees joined into a DAG by their names and files, and its values at one time.

mod engines;
mod files;
mod link;
mod moment;
mod motion;
mod path;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use engines::Formula;
pub(crate) use files::beside;
pub use files::{Content, Files, Missing, Need, base_name, folder};
pub use link::Linker;
pub use moment::Moment;
pub use motion::{Motion, blinker_child};
pub use path::{Located, Path, Step};

use crate::geometry::Image;
use crate::schema::Field;
use crate::syntax::{Node, NodeId, Note};

/// Linked nodes are syntax nodes. Where nothing below a node refers to anything, they are the same
/// allocation; elsewhere they are copies in which a `USE` has its target as its one child, and a
/// File has the nodes of the file it names.
#[derive(Debug)]
pub struct Scene {
    pub root: Rc<Node>,
    pub main: Rc<str>,
    /// Each node that has a `USE`, or that an `IS` takes into a PROTO's body.
    pub shared: FxHashMap<NodeId, Definition>,
    /// Each node that has a connected field.
    pub connected: Vec<Rc<Node>>,
    pub routes: Vec<Route>,
    /// By the name that [`Node::included`] gives.
    pub images: FxHashMap<Rc<str>, Rc<Image>>,
    /// The scene files that take part, the main one first.
    pub files: Vec<Rc<str>>,
    /// Their bytes together.
    pub size: u64,
    pub missing: Vec<Missing>,
    /// For each named file that is missing or has a namesake standing in for it, the names under which
    /// it would be preferred, best first. None is a URL.
    pub sought: Vec<Vec<String>>,
    /// What linking found wrong, by file.
    pub notes: Vec<(Rc<str>, Note)>,
    /// The target of each connection's `USE` that names a node around it, which a DAG cannot hold,
    /// or the end of a long chain.
    loops: FxHashMap<NodeId, Rc<Node>>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub file: Rc<str>,
    pub start: usize,
    /// The number of `USE`s.
    pub uses: u32,
}

/// A ROUTE between two nodes of known types. One to or from a PROTO's instance leads into its body.
#[derive(Clone, Debug)]
pub struct Route {
    pub from: Rc<Node>,
    /// An output, or any field.
    pub output: &'static str,
    pub to: Rc<Node>,
    pub field: Field,
}

impl Scene {
    /// The node or engine that a connection's source stands for.
    pub fn source<'a>(&'a self, written: &'a Rc<Node>) -> &'a Rc<Node> {
        self.loops.get(&written.id).unwrap_or(written.target())
    }
}
