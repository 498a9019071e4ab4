//! First hits of rays from random places in random directions. Each gives the time, the normal and the triangle.

use crate::models::Model;
use parry3d::query::RayCast;
use std::cell::Cell;
use std::hint::black_box;
use sweptgrid::{Ray, RigidBody};
use sweptgrid_benches::narrow::vector;
use sweptgrid_benches::timing::race;
use sweptgrid_testkit::random::{Random, cast, wide};

const RAYS: usize = 100_000;

pub fn run(models: &[Model]) {
    println!("\n| rays | hit | sweptgrid, ns | obvhs, ns | lead | parry, ns | lead |\n|---|--:|--:|--:|--:|--:|--:|");
    for model @ Model { name, vertices, faces } in models {
        let (body, random) = (RigidBody::mesh([0.0; 3], &model.mesh()).fixed(), &mut Random::new(2));
        let (low, size) = (wide(body.aabb().min()), wide(body.aabb().max() - body.aabb().min()));
        let rays: Vec<[[f32; 3]; 2]> = (0..RAYS)
            .map(|_| [low + size.component_mul(&random.point(0.0, 1.0)), random.direction()].map(|v| cast(v).into()))
            .collect();

        let triangle = |face: &[u32; 3]| {
            let [v0, v1, v2] = face.map(|vertex| vertices[vertex as usize].into());
            obvhs::triangle::Triangle { v0, v1, v2 }
        };
        let triangles: Vec<_> = faces.iter().map(triangle).collect();
        let (settings, took) = (obvhs::BvhBuildParams::medium_build(), &mut std::time::Duration::default());
        let tree = obvhs::cwbvh::builder::build_cwbvh_from_tris(&triangles, settings, took);
        let in_order: Vec<_> = tree
            .primitive_indices
            .iter()
            .map(|&at| obvhs::rt_triangle::RtTriangle::from(&triangles[at as usize]))
            .collect();
        let parry = parry3d::shape::TriMesh::new(vertices.iter().copied().map(vector).collect(), faces.clone())
            .expect("the mesh is valid");

        let totals = [(); 3].map(|()| Cell::new((0.0, 0.0)));
        let run = |total: &Cell<_>, each: &dyn Fn([f32; 3], [f32; 3]) -> Option<f32>| {
            let times = rays.iter().filter_map(|&[origin, direction]| each(origin, direction));
            total.set(times.fold((0.0, 0.0), |(count, sum), time| (count + 1.0, sum + f64::from(time))));
        };
        let [ours, obvhs, parry] = race(
            4,
            [
                &mut || {
                    run(&totals[0], &|origin, direction| {
                        Ray::new(origin, direction)
                            .hit(&body)
                            .map(|hit| black_box((hit.time, hit.normal, hit.triangle())).0)
                    })
                },
                &mut || {
                    run(&totals[1], &|origin, direction| {
                        let (ray, mut hit) =
                            (obvhs::ray::Ray::new_inf(origin.into(), direction.into()), obvhs::ray::RayHit::none());
                        tree.ray_traverse(ray, &mut hit, |ray, at| in_order[at].intersect(ray)).then(|| {
                            let at = hit.primitive_id as usize;
                            black_box((hit.t, in_order[at].compute_normal(), tree.primitive_indices[at])).0
                        })
                    })
                },
                &mut || {
                    run(&totals[2], &|origin, direction| {
                        let ray = parry3d::query::Ray::new(vector(origin), vector(direction));
                        parry
                            .cast_local_ray_and_get_normal(&ray, f32::MAX, true)
                            .map(|hit| black_box(hit).time_of_impact)
                    })
                },
            ],
        )
        .map(|seconds| seconds * 1e9 / RAYS as f64);
        let (hits, sum) = totals[0].get();
        assert!(totals.iter().all(|total| (total.get().1 / sum - 1.0).abs() < 1e-2), "{name}: {totals:?}");
        let share = 100.0 * hits / RAYS as f64;
        println!(
            "| {name} | {share:.0}% | {ours:.0} | {obvhs:.0} | {:.2}x | {parry:.0} | {:.1}x |",
            obvhs / ours,
            parry / ours
        );
    }
}
