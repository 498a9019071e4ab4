//! Prints what rigid meshes cost beside parry, rapier and obvhs, on one thread.

mod level;
mod models;
mod rays;

use models::Model;
use sweptgrid::TriangleMesh;
use sweptgrid_benches::timing::{pool, race, wanted};

fn build(models: &[Model]) {
    println!("| build | triangles | sweptgrid, ms | parry, ms | lead |\n|---|--:|--:|--:|--:|");
    for Model { name, vertices, faces } in models {
        let points: Vec<_> = vertices.iter().copied().map(Into::into).collect();
        let [ours, theirs] = race(
            3,
            [&mut || _ = TriangleMesh::new(vertices, faces).expect("the mesh is valid"), &mut || {
                _ = parry3d::shape::TriMesh::new(points.clone(), faces.clone()).expect("the mesh is valid")
            }],
        );
        println!("| {name} | {} | {:.1} | {:.1} | {:.1}x |", faces.len(), ours * 1e3, theirs * 1e3, theirs / ours);
    }
}

fn main() {
    pool(1).install(|| {
        let models = models::all();
        if wanted("build") {
            build(&models);
        }
        if wanted("rays") {
            rays::run(&models);
        }
        if wanted("level") {
            level::run(&models[0]);
        }
    });
}
