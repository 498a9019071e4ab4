//! Saved broadphases. A released version's text stays here as it is, and must always be read.
//!
//! The sample has fat boxes, and was saved between two updates. Ball 1 is inside the fixed sensor
//! 0, and its entry is unread. Balls 2 and 3 are a pair. Ball 4 was paired with 3 and has just been
//! removed, and 5 has left a gap. Ball 6 is heading for the sensor, and 7 is the floor.

use serde_json::{Value, from_str, from_value, json, to_string};
use sweptgrid::EventKind::{Enter, Leave};
use sweptgrid::internals::Validate;
use sweptgrid::{BroadPhase, RigidBody};
use sweptgrid_testkit::brute;

const V1: &str = include_str!("stored_world_v1.json");

type World = BroadPhase<u64, f64>;

fn ball(x: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, 0.0, 0.0], 0.5)
}

fn pairs(world: &World) -> Vec<((u64, u64), usize)> {
    world.pairs_with_ids().map(|(keys, id)| (keys, id.index())).collect()
}

#[test]
fn version_1_is_read_and_continues() {
    let mut world: World = from_str(V1).unwrap();
    assert!(world.iter().map(|(key, _)| key).eq([1, 2, 3, 6, 0, 7]) && world.get(2) == Some(&ball(10.0)));
    assert_eq!(pairs(&world), [((0, 1), 0), ((2, 3), 1), ((3, 4), 2)]);
    assert!(world.is_inside(0, 1) && world.is_asleep(2) && !world.is_asleep(6) && world.fat_box(2).is_some());

    world.set(8, ball(9.25)).and_then(|()| world.set(1, ball(-20.0))).unwrap();
    world.set(6, world.get(6).unwrap().translated([0.0, -3.0, 0.0])).unwrap();
    world.update(1.0).unwrap();
    assert!(world.iter().map(|(key, _)| key).eq([1, 2, 3, 8, 6, 0, 7]));
    assert_eq!((world.began(), world.ended()), (&[(0, 6), (2, 8)][..], &[(0, 1), (3, 4)][..]));
    assert_eq!(pairs(&world), [((2, 3), 1), ((0, 6), 3), ((2, 8), 4)]);
    let events: Vec<_> = world.sensor_events().iter().map(|event| (event.keys, event.kind, event.time)).collect();
    assert_eq!(events, [((0, 1), Enter, 0.0), ((0, 1), Leave, 0.0), ((0, 6), Enter, 0.5)]);
}

#[test]
fn a_flat_body_that_moves_along_its_normal_is_restored_in_its_fat_box() {
    let mut world = World::new().with_fat_boxes();
    for z in [0.0, 0.1] {
        world.set(0, RigidBody::triangle([0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z])).unwrap();
    }
    assert_eq!(from_str::<World>(&to_string(&world).unwrap()).unwrap().fat_box(0), world.fat_box(0));
}

#[test]
fn a_world_that_contradicts_itself_is_an_error() {
    let bodies = "/v1/bodies";
    for (path, value, cause) in [
        ("/v1/dt", json!(-1.0), "the time step dt is -1"),
        ("/v1/dt", json!(1e9), "settings don't agree"),
        ("/v1/first_fixed", json!(99), "settings don't agree"),
        ("/v1/gaps", json!([]), "the gaps are not"),
        ("/v1/gaps", json!([4, 4]), "the gaps are not"),
        ("/v1/free_ids", json!([0]), "the free ids are not"),
        ("/v1/pairs/1", json!([1, 99]), "names a body that isn't there"),
        ("/v1/pairs/1", json!([1, 4]), "names a body that isn't there"),
        ("/v1/pairs/1", json!([1, 1]), "smaller key first"),
        ("/v1/pairs/1", json!([2, 3]), "a pair is there twice"),
        ("/v1/pairs/2", json!([0, 1]), "a removed body has no pair"),
        ("/v1/visits/0/id", json!(7), "names a pair that isn't there"),
        (&format!("{bodies}/1/key"), json!(1), "two bodies have one key"),
        (&format!("{bodies}/1/body/present/v1/mass"), json!(0.0), "body 2: mass is 0"),
    ] {
        let mut saved: Value = from_str(V1).unwrap();
        *saved.pointer_mut(path).unwrap() = value;
        let error = from_value::<World>(saved).unwrap_err().to_string();
        assert!(error.contains(cause), "{path}: {error}");
    }
    assert!((0..V1.trim_end().len()).step_by(7).all(|len| from_str::<World>(&V1[..len]).is_err()));
}

