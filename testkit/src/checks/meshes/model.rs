//! Random meshes, and what exporting does to them.

use crate::random::{Random, Vec3, cast};
use sweptgrid::internals::validate_mesh;
use sweptgrid::nalgebra::convert;
use sweptgrid::{HeightField, RigidBody, Scalar, TriangleMesh};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
}

impl Model {
    /// Adds so many cells each way between a corner and two sides, with vertices of their own.
    pub fn add_sheet(&mut self, cells: u32, [corner, first, second]: [Vec3; 3]) {
        let (base, side) = (self.vertices.len() as u32, cells + 1);
        let share = |k: u32| f64::from(k) / f64::from(cells);
        self.vertices.extend((0..side * side).map(|k| corner + first * share(k % side) + second * share(k / side)));
        for k in (0..cells * cells).map(|cell| base + cell / cells * side + cell % cells) {
            self.faces.extend([[k, k + side, k + 1], [k + 1, k + side, k + side + 1]]);
        }
    }

    /// The faces of the cube from -1 to 1. With a power of two of cells, their rims agree in every bit.
    pub fn cube(cells: u32) -> Self {
        let mut model = Self::default();
        for (a, side) in (0..3).flat_map(|a| [(a, -1.0), (a, 1.0)]) {
            let [up, first, second] = [0, 1, 2].map(|k| Vec3::ith((a + k) % 3, 1.0));
            model.add_sheet(cells, [up * side - first - second, first * 2.0, second * 2.0]);
        }
        model
    }

    /// Closed, around the origin, and from 0.7 to 1.3 away from it.
    pub fn lump(random: &mut Random) -> Self {
        let (cells, waves) = (random.pick(&[1, 2, 4]), random.gaussian3() * 3.0);
        Self::cube(cells).mapped(|vertex| vertex.normalize() * (1.0 + 0.3 * waves.dot(&vertex).sin()))
    }

    /// About 2 across.
    pub fn any(random: &mut Random) -> Self {
        let mut model = Self::default();
        match random.below(4) {
            0 => model = Self::lump(random),
            1 => model = Self::cube(random.pick(&[1, 2])),
            2 => {
                model.add_sheet(
                    1 + random.below(random.sized(12, 4)) as u32,
                    [Vec3::new(-1.0, 0.0, -1.0), Vec3::x() * 2.0, Vec3::z() * 2.0],
                );
                model.vertices.iter_mut().for_each(|vertex| vertex.y = random.range(-0.2, 0.2));
            }
            _ => {
                for k in 0..random.log_range(1.0, random.sized(600.0, 40.0)) as u32 {
                    let (centre, size) = (random.point(-1.0, 1.0), random.log_range(0.01, 1.0));
                    model.vertices.extend([(); 3].map(|()| centre + random.point(-size, size)));
                    model.faces.push([0, 1, 2].map(|corner| 3 * k + corner));
                }
            }
        }
        model
    }

    pub fn mapped(mut self, map: impl Fn(Vec3) -> Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = map(*vertex));
        self
    }

    /// The same surface with mixed winding, and perhaps unshared vertices, doubled faces and faces of no area.
    pub fn exported(mut self, random: &mut Random) -> Self {
        let [unshared, doubled, empty] = [0; 3].map(|_| random.pick(&[0.0, 0.0, 0.3, 1.0]));
        let mut faces = Vec::new();
        for mut face @ [a, b, _] in std::mem::take(&mut self.faces) {
            for corner in face.iter_mut().filter(|_| unshared > 0.0) {
                self.vertices.push(self.vertices[*corner as usize]);
                *corner = random.pick(&[*corner, self.vertices.len() as u32 - 1]);
            }
            random.shuffle(&mut face);
            faces.extend(std::iter::repeat_n(face, 1 + usize::from(random.chance(doubled))));
            faces.extend(random.chance(empty).then(|| random.pick(&[[a, b, a], [a, a, a]])));
        }
        random.shuffle(&mut faces);
        Self { faces, ..self }
    }

    /// At the origin.
    pub fn body<T: Scalar>(&self) -> RigidBody<T> {
        let vertices: Vec<[T; 3]> = self.vertices.iter().map(|&vertex| cast::<T>(vertex).into()).collect();
        let body = RigidBody::mesh([T::zero(); 3], &TriangleMesh::new(&vertices, &self.faces).unwrap());
        validate_mesh(&body);
        body
    }
}

/// A mesh or a height field of about this size, near the origin.
pub fn any_body<T: Scalar>(random: &mut Random, size: f64) -> RigidBody<T> {
    if random.chance(0.85) {
        return Model::any(random).exported(random).mapped(|vertex| vertex * size).body();
    }
    let [columns, rows] = [0; 2].map(|_| 2 + random.below(random.sized(14, 4)));
    let heights: Vec<T> = (0..columns * rows).map(|_| convert(random.range(-0.3, 0.3) * size)).collect();
    // A power of two, so that the scalar holds each corner.
    let spacing = [columns, rows].map(|samples| convert((size / samples as f64).log2().ceil().exp2()));
    let body = RigidBody::height_field([T::zero(); 3], &HeightField::new(&heights, columns, spacing).unwrap());
    validate_mesh(&body);
    body
}

/// Each triangle of a mesh as a body that moves with it, or else the body itself.
pub fn pieces<T: Scalar>(body: &RigidBody<T>) -> Vec<RigidBody<T>> {
    let piece = |[a, b, c]: [_; 3]| {
        let triangle = RigidBody::triangle(a, b, c).with_velocity(body.velocity());
        let spins = body.angular_velocity() != sweptgrid::nalgebra::Vector3::zeros();
        if spins { triangle.with_pivot(body.pivot()).with_angular_velocity(body.angular_velocity()) } else { triangle }
    };
    let triangles: Vec<_> = (0..).map_while(|index| body.world_triangle(index)).map(piece).collect();
    if triangles.is_empty() { vec![body.clone()] } else { triangles }
}
