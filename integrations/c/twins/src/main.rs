//! `twins NAME` prints what the C or C++ program of that name must print. `twins loops PROGRAM` times both languages.

mod boids;
mod digest;
mod loops;
mod solver;
mod tour;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["boids"] => Ok(boids::run()?),
        ["solver"] => Ok(solver::run()?),
        ["tour"] => Ok(tour::run::<f32>().and_then(|()| tour::run::<f64>())?),
        ["loops", program] => loops::run(program),
        _ => Err("usage: twins boids | solver | tour | loops PROGRAM".into()),
    }
}

/// The generator that the other languages have too.
struct Random(u64);

impl Random {
    /// From 0 to 1, with so many bits.
    fn unit(&mut self, bits: u32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> (64 - bits)) as f32 / (1 << bits) as f32
    }
}
