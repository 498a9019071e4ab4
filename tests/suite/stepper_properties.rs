//! Seeded random cases for the stepper, and how much they must reach for a pass to mean anything.

use std::cell::RefCell;
use sweptgrid::{Boundary, RigidBody, Stepper};
use sweptgrid_testkit::checks::{dense, for_seeds, stepper};
use sweptgrid_testkit::random::{Random, Vec3};
use sweptgrid_testkit::stepping::Outcome;

struct Cases(Vec<Outcome>);

impl Cases {
    fn run(seeds: u64, check: fn(&mut Random) -> Outcome) -> Self {
        let outcomes = RefCell::new(Vec::new());
        for_seeds(seeds, |random| outcomes.borrow_mut().push(check(random)));
        Self(outcomes.into_inner())
    }

    #[track_caller]
    fn assert_mean(&self, least: f64, count: fn(&Outcome) -> u64) {
        let mean = self.0.iter().map(count).sum::<u64>() as f64 / self.0.len() as f64;
        assert!(mean >= least, "{mean} a case, which is under {least}");
    }

    #[track_caller]
    fn assert_share(&self, least: f64, holds: fn(&Outcome) -> bool) {
        let share = self.0.iter().filter(|case| holds(case)).count() as f64 / self.0.len() as f64;
        assert!(share >= least, "it holds in {share} of the cases, which is under {least}");
    }
}

#[test]
fn the_stepper_keeps_its_invariants_in_slanted_boxes() {
    let cases = Cases::run(150, stepper::slanted);
    cases.assert_share(0.95, |case| !case.cut_short);
    cases.assert_share(0.05, |case| case.most_images > 1);
    cases.assert_share(0.1, |case| case.most_resting[0] > 0);
    cases.assert_mean(1.0, |case| case.restores);
    cases.assert_mean(200.0, |case| case.collisions);
}

#[test]
fn the_stepper_keeps_its_invariants() {
    let cases = Cases::run(300, stepper::run);
    cases.assert_share(0.97, |case| !case.cut_short);
    cases.assert_share(0.2, |case| case.spheres >= 100);
    cases.assert_share(0.15, |case| case.used_hashing);
    cases.assert_share(0.1, |case| case.fixed > 100 && case.most_indexed > 100);
    cases.assert_share(0.08, |case| case.kinematic > 60);
    cases.assert_share(0.08, |case| case.fixed_edits > 100);
    cases.assert_share(0.06, |case| case.most_images > 1);
    cases.assert_share(0.04, |case| case.used_comoving);
    cases.assert_share(0.15, |case| case.most_resting[0] > 0);
    cases.assert_share(0.03, |case| case.most_resting[1] > 20);
    cases.assert_share(0.02, |case| case.most_resting[2] > 0);
    cases.assert_mean(1.0, |case| case.restores);
    cases.assert_share(0.4, |case| case.budgets_spent > 0);
    cases.assert_mean(400.0, |case| case.collisions);
    cases.assert_mean(80.0, |case| case.sensor_events);
    cases.assert_mean(5.0, |case| case.obstacle_sensor_events);
}

/// This one adds a sensor at a speed of 1e50, late in the run.
#[test]
fn boxes_hold_a_body_that_is_too_fast_for_the_clock() {
    assert!(!stepper::run(&mut Random::new(3400)).cut_short);
}

/// Flights that are too fast for the clock outlast the faces of the box, and a collision doesn't wrap. So a chain of
/// them takes a sphere ever farther out, where it must still find its neighbours.
#[test]
fn a_fluid_that_is_too_fast_for_the_clock_stays_apart() {
    let boxes = [(4, 0.0, true), (4, 1.0, true), (4, 0.0, false), (4, 1.0, false), (6, 0.0, true), (6, 1.0, false)];
    for ((across, lean, is_slab), speed) in boxes.into_iter().flat_map(|it| [(it, 3e23), (it, 3e24)]) {
        let (side, mut random) = (1.03 * across as f64, Random::new(1));
        let edges = [Some([side, 0.0, 0.0]), Some([1.03 * lean, side, 0.0]), (!is_slab).then_some([0.0, 0.0, side])];
        let site = |k: usize| [k % across, k / across % across, k / across / across].map(|k| 1.03 * (k as f64 + 0.5));
        let spheres = (0..across.pow(3)).map(|k| RigidBody::sphere(site(k), 0.5));
        let walls = [(0.0, 1.0), (side, -1.0)].map(|(z, up)| RigidBody::half_space([0.0, 0.0, z], [0.0, 0.0, up]));
        let bodies: Vec<_> = spheres.chain(walls.into_iter().filter(|_| is_slab)).collect();
        let mut stepper = Stepper::builder()
            .event_budget(100_000)
            .periodic(Boundary::triclinic([0.0; 3], edges))
            .build(bodies)
            .unwrap();
        stepper.advance(0.5).unwrap();
        for sphere in 0..across.pow(3) {
            stepper.set_velocity(sphere, (random.gaussian3() + Vec3::new(2.0, 3.0, 0.0)) * speed).unwrap();
        }
        let mut collisions = 0;
        for _ in 0..40 {
            stepper.advance_with(0.1 / speed, |_| collisions += 1).unwrap();
            let depth = stepper.deepest_overlap().map_or(0.0, |(_, depth)| depth);
            assert!(depth < 1e-9, "{depth} deep, with {edges:?} at {speed:e}");
        }
        assert!(collisions > 1000, "{collisions}");
    }
}

#[test]
fn a_dense_fluid_keeps_its_invariants() {
    let cases = Cases::run(120, dense::run);
    cases.assert_share(1.0, |case| !case.cut_short);
    cases.assert_share(0.1, |case| case.budgets_spent > 0);
    cases.assert_share(0.3, |case| case.used_verlet_lists);
    cases.assert_share(0.3, |case| case.twin_differed);
    cases.assert_mean(1000.0, |case| case.collisions);
}

#[test]
fn a_vice_crushes_a_sphere_only_while_it_has_no_room() {
    Cases::run(32, stepper::vice).assert_share(1.0, |case| case.crushes == 1);
}
