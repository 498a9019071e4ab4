//! Writes frames of extended XYZ that both ASE and OVITO open.
//!
//! They share no name for velocities or masses: ASE takes `momenta` and `masses`, and OVITO `velo` and `mass`. So a
//! frame has all four.

use super::scene::Scene;
use super::xyz::{VERSION, elements};
use std::io::{self, Write};
use sweptgrid_testkit::granular;

/// Appends the present state. Its `Lattice` is the box that the spheres run in, walls included.
pub fn write(out: &mut impl Write, scene: &Scene) -> io::Result<()> {
    let (species, cell, (key, version)) = (&scene.setting.species, &scene.setting.cell, VERSION);
    // ASE refuses a species that is no element, unless there is a `Z`. It then keeps the name only from another column.
    let has_labels = species.iter().any(|(name, number)| name != elements::symbol(*number));
    writeln!(out, "{}", species.len())?;
    writeln!(
        out,
        "Lattice=\"{}\" Origin=\"{}\" pbc=\"{}\" \
         Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:mass:R:1:momenta:R:3:masses:R:1:omega:R:3{} \
         Time={:?} {key}={version}",
        numbers(cell.edges.as_flattened()),
        numbers(&cell.origin),
        cell.periodic.map(|periodic| if periodic { "T" } else { "F" }).join(" "),
        if has_labels { ":Z:I:1:label:S:1" } else { "" },
        scene.stepper.time(),
    )?;
    for ((name, number), body) in species.iter().zip(scene.spheres()) {
        let (velocity, mass) = (body.velocity(), body.mass());
        let vectors = [body.position().coords, velocity, velocity * mass, body.angular_velocity()];
        let [position, velocity, momentum, spin] = vectors.map(|vector| numbers(vector.as_slice()));
        write!(out, "{name} {position} {velocity} {:?} {mass:?} {momentum} {mass:?} {spin}", granular::radius(&body))?;
        if has_labels {
            write!(out, " {number} {name}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// With the digits that read back to the same bits.
fn numbers(values: &[f64]) -> String {
    values.iter().map(|x| format!("{x:?}")).collect::<Vec<_>>().join(" ")
}