#[test]
fn a_world_of_fixed_bodies_that_claims_a_pair_is_an_error() {
    let mut world = World::new();
    (0..2).for_each(|key| world.set(key, ball(0.0).fixed()).unwrap());
    let text = to_string(&world).unwrap().replace("\"pairs\":[]", "\"pairs\":[[0,1]]");
    assert!(from_str::<World>(&text).unwrap_err().to_string().contains("settings don't agree"));
}

/// Each way of damaging one part of `value`, by the path of that part.
fn damages(value: &Value, path: &str, all: &mut Vec<(String, Value)>) {
    let others = match value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) if number.is_u64() => [0, 1, 2, 5, 6, 1 << 31, u32::MAX].map(Value::from).into(),
        Value::Number(_) => [0.0, -3.0, 1e-310, 1e299, f64::MAX].map(Value::from).into(),
        Value::String(_) => ["fixed", "dynamic", "leave", "impact"].map(Value::from).into(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(at, item)| damages(item, &format!("{path}/{at}"), all));
            let reversed = items.iter().rev().cloned().collect();
            vec![reversed, items[1..].into(), [items, &items[..1]].concat().into()]
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| damages(field, &format!("{path}/{name}"), all));
            vec![json!("removed")]
        }
        _ => vec![json!([0]), json!({"v1": {"min": [0.0, 0.0, 0.0], "max": [9.0, 9.0, 9.0]}})],
    };
    all.extend(others.into_iter().chain([Value::Null]).map(|other| (path.to_string(), other)));
}

#[test]
fn a_damaged_world_is_an_error_or_works() {
    let (mut all, mut read) = (Vec::new(), [0; 2]);
    for fat_boxes in [true, false] {
        let mut whole: Value = from_str(V1).unwrap();
        whole["v1"]["fat_boxes"] = fat_boxes.into();
        damages(&whole, "", &mut all);
        for (path, value) in all.drain(..) {
            let (mut saved, case) = (whole.clone(), format!("{path} as {value}"));
            *saved.pointer_mut(&path).unwrap() = value;
            let world = from_value::<World>(saved);
            read[usize::from(world.is_ok())] += 1;
            let works = |world| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| carry_on(world))).is_ok();
            assert!(world.into_iter().all(works), "{case}");
        }
    }
    assert!(read[0] > 500 && read[1] > 500, "{read:?}");
}

fn carry_on(world: World) {
    let mut world = world.with_cap(100);
    world.validate();
    // A sleeper keeps the pairs that the text gave it.
    let mut keys: Vec<_> = world.iter().map(|(key, _)| key).collect();
    keys.sort_unstable();
    for wakes in [false, true] {
        keys.iter().filter(|_| wakes).for_each(|&key| assert!(world.wake(key)));
        if world.update(1.0).is_err() {
            return;
        }
        world.validate();
        world.events();
    }
    let bodies: Vec<_> = keys.iter().filter_map(|&key| world.get(key)).collect();
    assert!(brute::swept_pairs(&bodies, 1.0).into_iter().all(|(i, j)| world.pair_id(keys[i], keys[j]).is_some()));
    world.clear();
    world.set(9, ball(0.0)).and_then(|()| world.update(1.0)).unwrap();
    world.validate();
    assert_eq!(world.pairs().count(), 0);
}
