//! The "level" simulation with its true shapes, replayed against the terrain. Each part of a compound is
//! a collider of its own, on both sides.

use crate::models::Model;
use parry3d::query::{ShapeCastOptions, cast_shapes, cast_shapes_nonlinear};
use rapier3d::prelude as rapier;
use std::hint::black_box;
use sweptgrid::nalgebra::{Quaternion, UnitQuaternion};
use sweptgrid::{BroadPhase, ConvexHull, Filter, RigidBody, time_of_impact};
use sweptgrid_benches::narrow::{motion, pose, shape, vector};
use sweptgrid_benches::recordings::DT;
use sweptgrid_benches::recordings::scenes::{SCENES, Simulation, terrain};
use sweptgrid_benches::timing::{flag, time};

const STEPS: usize = 300;
/// Events are timed on each so many steps, as parry's take long.
const EVENT_STRIDE: usize = 15;

/// The bodies that have changed, by key. The terrain's key is the one after theirs.
type Step = Vec<(u32, RigidBody<f32>)>;

fn parts_of(shape: &dyn rapier::Shape) -> Vec<RigidBody<f32>> {
    match shape.as_typed_shape() {
        rapier::TypedShape::Cuboid(cuboid) => vec![RigidBody::cuboid([0.0; 3], cuboid.half_extents.to_array())],
        rapier::TypedShape::Capsule(rapier::Capsule { segment, radius }) => {
            vec![RigidBody::capsule(segment.a.to_array(), segment.b.to_array(), *radius)]
        }
        rapier::TypedShape::ConvexPolyhedron(rock) => {
            let points: Vec<_> = rock.points().iter().map(|point| point.to_array()).collect();
            vec![RigidBody::convex([0.0; 3], &ConvexHull::new(&points).expect("the rock is valid"))]
        }
        rapier::TypedShape::Compound(compound) => {
            compound.shapes().iter().flat_map(|(_, part)| parts_of(&**part)).collect()
        }
        _ => unreachable!("the level has no other shape"),
    }
}

fn record() -> Vec<Step> {
    let (scene, mut simulation) =
        (SCENES.iter().find(|scene| scene.name == "level").expect("it exists"), Simulation::default());
    (scene.script)(&mut simulation, 0);
    let Simulation { mut world, handles, .. } = simulation;
    let movers = handles.into_iter().filter(|&handle| world.colliders[handle].parent().is_some());
    let mut parts = Vec::new();
    for (owner, handle) in (0..).zip(movers) {
        let own = parts_of(world.colliders[handle].shape());
        let filter = if own.len() > 1 { Filter::ALL.part_of(owner) } else { Filter::ALL };
        parts.extend(own.into_iter().map(|part| (handle, part.with_filter(filter))));
    }
    let step = |_| {
        world.step();
        let changed = |(key, (handle, last)): (u32, &mut (_, RigidBody<f32>))| {
            let collider: &rapier::Collider = &world.colliders[*handle];
            let (body, pose) = (&world.bodies[collider.parent()?], collider.position());
            let now = last
                .clone()
                .with_position(pose.translation.to_array())
                .with_rotation(UnitQuaternion::new_unchecked(Quaternion::from(pose.rotation.to_array())))
                .with_velocity(body.velocity_at_point(pose.translation).to_array())
                .with_angular_velocity(body.angvel().to_array());
            (std::mem::replace(last, now.clone()) != now).then_some((key, now))
        };
        (0..).zip(&mut parts).filter_map(changed).collect()
    };
    (0..STEPS).map(step).collect()
}

/// Gives the seconds that each step's pairs and its triangles took, and counts the triangles.
fn ours(steps: &[Step], level: &RigidBody<f32>, found: &mut usize) -> Vec<[f64; 2]> {
    let mut world = BroadPhase::<u32, f32>::new().with_fat_boxes();
    world.set(steps[0].len() as u32, level.clone()).expect("the level is valid");
    let play = |step: &Step| {
        let pairs = time(|| {
            step.iter().for_each(|(key, body)| world.set(*key, body.clone()).expect("the body is valid"));
            world.update(DT).expect("the step is valid");
            world.began().iter().chain(world.ended()).fold(0, |sum, (a, b)| sum ^ a ^ b)
        });
        let near = |(_, body): &(u32, _)| {
            level.for_each_triangle_near(body, DT, |index| *found += usize::from(black_box(index) < usize::MAX))
        };
        [pairs, time(|| step.iter().try_for_each(near).expect("the bodies are valid"))]
    };
    steps.iter().map(play).collect()
}

