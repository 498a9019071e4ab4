//! Checkpoints, unwrapped positions and queries. A released version's text stays here as it is, and must always be read.

use approx::assert_abs_diff_eq;
use serde_json::{Value, from_str, from_value, to_string, to_value};
use sweptgrid::{Aabb, Boundary, Event, HeightField, Ray, RigidBody, Stepper, SupportMap, closest_approach};
use sweptgrid_testkit::fluid::Fluid;
use sweptgrid_testkit::granular::{Bin, GRAVITY, events, falling, floor};
use sweptgrid_testkit::random::{Random, Vec3};

const V1: &str = include_str!("stored_stepper_v1.json");
const V1_SLANTED: &str = include_str!("stored_stepper_v1_slanted.json");
const V4: &str = include_str!("stored_v4.json");

/// Something of everything, after a while.
fn yard() -> Stepper<f64> {
    let ball = |x: f64, y: f64| RigidBody::sphere([x, y, 1.0], 0.5).with_restitution(0.5).with_friction(0.25);
    let bodies = vec![
        RigidBody::height_field([0.0; 3], &HeightField::new(&[0.0; 4], 2, [16.0, 4.0]).unwrap()).fixed(),
        ball(1.0, 0.5),
        ball(1.0, 1.5),
        ball(3.0, 9.0),
        ball(14.0, 0.5).with_position([14.0, 0.5, 3.0]).with_velocity([7.0, 0.0, 0.0]).with_rolling_resistance(0.01),
        RigidBody::cuboid([8.0, 4.0, 1.0], [1.0, 0.125, 1.0])
            .kinematic()
            .with_pivot([7.0, 4.0, 1.0])
            .with_angular_velocity([0.0, 0.0, 0.125]),
        ball(8.0, 4.625),
        RigidBody::cuboid([1.0, 1.0, 1.0], [1.0; 3]).fixed().sensor(),
        ball(11.0, 6.0),
    ];
    let space = Boundary::new([0.0; 3], [Some(16.0), None, None]);
    let mut stepper = Stepper::builder().gravity(GRAVITY).periodic(space).build(bodies).unwrap();
    stepper.remove(3);
    stepper.advance(0.75).unwrap();
    stepper
}

#[test]
fn version_1_of_a_stepper_is_read_whole() {
    let mut stepper: Stepper<f64> = from_str(V1).unwrap();
    let mut stored: Value = from_str(V1).unwrap();
    stored["v1"]["settings"]["edges"] = Value::Null;
    assert_eq!(to_value(&stepper).unwrap(), stored);
    assert!(stepper.time() == 0.75 && stepper.indices().eq([0, 1, 2, 4, 5, 6, 7, 8]));
    assert_abs_diff_eq!(stepper.body(8).unwrap().position().y, 6.0 + 0.5 * GRAVITY[1] * 0.5625, epsilon = 1e-14);
    assert_abs_diff_eq!(
        stepper.unwrapped_position(4).unwrap().x,
        stepper.body(4).unwrap().position().x + 16.0,
        epsilon = 1e-14
    );
    assert_abs_diff_eq!(stepper.body(5).unwrap().rotation().angle(), 0.09375, epsilon = 1e-12);
    assert!(
        stepper
            .bodies()
            .zip(yard().bodies())
            .all(|(a, b)| (a.position() - b.position()).norm() < 1e-2 && a.friction() == b.friction())
    );
    assert!(!events(&mut stepper, 1.0).is_empty() && stepper.body(2).unwrap().position().y == 1.5);
    assert_eq!(stepper.add(floor()).unwrap(), 3);
}

/// Its windings and its sensor's image are counts of the reduced edges, which must stay as they were.
#[test]
fn version_1_of_a_slanted_stepper_is_read_whole() {
    let edges = [Some([4.0, 0.0, 1.0]), Some([13.0, 4.0, 3.0]), Some([-9.0, 7.0, 3.0])];
    let ball = RigidBody::sphere([0.0; 3], 0.25).with_velocity([5.0, 3.0, -2.0]);
    let bodies = vec![ball, RigidBody::sphere([0.0, 0.0, 0.1], 2.0).fixed().sensor()];
    let mut expected = Stepper::builder().periodic(Boundary::triclinic([1.0; 3], edges)).build(bodies).unwrap();
    expected.advance(8.0).unwrap();
    let mut stepper: Stepper<f64> = from_str(V1_SLANTED).unwrap();
    assert_eq!(to_value(&stepper).unwrap(), from_str::<Value>(V1_SLANTED).unwrap());
    assert_abs_diff_eq!(stepper.unwrapped_position(0).unwrap().coords, Vec3::new(40.0, 24.0, -16.0), epsilon = 1e-12);
    let [found, expected] = [&mut stepper, &mut expected].map(|stepper| events(stepper, 3.0));
    assert!(found.len() == expected.len() && found.len() > 2);
    assert!(found.iter().zip(&expected).all(|(a, b)| a.kind == b.kind && (a.time - b.time).abs() < 1e-9));
}

