//! The stepper's invariants, in a box of obstacles and under edits.

use crate::bodies::{corrupt, filter, shape};
use crate::brute::may_meet;
use crate::distance::{core, gap};
use crate::random::{Random, Vec3};
use std::collections::BTreeSet;
use sweptgrid::{BodyKind, Boundary, Error, EventKind, RigidBody, Shape, Stepper};

const TOLERANCE: f64 = 1e-9;

struct Room {
    side: f64,
    periodic: [bool; 3],
    gravity: Vec3,
}

impl Room {
    /// The least gap between any images, if `b` is a dynamic sphere.
    fn gap(&self, a: &RigidBody<f64>, b: &RigidBody<f64>) -> f64 {
        let (gap, offset) = (gap(a, b), b.position() - a.position());
        let reach = |body| core(body).0.iter().map(Vec3::norm).fold(0.0, f64::max) + core(body).1;
        let reach = if matches!(a.shape(), Shape::HalfSpace { .. }) { f64::MAX } else { reach(a) + reach(b) + 1e-3 };
        let images = (0..27).map(|k| Vec3::new((k % 3 - 1).into(), (k / 3 % 3 - 1).into(), (k / 9 - 1).into()));
        let images = images
            .filter(|image| (0..3).all(|a| self.periodic[a] || image[a] == 0.0))
            .map(|image| offset + image * self.side);
        images.filter(|offset| offset.norm() <= reach).map(gap).fold(1e-3, f64::min)
    }

    /// Each pair with a dynamic sphere that may meet, with its gap and whether it has a sensor.
    fn gaps(&self, stepper: &Stepper<f64>) -> Vec<((usize, usize), f64, bool)> {
        let bodies: Vec<_> = stepper.indices().zip(stepper.bodies()).collect();
        let pairs = crate::brute::pairs_where(bodies.len(), |i, j| may_meet(&bodies[i].1, &bodies[j].1));
        let measure = |(i, j): (usize, usize)| {
            let ((first, a), (second, b)) = (&bodies[i], &bodies[j]);
            let (a, b) = [(a, b), (b, a)].into_iter().find(|(_, b)| b.kind() == BodyKind::Dynamic)?;
            Some(((*first, *second), self.gap(a, b), a.is_sensor() || b.is_sensor()))
        };
        pairs.into_iter().filter_map(measure).collect()
    }

    fn energy(&self, stepper: &Stepper<f64>) -> f64 {
        let dynamic = stepper.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        stepper.kinetic_energy()
            - dynamic.map(|body| body.mass() * self.gravity.dot(&body.position().coords)).sum::<f64>()
    }

    fn body(&self, random: &mut Random, elastic: bool) -> RigidBody<f64> {
        let place = random.point(0.1, 0.9) * self.side;
        let body = if random.chance(0.75) {
            let speed = random.pick(&[0.0, 1.0, 1.0, 20.0]);
            RigidBody::sphere(place, random.pick(&[0.0, 0.05, 0.4, 0.4, 0.9]))
                .with_velocity(random.gaussian3() * speed)
                .with_mass(random.log_range(0.1, 10.0))
        } else {
            let kind = random.below(4);
            let obstacle = shape(random, kind, place, 1.0);
            if random.chance(0.3) {
                obstacle.kinematic().with_velocity(random.gaussian3() * 0.3)
            } else {
                obstacle.fixed()
            }
        };
        let body = if elastic { body } else { body.with_restitution(random.pick(&[0.0, 0.5, 1.0])) };
        let body = if random.chance(0.1) { body.with_filter(filter(random, 2)) } else { body };
        if random.chance(0.1) { body.sensor() } else { body }
    }
}

