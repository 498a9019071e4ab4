//! A world's events, queries and debug boxes, against a sweep and a scan of the model's bodies.

use super::World;
use super::model::Model;
use super::subjects::{Subject, moves_within};
use crate::checks::queries::{check_query, gather};
use crate::checks::stored::{Storable, round_trip};
use crate::distance::outward;
use crate::random::Random;
use sweptgrid::{DebugBoxKind, Ray, RigidBody, Sweep};

pub fn judge_events<T: Storable, B: Subject<T>>(model: &Model<T, B>, world: &mut World<T, B>, dt: T) {
    let (keys, bodies): (Vec<u16>, Vec<&B>) = model.bodies.iter().unzip();
    let stirs = |(a, b): (u16, u16), dt| moves_within(&model.bodies[&a], dt) || moves_within(&model.bodies[&b], dt);
    let mut sweep = Sweep::default();
    let swept = sweep.events(&bodies, dt).unwrap().iter().map(|event| {
        let (i, j) = event.pair.indices();
        ((keys[i], keys[j]), event.time, event.kind, event.point, event.normal, event.conservative)
    });
    let expected: Vec<_> = swept.filter(|event| model.allows(event.0) && stirs(event.0, dt.into())).collect();
    let events = world.events().to_vec();
    // A box that grows only in some longer step may count as moving.
    assert!(events.iter().all(|event| stirs(event.keys, 1e6)));
    assert!(events.iter().all(|event| world.pair_id(event.keys.0, event.keys.1) == Some(event.id)));
    let found = events.iter().filter(|event| stirs(event.keys, dt.into()));
    let found = found.map(|event| (event.keys, event.time, event.kind, event.point, event.normal, event.conservative));
    assert_eq!(found.collect::<Vec<_>>(), expected);
    round_trip(&events.first().copied());
}

/// The questions are asked near the bodies of `stock`.
pub fn judge_queries<T: Storable, B: Subject<T>>(
    random: &mut Random,
    model: &Model<T, B>,
    world: &World<T, B>,
    stock: &[RigidBody<T>],
) {
    let (layers, sensors) = (random.pick(&[None, None, Some(1), Some(6)]), random.chance(0.6));
    let admits =
        |body: &B| layers.is_none_or(|layers| body.filter().layers() & layers != 0) && (sensors || !body.is_sensor());
    let (keys, bodies): (Vec<u16>, Vec<&B>) = model.bodies.iter().filter(|(_, body)| admits(body)).unzip();
    let query = layers.into_iter().fold(world.query(), |query, layers| query.in_layers(layers));
    check_query(random, &if sensors { query } else { query.without_sensors() }, &keys, &bodies, stock);
    match random.below(4) {
        0 => judge_shorthands(random, world, stock),
        1 => judge_debug_boxes(model, world),
        _ => {}
    }
}

fn judge_shorthands<T: Storable, B: Subject<T>>(random: &mut Random, world: &World<T, B>, stock: &[RigidBody<T>]) {
    let (centre, reach, query) = (stock[random.below(stock.len())].position(), random.raw(), world.query());
    let (aabb, direction) = (stock[0].aabb(), stock[0].position() - centre);
    assert_eq!(
        gather(|visit| world.for_each_in_aabb(&aabb, visit)),
        gather(|visit| query.for_each_in_aabb(&aabb, visit))
    );
    assert_eq!(
        gather(|visit| world.for_each_in_radius(centre, reach, visit)),
        gather(|visit| query.for_each_in_radius(centre, reach, visit))
    );
    assert_eq!(
        world.cast_ray(centre, direction, reach).map(|hit| hit.index),
        query.first_hit(&Ray::new(centre, direction).with_max_time(reach)).map(|hit| hit.index)
    );
}

fn judge_debug_boxes<T: Storable, B: Subject<T>>(model: &Model<T, B>, world: &World<T, B>) {
    let (mut above, mut nodes, mut fat_boxes) = (Vec::<sweptgrid::Aabb<T>>::new(), Vec::new(), Vec::new());
    world.for_each_debug_box(|part| {
        assert!(part.depth <= above.len(), "parents come first");
        above.truncate(part.depth);
        assert!(above.iter().all(|node| node.contains(&part.aabb)), "{part:?} sticks out");
        if part.kind == DebugBoxKind::Node {
            above.push(part.aabb);
            nodes.push(part.aabb);
        } else {
            fat_boxes.push(part.aabb);
        }
    });
    let stats = world.stats();
    assert!(stats.nodes == nodes.len() && fat_boxes.len() + stats.fast_bodies + stats.half_spaces >= stats.bodies);
    for (&key, body) in model.bodies.iter().filter(|(_, body)| body.as_rigid_body().and_then(outward).is_none()) {
        assert!(nodes.iter().any(|node| node.contains(&body.aabb())), "no node holds {key}");
        assert!(world.fat_box(key).is_none_or(|fat| model.is_fat && fat_boxes.contains(&fat)));
    }
}
