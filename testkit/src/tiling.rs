//! Random periodic boxes, and their images by plain search.

use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::nalgebra::Matrix3;
use sweptgrid::{Boundary, Scalar};

/// The images of a periodic box.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tiling {
    /// As columns, and nearly at right angles. An open one is zero.
    edges: Matrix3<f64>,
    /// Takes a vector to its counts of those.
    duals: Matrix3<f64>,
    /// The edges that the library is given: whole sums of the others.
    pub given: Matrix3<f64>,
    pub is_slanted: bool,
}

impl Tiling {
    /// Open, upright, slanted, turned or nearly flat, with sides of about 1.5 to 12.
    pub fn new<T: Scalar>(random: &mut Random) -> (Self, Boundary<T>) {
        let periodic = random.pick(&[0.0, 0.5, 1.0, 1.0]);
        let sides = Vec3::from_fn(|_, _| if random.chance(periodic) { random.pick(&[1.5, 4.0, 12.0]) } else { 0.0 });
        let (mut edges, mut mix) = (Matrix3::from_diagonal(&sides), Matrix3::identity());
        let is_slanted = sides.max() > 0.0 && random.chance(0.6);
        if is_slanted {
            let pairs = (0..9).map(|k| (k / 3, k % 3)).filter(|&(a, b)| a != b && sides[a] > 0.0 && sides[b] > 0.0);
            for (a, b) in pairs {
                if (sides[a], a) < (sides[b], b) {
                    edges[(a, b)] = sides[a] * random.pick(&[0.0, 0.25, -0.3]);
                }
                let mixed = mix.column(b) + mix.column(a) * random.pick(&[0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 3.0]);
                mix.set_column(b, &if mixed.amax() < 12.0 { mixed } else { mix.column(b).into() });
            }
            if random.chance(0.5) {
                edges = random.rotation::<f64>().to_rotation_matrix() * edges * random.pick(&[1.0, -1.0]);
            }
        }
        let narrowed = [0, 1, 2].map(|a| cast::<T>(edges * mix.column(a)));
        let origin = cast(Vec3::repeat(random.pick(&[0.0, -2.0])));
        let boundary = Boundary::triclinic(origin, [0, 1, 2].map(|a| (sides[a] > 0.0).then(|| narrowed[a].into())));
        let given = Matrix3::from_columns(&narrowed.map(wide));
        let edges = given * mix.try_inverse().expect("its determinant is 1").map(f64::round);
        let products = edges.transpose() * edges + Matrix3::from_diagonal(&sides.map(|side| f64::from(side == 0.0)));
        let duals = products.try_inverse().expect("the edges span a volume") * edges.transpose();
        (Self { edges, duals, given, is_slanted }, boundary)
    }

    /// The images of an offset, with at least all that are within `reach`.
    pub fn images(&self, offset: Vec3, reach: f64) -> impl Iterator<Item = Vec3> {
        let counts = self.duals * offset;
        let [x, y, z] = [0, 1, 2].map(|a| {
            let (count, around) = (counts[a] - counts[a].round(), reach * self.duals.row(a).norm());
            (-count - around).ceil() as i32..(around - count).floor() as i32 + 1
        });
        let near = offset - self.edges * counts.map(f64::round);
        let images = x
            .flat_map(move |i| y.clone().map(move |j| (i, j)))
            .flat_map(move |(i, j)| z.clone().map(move |k| [i, j, k]));
        images.map(move |image| near + self.edges * Vec3::from(image.map(f64::from)))
    }

    /// The shortest of an offset's images.
    pub fn shortest(&self, offset: Vec3) -> Vec3 {
        let near = offset - self.edges * (self.duals * offset).map(f64::round);
        if !self.is_slanted {
            return near;
        }
        let along = self.edges * (self.duals * near);
        let best = self
            .images(along, along.norm())
            .fold(along, |best, image| if image.norm() < best.norm() { image } else { best });
        near + (best - along)
    }
}