pub fn check(random: &mut Random) {
    let periodic = [0; 3].map(|_| random.chance(0.4));
    let gravity =
        random.gaussian3().map_with_location(|a, _, g| if periodic[a] { 0.0 } else { g }) * random.pick(&[0.0, 5.0]);
    let (room, elastic) = (Room { side: random.pick(&[3.0, 6.0, 12.0]), periodic, gravity }, random.chance(0.5));
    let walls = (0..6).filter(|k| !periodic[k / 2]).map(|k| {
        RigidBody::half_space(Vec3::repeat((k % 2) as f64 * room.side), Vec3::ith(k / 2, 1.0 - 2.0 * (k % 2) as f64))
    });
    let mut bodies: Vec<_> = walls.collect();
    let fits = |bodies: &[RigidBody<f64>], new: &RigidBody<f64>| {
        let is_dynamic = |body: &RigidBody<f64>| body.kind() == BodyKind::Dynamic;
        let is_clear = |old: &RigidBody<f64>| {
            (!is_dynamic(new) || room.gap(old, new) > 0.0) && (!is_dynamic(old) || room.gap(new, old) > 0.0)
        };
        bodies.iter().all(|old| old.is_sensor() || new.is_sensor() || is_clear(old))
    };
    for _ in 0..random.pick(&[2, 10, 40]) {
        let body = room.body(random, elastic);
        bodies.extend(fits(&bodies, &body).then_some(body));
    }
    let boundary = Boundary::new([0.0; 3], periodic.map(|periodic| periodic.then_some(room.side)));
    let builder =
        Stepper::builder().periodic(boundary).gravity(gravity).event_budget(3000).stall_limit(10_000).rest_height(1e-3);
    let mut stepper = builder.build(bodies).unwrap();
    let inside_now = |stepper: &Stepper<f64>| {
        room.gaps(stepper).into_iter().filter(|&(_, gap, sensor)| sensor && gap <= 0.0).map(|(pair, ..)| pair)
    };
    // Images are counted apart, so only in open space is a pair simply in or out.
    let (mut inside, tracked): (BTreeSet<_>, _) = (inside_now(&stepper).collect(), periodic == [false; 3]);

    for _ in 0..6 {
        let (energy, totals, end, mut twin) =
            (room.energy(&stepper), stepper.totals(), stepper.time() + random.range(0.0, 1.0), stepper.clone());
        let (mut log, mut twin_log) = (Vec::new(), Vec::new());
        let outcome = stepper.advance_to_with(end, |event| log.push(*event));
        assert!(matches!(outcome, Ok(_) | Err(Error::BudgetSpent { .. } | Error::Crushed { .. })), "{outcome:?}");
        if outcome.is_ok() {
            twin_log.extend(twin.next_event(0.5 * (end - twin.time())).unwrap());
            twin.advance_to_with(end, |event| twin_log.push(*event)).unwrap();
            assert!(log == twin_log && stepper.bodies().eq(twin.bodies()), "cutting the time changed the run");
        }
        assert!(log.is_sorted_by_key(|event| event.time));
        for event in log.iter().filter(|event| tracked && event.kind != EventKind::Impact) {
            let pair = event.pair.indices();
            let has_sphere =
                [pair.0, pair.1].iter().any(|&index| stepper.body(index).unwrap().kind() == BodyKind::Dynamic);
            assert!(
                !has_sphere || if event.kind == EventKind::Enter { inside.insert(pair) } else { inside.remove(&pair) },
                "{event:?}"
            );
        }
        for (pair, gap, sensor) in room.gaps(&stepper) {
            assert!(sensor || gap > -TOLERANCE, "{pair:?} overlap by {gap}");
            let settled = sensor && tracked && outcome.is_ok() && gap.abs() > TOLERANCE;
            assert!(!settled || inside.contains(&pair) == (gap < 0.0), "sensor pair {pair:?} has a gap of {gap}");
        }
        let now = stepper.totals();
        let gained = room.energy(&stepper)
            - energy
            - (now.kinematic_work - totals.kinematic_work)
            - (now.guard_energy - totals.guard_energy);
        let rounding = TOLERANCE * (1.0 + energy.abs() + stepper.kinetic_energy());
        assert!(gained < rounding && (!elastic || gained > -rounding), "the energy changed by {gained}");
        if outcome.is_err() {
            return;
        }

        let (new, present) = (room.body(random, elastic), stepper.bodies().collect::<Vec<_>>());
        let movable: Vec<_> = stepper.indices().filter(|&index| !stepper.body(index).unwrap().is_fixed()).collect();
        let chosen = (!movable.is_empty()).then(|| random.pick(&movable));
        match (random.below(5), chosen) {
            (0, _) if fits(&present, &new) => {
                let index = stepper.add(new).unwrap();
                inside.extend(inside_now(&stepper).filter(|pair| pair.0 == index || pair.1 == index));
            }
            (1, Some(index)) => {
                stepper.remove(index).unwrap();
                inside.retain(|pair| pair.0 != index && pair.1 != index);
            }
            (2, Some(index)) => stepper.set_velocity(index, random.gaussian3()).unwrap(),
            (3, Some(index)) if fits(&present, &stepper.body(index).unwrap().with_position(new.position())) => {
                stepper.teleport(index, new.position()).unwrap();
            }
            _ => {
                // Whatever it takes, it must be able to run.
                let mut copy = stepper.clone();
                if copy.add(corrupt(random, &new)).is_ok() && copy.advance(0.1).is_ok() {
                    assert!(copy.bodies().all(|body| body.position().iter().all(|x| x.is_finite())));
                }
            }
        }
    }
}
