//! Prints the stepper's collision rates, and the time to build one, on one thread.
//!
//! Arguments choose rows by a part of their name: `"0.30 4000."`, `terrain`, `pegs`, `"build fluid"`, `"build pipe"`.

use std::f64::consts::TAU;
use sweptgrid::{RigidBody, Stepper, StepperBuilder};
use sweptgrid_benches::timing::{pool, time, wanted};
use sweptgrid_testkit::fluid::{Fluid, measure};
use sweptgrid_testkit::random::{Random, Vec3};

const BALL_RADIUS: f64 = 0.25;
const GRAVITY: [f64; 3] = [0.0, -10.0, 0.0];

type Scene = (StepperBuilder<f64>, Vec<RigidBody<f64>>);

/// Two fixed triangles for each cell of a grid of vertices.
fn surface(rows: u32, columns: u32, vertex: impl Fn(f64, f64) -> [f64; 3]) -> Vec<RigidBody<f64>> {
    let cell = |k: u32| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| vertex((k / columns + i).into(), (k % columns + j).into()));
        [RigidBody::triangle(a, b, c).fixed(), RigidBody::triangle(a, c, d).fixed()]
    };
    (0..rows * columns).flat_map(cell).collect()
}

/// Hills, walled in. The balls are elastic, so that they never come to rest and the rate is steady.
fn terrain() -> Scene {
    let random = &mut Random::new(1);
    let mut bodies = surface(100, 100, |x, z| [x, (0.4 * x).sin() * (0.3 * z).cos(), z]);
    for inward in [Vec3::x(), Vec3::z()] {
        bodies.extend([RigidBody::half_space(inward, inward), RigidBody::half_space(inward * 99.0, -inward)]);
    }
    for k in 0..1600 {
        let [x, z] = [k / 40, k % 40].map(|site| 2.4 * f64::from(site) + random.range(2.5, 4.0));
        bodies.push(RigidBody::sphere([x, random.range(2.0, 4.0), z], BALL_RADIUS).with_velocity(random.gaussian3()));
    }
    (Stepper::builder().gravity(GRAVITY), bodies)
}

/// Layers of round pegs in a periodic box, so that the fall never ends. The balls lose to the pegs
/// what gravity gives them, and every gap is wider than a ball, so that none lodges.
fn pegs() -> Scene {
    let (random, mut bodies) = (&mut Random::new(1), Vec::new());
    for layer in 0..20 {
        // Pegs in line would leave shafts, in which a ball gains speed without end.
        let shift = Vec3::new(random.range(0.0, 2.0), 2.0 * f64::from(layer) + 0.5, random.range(0.0, 2.0));
        for k in 0..400 {
            let peg = shift + 2.0 * Vec3::new((k / 20).into(), 0.0, (k % 20).into());
            bodies.push(RigidBody::sphere(peg, 0.5).fixed());
            if k % 5 == 0 {
                let ball = RigidBody::sphere(peg + Vec3::y(), BALL_RADIUS);
                bodies.push(ball.with_velocity(random.gaussian3()).with_restitution(0.6));
            }
        }
    }
    (Stepper::builder().periodic([40.0; 3]).gravity(GRAVITY), bodies)
}

fn fluid() -> Scene {
    let Fluid { bodies, side } = Fluid::new(32_000, 0.3, 1);
    (Stepper::builder().periodic([side; 3]), bodies)
}

/// One ball in a pipe of radius 1 and length 10. Each triangle runs the whole length, as in a mesh
/// from CAD, so that thousands of long obstacles lie close together.
fn pipe() -> Scene {
    let mut bodies = surface(1, 4000, |along, around| {
        let (sin, cos) = (TAU * around / 4000.0).sin_cos();
        [10.0 * along, cos, sin]
    });
    bodies.push(RigidBody::sphere([5.0, 0.0, 0.0], BALL_RADIUS).with_velocity([0.1, 1.0, 0.3]));
    (Stepper::builder(), bodies)
}

/// The cells for how many bodies move and how many are fixed.
fn counts(bodies: &[RigidBody<f64>]) -> String {
    let fixed = bodies.iter().filter(|body| body.is_fixed()).count();
    format!("{} | {fixed}", bodies.len() - fixed)
}

fn obstacles(name: &str, (builder, bodies): Scene) {
    // Stretches of simulated time, so that every version of the library is given the same work.
    const STRETCH: f64 = 10.0;
    let counts = counts(&bodies);
    let mut stepper = builder.build(bodies).expect("the scene is valid");
    // The balls start in step, and spread out over the first stretch.
    let (mut report, mut best, mut collisions) = (stepper.advance(STRETCH).expect("the scene steps"), 0.0f64, 0);
    for _ in 0..8 {
        let seconds = time(|| report = stepper.advance(STRETCH).expect("the scene steps"));
        best = best.max(report.collisions as f64 / seconds);
        collisions += report.collisions;
    }
    println!("| {name} | {counts} | {collisions} | {:.3} |", best / 1e6);
}

fn build(name: &str, (builder, bodies): Scene) {
    let (mut least, mut spent) = (f64::MAX, 0.0);
    // A build that takes seconds is timed only once.
    while spent < 1.0 {
        // Copying the bodies and dropping the stepper stay outside the clock.
        let (builder, bodies, mut built) = (builder.clone(), bodies.clone(), None);
        let seconds = time(|| built = Some(builder.build(bodies).expect("the scene is valid")));
        std::hint::black_box(built);
        (least, spent) = (least.min(seconds), spent + seconds);
    }
    println!("| {name} | {} | {:.1} |", counts(&bodies), least * 1e3);
}

fn fluids() {
    println!("| fluid | spheres | PV/NkT | million collisions a second |\n|---|--:|--:|--:|");
    for count in [4000, 32_000, 256_000] {
        for kind in ["0.30", "0.49", "0.01", "10:1"] {
            if !wanted(&format!("{kind} {count}.")) {
                continue;
            }
            let mut stepper = kind
                .parse()
                .map_or_else(|_| Fluid::mixture(count, 0.3, 1), |fraction| Fluid::new(count, fraction, 1))
                .stepper();
            // The lattice melts over the first collisions.
            while stepper.totals().collisions < (if kind == "0.49" { 450 } else { 12 } * count as u64).max(1_000_000) {
                stepper.advance(0.2).expect("the fluid steps");
            }
            let totals = stepper.totals();
            let (dt, mut best, mut compressibility) = (2e5 * totals.elapsed / totals.collisions as f64, 0.0f64, 0.0);
            for _ in 0..8 {
                let mut report = totals;
                let seconds = time(|| report = stepper.advance(dt).expect("the fluid steps"));
                best = best.max(report.collisions as f64 / seconds);
                compressibility += measure(&stepper, &report).0 / 8.0;
            }
            println!("| {kind} | {} | {compressibility:.3} | {:.2} |", stepper.len(), best / 1e6);
        }
    }
}

fn main() {
    pool(1).install(|| {
        fluids();
        println!("\n| obstacles | balls | fixed | collisions | million collisions a second |\n|---|--:|--:|--:|--:|");
        for (name, scene) in [("terrain", terrain as fn() -> Scene), ("pegs", pegs)] {
            if wanted(name) {
                obstacles(name, scene());
            }
        }
        println!("\n| building | spheres | fixed | ms |\n|---|--:|--:|--:|");
        for (name, scene) in [("build fluid", fluid as fn() -> Scene), ("build pipe", pipe)] {
            if wanted(name) {
                build(name, scene());
            }
        }
    });
}
