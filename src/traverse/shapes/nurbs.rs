use super::Input;
use crate::geometry::Mesh;

pub(super) fn mesh(_input: &mut Input) -> Mesh {
    Mesh::default()
}
