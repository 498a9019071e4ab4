//! Meshes of different kinds.

use sweptgrid::TriangleMesh;
use sweptgrid_benches::recordings::scenes::terrain;
use sweptgrid_testkit::random::{Random, Vec3, cast};

pub struct Model {
    pub name: &'static str,
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Model {
    pub fn mesh(&self) -> TriangleMesh<f32> {
        TriangleMesh::new(&self.vertices, &self.faces).expect("the mesh is valid")
    }

    /// A sheet of so many cells each way, at the points that `place` gives for shares of it.
    fn add_sheet(&mut self, cells: u32, place: impl Fn(f64, f64) -> Vec3) {
        let (first, side) = (self.vertices.len() as u32, cells + 1);
        let share = |k: u32| f64::from(k) / f64::from(cells);
        self.vertices.extend((0..side * side).map(|k| <[f32; 3]>::from(cast(place(share(k % side), share(k / side))))));
        for k in (0..cells * cells).map(|cell| first + cell / cells * side + cell % cells) {
            self.faces.extend([[k, k + side, k + 1], [k + 1, k + side, k + side + 1]]);
        }
    }

    fn add_lump(&mut self, cells: u32, centre: Vec3, radius: f64) {
        self.add_sheet(cells, |u, v| {
            let (around, down) = (u * std::f64::consts::TAU, v * std::f64::consts::PI);
            let way = Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
            centre
                + way * radius * (1.0 + 0.2 * (7.0 * way.x).sin() * (5.0 * way.y).cos() + 0.05 * (31.0 * way.z).sin())
        });
    }
}

/// The first is the terrain of the "level" recording.
pub fn all() -> Vec<Model> {
    let (hills, random) = (terrain(), &mut Random::new(1));
    let hills = Model {
        name: "terrain",
        vertices: hills.vertices().iter().map(|&vertex| vertex.into()).collect(),
        faces: hills.indices().to_vec(),
    };
    let empty = |name| Model { name, vertices: Vec::new(), faces: Vec::new() };
    let (mut rock, mut town, mut soup) = (empty("rock"), empty("town"), empty("soup"));
    rock.add_lump(300, Vec3::zeros(), 10.0);
    // A floor of two triangles, walls of two each, and small things of hundreds.
    town.add_sheet(1, |u, v| Vec3::new(200.0 * u, 0.0, 200.0 * v));
    for k in 0..2000 {
        let (foot, length) =
            (random.point(0.0, 185.0).component_mul(&Vec3::new(1.0, 0.0, 1.0)), random.range(3.0, 15.0));
        town.add_sheet(1, |u, v| foot + Vec3::ith(k % 2 * 2, length * u) + Vec3::y() * (0.7 * length * v));
        if k % 4 == 0 {
            town.add_lump(12, foot + Vec3::repeat(1.0), random.log_range(0.2, 1.0));
        }
    }
    for k in 0..100_000 {
        let centre = random.point(0.0, 60.0);
        soup.vertices.extend([(); 3].map(|()| <[f32; 3]>::from(cast(centre + random.point(-0.5, 0.5)))));
        soup.faces.push([0, 1, 2].map(|corner| 3 * k + corner));
    }
    vec![hills, rock, town, soup]
}
