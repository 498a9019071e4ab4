//! A world so large that every stage of an update is shared out, on one thread and on two.

use super::World;
use super::snapshot::assert_same;
use crate::brute;
use crate::random::{Random, cast};
use rayon::ThreadPoolBuilder;
use sweptgrid::internals::Validate;
use sweptgrid::{Filter, RigidBody, SpatialHashGrid};

const BODIES: usize = 9000;

#[inline(never)]
pub fn check(random: &mut Random, fat: bool) {
    let body = |k: usize| {
        let speed = if k.is_multiple_of(7) { 3.0 } else { 0.05 };
        let ball = RigidBody::sphere(cast::<f32>(random.point(0.0, 15.0)), 0.5);
        let ball = ball.with_velocity(cast::<f32>(random.direction() * speed));
        match k % 100 {
            1 => ball.sensor(),
            2..10 => ball.fixed(),
            10..20 => ball.with_filter(Filter::new(2, 1)),
            _ => ball,
        }
    };
    let mut bodies: Vec<_> = (0..BODIES).map(body).collect();
    bodies.push(RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]));
    let mut runs = [1, 2].map(|threads| {
        let world = World::<f32, RigidBody<f32>>::default();
        (
            ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
            if fat { world.with_fat_boxes() } else { world },
        )
    });
    for step in 0..4 {
        let allow = |a: u16, b: u16| step != 2 || !(a ^ b).is_multiple_of(5);
        for (pool, world) in &mut runs {
            world.remove(step);
            for (key, body) in (0..).zip(&bodies) {
                world.set(key, body.clone()).unwrap();
                world.wake(key);
            }
            pool.install(|| if step == 2 { world.update_with(1.0, allow) } else { world.update(1.0) }).unwrap();
        }
        let [(_, one), (_, two)] = &mut runs;
        assert_same(two, one, "two threads");
        assert!(one.sensor_events() == two.sensor_events() && (step > 0 || one.events() == two.events()));
        let stats = two.stats();
        assert!(stats.fast_bodies > 1000 && stats.candidates > 80_000, "too small for threads: {stats}");

        let mut grid = SpatialHashGrid::default();
        grid.populate_swept(&bodies, 1.0).unwrap();
        let exact = brute::sorted(&grid.query_pairs()).into_iter().map(|(i, j)| (i as u16, j as u16));
        let exact: Vec<_> = exact.filter(|&(a, b)| allow(a, b)).collect();
        assert!(exact.iter().all(|&(a, b)| two.pair_id(a, b).is_some()) && (fat || stats.pairs == exact.len() as u64));
        for body in &mut bodies {
            let jolt = if body.is_fixed() { 0.0 } else { random.pick(&[0.0, 0.3]) };
            body.set_position(body.position() + body.velocity() * 0.1 + cast::<f32>(random.direction() * jolt));
        }
    }
    runs[1].1.validate();
}
