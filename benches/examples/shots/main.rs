//! Fires the same balls, and throws the same spinning planks and boxes, through an overlap check,
//! rapier with each kind of CCD, and sweptgrid. Prints how many each let through, and what each
//! costs on one thread. Every shot is aimed well inside its target.

mod aim;

use aim::{DT, FASTEST, KINDS, LEAD_IN, SLOWEST, Shot, after, flown, overlap, shot};
use rapier3d::prelude as rapier;
use sweptgrid::{RigidBody, Sweep};
use sweptgrid_benches::narrow::{pose, shape, vector};
use sweptgrid_benches::timing::{pool, time, wanted};
use sweptgrid_testkit::random::{Random, cast};

const SHOTS_OF_A_KIND: usize = 2500;
/// Just over the fastest bullet's 16.7 m a step, as rapier warns that a large distance is slow.
const PREDICTION: f32 = 20.0;
/// One step of flight, one with the impact, and one after it.
const TIMED_STEPS: i8 = 3;
const ROUNDS: usize = 7;
const CROWD: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Ccd {
    Off,
    Full,
    Soft,
    Both,
}

const SETTINGS: [Ccd; 4] = [Ccd::Off, Ccd::Full, Ccd::Soft, Ccd::Both];

fn overlap_catches(shot: &Shot) -> bool {
    (0..=3).any(|steps| overlap(&after(shot, steps)))
}

/// The spin that turns rapier's body as fast as ours. Each of its substeps turns by a tangent, not an arc.
fn rapier_spin(body: &RigidBody<f32>, parameters: &rapier::IntegrationParameters) -> rapier::Vector {
    let (spin, half_substep) = (vector(body.angular_velocity()), DT / parameters.num_solver_iterations as f32 / 2.0);
    spin.normalize_or_zero() * (spin.length() * half_substep).tan() / half_substep
}

/// Only what is fired or thrown gets CCD, so that rapier pays for no more than it needs. Of each
/// `group` of bodies only the first gets the full kind, as it never sweeps two that have it against each other.
fn rapier_world(
    bodies: &[RigidBody<f32>],
    group: usize,
    ccd: Ccd,
) -> (rapier::PhysicsWorld, Vec<rapier::RigidBodyHandle>) {
    let mut world = rapier::PhysicsWorld { gravity: rapier::Vector::ZERO, ..Default::default() };
    world.integration_parameters.dt = DT;
    // Its default speed cap would change the shots.
    world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    let (full, soft) = (matches!(ccd, Ccd::Full | Ccd::Both), matches!(ccd, Ccd::Soft | Ccd::Both));
    if !full {
        // Otherwise it sweeps every fast body against the fixed ones, unasked. Soft CCD takes the
        // place of those sweeps, and should not be charged for them.
        world.integration_parameters.max_ccd_substeps = 0;
    }
    let insert = |(k, body): (usize, &RigidBody<f32>)| {
        let builder =
            if body.is_fixed() { rapier::RigidBodyBuilder::fixed() } else { rapier::RigidBodyBuilder::dynamic() };
        let is_bullet = f64::from(body.velocity().norm()) > SLOWEST / 2.0;
        let builder = builder
            .pose(pose(body))
            .linvel(vector(body.velocity()))
            .angvel(rapier_spin(body, &world.integration_parameters))
            // Its cap on spin, and precession, would change the throws.
            .allow_fast_rotation(true)
            .gyroscopic_forces_enabled(false)
            .ccd_enabled(is_bullet && full && k.is_multiple_of(group))
            .soft_ccd_prediction(if is_bullet && soft { PREDICTION } else { 0.0 });
        world
            .insert(builder, rapier::ColliderBuilder::new(shape(body).expect("parry has the shape")).mass(body.mass()))
            .0
    };
    let handles = bodies.iter().enumerate().map(insert).collect();
    (world, handles)
}

/// It counts as caught if the bullet is slowed, held back, deflected or turned at all.
fn rapier_catches(shot: &Shot, ccd: Ccd) -> bool {
    let (mut world, handles) = rapier_world(shot, shot.len(), ccd);
    (0..4).for_each(|_| world.step());
    let (body, free) = (&world.bodies[handles[0]], flown(&shot[0], 4));
    (body.linvel() - vector(free.velocity())).length() > 1e-3
        || (body.translation() - vector(free.position())).length() > 1e-2
        || body.rotation().angle_between(pose(&free).rotation) > 1e-2
}

fn sweptgrid_catches(shot: &Shot) -> bool {
    (0..3).any(|steps| !Sweep::default().events(&after(shot, steps), DT).expect("the shot is valid").is_empty())
}

