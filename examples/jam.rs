//! Jams 2,000 equal spheres by the method of Lubachevsky and Stillinger. Writes `jam.xyz`.
//!
//! The spheres grow as they collide, and their speeds are scaled back as that heats them. Fast growth passes the
//! freezing point before a crystal can form, and slow growth then lets the packing find its last contacts.

#[path = "support/output.rs"]
mod output;

use output::Output;
use std::error::Error;
use std::io::Write;
use std::ops::ControlFlow::{Break, Continue};
use std::time::Instant;
use sweptgrid::{Report, Stepper};
use sweptgrid_testkit::fluid::{Fluid, measure};
use sweptgrid_testkit::granular::radius;

const SPHERES: usize = 2000;
const GROWTH_RATE: f64 = 0.01;
/// The `PV/NkT` to reach, with growth stopped.
const JAMMED: f64 = 1e6;

/// Runs for so many collisions a sphere.
fn collide(stepper: &mut Stepper<f64>, each: usize) -> sweptgrid::Result<Report> {
    let mut left = each * SPHERES / 2;
    stepper.advance_with(1e6, |_| {
        left -= 1;
        if left > 0 { Continue(()) } else { Break(()) }
    })
}

fn set_temperature(stepper: &mut Stepper<f64>, temperature: f64) -> sweptgrid::Result<()> {
    let factor = (1.5 * SPHERES as f64 * temperature / stepper.kinetic_energy()).sqrt();
    let velocities: Vec<_> = stepper.bodies().map(|body| body.velocity() * factor).collect();
    (0..).zip(velocities).try_for_each(|(index, velocity)| stepper.set_velocity(index, velocity))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut file = Output::create("jam.xyz".as_ref())?;
    let (start, Fluid { bodies, side }) = (Instant::now(), Fluid::new(SPHERES, 0.3, 1));
    let builder = Stepper::builder().periodic([side; 3]);
    let mut stepper = builder.clone().growth_rate(GROWTH_RATE).build(bodies)?;
    let fraction = |stepper: &Stepper<f64>| {
        stepper.bodies().map(|body| 4.0 / 3.0 * std::f64::consts::PI * (radius(&body) / side).powi(3)).sum::<f64>()
    };

    println!("volume fraction    PV/NkT   collisions");
    let (mut pressure, mut shown) = (1.0, 1.0);
    let relaxed = loop {
        // Only the ratio of speed to growth counts, so heat is a way to grow more slowly.
        set_temperature(&mut stepper, if pressure < 300.0 { 1.0 } else { 100.0 })?;
        let report = collide(&mut stepper, 40)?;
        pressure = measure(&stepper, &report).0;
        if pressure > 3.0 * shown {
            println!("{:>15.6} {pressure:>9.2e} {:>12}", fraction(&stepper), stepper.totals().collisions);
            shown = pressure;
            // Growth itself presses. What counts is the pressure that stays without it.
            if pressure > JAMMED {
                let mut still = builder.clone().build(stepper.bodies().collect())?;
                collide(&mut still, 500)?;
                let report = collide(&mut still, 100)?;
                let relaxed = measure(&still, &report).0;
                if relaxed > JAMMED {
                    break relaxed;
                }
            }
        }
    };

    let overlap = stepper.deepest_overlap().map_or(0.0, |(_, depth)| depth);
    writeln!(
        file,
        "{SPHERES}\nLattice=\"{side} 0 0 0 {side} 0 0 0 {side}\" Properties=species:S:1:pos:R:3:radius:R:1"
    )?;
    for body in stepper.bodies() {
        writeln!(file, "X {} {} {} {}", body.position().x, body.position().y, body.position().z, radius(&body))?;
    }
    file.finish()?;
    println!("jammed at a volume fraction of {:.4}, with PV/NkT {relaxed:.1e} at rest", fraction(&stepper));
    println!("deepest overlap {overlap:.1e}, in {:.1?}; wrote jam.xyz", start.elapsed());
    assert!((0.635..0.655).contains(&fraction(&stepper)) && overlap < 1e-9, "that is no random close packing");
    Ok(())
}
