//! Grains drain through round holes of four sizes, at the rate of Beverloo's law. Writes `hopper.gif`.
//!
//! The law is `W = C rho sqrt(g) (D - k d)^(5/2)`, for a hole of diameter `D`, grains of diameter `d` and a bulk
//! density `rho`. Experiments on spheres give a `C` of 0.55 to 0.65 and a `k` of about 1.4.

#[path = "support/film.rs"]
mod film;
#[path = "support/output.rs"]
mod output;

use film::Film;
use std::error::Error;
use std::f64::consts::TAU;
use sweptgrid::{Boundary, RigidBody, Stepper, TriangleMesh};
use sweptgrid_testkit::granular::{Bin, GRAVITY};

/// In grain diameters. The bed is periodic sideways, so it has no walls to lean on.
const SIDE: f64 = 14.0;
const HOLES: [f64; 4] = [5.0, 6.0, 7.0, 8.0];
const GRAINS: usize = 2700;
const FRAME: f64 = 0.1;
/// The flow has these frames to start, and is counted until the last.
const FRAMES: [u32; 2] = [12, 45];

/// The floor of the periodic box, with a hole in its middle.
fn floor(hole: f64) -> Result<RigidBody<f64>, sweptgrid::Error> {
    const SPOKES: u32 = 48;
    let vertex = |k: u32| {
        let (z, x) = (TAU * f64::from(k / 2) / f64::from(SPOKES)).sin_cos();
        let radius = if k.is_multiple_of(2) { 0.5 * hole } else { 0.5 * SIDE / x.abs().max(z.abs()) };
        [x * radius, 0.0, z * radius]
    };
    let faces: Vec<_> = (0..2 * SPOKES).map(|k| [k, k + 1, k + 2].map(|at| at % (2 * SPOKES))).collect();
    let mesh = TriangleMesh::new(&(0..2 * SPOKES).map(vertex).collect::<Vec<_>>(), &faces)?;
    Ok(RigidBody::mesh([0.5 * SIDE, 0.0, 0.5 * SIDE], &mesh).fixed())
}

/// A cut through the middle, with the faster grains warmer.
fn draw(stepper: &Stepper<f64>, film: &mut Film) -> Result<(), Box<dyn Error>> {
    let mut grains: Vec<_> =
        (0..GRAINS).filter_map(|index| stepper.body(index)).filter(|grain| grain.position().z < 0.5 * SIDE).collect();
    grains.sort_by(|a, b| a.position().z.total_cmp(&b.position().z));
    for grain in grains {
        film.disc(
            grain.position().xy().into(),
            0.5,
            grain.velocity().norm() / 6.0,
            (2.0 * grain.position().z / SIDE).powi(3),
        );
    }
    film.cut()
}

fn main() -> Result<(), Box<dyn Error>> {
    let poured = Bin { friction: 0.3, ..Bin::poured(GRAINS, GRAINS as f64 / (SIDE * SIDE), 1) };
    let space = Boundary::new([0.0; 3], [Some(SIDE), None, Some(SIDE)]);
    let mut bed = Stepper::builder().periodic(space).gravity(GRAVITY).build(poured.bodies()[..=GRAINS].to_vec())?;
    bed.advance(4.0)?;
    let density =
        bed.bodies().filter(|grain| (2.0..8.0).contains(&grain.position().y)).count() as f64 / (6.0 * SIDE * SIDE);
    bed.remove(GRAINS);

    let (mut film, mut rates) = (Film::new("hopper.gif".as_ref(), [0.0, -8.0], [SIDE, 14.0], 480)?, Vec::new());
    for hole in HOLES {
        let (mut stepper, mut drained) = (bed.clone(), Vec::new());
        stepper.add(floor(hole)?)?;
        for _ in 0..=FRAMES[1] {
            drained.push(stepper.bodies().filter(|grain| grain.position().y < 0.0).count());
            if hole == HOLES[1] {
                draw(&stepper, &mut film)?;
            }
            stepper.advance(FRAME)?;
        }
        let [first, last] = FRAMES.map(|frame| drained[frame as usize] as f64);
        rates.push((last - first) / (FRAME * f64::from(FRAMES[1] - FRAMES[0])));
    }
    film.finish()?;

    // The rate to the power of 2/5 is a straight line in the hole's diameter.
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        HOLES.iter().zip(&rates).map(|(&hole, rate)| of(hole, rate.powf(0.4))).sum::<f64>() / 4.0
    };
    let (middle, level) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - middle) * y) / mean(&|x, _| (x - middle).powi(2));
    let (k, c) = (middle - level / slope, slope.powf(2.5) / (density * (-GRAVITY[1]).sqrt()));
    println!("hole  grains a second  by the law");
    for (hole, rate) in HOLES.iter().zip(&rates) {
        let law = (slope * (hole - k)).powf(2.5);
        println!("{hole:>4} {rate:>16.1} {law:>11.1}");
        assert!((rate / law - 1.0).abs() < 0.1, "the flow does not follow the law");
    }
    println!("C = {c:.2} and k = {k:.2}, at a bulk density of {density:.2} grains a cubed diameter; wrote hopper.gif");
    Ok(())
}