/// The shots on a lattice too wide for any two to meet. It is centred, to keep `f32` precise.
fn apart(shots: &[Shot]) -> Vec<RigidBody<f32>> {
    let spacing = 2.0 * (FASTEST as f32 * DT * f32::from(LEAD_IN + 2) + PREDICTION);
    let across = (shots.len() as f64).cbrt().ceil() as usize;
    let place = |(k, shot): (usize, &Shot)| {
        let site = [k % across, k / across % across, k / across / across].map(|at| at as f64 - (across / 2) as f64);
        shot.clone().map(|body| body.clone().with_position(body.position() + cast::<f32>(site.into()) * spacing))
    };
    shots.iter().enumerate().flat_map(place).collect()
}

/// Balls that fly every way, and fill a cube halfway through the timed steps. One in `every` is a
/// bullet, and the others move at 1 m/s.
fn crowd(random: &mut Random, side: f64, every: usize) -> Vec<RigidBody<f32>> {
    let ball = |k: usize| {
        let speed = if k.is_multiple_of(every) { random.log_range(SLOWEST, FASTEST) } else { 1.0 };
        let velocity = random.direction() * speed;
        let start = random.point(-side / 2.0, side / 2.0) - velocity * f64::from(DT * f32::from(TIMED_STEPS) / 2.0);
        RigidBody::sphere(cast::<f32>(start), 0.05).with_velocity(cast(velocity))
    };
    (0..CROWD).map(ball).collect()
}

/// Prints the microseconds a step for each of `count`, as the least over rounds taken in turn.
fn print_costs(name: &str, count: usize, bodies: &[RigidBody<f32>]) {
    // `Sweep` moves nothing, so it is given the bodies in free flight. A pair that still overlaps
    // in the next step has an event there too.
    let states: Vec<Vec<_>> =
        (-LEAD_IN..TIMED_STEPS).map(|steps| bodies.iter().map(|body| flown(body, steps)).collect()).collect();
    let (lead_in, timed) = states.split_at(LEAD_IN as usize);
    let (mut theirs, mut ours, mut events) = ([f64::MAX; SETTINGS.len()], f64::MAX, 0);
    for _ in 0..ROUNDS {
        for (least, ccd) in theirs.iter_mut().zip(SETTINGS) {
            let (mut world, _) = rapier_world(&states[0], bodies.len() / count, ccd);
            lead_in.iter().for_each(|_| world.step());
            *least = time(|| timed.iter().for_each(|_| world.step())).min(*least);
        }
        let mut sweep = Sweep::default();
        let mut run = |states: &[Vec<RigidBody<f32>>]| -> usize {
            states.iter().map(|bodies| sweep.events(bodies, DT).expect("the scene is valid").len()).sum()
        };
        run(lead_in);
        ours = time(|| events = run(timed)).min(ours);
    }
    let micros = |seconds: f64| seconds * 1e6 / (count * timed.len()) as f64;
    let ([off, full, soft, both], ours) = (theirs.map(micros), micros(ours));
    println!("| {name} | {count} | {events} | {off:.2} | {full:.2} | {soft:.2} | {both:.2} | {ours:.2} |");
}

fn main() {
    let random = &mut Random::new(1);
    let of_kind = |kind| (0..SHOTS_OF_A_KIND).map(|_| shot(random, kind)).collect::<Vec<_>>();
    let mut shots: Vec<_> = KINDS.into_iter().zip((0..KINDS.len()).map(of_kind)).collect();
    shots.retain(|(name, _)| wanted(name));
    println!("Shots let through:\n");
    println!(
        "| target | shots | overlap check | rapier, no CCD | rapier, CCD | rapier, soft CCD | rapier, both | sweptgrid |"
    );
    println!("|---|{}", "--:|".repeat(7));
    for (name, shots) in &shots {
        let missed = |catches: &dyn Fn(&Shot) -> bool| shots.iter().filter(|shot| !catches(shot)).count();
        let [off, full, soft, both] = SETTINGS.map(|ccd| missed(&|shot| rapier_catches(shot, ccd)));
        let (overlap, ours) = (missed(&overlap_catches), missed(&sweptgrid_catches));
        println!("| {name} | {} | {overlap} | {off} | {full} | {soft} | {both} | {ours} |", shots.len());
    }

    println!("\nMicroseconds a step for each shot, or each ball of a crowd, on one thread. rapier's time is a whole");
    println!("physics step, with response and integration. sweptgrid's is detection only: one `Sweep::events`.\n");
    println!(
        "| scene | shots or balls | `Sweep` events | rapier step, no CCD | with CCD | with soft CCD | with both | sweptgrid, detection only |"
    );
    println!("|---|{}", "--:|".repeat(7));
    pool(1).install(|| {
        for (name, shots) in &shots {
            print_costs(name, shots.len(), &apart(shots));
        }
        // Soft CCD pays for the neighbours in a bullet's grown box, and a lone shot has none.
        for (name, side, every) in [
            ("crowd in 20 m, 1% bullets", 20.0, 100),
            ("crowd in 100 m, all bullets", 100.0, 1),
            ("crowd in 40 m, all bullets", 40.0, 1),
        ] {
            let crowd = crowd(random, side, every);
            if wanted(name) {
                print_costs(name, CROWD, &crowd);
            }
        }
    });
}
