//! Prints what a game asks of `BroadPhase` besides a fast mean step, on one thread. Arguments choose
//! among the tables `edits`, `streaming`, `queries`, `layers` and `snapshots`. With `--fat` the boxes are fat.

use std::hint::black_box;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Aabb, BroadPhase, Filter, Ray, RigidBody};
use sweptgrid_benches::timing::{flag, pool, race, time, wanted};
use sweptgrid_testkit::random::{Random, cast};

type World = BroadPhase<u32, f32>;
type Body = RigidBody<f32>;

/// Balls of radius 0.5 in a cube, at volume fraction 0.1.
struct Space {
    random: Random,
    side: f64,
}

impl Space {
    fn new(bodies: usize) -> Self {
        Self { random: Random::new(1), side: (bodies as f64 * 5.236).cbrt() }
    }

    fn place(&mut self) -> Vector3<f32> {
        cast(self.random.point(0.0, self.side))
    }

    fn ball(&mut self, fixed: bool) -> Body {
        let ball = Body::sphere(self.place(), 0.5);
        if fixed { ball.fixed() } else { ball }
    }

    fn nudged(&mut self, body: &Body) -> Body {
        body.clone().with_position(body.position() + cast(self.random.direction() * 0.05))
    }

    fn rays(&mut self) -> Vec<Ray<f32>> {
        (0..200).map(|_| Ray::new(self.place(), cast(self.random.direction())).with_max_time(50.0)).collect()
    }
}

fn set(world: &mut World, key: u32, body: &Body) {
    world.set(key, body.clone()).expect("the body is valid");
}

fn update(world: &mut World) -> u32 {
    world.update(0.0).expect("the step is valid");
    world.began().iter().chain(world.ended()).fold(0, |sum, (a, b)| sum ^ a ^ b)
}

/// A world in which they have had time to fall asleep.
fn settled(bodies: &[Body]) -> World {
    let mut world = if flag("fat").is_some() { World::new().with_fat_boxes() } else { World::new() };
    (0..).zip(bodies).for_each(|(key, body)| set(&mut world, key, body));
    (0..100).for_each(|_| _ = update(&mut world));
    world
}

/// Each step's least time of three identical runs, so that what is left of a hitch is ours.
fn least_of_three(mut run: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    (0..2).fold(run(), |least, _| least.into_iter().zip(run()).map(|(a, b)| a.min(b)).collect())
}

fn median_and_worst(steps: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let mut steps: Vec<_> = steps.into_iter().collect();
    steps.sort_by(f64::total_cmp);
    [steps[steps.len() / 2] * 1e3, steps[steps.len() - 1] * 1e3]
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Move,
    Teleport,
    Insert,
}

impl Edit {
    fn apply(self, space: &mut Space, body: &Body) -> Body {
        if self == Self::Move { space.nudged(body) } else { space.ball(body.is_fixed()) }
    }
}

fn edits() {
    const BODIES: usize = 200_000;
    println!("| 100 edits a step among 200,000, half of them fixed | median, ms | worst | ratio |\n|---|--:|--:|--:|");
    for (name, edit) in [("moves", Edit::Move), ("teleports", Edit::Teleport), ("replacements", Edit::Insert)] {
        for (kind, fixed) in [("sleepers", false), ("fixed bodies", true)] {
            let [median, worst] = median_and_worst(least_of_three(|| {
                let mut space = Space::new(BODIES);
                let mut bodies: Vec<_> = (0..BODIES).map(|at| space.ball(fixed == (at < BODIES / 2))).collect();
                let (mut world, mut keys) = (settled(&bodies), Vec::from_iter(0..BODIES as u32));
                let mut unused = BODIES as u32..;
                let step = |_| {
                    let edits: [_; 100] = std::array::from_fn(|_| {
                        let at = space.random.below(BODIES / 2);
                        let old = keys[at];
                        bodies[at] = edit.apply(&mut space, &bodies[at]);
                        if edit == Edit::Insert {
                            keys[at] = unused.next().expect("the range has no end");
                        }
                        (old, keys[at], bodies[at].clone())
                    });
                    time(|| {
                        for (old, new, body) in &edits {
                            if old != new {
                                world.remove(*old);
                            }
                            set(&mut world, *new, body);
                        }
                        update(&mut world)
                    })
                };
                (0..3000).map(step).collect()
            }));
            println!("| {name} of {kind} | {median:.3} | {worst:.3} | {:.1} |", worst / median);
        }
    }
}

