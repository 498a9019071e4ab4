//! All that a caller can see of a world without using it up, for comparing two of them.

use super::World;
use super::subjects::Subject;
use crate::checks::stored::Storable;
use std::fmt::Debug;

#[track_caller]
fn same<E: PartialEq + Debug>(found: impl Iterator<Item = E>, expected: impl Iterator<Item = E>, what: impl Debug) {
    let (found, expected): (Vec<_>, Vec<_>) = (found.collect(), expected.collect());
    let at = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at));
    if let Some(at) = at {
        panic!("{what:?} differ at {at}: {:?} for {:?}", found.get(at), expected.get(at));
    }
}

/// What doesn't depend on the unit of length.
pub fn assert_same_pairs<T: Storable, B: Subject<T>>(twin: &World<T, B>, world: &World<T, B>, name: impl Debug) {
    same(twin.iter().map(|(key, _)| key), world.iter().map(|(key, _)| key), (&name, "keys"));
    same(twin.pairs_with_ids(), world.pairs_with_ids(), (&name, "pairs"));
    same(twin.began().iter().zip(twin.began_ids()), world.began().iter().zip(world.began_ids()), (&name, "began"));
    same(twin.ended().iter().zip(twin.ended_ids()), world.ended().iter().zip(world.ended_ids()), (&name, "ended"));
    for (key, _) in world.iter() {
        assert_eq!(twin.is_asleep(key), world.is_asleep(key), "{name:?}: whether {key} is asleep");
        assert!(twin.partners(key).eq(world.partners(key)), "{name:?}: the partners of {key}");
    }
}

pub fn assert_same<T: Storable, B: Subject<T>>(twin: &World<T, B>, world: &World<T, B>, name: impl Debug) {
    let bodies = |world: &World<T, B>| {
        world.iter().map(|(key, body)| (key, world.fat_box(key), body.copy())).collect::<Vec<_>>().into_iter()
    };
    same(bodies(twin), bodies(world), (&name, "bodies and fat boxes"));
    assert_same_pairs(twin, world, &name);
    assert!(world.pairs().all(|(a, b)| twin.is_inside(a, b) == world.is_inside(a, b)), "{name:?}: `is_inside`");
}
