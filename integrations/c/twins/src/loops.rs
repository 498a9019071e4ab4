//! `benches/loops.cpp`, and the table that compares the two.

use crate::Random;
use std::error::Error;
use std::ops::ControlFlow::{Break, Continue};
use std::process::Command;
use std::time::Instant;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Aabb, Bounded, BroadPhase, PointGrid, RigidBody, SpatialHashGrid};

type Vector = Vector3<f32>;
type Grid = PointGrid<f32, Vector>;
/// The least milliseconds, and the result.
type Timing = (f64, f64);

const COUNT: usize = 100_000;
const REPEATS: usize = 10;
const ROUNDS: usize = 5;

/// The work, the side of the cube and the order in memory. The sides give 9, 28 and 100 points within the radius.
const CASES: [(&str, f32, &str); 17] = [
    ("flock", 74.0, "sorted"),
    ("flock", 50.0, "sorted"),
    ("flock", 32.0, "sorted"),
    ("flock", 50.0, "shuffled"),
    ("flock-24", 32.0, "sorted"),
    ("density", 74.0, "sorted"),
    ("density", 50.0, "sorted"),
    ("density", 32.0, "sorted"),
    ("forces", 74.0, "sorted"),
    ("forces", 32.0, "sorted"),
    ("rebuild", 50.0, "sorted"),
    ("rebuild", 50.0, "shuffled"),
    ("boxes", 56.0, "shuffled"),
    ("spheres", 56.0, "shuffled"),
    ("cuboids", 56.0, "shuffled"),
    ("world-boxes", 56.0, "shuffled"),
    ("world-cuboids", 56.0, "shuffled"),
];

fn time(mut work: impl FnMut() -> sweptgrid::Result<f64>) -> sweptgrid::Result<Timing> {
    (0..REPEATS).try_fold((f64::INFINITY, 0.0), |(least, _): Timing, _| {
        let (start, result) = (Instant::now(), work()?);
        Ok((least.min(1e3 * start.elapsed().as_secs_f64()), result))
    })
}

fn flock(grid: &Grid, positions: &[Vector], attention: f32) -> f64 {
    let steer = |position: &Vector| {
        let (mut steer, mut seen) = (Vector::zeros(), 0.0);
        grid.for_each_in_radius(*position, 2.0, |other| {
            steer += other.payload * 0.3 + other.offset * (0.02 - 0.02 / (other.distance_squared + 0.05));
            seen += 1.0;
            if seen < attention { Continue(()) } else { Break(()) }
        });
        f64::from((steer.x + steer.y + steer.z) / seen)
    };
    positions.iter().map(steer).sum()
}

fn density(grid: &Grid, positions: &[Vector]) -> f64 {
    let around = |position: &Vector| {
        let mut sum = 0.0;
        grid.for_each_in_radius(*position, 2.0, |other| sum += 4.0 - other.distance_squared);
        f64::from(sum)
    };
    positions.iter().map(around).sum()
}

fn forces(grid: &Grid, sums: &mut [Vector]) -> f64 {
    sums.fill(Vector::zeros());
    grid.for_each_pair_within(2.0, |a, b, offset| {
        let force = offset * (1.0 / (offset.norm_squared() + 0.05));
        sums[a] -= force;
        sums[b] += force;
    });
    sums[COUNT / 2].x.into()
}

fn box_at(position: &Vector) -> Aabb<f32> {
    Aabb::new(position.add_scalar(-0.5), position.add_scalar(0.5))
}

fn time_pairs<B: Bounded<f32> + Sync>(positions: &[Vector], body: impl Fn(&Vector) -> B) -> sweptgrid::Result<Timing> {
    let (bodies, mut grid, mut pairs) =
        (Vec::from_iter(positions.iter().map(body)), SpatialHashGrid::default(), Vec::new());
    time(|| {
        grid.populate(&bodies)?;
        grid.query_pairs_into(&mut pairs);
        Ok(pairs.len() as f64)
    })
}

fn time_broad_phase<B: Bounded<f32> + Sync>(
    mut positions: Vec<Vector>,
    velocities: &[Vector],
    body: impl Fn(&Vector) -> B,
) -> sweptgrid::Result<Timing> {
    let mut world = BroadPhase::<u64, f32, B>::new().with_fat_boxes();
    (0..).zip(&positions).try_for_each(|(key, position)| world.set(key, body(position)))?;
    world.update(0.0)?;
    time(|| {
        for ((key, position), velocity) in (0..).zip(&mut positions).zip(velocities) {
            *position += velocity * 0.002;
            world.set(key, body(position))?;
        }
        world.update(0.0).map(|()| world.began().len() as f64)
    })
}

fn time_rust((work, side, order): (&str, f32, &str)) -> sweptgrid::Result<Timing> {
    let mut random = Random(1);
    let mut vector = || Vector::from_fn(|_, _| random.unit(24));
    let (mut positions, mut velocities): (Vec<_>, Vec<_>) =
        (0..COUNT).map(|_| (side * vector(), vector().add_scalar(-0.5))).unzip();
    let mut grid = Grid::periodic(2.0, [side; 3])?;
    grid.rebuild_with_data(&positions, &velocities)?;
    if order == "sorted" {
        (positions, velocities) = grid.order().map(|at| (positions[at], velocities[at])).unzip();
        grid.rebuild_with_data(&positions, &velocities)?;
    }
    match work {
        "flock" => time(|| Ok(flock(&grid, &positions, f32::INFINITY))),
        "flock-24" => time(|| Ok(flock(&grid, &positions, 24.0))),
        "density" => time(|| Ok(density(&grid, &positions))),
        "forces" => time(|| Ok(forces(&grid, &mut velocities))),
        "rebuild" => time(|| grid.rebuild_with_data(&positions, &velocities).map(|()| grid.len() as f64)),
        "boxes" => time_pairs(&positions, box_at),
        "spheres" => time_pairs(&positions, |at| RigidBody::sphere(*at, 0.5)),
        "cuboids" => time_pairs(&positions, |at| RigidBody::cuboid(*at, [0.5; 3])),
        "world-boxes" => time_broad_phase(positions, &velocities, box_at),
        _ => time_broad_phase(positions, &velocities, |at| RigidBody::cuboid(*at, [0.5; 3])),
    }
}

fn time_cpp(program: &str, (work, side, order): (&str, f32, &str)) -> Result<Timing, Box<dyn Error>> {
    let output = Command::new(program).args([work, &side.to_string(), order]).output()?;
    let text = String::from_utf8(output.stdout)?;
    let (least, result) = text.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
    Ok((least.parse()?, result.parse()?))
}

pub fn run(program: &str) -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    println!("| work | side | order | Rust, ms | C++, ms | ratio |\n|---|--:|---|--:|--:|--:|");
    for case @ (work, side, order) in CASES {
        let (mut rust, mut cpp) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            let (ours, theirs) = (time_rust(case)?, time_cpp(program, case)?);
            assert_eq!(ours.1, theirs.1, "{case:?} has another result in C++");
            (rust, cpp) = (rust.min(ours.0), cpp.min(theirs.0));
        }
        println!("| {work} | {side} | {order} | {rust:.2} | {cpp:.2} | {:.2} |", cpp / rust);
    }
    Ok(())
}