#[test]
fn version_4_of_bodies_and_events_is_read_whole_and_is_what_is_written() {
    let ball = RigidBody::sphere([0.0, 1.5, 0.0], 0.5)
        .with_velocity([3.5, -1.0, 0.0])
        .with_friction(2.0)
        .with_tangential_restitution(1.0);
    let bodies = vec![ball, floor().with_rolling_resistance(0.125)];
    let values = (bodies.clone(), events(&mut Stepper::new(bodies).unwrap(), 2.0));
    assert_eq!(from_str::<(Vec<RigidBody<f64>>, Vec<Event<f64>>)>(V4).unwrap(), values);
    assert_eq!(to_string(&values).unwrap(), V4.replace(char::is_whitespace, ""));
    assert_eq!(values.1[0].whole_impulse(), Vec3::new(2.0, -2.0, 0.0));
}

#[test]
fn a_restored_stepper_goes_on_bit_for_bit() {
    let Fluid { bodies, side } = Fluid::new(256, 0.45, 1);
    let streaming = bodies.iter().map(|body| body.clone().with_velocity(body.velocity().add_scalar(300.0))).collect();
    let builder = Stepper::builder().periodic([side; 3]);
    let fluids = [builder.clone().growth_rate(1e-3).build(bodies), builder.gravity(GRAVITY).build(streaming)];
    for mut whole in fluids.map(Result::unwrap).into_iter().chain([yard(), falling(Bin::poured(120, 4.0, 1).bodies())])
    {
        let mut restored = whole.clone();
        for _ in 0..12 {
            restored = from_str(&to_string(&restored).unwrap()).unwrap();
            assert_eq!(events(&mut restored, 0.37), events(&mut whole, 0.37));
        }
        assert!(
            restored.bodies().eq(whole.bodies()) && restored.time() == whole.time() && whole.totals().collisions > 5
        );
        assert!(whole.indices().all(|index| restored.unwrapped_position(index) == whole.unwrapped_position(index)));
        assert_eq!(
            (restored.totals().collisions, restored.totals().virial),
            (whole.totals().collisions, whole.totals().virial)
        );
    }
}

