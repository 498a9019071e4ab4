//! `tests/tour.cpp`, through the crate's own interface.

use crate::Random;
use crate::digest::{Digest, Real, add, or_none};
use std::ops::ControlFlow::{self, Break, Continue};
use sweptgrid::nalgebra::{Point3, Quaternion, UnitQuaternion, Vector3, convert};
use sweptgrid::*;

/// A rigid body, or only the box and the fields of one.
#[derive(Clone)]
struct Body<T: Scalar>(RigidBody<T>, Option<Aabb<T>>);

impl<T: Scalar> Bounded<T> for Body<T> {
    fn aabb(&self) -> Aabb<T> {
        self.1.unwrap_or_else(|| self.0.aabb())
    }
    fn velocity(&self) -> Vector3<T> {
        self.0.velocity()
    }
    fn margin(&self) -> T {
        self.0.margin()
    }
    fn filter(&self) -> Filter {
        self.0.filter()
    }
    fn is_fixed(&self) -> bool {
        self.0.is_fixed()
    }
    fn is_sensor(&self) -> bool {
        self.0.is_sensor()
    }
    fn as_rigid_body(&self) -> Option<&RigidBody<T>> {
        self.1.is_none().then_some(&self.0)
    }
}

fn s<T: Scalar>(x: f64) -> T {
    convert(x)
}

fn v<T: Scalar>(x: f64, y: f64, z: f64) -> Vector3<T> {
    Vector3::new(s(x), s(y), s(z))
}

fn turn<T: Scalar>(y: f64) -> UnitQuaternion<T> {
    UnitQuaternion::new_unchecked(Quaternion::new(s(0.5), s(0.5), s(y), s(0.5)))
}

fn tolerances(slop: f64, tolerance: f64) -> Result<Tolerances> {
    Tolerances::new().with_slop(slop)?.with_tolerance(tolerance)
}

fn go_on(yes: bool) -> ControlFlow<()> {
    if yes { Continue(()) } else { Break(()) }
}

struct Tour<T: Scalar> {
    random: Random,
    digest: Digest,
    bodies: Vec<Body<T>>,
}

pub fn run<T: Scalar>() -> Result<()> {
    let mut tour = Tour::<T> { random: Random(1), digest: Digest::default(), bodies: Vec::new() };
    tour.build_scene()?;
    tour.pairs_of_bodies()?;
    tour.grids()?;
    tour.sweeps()?;
    (0..3).try_for_each(|pairing| tour.broad_phase(pairing))?;
    (0..2).try_for_each(|_| tour.boxes())?;
    tour.points()?;
    tour.stepper()
}

impl<T: Scalar> Tour<T> {
    fn unit(&mut self) -> T {
        s(self.random.unit(10).into())
    }

    fn point(&mut self) -> Vector3<T> {
        Vector3::from_fn(|_, _| self.unit() * s::<T>(14.0))
    }

    fn around(&mut self, centre: Vector3<T>) -> Vector3<T> {
        centre.map(|x| x + self.unit() * s::<T>(2.0) - T::one())
    }

    fn way(&mut self) -> Vector3<T> {
        self.around(Vector3::zeros())
    }

    fn build_scene(&mut self) -> Result<()> {
        let (cloud, heights): (Vec<_>, Vec<_>) = (0..36).map(|_| (self.way(), self.unit())).unzip();
        let (hull, mesh) =
            (ConvexHull::new(&cloud)?, TriangleMesh::new(&cloud, &[[0, 1, 2], [2, 1, 3], [4, 5, 6], [6, 7, 0]])?);
        let pill = SupportMap::new(|d: Vector3<T>| {
            [d.x / s::<T>(2.0), d.y / s::<T>(2.0) + s::<T>(if d.y < T::zero() { -1.0 } else { 1.0 }), d.z / s::<T>(2.0)]
        })?;
        let field =
            RigidBody::height_field(v(0.0, 1.0, 0.0), &HeightField::new(&heights, 6, [s(3.0), s(2.5)])?).fixed();
        self.bodies = vec![Body(field, None), Body(RigidBody::half_space(v(0.0, 0.5, 0.0), v(0.0, 2.0, 0.0)), None)];
        for k in 2..240 {
            let at = self.point();
            let [a, b, c] = [at; 3].map(|at| self.around(at));
            let mut body = match k % 9 {
                1 => RigidBody::cuboid(at, v(0.75, 0.5, 0.25)),
                2 => RigidBody::capsule(a, b, s(0.25)),
                3 => RigidBody::cylinder(a, b, s(0.5)),
                4 => RigidBody::triangle(a, b, c),
                5 => RigidBody::convex(at, &hull),
                6 => RigidBody::mesh(at, &mesh),
                7 => RigidBody::custom(at, &pill),
                _ => RigidBody::sphere(at, s(0.5)),
            }
            .with_velocity(self.way());
            if k % 8 == 0 {
                body = body
                    .clone()
                    .with_position(Point3::origin())
                    .with_pivot(v(0.5, 0.0, 0.0))
                    .with_position(body.position());
            }
            if k % 4 == 0 {
                body = body.with_rotation(turn(-0.5)).with_angular_velocity(v(0.25, 0.0, 1.0));
            }
            if k % 5 == 0 {
                body = body.with_filter(Filter::new(2, 5).part_of(k % 2)).with_margin(s(0.125));
            }
            body = if k % 7 == 0 { body.sensor() } else { body };
            body = if k % 11 == 0 { body.fixed() } else { body };
            self.bodies.push(Body(body, (k % 9 == 8).then(|| Aabb::new(at, at + v(1.0, 1.0, 2.0)))));
        }
        Ok(())
    }

