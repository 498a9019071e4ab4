//! A Lennard-Jones fluid across ranks: `mpirun -n 2 target/release/examples/lennard_jones`.
//!
//! It melts a crystal as the usual benchmark does, and fails unless the energy is conserved.

use clap::Parser;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use serde::{Deserialize, Serialize};
use std::time::Instant;
use sweptgrid::NeighbourLists;
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid_mpi::{Particle, Particles, Shard};

const DENSITY: f64 = 0.8442;
const TEMPERATURE: f64 = 1.44;
const CUTOFF: f64 = 2.5;
const SKIN: f64 = 0.3;
const DT: f64 = 0.005;
/// For each atom. While the crystal melts, the steps alone swing it by about 2e-3.
const MOST_DRIFT: f64 = 4e-3;

#[derive(Parser)]
#[command(about = "A Lennard-Jones fluid across MPI ranks")]
struct Options {
    /// The crystal's cells along each side, of four atoms each.
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(4..=1000))]
    cells: u64,
    /// How many steps to take.
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

#[derive(Serialize, Deserialize)]
struct Atom {
    position: [f64; 3],
    velocity: [f64; 3],
    #[serde(skip)]
    force: [f64; 3],
}

impl Particle<f64> for Atom {
    fn position(&self) -> Point3<f64> {
        self.position.into()
    }
}

/// An atom depends on its id alone, so the fluid is the same on any number of ranks.
fn atom(id: u64, cells: u64, spacing: f64) -> Atom {
    let basis = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]][id as usize % 4];
    let (cell, mut random) =
        ([id / 4 % cells, id / 4 / cells % cells, id / 4 / cells / cells], fastrand::Rng::with_seed(id));
    Atom {
        position: [0, 1, 2].map(|a| (cell[a] as f64 + basis[a]) * spacing),
        velocity: [0; 3].map(|_| (random.f64() - 0.5) * (12.0 * TEMPERATURE).sqrt()),
        force: [0.0; 3],
    }
}

/// Sets the forces, and gives this rank's share of the potential energy. The potential is shifted to zero at the cutoff.
fn push(shard: &mut Shard<Atom>, lists: &NeighbourLists<f64>, side: f64) -> f64 {
    let (owned, atoms, mut energy) = (shard.owned().len(), shard.all_mut(), 0.0);
    let at_cutoff = 4.0 * (CUTOFF.powi(-12) - CUTOFF.powi(-6));
    atoms.iter_mut().for_each(|atom| atom.force = [0.0; 3]);
    for i in 0..owned {
        let (centre, mut force) = (Vector3::from(atoms[i].position), Vector3::from(atoms[i].force));
        for &j in lists.of(i) {
            let other = &mut atoms[j as usize];
            let nearest = |x: f64| if x.abs() > 0.5 * side { x - side * (x / side).round() } else { x };
            let offset = (Vector3::from(other.position) - centre).map(nearest);
            if offset.norm_squared() < CUTOFF * CUTOFF {
                let inverse_square = offset.norm_squared().recip();
                let sixth = inverse_square.powi(3);
                let repulsion = offset * (48.0 * sixth * (sixth - 0.5) * inverse_square);
                other.force = (Vector3::from(other.force) + repulsion).into();
                force -= repulsion;
                energy += 4.0 * sixth * (sixth - 1.0) - at_cutoff;
            }
        }
        atoms[i].force = force.into();
    }
    shard.add_to_owners(|atom| &mut atom.force);
    energy
}

fn kick(shard: &mut Shard<Atom>) {
    for atom in shard.owned_mut() {
        (0..3).for_each(|a| atom.velocity[a] += 0.5 * DT * atom.force[a]);
    }
}

fn run(world: &SimpleCommunicator, Options { cells, steps }: Options) -> Result<(), Box<dyn std::error::Error>> {
    let (count, spacing, ranks) = (4 * cells.pow(3), (4.0 / DENSITY).cbrt(), world.size());
    let side = cells as f64 * spacing;
    let sum = |value: f64| {
        let mut sum = 0.0;
        world.all_reduce_into(&value, &mut sum, SystemOperation::sum());
        sum
    };
    let say = |line: String| (world.rank() == 0).then(|| println!("{line}"));

    let mut shard = Shard::new(world);
    (world.rank() as u64..count).step_by(ranks as usize).for_each(|id| shard.insert(id, atom(id, cells, spacing)));
    let mut particles = Particles::new(NeighbourLists::new(CUTOFF, SKIN)?.half(), [side; 3]);
    particles.rebuild(&mut shard)?;
    let mut potential = push(&mut shard, particles.lists().expect("they were built"), side);

    say(format!("{count} atoms on {ranks} ranks\n step  temperature  energy an atom"));
    let (start, exchanged, mut rebuilds, mut energies) = (Instant::now(), shard.exchange_time(), 0, Vec::new());
    for step in 0..=steps {
        if step % steps.div_ceil(10) == 0 || step == steps {
            let kinetic = shard.owned().iter().map(|atom| 0.5 * Vector3::from(atom.velocity).norm_squared()).sum();
            let [kinetic, potential] = [kinetic, potential].map(|energy| sum(energy) / count as f64);
            say(format!("{step:5}  {:11.4}  {:14.6}", kinetic / 1.5, kinetic + potential));
            energies.push(kinetic + potential);
        }
        if step < steps {
            kick(&mut shard);
            shard
                .owned_mut()
                .iter_mut()
                .for_each(|atom| (0..3).for_each(|a| atom.position[a] += DT * atom.velocity[a]));
            if particles.needs_rebuild(&shard) {
                particles.rebuild(&mut shard)?;
                rebuilds += 1;
            } else {
                shard.update_ghosts(|atom| &mut atom.position);
            }
            potential = push(&mut shard, particles.lists().expect("they were built"), side);
            kick(&mut shard);
        }
    }
    let (seconds, exchanging) = (start.elapsed().as_secs_f64(), (shard.exchange_time() - exchanged).as_secs_f64());
    let ghosts = sum((shard.all().len() - shard.owned().len()) as f64) / count as f64;
    let drift = energies.iter().map(|energy| (energy - energies[0]).abs()).fold(0.0, f64::max);
    say(format!("{:.2} ms a step, with {rebuilds} rebuilds", 1e3 * seconds / f64::from(steps)));
    say(format!("ghosts: {:.1}% of the owned atoms", 100.0 * ghosts));
    say(format!("exchange: {:.1}% of the time", 100.0 * sum(exchanging) / sum(seconds)));
    say(format!("the energy strayed by {drift:.1e} an atom"));
    if energies.iter().all(|energy| energy.is_finite()) && drift < MOST_DRIFT {
        Ok(())
    } else {
        Err("the energy is not conserved".into())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options::parse();
    let universe = mpi::initialize().ok_or("MPI has started already")?;
    run(&universe.world(), options)
}
