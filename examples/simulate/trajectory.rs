//! Writes frames of extended XYZ, which OVITO opens.

use super::xyz::Frame;
use std::io::{self, Write};
use sweptgrid::RigidBody;
use sweptgrid_testkit::granular;

/// Appends the frame's particles, which are the first `bodies`, as they are at `time`.
pub fn write(
    out: &mut impl Write,
    frame: &Frame,
    bodies: impl Iterator<Item = RigidBody<f64>>,
    time: f64,
) -> io::Result<()> {
    writeln!(out, "{}", frame.particles.len())?;
    if let Some([x, y, z]) = frame.sides {
        let ([a, b, c], origin) =
            (frame.boundary.periods().map(|period| if period.is_some() { 'T' } else { 'F' }), frame.boundary.origin());
        write!(
            out,
            "Lattice=\"{x} 0 0 0 {y} 0 0 0 {z}\" Origin=\"{} {} {}\" pbc=\"{a} {b} {c}\" ",
            origin.x, origin.y, origin.z
        )?;
    }
    writeln!(out, "Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:mass:R:1 Time={time}")?;
    for (particle, body) in frame.particles.iter().zip(bodies) {
        let (p, v) = (body.position(), body.velocity());
        let radius = granular::radius(&body);
        writeln!(out, "{} {} {} {} {} {} {} {radius} {}", particle.species, p.x, p.y, p.z, v.x, v.y, v.z, body.mass())?;
    }
    Ok(())
}