    fn pairs_of_bodies(&mut self) -> Result<()> {
        let (digest, field) = (&mut self.digest, &self.bodies[0].0);
        for k in 2..60 {
            let (a, b) = (&self.bodies[k], &self.bodies[if k % 3 == 0 { 0 } else { k + 1 }]);
            let nearest = tolerances(0.0, 0.001)?.closest_approach(a, b, s(4.0))?;
            let ray = Ray::new(v(7.0, 7.0, 7.0), v(0.0, -1.0, 0.0)).with_max_time(s(9.0)).with_radius(s(4.0));
            add!(digest, a.aabb(), Tolerances::new().with_slop(0.01)?.time_of_impact(a, b, s(12.0))?, nearest.time);
            add!(digest, Real(nearest.distance), nearest.points().to_vec(), nearest.normal());
            add!(digest, or_none(nearest.triangles()[1]), nearest.conservative, ray.hit(a));
            field.for_each_triangle_near(a, s(4.0), |index| {
                add!(digest, index, field.world_triangle(index).unwrap()[2])
            })?;
        }
        digest.print("two bodies");
        Ok(())
    }

    fn ask<S: Searchable<T, Id = usize>, F: Fn(usize) -> bool>(&mut self, query: Query<T, S, F>, label: &str) {
        let mut rays = Vec::new();
        for k in [0.0, 1.0].repeat(6) {
            let (at, way, digest) = (self.point(), self.way(), &mut self.digest);
            let ray = Ray::new(at, way).with_max_time(s(20.0)).with_radius(s(0.25 * k));
            query.for_each_in_aabb(&Aabb::new(at, at + v(3.0, 2.0, 1.0)), |id| digest.add(id));
            query.for_each_in_radius(at, s(2.0), |id| digest.add(id));
            query.for_each_overlap(&RigidBody::cuboid(at, v(2.0, 1.0, 1.0)), |id| digest.add(id));
            query.for_each_in_convex_region(&[(at, way), (v(3.0, 0.0, 0.0), v(1.0, 0.0, 0.0))], |id| digest.add(id));
            query.for_each_hit(&ray, |hit| digest.add(hit));
            let mover =
                RigidBody::cuboid(at, v(0.25, 0.5, 0.25)).with_velocity(way).with_angular_velocity(v(0.0, k, 0.0));
            add!(
                digest,
                query.nearest(at, s(f64::INFINITY)),
                query.first_hit(&ray),
                query.any_hit(&ray),
                query.cast_shape(&mover, s(8.0))
            );
            digest.add(
                query.first_hit_with(&ray, |id, most| (id % 2 == 0).then_some(most)).map(|(id, time)| (id, Real(time))),
            );
            rays.push(ray);
        }
        self.digest.add(Vec::from_iter(rays.iter().map(|ray| query.first_hit(ray))));
        self.digest.print(label);
    }

    fn balls(&mut self) -> Vec<RigidBody<T>> {
        let ball = |_| {
            let (at, velocity) = (self.point(), self.way());
            RigidBody::sphere(at, self.unit()).with_velocity(velocity)
        };
        (0..200).map(ball).collect()
    }

