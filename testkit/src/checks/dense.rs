//! A dense fluid, for which the stepper keeps neighbour lists, under edits and custom responses.

use crate::bodies::corrupt;
use crate::brute::pairs_where;
use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::nalgebra::convert;
use sweptgrid::{BodyKind, Boundary, Error, Filter, RigidBody, Scalar, Stepper};

pub fn check(random: &mut Random) {
    random.pick::<super::Check>(&[check_with::<f32>, check_with::<f64>])(random);
}

fn check_with<T: Scalar>(random: &mut Random) {
    let (across, pitch) = (random.pick(&[4, 5, 6]), random.pick(&[1.002, 1.03]));
    let (side, periodic) = (across as f64 * pitch, [0; 3].map(|_| random.chance(0.7)));
    let (smallest, walled) = (random.pick(&[0.5, 0.47]), random.chance(0.9));
    let sphere = |random: &mut Random, site: Vec3| {
        RigidBody::sphere(cast::<T>(site), convert(random.range(smallest, 0.5))).with_velocity(cast(random.gaussian3()))
    };
    let site = |k: usize| {
        Vec3::from([k % across, k / across % across, k / across / across].map(|step| (step as f64 + 0.5) * pitch))
    };
    let mut bodies: Vec<_> = (0..across.pow(3)).map(|k| sphere(random, site(k))).collect();
    let walls: Vec<_> = (0..6).filter(|k| walled && !periodic[k / 2]).collect();
    bodies.extend(walls.iter().map(|k| {
        RigidBody::half_space(
            cast::<T>(Vec3::repeat((k % 2) as f64 * side)),
            cast(Vec3::ith(k / 2, 1.0 - 2.0 * (k % 2) as f64)),
        )
    }));
    let boundary = Boundary::new([T::zero(); 3], periodic.map(|periodic| periodic.then(|| convert::<f64, T>(side))));
    let builder = Stepper::builder().periodic(boundary).collapse_distance(1e-5).event_budget(20_000);
    let (mut stepper, tolerance) = (builder.build(bodies).unwrap(), 1e4 * super::epsilon::<T>());

    for _ in 0..8 {
        let (energy, momentum, mut twin) = (stepper.kinetic_energy(), stepper.momentum(), stepper.clone());
        let (dt, restitution, mut log) = (random.range(0.0, 0.08), random.pick(&[1.0, 1.0, 0.9]), Vec::new());
        let respond = |contact: &mut sweptgrid::Contact<T>| {
            let ([a, b], normal) = (contact.velocities_before().map(wide), wide(contact.normal()));
            assert!(normal.dot(&(a - b)) > -tolerance * (a.norm() + b.norm()) && contact.restitution() == T::one());
            if restitution < 1.0 {
                contact.set_restitution(convert(restitution));
                let [a, b] = contact.velocities();
                contact.set_velocities(a, b);
            }
            log.push((contact.time(), contact.pair(), contact.point(), contact.masses()[0] > T::zero()));
        };
        match stepper.advance_with_response(dt, respond, |_| {}) {
            Err(Error::BudgetSpent { .. } | Error::Crushed { .. }) => return,
            outcome => assert_eq!(outcome.unwrap().collisions, log.len() as u64),
        }
        if restitution == 1.0 {
            // Stopping at every event changes no bit.
            for &(time, pair, point, _) in &log {
                let event = std::iter::from_fn(|| twin.next_event(1.0).unwrap())
                    .find(|event| event.kind == sweptgrid::EventKind::Impact)
                    .unwrap();
                assert!(
                    (event.time, event.pair) == (time, pair) && wide(point).iter().all(|x| x.is_finite()),
                    "{event:?}"
                );
            }
        }
        let gained = stepper.kinetic_energy() / energy - 1.0;
        assert!(gained < tolerance && (restitution < 1.0 || gained > -tolerance), "the energy changed by {gained}");
        assert!(!walls.is_empty() || (stepper.momentum() - momentum).amax() < tolerance * energy);

        let spheres: Vec<_> =
            stepper.indices().zip(stepper.bodies()).filter(|(_, body)| body.kind() == BodyKind::Dynamic).collect();
        let placed: Vec<_> =
            spheres.iter().map(|(_, body)| (wide(body.position()), crate::distance::core(body).1)).collect();
        let overlapping = pairs_where(spheres.len(), |i, j| {
            let wrap = |a: usize, _, x: f64| if periodic[a] { x - side * (x / side).round() } else { x };
            let gap = (placed[i].0 - placed[j].0).map_with_location(wrap).norm() - placed[i].1 - placed[j].1;
            gap < -tolerance && !spheres[i].1.is_sensor() && !spheres[j].1.is_sensor()
        });
        assert!(overlapping.is_empty(), "{overlapping:?} overlap");
        assert!(walls.iter().all(|k| {
            placed
                .iter()
                .all(|(centre, radius)| (*radius - tolerance..side - radius + tolerance).contains(&centre[k / 2]))
        }));

        // A smaller sphere fits where one was, even after rounding.
        let (index, body) = spheres[random.below(spheres.len())].clone();
        let smaller = RigidBody::sphere(body.position(), convert(0.99 * crate::distance::core(&body).1));
        match random.below(12) {
            0 | 1 => stepper.set_velocity(index, cast(random.gaussian3() * 5.0)).unwrap(),
            2 => drop(stepper.remove(index).unwrap()),
            kind @ 3..=7 if !body.is_sensor() => {
                stepper.remove(index).unwrap();
                let new =
                    [smaller.clone().sensor(), smaller.clone().with_filter(Filter::new(1, 1))].get(kind - 3).cloned();
                assert_eq!(stepper.add(new.unwrap_or(smaller)).unwrap(), index);
            }
            8 | 9 if !body.is_sensor() => {
                // The least of them takes this one's place.
                let least = (0..spheres.len()).min_by(|&a, &b| placed[a].1.total_cmp(&placed[b].1)).unwrap();
                stepper.remove(index).unwrap();
                assert_eq!(stepper.teleport(spheres[least].0, body.position()).is_ok(), spheres[least].0 != index);
            }
            _ => {
                let mut copy = stepper.clone();
                if copy.add(corrupt(random, &smaller)).is_ok() && copy.advance_to(copy.time() + 0.01).is_ok() {
                    assert!(copy.bodies().all(|body| body.position().iter().all(|x| x.is_finite())));
                }
            }
        }
    }
}
