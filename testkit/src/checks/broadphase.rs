//! Random sequences of operations on a broadphase, against a brute-force model.

use super::effort::{Parts, count};
use super::queries::gather;
use super::stored::{Storable, round_trip};
use crate::bodies::{corrupt, scene};
use crate::brute;
use crate::random::{Random, cast, wide};
use std::collections::{BTreeMap, BTreeSet};
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::convert;
use sweptgrid::{BroadPhase, PairId, Ray, RigidBody, Sweep};

type Keys = (u16, u16);

/// What is checked besides the pairs and their ids.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Twin,
    Events,
    Queries,
    Shorthands,
}

#[inline(never)]
pub fn check<T: Storable>(random: &mut Random) {
    let parts = Parts::of(random, &[Part::Twin, Part::Events, Part::Queries, Part::Shorthands]);
    let count = count(random, &[8, 40, 250]).min(random.sized(usize::MAX, 36));
    // Few bodies can afford many steps.
    let steps = random.sized(12, (24 / count).clamp(2, 4));
    let (stock, resting, joints) =
        (scene::<T>(random, count), random.pick(&[0.0, 0.8, 1.0]), random.pick(&[u16::MAX, 3]));
    let draw = |random: &mut Random| {
        let body = stock[random.below(count)].clone();
        if random.chance(resting) {
            body.with_velocity([T::zero(); 3]).with_angular_velocity([T::zero(); 3])
        } else {
            body
        }
    };
    let (mut world, mut model) = (BroadPhase::<u16, T>::default(), BTreeMap::<u16, RigidBody<T>>::new());
    let (mut pairs, mut removed) = (BTreeMap::<Keys, PairId>::new(), BTreeSet::new());
    for step in 0..steps {
        if random.chance(0.05) {
            world.clear();
            removed.extend(std::mem::take(&mut model).into_keys());
        }
        for _ in 0..if step == 0 { count } else { random.pick(&[0, 1, 3, count / 3]) } {
            let (key, body) = (random.below(count) as u16, draw(random));
            match random.below(12) {
                0 | 1 => {
                    assert_eq!(world.remove(key), model.remove(&key));
                    removed.insert(key);
                }
                2 => assert_eq!(world.wake(key), model.contains_key(&key)),
                3 => {
                    let wild = corrupt(random, &body).with_velocity([T::zero(); 3]);
                    match world.set(key, wild.clone()) {
                        Ok(()) => drop(model.insert(key, wild)),
                        Err(error) => assert!(error.to_string().starts_with(&format!("body {key}: ")), "{error}"),
                    }
                }
                _ => {
                    world.set(key, body.clone()).unwrap();
                    model.insert(key, body);
                }
            }
        }
        if random.chance(0.2) {
            let (shift, bad) = (cast::<T>(random.gaussian3()), random.below(2 * count) as u16);
            let moved = |key, body: &RigidBody<T>| {
                (key % 2 == 0).then(|| {
                    body.clone().with_position(body.position() + shift).with_mass(convert(f64::from(key != bad)))
                })
            };
            if world.set_all(moved).is_ok() {
                model.iter_mut().for_each(|(&key, body)| *body = moved(key, body).unwrap_or(body.clone()));
            }
        }
        assert!(world.len() == model.len() && world.iter().all(|(key, body)| model[&key] == *body));
        let (keys, bodies): (Vec<u16>, Vec<RigidBody<T>>) = model.clone().into_iter().unzip();
        if parts.has(Part::Queries) {
            super::queries::check_query(random, &world.query(), &keys, &bodies);
        }

        let (dt, mut twin) = (convert(random.pick(&[0.0, 0.016, 1.0])), parts.has(Part::Twin).then(|| world.clone()));
        let allow = |a: u16, b: u16| !(a + b + 1).is_multiple_of(joints);
        world.validate();
        assert!(twin.as_mut().is_none_or(|twin| twin.update(convert(-1.0)).is_err()));
        for world in [&mut world].into_iter().chain(&mut twin) {
            if joints == u16::MAX { world.update(dt) } else { world.update_with(dt, allow) }.unwrap();
            world.validate();
        }
        assert!(twin.as_ref().is_none_or(|twin| world.pairs_with_ids().eq(twin.pairs_with_ids())));
        let expected: BTreeSet<Keys> = brute::swept_pairs(&bodies, dt)
            .into_iter()
            .map(|(i, j)| (keys[i], keys[j]))
            .filter(|&(a, b)| allow(a, b))
            .collect();
        let lasts = |pair: &Keys| {
            pairs.contains_key(pair)
                && expected.contains(pair)
                && !removed.contains(&pair.0)
                && !removed.contains(&pair.1)
        };
        let (began, ended): (Vec<_>, Vec<_>) = (
            expected.iter().copied().filter(|pair| !lasts(pair)).collect(),
            pairs.keys().copied().filter(|pair| !lasts(pair)).collect(),
        );
        brute::assert_same(world.began(), &began, "began");
        brute::assert_same(world.ended(), &ended, "ended");
        let taken: BTreeSet<_> = pairs.values().copied().collect();
        assert!(ended.iter().zip(world.ended_ids()).all(|(pair, id)| pairs.remove(pair) == Some(*id)));
        assert!(world.began_ids().iter().all(|id| !taken.contains(id)), "an id was reused too soon");
        pairs.extend(began.into_iter().zip(world.began_ids().iter().copied()));
        assert!(
            world.pairs().count() == pairs.len()
                && world
                    .pairs_with_ids()
                    .all(|(pair, id)| pairs[&pair] == id && world.pair_id(pair.1, pair.0) == Some(id))
        );
        assert_eq!(keys.iter().map(|&key| world.partners(key).count()).sum::<usize>(), 2 * pairs.len());
        assert!(model.iter().all(|(&key, body)| world.is_within_margin(key, &body.aabb(), T::zero())));
        removed.clear();

        let is_sphere = |body: &RigidBody<T>| matches!(body.shape(), sweptgrid::Shape::Sphere { .. });
        let moves = |at: usize| {
            wide(bodies[at].velocity()).amax() > 0.0
                || (!is_sphere(&bodies[at]) && wide(bodies[at].angular_velocity()).amax() > 0.0)
        };
        if parts.has(Part::Events) {
            let mut sweep = Sweep::default();
            let swept =
                sweep.events(&bodies, dt).unwrap().iter().map(|event| (event.time, event.pair.indices(), event.kind));
            let swept =
                swept.filter(|&(_, (i, j), _)| (moves(i) || moves(j)) && expected.contains(&(keys[i], keys[j])));
            assert!(
                swept
                    .map(|(time, (i, j), kind)| (time, (keys[i], keys[j]), kind))
                    .eq(world.events().iter().map(|event| (event.time, event.keys, event.kind)))
            );
            round_trip(&world.events().first().copied());
        }
        if parts.has(Part::Queries) {
            super::queries::check_query(random, &world.query(), &keys, &bodies);
        }
        let key = random.below(count) as u16;
        assert!(
            world.get(key) == model.get(&key)
                && world.contains(key) == model.contains_key(&key)
                && world.is_empty() == model.is_empty()
        );
        assert!(!world.is_asleep(key) || keys.binary_search(&key).is_ok_and(|at| !moves(at)));
        if parts.has(Part::Shorthands) {
            let (centre, reach, query) = (stock[usize::from(key)].position(), random.raw(), world.query());
            let (aabb, ray) = (stock[0].aabb(), Ray::new(centre, stock[0].position() - centre).with_max_time(reach));
            assert_eq!(
                gather(|visit| world.for_each_in_aabb(&aabb, visit)),
                gather(|visit| query.for_each_in_aabb(&aabb, visit))
            );
            assert_eq!(
                gather(|visit| world.for_each_in_radius(centre, reach, visit)),
                gather(|visit| query.for_each_in_radius(centre, reach, visit))
            );
            assert_eq!(
                world.cast_ray(centre, stock[0].position() - centre, reach).map(|hit| hit.index),
                query.first_hit(&ray).map(|hit| hit.index)
            );
        }
        if let Some(twin) = twin.filter(|_| !pairs.is_empty() && joints == u16::MAX) {
            let mut capped = twin.with_cap(pairs.len() - 1);
            assert!(capped.update(dt).is_err());
            capped.validate();
        }
    }
}