    fn grids(&mut self) -> Result<()> {
        let (mut grid, mut other, bodies) =
            (SpatialHashGrid::default(), SpatialHashGrid::new(s(3.0))?, self.bodies.clone());
        grid.populate_swept(&bodies, s(0.5))?;
        add!(self.digest, grid.len(), Real(grid.cell_size()), grid.query_pairs(), Vec::from_iter(grid.order()));
        grid.for_each_pair(|a, b| {
            self.digest.add((a, b));
            go_on(a % 16 != 15)
        });
        self.digest.print("a swept grid");
        self.ask(grid.query(&bodies), "its queries");
        let narrowed = grid.query(&bodies).in_layers(1).without_sensors().with_tolerances(tolerances(0.01, 0.01)?);
        self.ask(narrowed.matching(|id| id % 3 != 0 && id > 9), "narrowed");

        let balls = self.balls();
        let own = |make: &dyn Fn(&RigidBody<T>) -> Body<T>| Vec::from_iter(balls.iter().map(make));
        let boxes = own(&|ball| {
            Body(
                ball.clone().with_velocity(Vector3::zeros()),
                Some(Aabb::new(ball.position(), ball.position() + v(1.0, 2.0, 1.0))),
            )
        });
        other.populate(&boxes)?;
        self.digest.add(other.query_pairs());
        grid.for_each_pair_between(&other, |a, b| self.digest.add((a, b)));
        other.for_each_debug_box(|part| self.digest.add(part));
        self.ask(other.query(&boxes), "a column of boxes");
        let spheres = own(&|ball| Body(ball.clone(), None));
        other.populate_swept(&spheres, s(0.5))?;
        add!(self.digest, other.query_pairs(), Sweep::new().events(&spheres, s(0.5))?.to_vec());
        self.ask(other.query(&spheres), "columns of spheres");
        let capsules = own(&|ball| {
            let capsule =
                RigidBody::capsule(v(-1.0, 0.0, 0.0), v(1.0, 0.0, 0.0), radius(ball)).with_position(ball.position());
            Body(capsule.with_rotation(turn(0.5)).with_angular_velocity(ball.velocity()), None)
        });
        other.populate_swept(&capsules, s(0.5))?;
        self.digest.add(other.query_pairs());
        self.digest.print("a prototype");
        Ok(())
    }

    fn sweeps(&mut self) -> Result<()> {
        self.digest.add(Sweep::new().with_tolerances(tolerances(0.01, 0.001)?).events(&self.bodies, s(0.5))?.to_vec());
        self.digest.print("events");
        let refine = |mut event: Event<T>| {
            (event.time, event.normal, event.conservative) = ((event.time + 0.5) / 2.0, Vector3::y(), false);
            event.pair.indices().0.is_multiple_of(2).then_some(event)
        };
        self.digest.add(Sweep::new().refined_events(&self.bodies, s(0.5), refine)?.to_vec());
        self.digest.print("refined events");
        Ok(())
    }

    fn broad_phase(&mut self, pairing: usize) -> Result<()> {
        let world = BroadPhase::<usize, T, Body<T>>::new().with_tolerances(Tolerances::new().with_slop(0.01)?);
        let mut world = [|world| world, BroadPhase::with_fat_boxes, BroadPhase::with_own_fat_boxes][pairing](world);
        let (mut balls, dt) = (self.balls(), s(0.5));
        self.bodies.iter().enumerate().try_for_each(|(key, body)| world.set(key, body.clone()))?;
        (1000..)
            .zip(&balls)
            .try_for_each(|(key, ball)| world.set(key, Body(ball.clone().with_velocity(Vector3::zeros()), None)))?;
        let listed =
            |keys: &[(usize, usize)], ids: &[PairId]| Vec::from_iter(keys.iter().copied().zip(ids.iter().copied()));
        for step in 0..3 {
            if step == 1 { world.update_with(dt, |a, b| (a + b) % 5 != 0) } else { world.update(dt) }?;
            add!(self.digest, listed(world.began(), world.began_ids()), listed(world.ended(), world.ended_ids()));
            add!(
                self.digest,
                Vec::from_iter(world.pairs_with_ids()),
                world.events().to_vec(),
                world.sensor_events().to_vec()
            );
            for (key, ball) in (1000..).zip(&mut balls) {
                ball.set_position(self.around(ball.position().coords));
                world.set(key, Body(ball.clone(), None))?;
            }
            assert!(world.remove(20 + step).is_some() && world.wake(1));
        }
        let (saved, digest, offset) = (world.clone(), &mut self.digest, v(1.0, 0.0, -1.0));
        world.clear();
        world.update(dt)?;
        add!(digest, world.len(), listed(world.ended(), world.ended_ids()));
        world.clone_from(&saved);
        world.shift_origin_with(offset, |Body(body, aabb)| {
            Body(body.translated(-offset), aabb.map(|aabb| Aabb::new(aabb.min() - offset, aabb.max() - offset)))
        })?;
        world.update(dt).and_then(|()| world.update(dt))?;
        for (key, body) in world.iter() {
            let pairs = Vec::from_iter(world.partners(key).map(|(other, id)| ((key.min(other), key.max(other)), id)));
            add!(digest, key, pairs, world.pair_id(key, 0), world.is_asleep(key), world.is_inside(7, key));
            digest.add(world.is_within_margin(key, &Aabb::new(v(5.0, 5.0, 5.0), v(5.0, 5.0, 5.0)), T::zero()));
            match body.0.shape() {
                Shape::Hull { .. } | Shape::Custom { .. } | Shape::Mesh { .. } | Shape::HeightField { .. } => {
                    digest.add(body.0.position())
                }
                _ => digest.add(body.aabb()),
            }
        }
        let stats = world.stats();
        add!(
            digest,
            world.contains(20),
            world.contains(23),
            stats.fixed_bodies,
            stats.awake_bodies,
            stats.escaped_bodies
        );
        add!(digest, stats.fast_bodies, stats.pairs, stats.rebuilt);
        world.for_each_debug_box(|part| digest.add(part));
        self.ask(world.query(), "a broadphase");
        Ok(())
    }

