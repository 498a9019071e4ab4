//! The boxes that a grid and a broadphase give for drawing.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Break;
use sweptgrid::{Aabb, BroadPhase, DebugBox, DebugBoxKind, RigidBody, SpatialHashGrid};
use sweptgrid_testkit::layouts::{HOSTILE, USUAL, boxes, layout};

#[test]
fn every_body_of_a_grid_is_in_a_cell_or_a_node_and_no_cell_is_empty() {
    let (mut grid, mut kinds) = (SpatialHashGrid::<f32>::default(), Vec::new());
    for kind in USUAL.into_iter().chain(HOSTILE) {
        let (bodies, mut parts) = (boxes::<f32>(&layout(kind, 1500, 1)), Vec::<DebugBox<f32>>::new());
        grid.populate(&bodies).unwrap();
        grid.for_each_debug_box(|part| parts.push(part));
        let holds = |part: &DebugBox<f32>, body: &Aabb<f32>| match part.kind {
            DebugBoxKind::Cell => part.aabb.contains(&Aabb::new(body.min(), body.min())),
            _ => part.aabb.contains(body),
        };
        let lost = bodies.iter().find(|body| !parts.iter().any(|part| holds(part, body)));
        let empty = parts.iter().find(|part| !bodies.iter().any(|body| holds(part, body)));
        assert_eq!((lost, empty), (None, None), "{kind}");

        let (stats, mut seen) = (grid.stats(), BTreeSet::new());
        let cells = || parts.iter().filter(|part| part.kind == DebugBoxKind::Cell);
        assert!(cells().all(|cell| cell.depth < stats.levels.len() && seen.insert(format!("{cell:?}"))), "{kind}");
        for (depth, level) in stats.levels.iter().enumerate() {
            let count = cells().filter(|cell| cell.depth == depth).count();
            assert!((level.occupied_buckets..=level.bodies).contains(&count), "{kind}: {count} cells in {stats}");
        }
        kinds.extend(parts.iter().map(|part| part.kind));

        let mut visits = 0;
        grid.for_each_debug_box(|_| {
            visits += 1;
            Break(())
        });
        assert_eq!(visits, 1);
    }
    assert!(kinds.contains(&DebugBoxKind::Cell) && kinds.contains(&DebugBoxKind::Node));
}

#[test]
fn a_broadphase_gives_each_node_and_fat_box_and_can_be_stopped() {
    let (mut world, mut parts) = (BroadPhase::<u32, f32>::new().with_fat_boxes(), Vec::new());
    world.for_each_debug_box(|part| parts.push(part));
    SpatialHashGrid::default().for_each_debug_box(|part| parts.push(part));
    assert!(parts.is_empty());
    for key in 0..500 {
        let ball = RigidBody::sphere([key as f32, 0.0, 0.0], 0.4);
        world.set(key, if key % 2 == 0 { ball.fixed() } else { ball }).unwrap();
    }
    world.update(1.0).unwrap();
    world.for_each_debug_box(|part| parts.push(part));
    let (nodes, fat): (Vec<&DebugBox<f32>>, Vec<_>) = parts.iter().partition(|part| part.kind == DebugBoxKind::Node);
    assert_eq!((nodes.len(), fat.len()), (world.stats().nodes, 500));
    assert!((0..500).all(|key| fat.iter().any(|part| Some(part.aabb) == world.fat_box(key) && part.depth > 1)));
    let mut visits = 0;
    world.for_each_debug_box(|_| {
        visits += 1;
        Break(())
    });
    assert_eq!(visits, 1);
}
