//! An impulse solver with parry's contacts on `BroadPhase`: stacks of boxes, and bullets.
//!
//! The broadphase looks a step ahead, so contacts are speculative: each allows just the approach
//! that closes its gap. That stops a bullet that would cross a box within one step.

use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d::shape::SharedShape;
use sweptgrid::nalgebra::{UnitQuaternion, Vector3};
use sweptgrid::{BroadPhase, RigidBody};
use sweptgrid_benches::narrow::{pose, shape};

type Vec3 = Vector3<f32>;

const DT: f32 = 1.0 / 60.0;
const MARGIN: f32 = 0.05;
const FRICTION: f32 = 0.5;
const ITERATIONS: usize = 20;
const STACKS: usize = 4;
const HEIGHT: usize = 6;

struct Body {
    state: RigidBody<f32>,
    shape: SharedShape,
    /// One over the mass, and one over the moment of inertia, which for a cube or ball is a number.
    lightness: [f32; 2],
}

impl Body {
    fn new(state: RigidBody<f32>, inertia_per_mass: f32) -> Self {
        let lightness = if state.is_fixed() { 0.0 } else { 1.0 / state.mass() };
        let shape = shape(&state).expect("parry has the shape");
        Self { state: state.with_margin(MARGIN), shape, lightness: [lightness, lightness / inertia_per_mass] }
    }

    fn push(&mut self, arm: Vec3, impulse: Vec3) {
        self.state.set_velocity(self.state.velocity() + impulse * self.lightness[0]);
        self.state.set_angular_velocity(self.state.angular_velocity() + arm.cross(&impulse) * self.lightness[1]);
    }

    fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.state.velocity() + self.state.angular_velocity().cross(&arm)
    }

    fn give(&self, arm: Vec3, along: Vec3) -> f32 {
        self.lightness[0] + self.lightness[1] * arm.cross(&along).norm_squared()
    }
}

/// Each point keeps its impulse from step to step, for warm starting.
type Manifold = ContactManifold<(), Vec3>;

struct Constraint<'a> {
    bodies: [usize; 2],
    arms: [Vec3; 2],
    normal: Vec3,
    gap: f32,
    impulse: &'a mut Vec3,
}

impl Constraint<'_> {
    fn apply(&self, bodies: &mut [Body], impulse: Vec3) {
        bodies[self.bodies[0]].push(self.arms[0], -impulse);
        bodies[self.bodies[1]].push(self.arms[1], impulse);
    }

    fn solve(&mut self, bodies: &mut [Body]) {
        let [a, b] = self.bodies.map(|at| &bodies[at]);
        let give = |along: Vec3| a.give(self.arms[0], along) + b.give(self.arms[1], along);
        let velocity = b.velocity_at(self.arms[1]) - a.velocity_at(self.arms[0]);
        let allowed = -self.gap / DT * if self.gap < 0.0 { 0.2 } else { 1.0 };
        let press =
            (self.impulse.dot(&self.normal) + (allowed - velocity.dot(&self.normal)) / give(self.normal)).max(0.0);
        let across = |v: Vec3| v - self.normal * v.dot(&self.normal);
        let slip = across(velocity);
        let grip = across(*self.impulse) - slip.try_normalize(0.0).map_or(slip, |along| slip / give(along));
        let impulse = self.normal * press + grip.cap_magnitude(FRICTION * press);
        self.apply(bodies, impulse - *self.impulse);
        *self.impulse = impulse;
    }
}

/// `contacts` is indexed by pair id.
fn step(
    bodies: &mut [Body],
    world: &mut BroadPhase<usize, f32>,
    contacts: &mut Vec<Vec<Manifold>>,
) -> sweptgrid::Result<()> {
    for (key, Body { state, .. }) in bodies.iter_mut().enumerate() {
        state.set_velocity(state.velocity() - Vec3::y() * 9.81 * DT);
        world.set(key, state.clone())?;
    }
    world.update(DT)?;
    world.ended_ids().iter().for_each(|id| contacts[id.index()].clear());
    contacts.resize_with(world.began_ids().iter().map(|id| id.index() + 1).fold(contacts.len(), usize::max), Vec::new);

    // Pairs come in order of id.
    let (mut constraints, mut slots) = (Vec::new(), contacts.iter_mut().enumerate());
    for ((i, j), id) in world.pairs_with_ids() {
        let (_, manifolds) = slots.find(|(at, _)| *at == id.index()).expect("every pair has a slot");
        let (a, b) = (&bodies[i], &bodies[j]);
        let reach = 2.0 * MARGIN + (a.state.velocity() - b.state.velocity()).norm() * DT;
        let relative = pose(&a.state).inv_mul(&pose(&b.state));
        DefaultQueryDispatcher
            .contact_manifolds(&relative, &*a.shape, &*b.shape, reach, manifolds, &mut None)
            .expect("parry has the pair");
        for manifold in manifolds {
            let turned = |body: &Body, v: parry3d::math::Vector| body.state.rotation() * Vec3::from(v.to_array());
            let normal = turned(a, manifold.local_n1);
            for point in &mut manifold.points {
                let arms = [turned(a, point.local_p1), turned(b, point.local_p2)];
                constraints.push(Constraint {
                    bodies: [i, j],
                    arms,
                    normal,
                    gap: point.dist,
                    impulse: &mut point.data,
                });
            }
        }
    }
    constraints.iter().for_each(|constraint| constraint.apply(bodies, *constraint.impulse));
    for _ in 0..ITERATIONS {
        constraints.iter_mut().for_each(|constraint| constraint.solve(bodies));
    }
    for Body { state, .. } in bodies {
        state.set_position(state.position() + state.velocity() * DT);
        let turned = UnitQuaternion::from_scaled_axis(state.angular_velocity() * DT) * state.rotation();
        state.set_rotation(UnitQuaternion::new_normalize(*turned));
    }
    Ok(())
}

fn main() -> sweptgrid::Result<()> {
    let place = |k: usize| Vec3::new(0.0, 0.5 + (k % HEIGHT) as f32, 30.0 * (k / HEIGHT) as f32);
    let mut bodies: Vec<_> =
        (0..STACKS * HEIGHT).map(|k| Body::new(RigidBody::cuboid(place(k), [0.5; 3]), 1.0 / 6.0)).collect();
    bodies.push(Body::new(RigidBody::half_space([0.0; 3], Vec3::y()), 1.0));
    let (mut world, mut contacts) = (BroadPhase::default(), Vec::new());
    for second in 0..8 {
        // From the third second on, one stack a second is shot, and the last is spared.
        if (2..STACKS + 1).contains(&second) {
            let bullet = RigidBody::sphere(place((second - 2) * HEIGHT + 2) - Vec3::x() * 32.0, 0.1);
            bodies.push(Body::new(bullet.with_mass(0.05).with_velocity([300.0, 0.0, 0.0]), 0.004));
        }
        (0..60).try_for_each(|_| step(&mut bodies, &mut world, &mut contacts))?;
        let standing =
            (0..STACKS * HEIGHT).filter(|&k| (bodies[k].state.position().coords - place(k)).norm() < 0.1).count();
        println!(
            "after {} s: {standing} of {} boxes in place, {} pairs",
            second + 1,
            STACKS * HEIGHT,
            world.pairs().count()
        );
    }
    Ok(())
}
