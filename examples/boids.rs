//! Flocking in a periodic box, in parallel, with and without sorting the agents by place.

#[path = "support/film.rs"]
mod film;
#[path = "support/output.rs"]
mod output;

use clap::Parser;
use film::Film;
use rayon::prelude::*;
use std::error::Error;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Boundary, PointGrid};
use sweptgrid_testkit::random::Random;

const SIGHT: f32 = 2.0;
const SPEED: f32 = 0.25;
/// An agent heeds this many others at most, so a tight flock costs no more than a loose one.
const ATTENTION: f32 = 24.0;
const TICKS_BETWEEN_SORTS: usize = 32;

/// Flocks agents, and times a tick.
#[derive(Parser)]
struct Options {
    /// How many agents there are.
    #[arg(long, default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    agents: u32,
    /// How many ticks to run.
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
    /// Fly in three dimensions instead of on a plane.
    #[arg(long)]
    three_d: bool,
    /// Where the animated picture goes.
    #[arg(long, default_value = "boids.gif")]
    picture: PathBuf,
}

struct Flock {
    positions: Vec<Vector3<f32>>,
    velocities: Vec<Vector3<f32>>,
    /// Each agent's velocity is stored beside its position.
    grid: PointGrid<f32, Vector3<f32>>,
    side: f32,
}

impl Flock {
    fn new(options: &Options) -> sweptgrid::Result<Self> {
        let (mut random, count) = (Random::new(1), options.agents as f32);
        let (side, free) = if options.three_d {
            ((4.0 * count).cbrt(), Vector3::repeat(1.0))
        } else {
            ((1.5 * count).sqrt(), Vector3::new(1.0, 1.0, 0.0))
        };
        let positions =
            (0..options.agents).map(|_| random.point(0.0, side.into()).cast().component_mul(&free)).collect();
        let velocities =
            (0..options.agents).map(|_| random.direction().cast().component_mul(&free).normalize() * SPEED).collect();
        let boundary = Boundary::new([0.0; 3], [Some(side), Some(side), options.three_d.then_some(side)]);
        Ok(Self { positions, velocities, grid: PointGrid::periodic(SIGHT, boundary)?, side })
    }

    fn tick(&mut self, sort: bool) -> sweptgrid::Result<()> {
        self.grid.rebuild_with_data(&self.positions, &self.velocities)?;
        if sort {
            (self.positions, self.velocities) =
                self.grid.order().map(|at| (self.positions[at], self.velocities[at])).unzip();
        }
        self.positions.par_iter_mut().zip(&mut self.velocities).for_each(|(position, velocity)| {
            let (mut steer, mut seen) = (Vector3::zeros(), 0.0);
            self.grid.for_each_in_radius(*position, SIGHT, |other| {
                // Alignment, cohesion and separation.
                steer += other.payload * 0.3 + other.offset * (0.02 - 0.02 / (other.distance_squared + 0.05));
                seen += 1.0;
                if seen < ATTENTION { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            *velocity = (*velocity + steer / f32::max(seen, 1.0))
                .try_normalize(0.0)
                .map_or(*velocity, |heading| heading * SPEED);
            *position = (*position + *velocity).map(|x| x.rem_euclid(self.side));
        });
        Ok(())
    }

    /// Coloured by heading.
    fn draw(&self, film: &mut Film) {
        for (position, velocity) in self.positions.iter().zip(&self.velocities) {
            film.disc(position.xy().cast().into(), 0.3, f64::from(0.5 + 0.5 * velocity.x / SPEED), 1.0);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    for sorted in [false, true] {
        let (mut flock, mut busy) = (Flock::new(&options)?, Duration::ZERO);
        let mut film =
            sorted.then(|| Film::new(&options.picture, [0.0; 2], [flock.side.into(); 2], 480)).transpose()?;
        for tick in 0..options.ticks as usize {
            let start = Instant::now();
            flock.tick(sorted && tick % TICKS_BETWEEN_SORTS == 0)?;
            busy += start.elapsed();
            if let Some(film) = film.as_mut().filter(|_| tick % 4 == 0) {
                flock.draw(film);
                film.cut()?;
            }
        }
        film.map(Film::finish).transpose()?;
        let order =
            if sorted { format!("sorted by place every {TICKS_BETWEEN_SORTS} ticks") } else { "never sorted".into() };
        println!("{} agents, {order}: {:.2?} a tick", options.agents, busy / options.ticks);
    }
    println!("wrote {}", options.picture.display());
    Ok(())
}
