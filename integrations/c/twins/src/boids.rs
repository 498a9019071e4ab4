//! `examples/boids.cpp`, on one thread.

use crate::Random;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{PointGrid, Result};

type Vector = Vector3<f32>;
/// Its position, and its velocity and flock.
type Bird = (Vector, (Vector, usize));

const SPEED: f32 = 0.25;

fn at_full_speed(v: Vector) -> Vector {
    v * (SPEED / v.norm())
}

fn print_alignment(ticks: u32, birds: &[Bird]) {
    let mut sums = [Vector::zeros(); 3];
    birds.iter().for_each(|(_, (velocity, flock))| sums[*flock] += velocity);
    let all: f32 = sums.iter().map(Vector::norm).sum();
    println!("after {ticks:3} ticks the alignment is {:.6}", all / (SPEED * birds.len() as f32));
}

pub fn run() -> Result<()> {
    let mut random = Random(1);
    let mut vector = || Vector::from_fn(|_, _| random.unit(24));
    let mut birds =
        Vec::from_iter((0..4000).map(|at| (25.0 * vector(), (at_full_speed(vector().add_scalar(-0.5)), at % 3))));
    let mut grid = PointGrid::periodic(2.0, [25.0; 3])?;
    for ticks in 0..128 {
        let (positions, looks): (Vec<_>, Vec<_>) = birds.iter().copied().unzip();
        grid.rebuild_with_data(&positions, &looks)?;
        if ticks % 32 == 0 {
            print_alignment(ticks, &birds);
            birds = grid.order().map(|at| birds[at]).collect();
        }
        for (position, (velocity, flock)) in &mut birds {
            let (mut steer, mut seen) = (Vector::zeros(), 0.0);
            grid.for_each_in_radius(*position, 2.0, |other| {
                let kin = f32::from(other.payload.1 == *flock);
                let pull = 0.02 * kin - 0.02 / (other.distance_squared + 0.05);
                steer += other.payload.0 * (0.3 * kin) + other.offset * pull;
                seen += 1.0;
            });
            *velocity = at_full_speed(*velocity + steer / seen);
            *position += *velocity;
        }
    }
    print_alignment(128, &birds);
    Ok(())
}
