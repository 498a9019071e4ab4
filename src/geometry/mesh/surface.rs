//! The triangles of a mesh or a height field, and their tree.

use super::tree::Tree;
use crate::geometry::aabb::Aabb;
use crate::geometry::scalar::{Scalar, narrow3, widen3};
use crate::support::math::Vec3;
use crate::support::simd::prefetch;
use alloc::{boxed::Box, vec::Vec};
use core::fmt;
use hashbrown::HashMap;

pub(crate) struct Surface {
    pub tree: Tree,
    triangles: Triangles,
    /// By offset.
    indices: Box<[u32]>,
    /// By index. A height field needs none.
    offsets: Box<[u32]>,
    /// Of the scalar that it was given in.
    pub roundoff: f64,
}

enum Triangles {
    /// By offset. In `f32` the corners themselves fit in the memory allowed, and spare a wait for it.
    Corners(Box<[[[f32; 3]; 3]]>),
    /// The faces are by offset, and no vertex is repeated.
    Indexed {
        vertices: Box<[[f64; 3]]>,
        faces: Box<[[u32; 3]]>,
    },
    Heights(Heights),
}

/// Samples in rows along x.
pub(crate) struct Heights {
    pub heights: Box<[f64]>,
    pub columns: u32,
    pub spacing: [f64; 2],
}

impl Heights {
    pub fn len(&self) -> usize {
        2 * (self.columns as usize - 1) * (self.heights.len() / self.columns as usize - 1)
    }

    #[inline]
    fn triangle(&self, index: u32) -> [Vec3; 3] {
        let (row, column) = (index / 2 / (self.columns - 1), index / 2 % (self.columns - 1));
        let corners = if index.is_multiple_of(2) { [(0, 0), (0, 1), (1, 0)] } else { [(1, 0), (0, 1), (1, 1)] };
        corners.map(|(x, z)| {
            let (x, z) = (column + x, row + z);
            let height = self.heights[z as usize * self.columns as usize + x as usize];
            Vec3::new(f64::from(x) * self.spacing[0], height, f64::from(z) * self.spacing[1])
        })
    }
}

/// The distinct corners of the triangles in order of first use, and the faces that they make.
pub(crate) fn weld(triangles: impl Iterator<Item = [Vec3; 3]>) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let (mut vertices, mut numbers) = (Vec::new(), HashMap::with_capacity(triangles.size_hint().0 / 2));
    let mut number = |corner: Vec3| {
        *numbers.entry(<[f64; 3]>::from(corner).map(f64::to_bits)).or_insert_with(|| {
            vertices.push(corner.into());
            vertices.len() as u32 - 1
        })
    };
    let faces = triangles.map(|corners| corners.map(&mut number)).collect();
    (vertices, faces)
}

impl Surface {
    /// The faces must have been checked, and `bounds` is the box of the vertices that they use.
    pub(super) fn of_faces<T: Scalar>(vertices: &[[T; 3]], faces: &[[u32; 3]], bounds: Aabb<f64>) -> Self {
        let triangle = |index: u32| faces[index as usize].map(|vertex| widen3(vertices[vertex as usize]));
        let (tree, indices) = Tree::new(faces.len(), bounds, &triangle);
        let in_order = indices.iter().map(|&index| triangle(index));
        let triangles = if size_of::<T>() == size_of::<f32>() {
            Triangles::Corners(in_order.map(|corners| corners.map(narrow3)).collect())
        } else {
            let (vertices, faces) = weld(in_order);
            Triangles::Indexed { vertices: vertices.into(), faces: faces.into() }
        };
        let mut offsets = alloc::vec![0; faces.len()];
        (0..).zip(&indices).for_each(|(offset, &index)| offsets[index as usize] = offset);
        Self { tree, triangles, indices: indices.into(), offsets: offsets.into(), roundoff: T::ROUNDOFF }
    }

    pub(super) fn of_heights(heights: Heights, roundoff: f64) -> Self {
        let far = heights.triangle(heights.len() as u32 - 1)[2];
        let ends = |&y: &f64| Aabb { min: [0.0, y, 0.0], max: [far.x, y, far.z] };
        let bounds = heights.heights.iter().map(ends).fold(Aabb::empty(), |all, aabb| all.union(&aabb));
        let (tree, indices) = Tree::new(heights.len(), bounds, &|index| heights.triangle(index));
        Self { tree, triangles: Triangles::Heights(heights), indices: indices.into(), offsets: [].into(), roundoff }
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Starts loading the index at an offset, which may be past the end.
    #[inline(always)]
    pub fn fetch_index(&self, offset: u32) {
        prefetch(self.indices.as_ptr().wrapping_add(offset as usize));
    }

    #[inline(always)]
    pub fn index_at(&self, offset: u32) -> u32 {
        self.indices[offset as usize]
    }

    #[inline(always)]
    pub fn triangle_at(&self, offset: u32) -> [Vec3; 3] {
        match &self.triangles {
            Triangles::Corners(corners) => {
                let [a, b, c] = corners[offset as usize];
                [widen3(a), widen3(b), widen3(c)]
            }
            Triangles::Indexed { vertices, faces } => {
                faces[offset as usize].map(|vertex| vertices[vertex as usize].into())
            }
            Triangles::Heights(heights) => heights.triangle(self.index_at(offset)),
        }
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Option<[Vec3; 3]> {
        (index < self.len()).then(|| match &self.triangles {
            Triangles::Heights(heights) => heights.triangle(index as u32),
            _ => self.triangle_at(self.offsets[index]),
        })
    }

    /// By index.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..self.len()).filter_map(|index| self.triangle(index))
    }

    #[cfg(feature = "serde")]
    pub fn heights(&self) -> Option<&Heights> {
        if let Triangles::Heights(heights) = &self.triangles { Some(heights) } else { None }
    }

    #[cfg(feature = "internals")]
    pub fn validate(&self) {
        self.tree.validate(self.len(), &|offset| self.triangle_at(offset));
        let is_found = |offset| self.triangle(self.index_at(offset) as usize) == Some(self.triangle_at(offset));
        assert!((0..self.len() as u32).all(is_found));
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = self.len() == other.len() && self.tree.bounds == other.tree.bounds;
        core::ptr::eq(self, other) || (is_alike && self.triangles().eq(other.triangles()))
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface").field("triangles", &self.len()).field("bounds", &self.tree.bounds).finish()
    }
}
