//! Measures the pressure of the hard-sphere fluid and plots it on the published equation of state.
//! Writes `equation_of_state.svg`.

#[path = "support/output.rs"]
mod output;

use output::Output;
use rayon::prelude::*;
use std::io::Write;
use sweptgrid_testkit::fluid::{Fluid, PUBLISHED, measure};

const SPHERES: usize = 4000;
const COLLISIONS: u64 = 4_000_000;

fn carnahan_starling(fraction: f64) -> f64 {
    (1.0 + fraction + fraction.powi(2) - fraction.powi(3)) / (1.0 - fraction).powi(3)
}

/// `PV/NkT` and the collision rate, after the lattice has melted.
fn simulate(fraction: f64) -> sweptgrid::Result<(f64, f64)> {
    let mut stepper = Fluid::new(SPHERES, fraction, 1).stepper();
    while stepper.totals().collisions < COLLISIONS / 4 {
        stepper.advance(1.0)?;
    }
    let report = stepper.advance(4.0 * stepper.time())?;
    Ok(measure(&stepper, &report))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut svg = Output::create("equation_of_state.svg".as_ref())?;
    let fractions = [0.10, 0.20, 0.30, 0.40, 0.45, 0.49];
    let measured = fractions.par_iter().map(|&fraction| simulate(fraction)).collect::<Result<Vec<_>, _>>()?;
    println!(
        "| volume fraction | PV/NkT | published | off by | collision rate | published | off by |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (fraction, (z, rate)) in fractions.iter().zip(&measured) {
        if let Some((_, known_z, known_rate)) = PUBLISHED.iter().find(|known| known.0 == *fraction) {
            let [z_error, rate_error] = [z / known_z, rate / known_rate].map(|ratio| 100.0 * (ratio - 1.0));
            println!(
                "| {fraction:.2} | {z:.4} | {known_z:.4} | {z_error:+.2}% | {rate:.4} | {known_rate:.4} | {rate_error:+.2}% |"
            );
        }
    }

    let at = |fraction: f64, z: f64| (50.0 + 1000.0 * fraction, 350.0 - 24.0 * z);
    write!(
        svg,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 400" font-family="sans-serif" font-size="13">
<rect width="580" height="400" fill="white"/><path d="M50 20V350H560" fill="none" stroke="black"/>
<text x="300" y="390" text-anchor="middle">volume fraction</text><text x="58" y="28">PV / NkT</text>
<text x="90" y="70" fill="#36c">line: Carnahan and Starling</text><text x="90" y="90">rings: Kolafa, Labík and Malijevský</text>
<text x="90" y="110" fill="#d50">dots: measured</text>"##,
    )?;
    for k in 0..=5 {
        let (fraction, z) = (0.1 * f64::from(k), 2.5 * f64::from(k));
        let (x, y) = at(fraction, z);
        writeln!(
            svg,
            r#"<text x="{x:.0}" y="368" text-anchor="middle">{fraction:.1}</text><text x="44" y="{:.0}" text-anchor="end">{z}</text>"#,
            y + 4.0
        )?;
    }
    let curve: Vec<_> = (0..=50)
        .map(|k| 0.01 * f64::from(k))
        .map(|fraction| at(fraction, carnahan_starling(fraction)))
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect();
    writeln!(svg, r##"<polyline points="{}" fill="none" stroke="#36c"/>"##, curve.join(" "))?;
    let rings = PUBLISHED.iter().map(|&(fraction, z, _)| (at(fraction, z), r#"r="7" fill="none" stroke="black""#));
    let dots =
        fractions.iter().zip(&measured).map(|(&fraction, &(z, _))| (at(fraction, z), r##"r="3.5" fill="#d50""##));
    rings.chain(dots).try_for_each(|((x, y), style)| writeln!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" {style}/>"#))?;
    writeln!(svg, "</svg>")?;
    svg.finish()?;
    println!("wrote equation_of_state.svg");
    Ok(())
}