    fn boxes(&mut self) -> Result<()> {
        let (mut world, balls) = (BroadPhase::<usize, T, Body<T>>::new().with_fat_boxes(), self.balls());
        let plain = |ball: &RigidBody<T>, width| Some(Aabb::new(ball.position(), ball.position() + v(width, 2.0, 1.0)));
        for (key, ball) in (1000..).zip(&balls) {
            world.set(key, Body(ball.clone().with_velocity(Vector3::zeros()), plain(ball, 1.0)))?;
        }
        world.set(7, Body(balls[0].clone().fixed().sensor(), Some(Aabb::new(v(0.0, 0.0, 0.0), v(9.0, 9.0, 9.0)))))?;
        world.update(s(0.5))?;
        for speed in [T::zero(), T::one()] {
            for (key, ball) in (1000..).zip(&balls) {
                world.set(key, Body(ball.clone().with_velocity(ball.velocity() * speed), plain(ball, 2.0)))?;
            }
        }
        world.update(s(0.5))?;
        add!(self.digest, Vec::from_iter(world.pairs_with_ids()), world.events().to_vec());
        add!(self.digest, world.sensor_events().to_vec(), world.get(1003).unwrap().aabb());
        self.ask(world.query(), "a broadphase of boxes");
        Ok(())
    }

    fn points(&mut self) -> Result<()> {
        let (positions, radii): (Vec<_>, Vec<_>) = (0..900).map(|_| (self.point(), self.unit())).unzip();
        let mut grid = PointGrid::<T, usize>::new(s(1.5))?;
        let slanted =
            Boundary::triclinic(v(1.0, 0.0, 0.0), [Some(v(9.0, 1.0, 0.0).into()), None, Some(v(2.0, 0.0, 8.0).into())]);
        for boundary in
            [Boundary::open(), Boundary::new(Point3::origin(), [Some(s(14.0)), Some(s(12.0)), None]), slanted]
        {
            grid.set_boundary(boundary)?;
            grid.rebuild_with_data(&positions, &Vec::from_iter(0..900))?;
            add!(self.digest, grid.len(), Vec::from_iter(grid.order()));
            for _ in 0..8 {
                let (at, digest, endless) = (self.point(), &mut self.digest, s(f64::INFINITY));
                grid.for_each_in_radius(at, s(6.0), |hit| digest.add(hit));
                grid.for_each_in_radius(at, s(4.0), |hit| {
                    digest.add(hit);
                    go_on(hit.index % 40 != 0)
                });
                grid.for_each_in_aabb(&Aabb::new(at, at + v(5.0, 4.0, 3.0)), |hit| digest.add(hit));
                add!(digest, grid.count_in_radius(at, s(2.0)), grid.nearest(at, endless, |_| true));
                digest.add(grid.nearest(at, T::one(), |hit| hit.payload % 2 == 1));
                for (k, radius, any) in [(5, endless, true), (50, s(9.0), false)] {
                    let mut hits = vec![PointHit::default(); k];
                    let len = grid.k_nearest(at, radius, &mut hits, |hit| any || hit.payload % 2 == 1);
                    digest.add(hits[..len].to_vec());
                }
            }
            let mut pair = |a: usize, b: usize, offset: Vector3<T>| add!(self.digest, a, b, offset);
            grid.for_each_pair_within(s(1.5), &mut pair);
            grid.for_each_pair_touching(|at, _| radii[at], &mut pair);
            grid.for_each_image_pair_within(T::one(), &mut pair)?;
            self.digest.print("points");
        }
        Ok(())
    }

