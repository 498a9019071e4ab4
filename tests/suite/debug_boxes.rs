//! The boxes that a grid and a broadphase give for drawing, and the traces of searches.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Break;
use sweptgrid::internals::{tested_by_body, tested_by_query};
use sweptgrid::structures::{BruteForce, Bvh, LooseOctree, Structure, SweepAndPrune};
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

/// Checks the traces of a structure against its own counts, and against brute force.
fn check_traces(mut structure: impl Structure<f32>, bodies: &[Aabb<f32>], kind: &str) {
    structure.update(bodies).unwrap();
    let name = format!("{} on {} of {kind}", structure.name(), bodies.len());
    let overlapping = |own: usize| (0..bodies.len()).filter(move |&other| bodies[own].overlaps(&bodies[other]));
    for own in (0..bodies.len()).step_by(37) {
        let mut count = 0;
        let tested = tested_by_query(|| count = structure.find_in_aabb(&bodies[own], |_| {}));
        assert_eq!(tested.len() as u64, count, "{name}");
        assert!(overlapping(own).all(|other| tested.contains(&(other as u32))), "{name}");
    }

    let turn = |own: u32| tested_by_body(own, || _ = structure.find_pairs(|_, _| {}));
    let turns: Vec<_> = (0..bodies.len() as u32).map(turn).collect();
    let tests = |own: usize, other: usize| turns[own].contains(&(other as u32));
    assert!((0..bodies.len()).all(|i| overlapping(i).all(|j| i >= j || tests(i, j) || tests(j, i))), "{name}");
    // Each of up to four levels also counts the 36 idle lanes that lie past its end.
    let (traced, counted) = (turns.iter().map(|turn| turn.len() as u64).sum(), structure.find_pairs(|_, _| {}));
    assert!((traced..=traced + 4 * 36).contains(&counted), "{name}: {traced} traced, {counted} counted");
}

#[test]
fn traces_name_the_tests_that_a_search_counts() {
    for kind in USUAL {
        let bodies = boxes::<f32>(&layout(kind, 1300, 1));
        check_traces(SpatialHashGrid::default(), &bodies, kind);
        check_traces(Bvh::default(), &bodies, kind);
        let few = &bodies[..200];
        check_traces(SpatialHashGrid::default(), few, kind);
        check_traces(LooseOctree::default(), few, kind);
        check_traces(SweepAndPrune::default(), few, kind);
        check_traces(BruteForce::default(), few, kind);
    }
}
