//! Allocation and footprint. The count is global, so this binary has one test.

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;
use sweptgrid::{BroadPhase, PointGrid, RigidBody, SpatialHashGrid, Sweep};
use sweptgrid_testkit::fluid::Fluid;
use sweptgrid_testkit::random::Vec3;
use sweptgrid_testkit::scenes::Scene;

#[global_allocator]
static COUNTER: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How often `work` allocated, and how many more bytes are held after it.
fn watch(work: impl FnOnce()) -> (usize, isize) {
    let region = Region::new(COUNTER);
    work();
    let change = region.change();
    (change.allocations + change.reallocations, change.bytes_allocated as isize - change.bytes_deallocated as isize)
}

#[test]
fn memory() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for name in [
            "sparse 1k",
            "dense 10k",
            "dense 21k",
            "sparse 66k",
            "dense 100k",
            "mixed 100k",
            "blobs 130k",
            "nested 30k",
            "rods 10k",
        ] {
            a_warm_frame_allocates_nothing(name);
        }
        warm_steps_and_queries_allocate_nothing();
        churn_and_endless_falls_stay_flat();
        for (count, fraction) in [(4000, 0.3), (32_000, 0.3), (4000, 0.49), (5324, 0.49), (32_000, 0.49)] {
            let mut stepper = None;
            let (_, bytes) =
                watch(|| stepper.insert(Fluid::new(count, fraction, 1).stepper()).advance(2.0).map(drop).unwrap());
            assert!(bytes <= 400 * count as isize, "{} bytes a sphere", bytes / count as isize);
        }
    });
}

fn a_warm_frame_allocates_nothing(name: &str) {
    let (scene, mut grid, mut pairs) = (Scene::named(name).unwrap(), SpatialHashGrid::default(), Vec::new());
    let boxes = scene.boxes(0);
    let (_, bytes) = watch(|| grid.populate(&boxes).unwrap());
    assert!(bytes <= 96 * boxes.len() as isize, "{name}: {} bytes a box", bytes / boxes.len() as isize);
    grid.query_pairs_into(&mut pairs);
    for frame in 1..12 {
        let boxes = scene.boxes(frame);
        let (allocations, _) = watch(|| grid.populate(&boxes).map(|()| grid.query_pairs_into(&mut pairs)).unwrap());
        assert_eq!(allocations, 0, "{name}, frame {frame}");
    }
}

fn warm_steps_and_queries_allocate_nothing() {
    let scene = Scene::named("dense 10k").unwrap();
    let (mut sweep, mut world, mut points) =
        (Sweep::default(), BroadPhase::<usize, f32>::default(), PointGrid::new(1.0).unwrap());
    for frame in 0..30 {
        let mut bodies = scene.spheres(frame, |k| Vec3::repeat(if k % 100 == 0 { 30.0 } else { 0.0 }));
        bodies
            .iter_mut()
            .zip(scene.spheres(0, |_| Vec3::zeros()))
            .skip(1)
            .step_by(2)
            .for_each(|(body, start)| *body = start.fixed());
        let positions: Vec<_> = bodies.iter().map(RigidBody::position).collect();
        let (allocations, _) = watch(|| {
            assert!(!sweep.events(&bodies, 1.0).unwrap().is_empty());
            bodies.iter().enumerate().for_each(|(key, body)| world.set(key, body.clone()).unwrap());
            world.update(1.0).unwrap();
            assert!(!world.events().is_empty() && world.cast_ray(positions[0], [1.0; 3], 9.0).is_some());
            points.rebuild(&positions).unwrap();
            assert!(
                points.nearest(positions[0], 9.0, |hit| hit.index > 0).is_some()
                    && world.query().nearest(positions[0], 9.0).is_some()
            );
        });
        assert!(frame < 3 || allocations == 0, "{allocations} allocations in frame {frame}");
    }
}

fn churn_and_endless_falls_stay_flat() {
    let mut world = BroadPhase::<u64, f64>::default();
    let mut step = |step: u64| {
        world.set(step + 1, RigidBody::sphere([(step % 97) as f64 * 0.4, 0.0, 0.0], 0.5)).unwrap();
        world.remove(step.saturating_sub(200));
        world
            .set(
                0,
                RigidBody::sphere([0.0, -(step as f64).powi(2), 0.0], 0.5).with_velocity([
                    0.0,
                    -2.0 * step as f64,
                    0.0,
                ]),
            )
            .unwrap();
        world.update(1.0).unwrap();
    };
    (0..3000).for_each(&mut step);
    assert!(watch(|| (3000..20_000).for_each(step)).1 < 4096);
}