    fn stepper(&mut self) -> Result<()> {
        let paddle =
            RigidBody::cuboid(v(7.0, 3.0, 7.0), v(2.0, 0.25, 0.5)).kinematic().with_angular_velocity(Vector3::y());
        let mut all = vec![
            self.bodies[0].0.clone(),
            RigidBody::cuboid(v(7.0, 5.0, 7.0), v(3.0, 1.0, 3.0)).fixed().sensor(),
            paddle,
        ];
        for [x, y, z] in (0..48).map(|k| [k % 4, k / 16, k / 4 % 4].map(f64::from)) {
            let ball =
                RigidBody::sphere(v(4.0 + 2.0 * x, 5.0 + 2.0 * y, 4.0 + 2.0 * z), s(0.75)).with_velocity(self.way());
            let ball = ball.with_mass(T::one() + self.unit()).with_restitution(s(0.75)).with_friction(s(0.25));
            all.push(ball.with_tangential_restitution(s(0.125)).with_rolling_resistance(s(0.0625)));
        }
        let builder =
            Stepper::builder().periodic(Boundary::new(Point3::origin(), [Some(s(15.0)), None, Some(s(12.5))]));
        let builder = builder.gravity(v(0.0, -4.0, 0.0)).growth_rate(0.01).collapse_distance(1e-5).rest_height(1e-3);
        let (mut first, digest) = (builder.build(all)?, &mut self.digest);
        add!(
            digest,
            first.advance(0.5)?,
            first.len(),
            first.next_event(1.0)?,
            first.advance_to_with(1.25, |event| digest.add(*event))?
        );
        assert!(first.remove(5).is_some() && first.remove(9).is_some());
        digest.add(first.add(RigidBody::sphere(v(1.0, 9.0, 1.0), s(0.5)))?);
        first.teleport(6, v(2.0, 12.0, 2.0))?;
        first.set_velocity(6, v(40.0, 0.0, 0.0))?;
        first.set_angular_velocity(2, v(0.0, -1.0, 0.0))?;
        let (mut second, shared) = (first.clone(), std::cell::RefCell::new(&mut *digest));
        let respond = |c: &mut Contact<T>| {
            let mut digest = shared.borrow_mut();
            add!(digest, c.pair(), c.time(), c.point(), c.normal(), or_none(c.triangles()[0]), Real(c.masses()[1]));
            add!(
                digest,
                c.velocities_before()[1],
                c.angular_velocities_before()[1],
                c.whole_impulse(),
                Real(c.restitution())
            );
            add!(digest, c.velocities()[0], c.angular_velocities()[0]);
            let ([a, mut b], [spin, _]) = (c.velocities(), c.angular_velocities());
            b.x += s::<T>(0.125);
            match c.pair().indices().1 % 3 {
                0 => c.set_restitution(s(0.5)),
                1 => {
                    c.set_velocities(a, b);
                    c.set_angular_velocities(spin, Vector3::y());
                }
                _ => {}
            }
        };
        let report = second.advance_with_response(1.0, respond, |event| shared.borrow_mut().add(*event))?;
        digest.add(report);
        digest.print("a stepper's run");

        digest.add(second.indices().last().unwrap() + 1);
        for (index, body) in second.indices().zip(second.bodies()) {
            add!(digest, &body, body.position(), body.velocity(), body.angular_velocity(), Real(body.rotation().j));
            add!(digest, Real(radius(&body)), second.unwrapped_position(index).unwrap().x);
        }
        add!(digest, first.time(), second.totals(), second.kinetic_energy(), second.rotational_energy());
        add!(digest, second.momentum().z, second.deepest_overlap());
        digest.print("its bodies");
        self.ask(second.snapshot()?.query(), "a snapshot");
        self.ask(second.snapshot_within(&Aabb::new(v(-4.0, 0.0, 0.0), v(9.0, 9.0, 9.0)))?.query(), "a part of one");
        Ok(())
    }
}

fn radius<T: Scalar>(body: &RigidBody<T>) -> T {
    if let Shape::Sphere { radius, .. } = body.shape() { *radius } else { T::zero() }
}