/// The paths of all strings, numbers and flags.
fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| leaves(item, format!("{path}/{at}"), found))
        }
        Value::Object(fields) => fields.iter().for_each(|(name, field)| leaves(field, format!("{path}/{name}"), found)),
        _ => found.push(path),
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_or_runs() {
    let (mut whole, mut paths, mut refused) = (from_str::<Value>(V1).unwrap(), Vec::new(), 0);
    whole["v1"]["settings"]["event_budget"] = 20.into();
    leaves(&whole, String::new(), &mut paths);
    for path in &paths {
        let replacements: Vec<Value> = match whole.pointer(path).unwrap() {
            Value::String(_) => ["NaN", "-inf", "-3", "0", "2.5", "1e6", "1e300"].map(Value::from).into(),
            Value::Bool(flag) => vec![(!flag).into()],
            _ => [0, 2, 3, 99].map(Value::from).into(),
        };
        for replacement in replacements.into_iter().chain([Value::Null]) {
            let mut damaged = whole.clone();
            *damaged.pointer_mut(path).unwrap() = replacement;
            match from_value::<Stepper<f64>>(damaged) {
                Ok(mut stepper) => _ = stepper.advance(0.02),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > paths.len(), "{refused} of {}", paths.len());
    whole["v1"]["free_indices"] = vec![1].into();
    assert!(from_value::<Stepper<f64>>(whole).unwrap_err().to_string().contains("free indices"));

    let ball = SupportMap::new(|direction: Vec3| direction).unwrap();
    let stepper = Stepper::new(vec![RigidBody::custom([0.0; 3], &ball).fixed()]).unwrap();
    assert!(to_string(&stepper).unwrap_err().to_string().contains("a support function can't be stored"));
}

#[test]
fn unwrapped_positions_move_as_the_centre_of_mass_must() {
    for (drift, gravity) in
        [(Vec3::zeros(), Vec3::zeros()), (Vec3::new(0.7, -300.0, 1e10), Vec3::zeros()), (Vec3::x(), GRAVITY.into())]
    {
        let Fluid { bodies, side } = Fluid::new(216, 0.1, 1);
        let far =
            |body: &RigidBody<f64>| body.translated([-3.0 * side, 0.0, 0.0]).with_velocity(body.velocity() + drift);
        let mut stepper =
            Stepper::builder().periodic([side; 3]).gravity(gravity).build(bodies.iter().map(far).collect()).unwrap();
        let centre = |stepper: &Stepper<f64>| {
            stepper.indices().map(|index| stepper.unwrapped_position(index).unwrap().coords).sum::<Vec3>() / 216.0
        };
        assert_abs_diff_eq!(stepper.unwrapped_position(7).unwrap(), far(&bodies[7]).position(), epsilon = 1e-13);
        let start = centre(&stepper);
        assert!(stepper.advance(50.0).unwrap().collisions > 5000);
        let (moved, rounding) = (drift * 50.0 + gravity * 1250.0, 1e-9 * (1.0 + drift.amax()));
        assert_abs_diff_eq!(centre(&stepper) - start, moved, epsilon = rounding);
        assert_abs_diff_eq!(stepper.momentum() / 216.0, drift + gravity * 50.0, epsilon = rounding);
        for (index, body) in stepper.bodies().enumerate() {
            let turns = (stepper.unwrapped_position(index).unwrap() - body.position()) / side;
            assert_abs_diff_eq!(turns, turns.map(f64::round), epsilon = rounding);
        }
        // An obstacle brings the spheres back to the world's frame, and moves none.
        let before = [centre(&stepper), stepper.body(7).unwrap().position().coords];
        let sensor = stepper.add(RigidBody::sphere([0.0; 3], 0.1).fixed().sensor()).unwrap();
        stepper.remove(sensor);
        assert_abs_diff_eq!(
            &[centre(&stepper), stepper.body(7).unwrap().position().coords][..],
            &before[..],
            epsilon = rounding
        );
        stepper.teleport(7, [99.0; 3]).unwrap();
        assert_abs_diff_eq!(stepper.unwrapped_position(7).unwrap().coords, Vec3::repeat(99.0), epsilon = rounding);
        assert_eq!(stepper.unwrapped_position(sensor), None);
    }
}

#[test]
fn snapshots_answer_as_brute_force_does() {
    let random = &mut Random::new(1);
    for (periodic, drift) in [(false, 0.0), (false, 300.0), (true, 0.0), (true, 300.0)] {
        let Fluid { bodies, side } = Fluid::new(343, 0.2, 1);
        let mut bodies: Vec<_> =
            bodies.iter().map(|body| body.clone().with_velocity(body.velocity().add_scalar(drift))).collect();
        bodies.extend((drift == 0.0).then(|| RigidBody::capsule([0.0; 3], [side; 3], 0.1).fixed().sensor()));
        let mut stepper = Stepper::builder()
            .periodic(if periodic { [side; 3].into() } else { Boundary::open() })
            .build(bodies)
            .unwrap();
        stepper.remove(5);
        stepper.advance(2.0).unwrap();
        let shifts = (0..if periodic { 343 } else { 1 })
            .map(|k| Vec3::from([k % 7, k / 7 % 7, k / 49].map(|turns| f64::from((turns + 3) % 7 - 3) * side)));
        let images: Vec<_> = shifts
            .flat_map(|shift| {
                stepper.indices().zip(stepper.bodies()).map(move |(index, body)| (index, body.translated(shift)))
            })
            .collect();
        let (whole, middle) = (stepper.snapshot().unwrap(), if periodic { 0.0 } else { 2.0 * drift });
        for _ in 0..30 {
            let ends = [0; 2].map(|_| random.point(0.0, side).add_scalar(middle));
            let ray = Ray::new(ends[0], ends[1] - ends[0]).with_max_time(1.0);
            let first = images.iter().filter_map(|(_, body)| ray.hit(body)).map(|hit| hit.time).min_by(f64::total_cmp);
            assert_abs_diff_eq!(
                whole.query().first_hit(&ray).map_or(2.0, |hit| hit.time),
                first.unwrap_or(2.0),
                epsilon = 1e-9
            );

            let corner = random.point(-side, 1.5 * side).add_scalar(middle);
            let (region, mut found) = (Aabb::new(corner, corner.add_scalar(4.0)), Vec::new());
            let probe = RigidBody::sphere(corner.add_scalar(2.0), 2.0);
            stepper.snapshot_within(&region).unwrap().query().for_each_overlap(&probe, |index| found.push(index));
            let touches = |body: &RigidBody<f64>| {
                body.aabb().overlaps(&region) && closest_approach(body, &probe, 0.0).unwrap().distance <= 0.0
            };
            let mut expected: Vec<_> =
                images.iter().filter(|(_, body)| touches(body)).map(|(index, _)| *index).collect();
            found.sort_unstable();
            expected.sort_unstable();
            assert_eq!(found, expected);
        }
        assert!(stepper.snapshot_within(&Aabb::new([f64::NAN; 3], [0.0; 3])).is_err());
        assert_eq!(stepper.snapshot_within(&Aabb::new([-f64::INFINITY; 3], [f64::INFINITY; 3])).is_err(), periodic);
    }
}