/// Its boxes cover a body's travel, and not its spin.
fn theirs(steps: &[Step], adaptive: bool, found: &mut usize) -> Vec<[f64; 2]> {
    let (mut world, terrain, mut events) = (rapier::PhysicsWorld::new(), terrain(), Vec::new());
    let (mut parent, mut last_owner) = (rapier::RigidBodyHandle::invalid(), None);
    for (_, body) in &steps[0] {
        if body.filter().owner().is_none() || std::mem::replace(&mut last_owner, body.filter().owner()) != last_owner {
            parent = world.insert_body(rapier::RigidBodyBuilder::dynamic().translation(vector(body.position())));
        }
        world.insert_collider(rapier::ColliderBuilder::new(shape(body).expect("parry has the shape")), Some(parent));
    }
    let level = world.insert_collider(rapier::ColliderBuilder::new(rapier::SharedShape::new(terrain.clone())), None);
    // Only a pipeline can clear the flags of a new collider.
    world.detect_collisions(&(), &());
    let mut phase = rapier::BroadPhaseBvh::new();
    phase.adaptive_change_detection_margin = adaptive;
    phase.set_aabb(&world.integration_parameters, level, terrain.local_aabb());
    let play = |step: &Step| {
        let handles: Vec<_> = step.iter().map(|&(key, _)| rapier::ColliderHandle::from_raw_parts(key, 0)).collect();
        handles.iter().zip(step).for_each(|(&handle, (_, body))| world.colliders[handle].set_position(pose(body)));
        events.clear();
        let pairs = time(|| {
            phase.update(&world.integration_parameters, &world.colliders, &world.bodies, &handles, &[], &mut events)
        });
        let near = |(&handle, (_, body)): (&rapier::ColliderHandle, &(u32, RigidBody<f32>))| {
            let aabb = world.colliders[handle].compute_aabb();
            let swept = rapier3d::parry::bounding_volume::BoundingVolume::merged(
                &aabb,
                &aabb.translated(vector(body.velocity()) * DT),
            );
            terrain.bvh().intersect_aabb(&swept).for_each(|index| *found += usize::from(black_box(index) < u32::MAX));
        };
        [pairs, time(|| handles.iter().zip(step).for_each(near))]
    };
    steps.iter().map(play).collect()
}

fn pairs_and_triangles(steps: &[Step], level: &RigidBody<f32>) {
    let (mut least, mut found) = ([(); 3].map(|()| vec![[f64::MAX; 2]; STEPS]), [0; 3]);
    for _ in 0..5 {
        found = [0; 3];
        let played = [
            ours(steps, level, &mut found[0]),
            theirs(steps, false, &mut found[1]),
            theirs(steps, true, &mut found[2]),
        ];
        let all = least.iter_mut().flatten().flatten().zip(played.iter().flatten().flatten());
        all.for_each(|(least, time)| *least = time.min(*least));
    }
    let mean =
        |times: &Vec<[f64; 2]>, k: usize| 1e3 * times[1..].iter().map(|time| time[k]).sum::<f64>() / (STEPS - 1) as f64;
    let [ours, theirs] = [&least[..1], &least[1..]]
        .map(|runs| [0, 1].map(|k| runs.iter().map(|run| mean(run, k)).fold(f64::MAX, f64::min)));
    println!("\n| level, ms a step | sweptgrid | rapier and parry | lead |\n|---|--:|--:|--:|");
    for (name, ours, theirs) in [
        ("pairs", ours[0], theirs[0]),
        ("nearby triangles", ours[1], theirs[1]),
        ("both", ours[0] + ours[1], theirs[0] + theirs[1]),
    ] {
        println!("| {name} | {ours:.3} | {theirs:.3} | {:.1}x |", theirs / ours);
    }
    let [ours, theirs, _] = found.map(|count| count as f64 / steps.iter().map(Vec::len).sum::<usize>() as f64);
    println!("\nTriangles for each body: {ours:.1}, and {theirs:.1} from parry.");
}