fn streaming() {
    const CHUNK: u32 = 5000;
    println!("| 5,000 fixed bodies among | in: median, ms | worst | out: median | worst | worst step between |");
    println!("|---|--:|--:|--:|--:|--:|");
    for count in [20_000, 200_000] {
        let steps = least_of_three(|| {
            let mut space = Space::new(count);
            let mut world = settled(&Vec::from_iter((0..count).map(|at| space.ball(at % 10 > 0))));
            let (mut steps, mut inside) = (Vec::new(), Space::new(CHUNK as usize));
            for first in (count as u32..).step_by(CHUNK as usize).take(30) {
                // It comes in beside the rest, and overlaps their edge.
                let corner = Vector3::x() * (space.side - 2.0) as f32 + space.place().component_mul(&Vector3::y());
                let chunk: Vec<_> = (0..CHUNK).map(|_| Body::sphere(corner + inside.place(), 0.5).fixed()).collect();
                // Work that is put off would show in the idle steps.
                steps.extend((0..20).map(|step| {
                    time(|| {
                        match step {
                            0 => (first..).zip(&chunk).for_each(|(key, body)| set(&mut world, key, body)),
                            10 => (first..first + CHUNK).for_each(|key| _ = world.remove(key)),
                            _ => {}
                        }
                        update(&mut world)
                    })
                }));
            }
            steps
        });
        let [[come, come_worst], [go, go_worst]] =
            [0, 10].map(|first| median_and_worst(steps[first..].iter().copied().step_by(20)));
        let [_, idle] = median_and_worst(steps.chunks(10).flat_map(|steps| steps[1..].iter().copied()));
        println!("| {count} | {come:.3} | {come_worst:.3} | {go:.3} | {go_worst:.3} | {idle:.3} |");
    }
}

/// Microseconds a query.
fn each(rays: &[Ray<f32>], mut ask: impl FnMut(&Ray<f32>)) -> f64 {
    race(2, [&mut || rays.iter().for_each(&mut ask)])[0] * 1e6 / rays.len() as f64
}

fn queries() {
    const SET: usize = 50_000;
    println!(
        "| 50,000 set among 100,000 | ray: before `update`, us | after | ratio | radius: before | after | ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, edit) in [("small moves", Edit::Move), ("teleports", Edit::Teleport), ("insertions", Edit::Insert)] {
        let mut space = Space::new(2 * SET);
        let bodies: Vec<_> = (0..2 * SET).map(|at| space.ball(at < SET)).collect();
        let mut world = settled(&bodies[..if edit == Edit::Insert { SET } else { 2 * SET }]);
        (SET..2 * SET).for_each(|at| set(&mut world, at as u32, &edit.apply(&mut space, &bodies[at])));
        let rays = space.rays();
        let ask = |world: &World| {
            let near = |ray: &Ray<f32>| world.for_each_in_radius(ray.origin(), 2.0, |key| _ = black_box(key));
            [each(&rays, |ray| _ = black_box(world.query().first_hit(ray))), each(&rays, near)]
        };
        let before = ask(&world);
        update(&mut world);
        let cells = before.into_iter().zip(ask(&world)).map(|(a, b)| format!(" {a:.2} | {b:.2} | {:.1} |", a / b));
        println!("| {name} |{}", cells.collect::<String>());
    }
}

fn layers() {
    println!("| 100,000 bodies | ray, us | box of side 20 |\n|---|--:|--:|");
    let mut space = Space::new(100_000);
    let layer = |at: usize| Filter::new(if at.is_multiple_of(100) { 2 } else { 1 }, u64::MAX);
    let bodies: Vec<_> = (0..100_000).map(|at| space.ball(false).with_filter(layer(at))).collect();
    let (all, few, rays) = (settled(&bodies), settled(&Vec::from_iter(bodies.into_iter().step_by(100))), space.rays());
    for (name, world, layers) in [("all", &all, 3), ("1% by `in_layers`", &all, 2), ("that 1% alone", &few, 2)] {
        let query = world.query().in_layers(layers);
        let around = |ray: &Ray<f32>| Aabb::new(ray.origin(), ray.origin() + Vector3::repeat(20.0));
        let ray = each(&rays, |ray| _ = black_box(query.first_hit(ray)));
        let region = each(&rays, |ray| query.for_each_in_aabb(&around(ray), |key| _ = black_box(key)));
        println!("| {name} | {ray:.2} | {region:.2} |");
    }
}

fn snapshots() {
    const MOVERS: usize = 1000;
    println!("| 1,000 movers among fixed | `clone`, ms | `clone_from` | the step after |\n|---|--:|--:|--:|");
    for count in [10_000, 1_000_000] {
        let mut space = Space::new(count);
        let mut bodies: Vec<_> = (0..MOVERS + count).map(|at| space.ball(at >= MOVERS)).collect();
        let mut world = settled(&bodies);
        let mut saved = world.clone();
        // A step follows a snapshot that is still alive, so it pays for whatever is copied on writing.
        let rounds = [(); 15].map(|()| {
            bodies[..MOVERS].iter_mut().for_each(|body| *body = space.nudged(body));
            let step = time(|| {
                (0..).zip(&bodies[..MOVERS]).for_each(|(key, body)| set(&mut world, key, body));
                update(&mut world)
            });
            let (reused, mut fresh) = (time(|| saved.clone_from(&world)), None);
            [time(|| fresh = Some(black_box(world.clone()))), reused, step]
        });
        let [fresh, reused, step] = [0, 1, 2].map(|at| median_and_worst(rounds.map(|round| round[at]))[0]);
        println!("| {count} | {fresh:.3} | {reused:.3} | {step:.3} |");
    }
}

fn main() {
    let tables: [(_, fn()); 5] = [
        ("edits", edits),
        ("streaming", streaming),
        ("queries", queries),
        ("layers", layers),
        ("snapshots", snapshots),
    ];
    for (_, table) in tables.into_iter().filter(|(name, _)| wanted(name)) {
        pool(1).install(table);
        println!();
    }
}
