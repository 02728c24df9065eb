//! Takes any matrix apart into the translations, rotations and scales that glTF and VRML can hold.

use glam::{Affine3A, DMat3, DQuat, DVec3, Vec3};

/// What a flattened axis keeps of the largest scale. At zero, other viewers lose the normals.
const THINNEST: f64 = 1e-4;

/// Turns by `inner`, scales, turns by `rotation`, and translates. Only a shear needs `inner`.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub translation: Vec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub inner: DQuat,
}

impl Default for Split {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE, inner: DQuat::IDENTITY }
    }
}

impl Split {
    pub fn of(matrix: &Affine3A) -> Self {
        Self::default().next(matrix)
    }

    /// Of the ways to split `matrix`, the one that follows smoothly on this one. It is a singular
    /// value decomposition, by Jacobi's rotations of pairs of columns.
    #[must_use]
    pub fn next(&self, matrix: &Affine3A) -> Self {
        let columns = |matrix: DMat3| [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let start = DMat3::from_quat(self.inner.inverse());
        let (mut axes, mut turn) = (columns(matrix.matrix3.as_dmat3() * start), columns(start));
        let mut sheared = self.is_sheared();
        for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(36) {
            let (first, second) = (axes[a].length_squared(), axes[b].length_squared());
            let across = axes[a].dot(axes[b]);
            if across.abs() > if sheared { 1e-6 } else { 1e-5 } * (first * second).sqrt() {
                let (sin, cos) = ((2.0 * across / (first - second)).atan() / 2.0).sin_cos();
                for pair in [&mut axes, &mut turn] {
                    (pair[a], pair[b]) = (pair[a] * cos + pair[b] * sin, pair[b] * cos - pair[a] * sin);
                }
                sheared = true;
            }
        }
        let mut scale = DVec3::from(axes.map(DVec3::length));
        let largest = scale.max_element();
        let flat = scale.to_array().map(|length| length <= if sheared { largest * 1e-6 } else { 0.0 });
        let before = columns(DMat3::from_quat(self.rotation));
        for axis in 0..3 {
            scale[axis] =
                if flat[axis] { largest * THINNEST } else { scale[axis].copysign(self.scale[axis]) };
            axes[axis] = if flat[axis] { DVec3::ZERO } else { axes[axis] / scale[axis] };
        }
        for axis in (0..3).filter(|&axis| flat[axis]) {
            let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
            let known = next + last;
            axes[axis] = next.cross(last).try_normalize().unwrap_or_else(|| {
                let free = before[axis] - known * before[axis].dot(known);
                if free.length() > 1e-3 { free.normalize() } else { known.any_orthonormal_vector() }
            });
        }
        if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
            let agreement = DVec3::from([0, 1, 2].map(|axis| axes[axis].dot(before[axis])));
            let axis = agreement.min_position();
            (axes[axis], scale[axis]) = (-axes[axis], -scale[axis]);
        }
        let quaternion = |[x, y, z]: [DVec3; 3]| DQuat::from_mat3(&DMat3::from_cols(x, y, z)).normalize();
        let near = |new: DQuat, old: DQuat| if new.dot(old) < 0.0 { -new } else { new };
        Self {
            translation: matrix.translation.into(),
            rotation: near(quaternion(axes), self.rotation),
            scale,
            inner: near(quaternion(turn).inverse(), self.inner),
        }
    }

    pub fn is_sheared(&self) -> bool {
        self.inner.xyz().length() > 1e-9
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn joined(split: &Split) -> DMat3 {
        DMat3::from_quat(split.rotation) * DMat3::from_diagonal(split.scale) * DMat3::from_quat(split.inner)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(9), failure_persistence: None, cases: 2000,
            ..ProptestConfig::default()
        })]

        // Small whole numbers give many mirrored and singular matrices.
        #[test]
        fn the_pieces_make_the_matrix(first: [i8; 9], second: [i8; 9]) {
            let mut split = Split::default();
            for numbers in [first, second] {
                let matrix = glam::Mat3::from_cols_array(&numbers.map(|number| f32::from(number % 3)));
                split = split.next(&Affine3A::from_mat3(matrix));
                prop_assert!(joined(&split).abs_diff_eq(matrix.as_dmat3(), 1e-3), "{split:?}");
                prop_assert!(split.scale.abs().min_element() > 0.0 || matrix == glam::Mat3::ZERO);
            }
        }
    }

    #[test]
    fn a_scale_passes_through_zero_without_a_turn() {
        let mut split = Split::default();
        for y in [0.5, 0.0, -0.5, -1.0, 0.25] {
            split = split.next(&Affine3A::from_scale(Vec3::new(1.0, y, 1.0)));
            assert_eq!((split.rotation, split.is_sheared()), (DQuat::IDENTITY, false));
        }
    }
}
