//! Queries on a scene of every shape, against a scan and the proven bounds on each gap.

use super::Scene;
use crate::checks::casts::around;
use crate::checks::epsilon;
use crate::checks::impacts::judge::{Judge, hint};
use crate::checks::queries::gather;
use crate::course::Course;
use crate::figure::Figure;
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::Kind;
use sweptgrid::nalgebra::convert;
use sweptgrid::{Event, Query, Ray, RigidBody, Scalar, Searchable};

pub fn judge<T: Scalar, S: Searchable<T, Id = usize>>(random: &mut Random, scene: &Scene<T>, query: &Query<T, S>) {
    let rest = |figure: &Figure| Figure { velocity: Vec3::zeros(), spin: Vec3::zeros(), ..figure.clone() };
    let bodies = scene.bodies.iter().map(|body| body.clone().fixed()).collect();
    let scene = &Scene { bodies, figures: scene.figures.iter().map(rest).collect(), ..*scene };
    let kind = random.pick(&Kind::BOUNDED);
    let mover = scene.specimen(random, kind);
    shape_cast(scene, query, (&mover.body, &mover.figure()), convert(random.pick(&[0.0, 0.1, 1.0])));
    overlaps(scene, query, (&mover.body, &rest(&mover.figure())));
    region(random, scene, query);
    ray(random, scene, query);
    nearest(scene, query, scene.place(random), convert(random.pick(&[0.5, f64::INFINITY])));
}

type Probe<'a, T> = (&'a RigidBody<T>, &'a Figure);

impl<T: Scalar> Scene<T> {
    fn against<'a>(&'a self, at: usize, (body, figure): Probe<'a, T>, dt: T) -> Judge<'a> {
        Judge::new([&self.bodies[at], body], [&self.figures[at], figure], dt, self.tolerances.tolerance())
    }
}

fn shape_cast<T: Scalar, S: Searchable<T, Id = usize>>(scene: &Scene<T>, query: &Query<T, S>, mover: Probe<T>, dt: T) {
    let hit = query.cast_shape(mover.0, dt);
    for (at, body) in scene.bodies.iter().enumerate() {
        let (event, mut judge) =
            (scene.tolerances.time_of_impact(body, mover.0, dt).unwrap(), scene.against(at, mover, dt));
        let require =
            |holds: bool, fault| assert!(holds, "{fault}: {hit:?}, {at} has {event:?} in {dt}: {body:?} {:?}", mover.0);
        // A near miss within the tolerance need not be a hit.
        let may_pass = |judge: &Judge, event: Event<T>| event.conservative && judge.impact::<T>(None, 0.0).is_ok();
        match (hit, event) {
            (Some(hit), _) if hit.index == at => {
                let [before, after] = around(hit.time);
                let is_own = |event: &Event<T>| event.conservative || (before..=after).contains(&event.time);
                require(
                    event.is_some_and(|event| is_own(&event) && event.conservative == hit.conservative),
                    "not its own",
                );
                let Some(mut event) = event.filter(|_| !hit.stopped_early) else { continue };
                (event.point, event.normal) = (hit.point, hit.normal);
                // With spin, any time within the tolerance will do. This one is rounded.
                if hit.conservative {
                    event.time = hit.time.into();
                    judge.bound += mover.1.velocity.norm() * (after - before) + judge.course.spun_way(after - before);
                    judge.impact(Some(&event), 0.0).unwrap_or_else(|fault| require(false, fault));
                }
                judge.contact(&event).unwrap_or_else(|fault| require(false, fault));
                let (gap, depth) = (judge.gap_at(event.time, hint(hit.normal)), hit.depth.into());
                let slack = judge.leeway() + epsilon::<T>() * depth;
                require(depth >= (-gap.upper - slack).max(0.0) && depth <= (-gap.lower).max(0.0) + slack, "depth");
            }
            (Some(hit), Some(event)) => {
                judge.dt = around(hit.time)[0];
                require(event.time >= judge.dt || may_pass(&judge, event), "not the first");
                require(event.time > 0.0 || at > hit.index || event.conservative, "not the lowest");
            }
            (None, Some(event)) => require(may_pass(&judge, event), "missed"),
            _ => {}
        }
    }
}

/// `is_in` tells of each body whether it must be found, where that is clear.
fn found_just<T: Scalar>(
    scene: &Scene<T>,
    found: &[usize],
    asked: &dyn std::fmt::Debug,
    is_in: impl Fn(usize) -> Option<bool>,
) {
    assert!(found.windows(2).all(|two| two[0] < two[1]), "a repeat in {found:?}");
    for (at, body) in scene.bodies.iter().enumerate() {
        assert_ne!(is_in(at), Some(!found.contains(&at)), "{at} and {found:?} for {asked:?}: {body:?}");
    }
}

fn overlaps<T: Scalar, S: Searchable<T, Id = usize>>(scene: &Scene<T>, query: &Query<T, S>, probe: Probe<T>) {
    found_just(scene, &gather(|visit| query.for_each_overlap(probe.0, visit)), probe.0, |at| {
        let judge = scene.against(at, probe, T::zero());
        let is_within = |level| judge.is_within(0.0, Vec3::x(), level);
        is_within(judge.bound).filter(|is_near| !is_near).or_else(|| is_within(-judge.bound).filter(|&is_deep| is_deep))
    });
}

