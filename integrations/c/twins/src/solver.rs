//! `examples/solver.c`.

use sweptgrid::nalgebra::Vector3;
use sweptgrid::{BroadPhase, EventKind, Ray, Result, RigidBody, closest_approach};

type Vector = Vector3<f32>;

const BULLET: usize = 108;
const WALL: usize = 109;
const TRIGGER: usize = 110;
const BIN: usize = 111;
const DT: f32 = 1.0 / 60.0;

fn shape_of(key: usize) -> RigidBody<f32> {
    let [column, row, layer] = [key % 3, key / 3 % 3, key / 9].map(|k| k as f32);
    let at = Vector::new(
        (column - 1.0) * 1.25 + layer % 2.0 * 0.25,
        1.0 + layer * 1.25,
        (row - 1.0) * 1.25 + layer % 3.0 * 0.125,
    );
    match (key, key % 4) {
        (BIN.., _) => {
            let inward = [Vector::y(), Vector::x(), -Vector::x(), Vector::z(), -Vector::z()][key - BIN];
            RigidBody::half_space(inward * if key == BIN { 0.0 } else { -2.5 }, inward)
        }
        (TRIGGER, _) => RigidBody::cuboid([0.0, 0.5, 0.0], [2.5, 0.5, 2.5]).fixed().sensor(),
        (WALL, _) => RigidBody::cuboid([0.0, 40.0, 0.0], [0.001, 2.0, 2.0]).fixed(),
        (BULLET, _) => RigidBody::sphere([-2.0, 40.0, 0.0], 0.05).with_velocity([900.0, 0.0, 0.0]),
        (_, 0) => RigidBody::cuboid(at, [0.4; 3]),
        (_, 1) => RigidBody::capsule(at - Vector::x() * 0.25, at + Vector::x() * 0.25, 0.3),
        _ => RigidBody::sphere(at, 0.5),
    }
    .with_margin(0.05)
}

fn inverse_mass(key: usize) -> f32 {
    f32::from(key < WALL)
}

fn push(bodies: &mut [RigidBody<f32>], (a, b): (usize, usize), normal: Vector, impulse: f32) {
    for (key, impulse) in [(a, -impulse), (b, impulse)] {
        let velocity = bodies[key].velocity() + normal * (impulse * inverse_mass(key));
        bodies[key].set_velocity(velocity);
    }
}

fn solve(bodies: &mut [RigidBody<f32>], pairs: &[((usize, usize), usize)], impulses: &mut [f32]) -> Result<()> {
    let mut contacts = Vec::new();
    for &((a, b), id) in pairs {
        let still = |key: usize| bodies[key].clone().with_velocity(shape_of(key).velocity());
        let nearest = closest_approach(&still(a), &still(b), 0.0)?;
        contacts.push((nearest.normal(), nearest.distance * if nearest.distance < 0.0 { 0.2 } else { 1.0 }));
        push(bodies, (a, b), nearest.normal(), impulses[id]);
    }
    for _ in 0..8 {
        for (&((a, b), id), &(normal, gap)) in pairs.iter().zip(&contacts) {
            let parting = (bodies[b].velocity() - bodies[a].velocity()).dot(&normal) + gap / DT;
            let impulse = (impulses[id] - parting / (inverse_mass(a) + inverse_mass(b))).max(0.0);
            push(bodies, (a, b), normal, impulse - impulses[id]);
            impulses[id] = impulse;
        }
    }
    Ok(())
}

pub fn run() -> Result<()> {
    let mut bodies = Vec::from_iter((0..BIN + 5).map(shape_of));
    let mut world = BroadPhase::<usize, f32>::new().with_fat_boxes().with_cap(4096);
    bodies.iter().enumerate().try_for_each(|(key, body)| world.set(key, body.clone()))?;
    let (mut impulses, mut began, mut inside) = (vec![0.0; 8192], 0, 0);
    for step in 0..240 {
        for (key, body) in bodies[..WALL].iter_mut().enumerate() {
            body.set_velocity(body.velocity() + Vector::y() * (-10.0 * DT));
            world.set(key, body.clone())?;
        }
        world.update(DT)?;
        world.began_ids().iter().for_each(|id| impulses[id.index()] = 0.0);
        began += world.began().len();
        for event in world.events().iter().filter(|event| step == 0 && event.keys == (BULLET, WALL)) {
            println!("the bullet meets the wall after {:.4} ms", 1000.0 * event.time);
        }
        inside +=
            world.sensor_events().iter().map(|event| if event.kind == EventKind::Enter { 1 } else { -1 }).sum::<i32>();
        let solid = world.pairs_with_ids().filter(|((a, b), _)| *a != TRIGGER && *b != TRIGGER);
        solve(&mut bodies, &Vec::from_iter(solid.map(|(keys, id)| (keys, id.index()))), &mut impulses)?;
        bodies[..WALL].iter_mut().for_each(|body| body.set_position(body.position() + body.velocity() * DT));
        if step == 0 {
            assert!(bodies[BULLET].position().x < 0.0, "the bullet went through");
            println!("it ends the step at x = {:.4}", bodies[BULLET].position().x);
        }
    }
    assert!(bodies[..WALL].iter().all(|body| body.aabb().min().y > -0.1), "a body sank into the floor");
    let top = world.query().without_sensors().first_hit(&Ray::new([0.5, 30.0, 0.0], [0.0, -1.0, 0.0])).expect("a pile");
    println!("{began} pairs began, {inside} bodies are in the trigger, and the pile is {:.4} high", top.point.y);
    Ok(())
}