/// On the pairs of a step in which a body moves, those with the terrain and those between the bodies.
fn events(steps: &[Step], level: &RigidBody<f32>, spins: bool) {
    let (mut world, key) = (BroadPhase::<u32, f32>::new(), steps[0].len() as u32);
    world.set(key, level.clone()).expect("the level is valid");
    let mut shapes: Vec<_> = steps[0].iter().map(|(_, body)| shape(body).expect("parry has the shape")).collect();
    shapes.push(rapier::SharedShape::new(terrain()));
    let (mut seconds, mut counts) = ([[0.0; 2]; 2], [[0; 3]; 2]);
    for (number, step) in steps.iter().enumerate() {
        for (key, body) in step {
            let spin = if spins { body.angular_velocity() } else { Default::default() };
            world.set(*key, body.clone().with_angular_velocity(spin)).expect("the body is valid");
        }
        world.update(DT).expect("the step is valid");
        for kind in (0..2).filter(|_| number % EVENT_STRIDE == EVENT_STRIDE / 2) {
            let with_body = |key: u32| (world.get(key).expect("it is there"), &*shapes[key as usize]);
            let pairs = world.pairs().filter(|&(_, b)| (b != key) == (kind == 1)).map(|(a, b)| [a, b].map(with_body));
            let pairs: Vec<_> =
                pairs.filter(|pair| pair.iter().any(|(body, _)| body.velocity().norm() > 0.0)).collect();
            let ours = |[(a, _), (b, _)]: &&[(&RigidBody<f32>, _); 2]| {
                time_of_impact(*a, *b, DT).expect("they are valid").is_some()
            };
            let theirs = |[(a, first), (b, second)]: &&[(&RigidBody<f32>, &dyn rapier::Shape); 2]| {
                let options =
                    ShapeCastOptions { stop_at_penetration: false, ..ShapeCastOptions::with_max_time_of_impact(DT) };
                let hit = if spins {
                    cast_shapes_nonlinear(&motion(a), *first, &motion(b), *second, 0.0, DT, flag("stop").is_some())
                } else {
                    cast_shapes(
                        &pose(a),
                        vector(a.velocity()),
                        *first,
                        &pose(b),
                        vector(b.velocity()),
                        *second,
                        options,
                    )
                };
                hit.expect("parry has the pair").is_some()
            };
            let mut hits = [0; 2];
            let mut run = || {
                [
                    time(|| hits[0] = pairs.iter().filter(ours).count()),
                    time(|| hits[1] = pairs.iter().filter(theirs).count()),
                ]
            };
            let (first, second) = (run(), run());
            seconds[kind] = [0, 1].map(|k| seconds[kind][k] + first[k].min(second[k]));
            counts[kind] = [counts[kind][0] + pairs.len(), counts[kind][1] + hits[0], counts[kind][2] + hits[1]];
        }
    }
    let all = ([0, 1].map(|k| seconds[0][k] + seconds[1][k]), [0, 1, 2].map(|k| counts[0][k] + counts[1][k]));
    let (peer, timed) =
        (if spins { "cast_shapes_nonlinear" } else { "cast_shapes, with no spin" }, STEPS / EVENT_STRIDE);
    println!(
        "\n| events a step | pairs | ours | parry's | sweptgrid, ms | {peer}, ms | lead |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (name, (seconds, counts)) in [("with the terrain", (seconds[0], counts[0])), ("all", all)] {
        let ([ours, theirs], [pairs, own, other]) =
            (seconds.map(|time| 1e3 * time / timed as f64), counts.map(|count| count / timed));
        println!("| {name} | {pairs} | {own} | {other} | {ours:.2} | {theirs:.2} | {:.1}x |", theirs / ours);
    }
}

pub fn run(terrain: &Model) {
    let (steps, level) = (record(), RigidBody::mesh([0.0; 3], &terrain.mesh()).fixed());
    if flag("events").is_none() {
        pairs_and_triangles(&steps, &level);
    }
    if flag("pairs").is_none() {
        events(&steps, &level, true);
        events(&steps, &level, false);
    }
}