fn region<T: Scalar, S: Searchable<T, Id = usize>>(random: &mut Random, scene: &Scene<T>, query: &Query<T, S>) {
    let (centre, count) = (scene.place(random), random.pick(&[0, 1, 3, 6, 12]));
    let plane = |_| {
        let outward = random.direction();
        (cast::<T>(centre + outward * random.range(-0.2, 3.0)), cast::<T>(outward * random.pick(&[1.0, 7.0])))
    };
    let planes: Vec<_> = (0..count).map(plane).collect();
    found_just(scene, &gather(|visit| query.for_each_in_convex_region(&planes, visit)), &planes, |at| {
        let figure = &scene.figures[at];
        let slack = 1e-11 * (1.0 + centre.norm()) + 8.0 * epsilon::<T>() * figure.rounded;
        let sides = || planes.iter().map(|&(point, outward)| (wide(point), wide(outward).normalize()));
        let innermost = |outward: Vec3| figure.farthest(0.0, -outward);
        if figure.plane.is_none() && sides().any(|(point, outward)| outward.dot(&(innermost(outward) - point)) > slack)
        {
            return Some(false);
        }
        // One that is behind each plane may yet be outside an edge, so it takes a point of both.
        let is_inside = |own: Vec3| sides().all(|(point, outward)| outward.dot(&(own - point)) < -slack);
        let holds_centre =
            Course::new(figure, &Figure::ball(centre, 0.0)).at(0.0).is_above(Vec3::x(), -slack) == Some(false);
        let mut own = sides().map(|(_, outward)| outward).chain([Vec3::x()]).map(innermost);
        ((holds_centre && is_inside(centre)) || (figure.plane.is_none() && own.any(is_inside))).then_some(true)
    });
}

fn ray<T: Scalar, S: Searchable<T, Id = usize>>(random: &mut Random, scene: &Scene<T>, query: &Query<T, S>) {
    let (origin, target) = (scene.place(random), scene.figures[random.below(scene.figures.len())].position);
    let direction = cast::<T>(target + random.gaussian3() * 0.2 - origin);
    let (radius, dt) = (convert(random.pick(&[0.0, 0.0, 0.05, 1.0])), convert(random.pick(&[0.8, 3.0])));
    let ray = Ray::new(cast::<T>(origin), direction).with_radius(radius).with_max_time(dt);
    let ball = RigidBody::sphere(ray.origin(), radius).with_velocity(direction);
    let (figure, first) = (Figure::new(&ball, None), query.first_hit(&ray));
    for (at, body) in scene.bodies.iter().enumerate() {
        let (hit, judge) = (ray.hit(body), scene.against(at, (&ball, &figure), dt));
        let require = |holds: bool, fault| assert!(holds, "{fault}: {first:?}, {at} has {hit:?}: {ray:?} {body:?}");
        if let Some(first) = first.filter(|first| first.index == at) {
            let is_same =
                hit.is_some_and(|hit| (hit.time, hit.point, hit.normal) == (first.time, first.point, first.normal));
            require(is_same, "not its own hit");
        }
        let Some(hit) = hit else {
            require(judge.is_clear([0.0, judge.dt], Vec3::x()) != Some(false), "missed");
            continue;
        };
        require(first.is_some_and(|first| first.time <= hit.time), "not the first");
        let ([before, after], way) = (around(hit.time), hint(hit.normal));
        require(judge.course.swept([before, after], way, judge.bound).lower <= judge.bound, "not touching");
        require(hit.time == T::zero() || judge.is_clear([0.0, before], way) != Some(false), "late");
        let start =
            judge.course.at(0.0).gap(way, |gap| gap.lower > judge.bound || gap.upper < -figure.radius - judge.bound);
        // From a centre that is outside the body, there is a real normal and a nearest point.
        if start.lower + figure.radius > judge.bound {
            let slack = 4.0 * judge.bound + (after - before) * figure.velocity.norm();
            require(judge.is_on(0, 0.0, hit.point, way, slack) != Some(false), "point");
            require(judge.separates(hit.time.into(), hit.normal, start.lower.min(0.0) - slack), "normal");
        }
    }
}

fn nearest<T: Scalar, S: Searchable<T, Id = usize>>(scene: &Scene<T>, query: &Query<T, S>, point: Vec3, reach: T) {
    let dot = RigidBody::sphere(cast::<T>(point), T::zero());
    let (figure, found) = (Figure::new(&dot, None), query.nearest(dot.position(), reach));
    let [least, most] = around(found.map_or(reach, |found| found.distance));
    for (at, body) in scene.bodies.iter().enumerate() {
        let judge = scene.against(at, (&dot, &figure), T::zero());
        let require = |holds: bool, fault| assert!(holds, "{fault}: {found:?} from {point:?}, and {at}: {body:?}");
        let is_within = |level| judge.is_within(0.0, Vec3::x(), level);
        require((found.is_some() && least == 0.0) || is_within(least - judge.bound) != Some(true), "one is nearer");
        if let Some(found) = found.filter(|found| found.index == at) {
            require(is_within(most + judge.bound) != Some(false), "too near");
            require(judge.is_on(0, 0.0, found.point, Vec3::x(), judge.bound) != Some(false), "point off the body");
            let (point, slack) = (wide(found.point), judge.bound + 2.0 * epsilon::<T>() * wide(found.point).norm());
            require((least - slack..=most + slack).contains(&(point - figure.position).norm()), "point too far");
        }
    }
}
