//! Stored forms. A released version's text stays here as it is, and must always be read.

use serde_json::{from_str, to_string};
use sweptgrid::{
    Aabb, BroadPhase, ConvexHull, Event, Filter, HeightField, KeyedEvent, Pair, RigidBody, SupportMap, Sweep,
    Tolerances, TriangleMesh,
};

const V1: &str = include_str!("stored_v1.json");

type Stored = (Vec<RigidBody<f64>>, Aabb<f32>, Pair, Vec<Event<f64>>, Vec<KeyedEvent<char, f64>>);

fn values() -> Stored {
    let bodies = vec![
        RigidBody::sphere([0.0; 3], 0.5).with_velocity([4.0, 0.0, 0.0]).with_mass(2.0).with_restitution(0.75),
        RigidBody::half_space([4.0, 0.0, 0.0], [-2.0, 0.0, 0.0]).with_filter(Filter::new(1, 6).part_of(7)),
        RigidBody::cuboid([1.5, 0.0, 0.0], [0.5, 1.0, 2.0]).kinematic().sensor().with_margin(0.25),
        RigidBody::capsule([0.0, 9.0, 0.0], [2.0, 9.0, 0.0], 0.25).with_angular_velocity([1.0, 2.0, 3.0]),
        RigidBody::triangle([0.0, 0.0, 20.0], [3.0, 0.0, 20.0], [0.0, 3.0, 20.0])
            .with_position([-5.0, 1.0, 20.0])
            .with_rotation(sweptgrid::nalgebra::Unit::new_unchecked([0.0, 0.6, 0.0, 0.8].into())),
    ];
    let events = Sweep::default().events(&bodies, 1.0).unwrap().to_vec();
    let mut world = BroadPhase::default();
    ('a'..).zip(&bodies).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
    world.update(1.0).unwrap();
    (bodies, Aabb::new([0.0, 1.0, 2.0], [3.0, 4.0, 5.0]), events[0].pair, events, world.events().to_vec())
}

#[test]
fn version_1_is_read_whole_and_is_what_is_written() {
    assert_eq!(from_str::<Stored>(V1).unwrap(), values());
    assert_eq!(to_string(&values()).unwrap(), V1.replace(char::is_whitespace, ""));
}

#[test]
fn what_would_be_lost_or_wrong_is_an_error() {
    for (from, to, cause) in [
        ("v1", "v9", "unknown variant `v9`"),
        ("\"mass\"", "\"friction\":1,\"mass\"", "unknown field `friction`"),
        ("\"pair\":[0,2]", "\"pair\":[2,0]", "first index must be below"),
    ] {
        let error = from_str::<Stored>(&V1.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

const V2: &str = include_str!("stored_v2.json");

type StoredV2 = (Vec<RigidBody<f64>>, Event<f64>, KeyedEvent<char, f64>, BroadPhase<char, f64>);

fn bodies_v2() -> Vec<RigidBody<f64>> {
    let hull = ConvexHull::new(&[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.25; 3], [0.0, 0.0, 2.0]]).unwrap();
    vec![
        RigidBody::convex([0.0, -1.9999, 0.0], &hull).fixed(),
        RigidBody::cylinder([-3.0, 0.0, 0.0], [-3.0, 2.0, 0.0], 0.5).with_velocity([4.0, 0.0, 0.0]),
        RigidBody::sphere([1.0, 9.0, 0.0], 0.25).with_pivot([0.0, 9.0, 0.0]).with_angular_velocity([0.0, 0.0, 20.0]),
    ]
}

#[test]
fn version_2_is_read_whole_and_is_what_is_written() {
    let stored: StoredV2 = from_str(V2).unwrap();
    assert_eq!(to_string(&stored).unwrap(), V2.replace(char::is_whitespace, ""));
    let (bodies, event, keyed, mut world) = stored;
    assert_eq!(bodies, bodies_v2());
    assert!(event.stopped_early && keyed.stopped_early);
    // The barrel clips the tip of the hull by less than the world's slop.
    assert!(world.pairs().eq([('a', 'b')]) && world.events().is_empty());
    assert_eq!(world.with_tolerances(Tolerances::new()).events().len(), 1);
    for (from, to, cause) in [
        ("[[0.0,0.0,0.0],[2.0,0.0,0.0],[0.0,2.0,0.0],[0.0,0.0,2.0]]", "[]", "a hull must have a vertex"),
        ("\"slop\":0.001", "\"slop\":-1", "the slop is -1"),
    ] {
        let error = from_str::<StoredV2>(&V2.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

const V3: &str = include_str!("stored_v3.json");

type StoredV3 = (Vec<RigidBody<f32>>, Vec<Event<f32>>, Vec<KeyedEvent<char, f32>>);

fn values_v3() -> (StoredV3, BroadPhase<char, f32>) {
    let corners = [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [0.0, 1.0, 1.0], [9.0; 3], [-1.0, 1.0, 0.0]];
    let bodies = vec![
        RigidBody::height_field([0.0; 3], &HeightField::new(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.5], 3, [4.0, 8.0]).unwrap())
            .fixed(),
        RigidBody::mesh([3.0, 2.0, 6.0], &TriangleMesh::new(&corners, &[[1, 2, 5], [0, 3, 1]]).unwrap())
            .with_velocity([0.0, -4.0, 0.0]),
    ];
    let mut world = BroadPhase::default();
    ('a'..).zip(&bodies).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
    world.update(1.0).unwrap();
    let events = Sweep::default().events(&bodies, 1.0).unwrap().to_vec();
    ((bodies, events, world.events().to_vec()), world)
}

#[test]
fn version_3_is_read_whole_and_is_what_is_written() {
    let (values, world) = values_v3();
    assert_eq!(from_str::<StoredV3>(V3).unwrap(), values);
    assert_eq!(to_string(&values).unwrap(), V3.replace(char::is_whitespace, ""));
    assert_eq!(values.1[0].triangles(), [Some(1), Some(1)]);
    assert_eq!(from_str::<BroadPhase<char, f32>>(&to_string(&world).unwrap()).unwrap().events(), values.2);
    for (from, to, cause) in
        [("[3,1,0]", "[3,1,7]", "face 1: the index"), ("\"columns\":3", "\"columns\":4", "whole rows")]
    {
        let error = from_str::<StoredV3>(&V3.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_support_function_is_not_dropped_in_silence() {
    let ball = SupportMap::new(|direction: sweptgrid::nalgebra::Vector3<f64>| direction).unwrap();
    let error = to_string(&RigidBody::custom([0.0; 3], &ball)).unwrap_err().to_string();
    assert!(error.contains("a support function can't be stored"), "{error}");
}
