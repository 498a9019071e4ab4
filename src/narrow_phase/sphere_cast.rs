//! A ball in straight motion against a still shape, exactly.
//!
//! The shape grown by the ball's radius is a union of balls at its corners, cylinders on its edges
//! and slabs on its faces. Each gets its own root, and the earliest wins. A cylinder, a hull or the
//! caller's own shape is found through its support map.

use super::convex::difference::Difference;
use super::convex::gjk::cast;
use super::convex::simplex::Simplex;
use super::point_distance::{
    Separation, edges, from_triangle, inward, point_distance, projects_inside, triangle_normal,
};
use super::quadratic::{Graze, Quadratic};
use super::slab::{Interval, slab_test};
use crate::geometry::{Aabb, Collider, Convex, Core, Pose, cuboid_vertex};
use crate::support::math::{Vec3, direction, length, max, max_norm, min, unit_scale};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub time: f64,
    /// From the shape to the ball, or zero if there is no such direction.
    pub normal: Vec3,
}

/// The problem is taken into the shape's frame and scaled by powers of two, so that no product
/// overflows.
pub(crate) struct SphereCast<'a> {
    pose: &'a Pose,
    shape: Convex<'a>,
    line: Line,
    length_scale: f64,
    speed_scale: f64,
    /// At time 0 and in the shape's frame, with the distance between the surfaces.
    start: Separation,
    /// Judged in the world, as a collision response would judge it.
    closing: bool,
}

#[derive(Clone, Copy)]
struct Line {
    from: Vec3,
    velocity: Vec3,
    radius: f64,
    graze: Graze,
}

impl<'a> SphereCast<'a> {
    pub fn new(target: &'a Collider, centre: &Vec3, radius: f64, velocity: &Vec3, graze: Graze) -> Self {
        let (length_scale, speed_scale) =
            (unit_scale(target.magnitude_from(centre) + radius), unit_scale(max_norm(velocity)));
        let (pose, mut shape, velocity) = (&target.pose, target.shape.scaled(length_scale), velocity * speed_scale);
        let line = Line {
            from: pose.vector_to_local(&((centre - target.origin()) * length_scale)),
            velocity: pose.vector_to_local(&velocity),
            radius: radius * length_scale,
            graze,
        };
        let lean = line.lean(&shape.core);
        if let (Core::Cuboid { half_extents }, Some(_)) = (&mut shape.core, pose.rotation) {
            // Turning rounds a line out of the plane of a flat cuboid.
            *half_extents = half_extents.map(|half| max(half, lean));
        }
        let mut start = point_distance(&shape, &line.from, &line.velocity);
        start.distance -= line.radius;
        // With no thickness on either side, being on the shape shows as a distance of a rounding.
        let is_flat = matches!(shape.core, Core::Segment { .. } | Core::Triangle(_));
        if is_flat && start.distance > 0.0 && start.distance + line.radius + shape.radius <= lean {
            start.distance = 0.0;
        }
        let closing = pose.vector_to_world(&start.normal).dot(&velocity) < 0.0;
        Self { pose, shape, line, length_scale, speed_scale, start, closing }
    }

    /// The distance between the surfaces at time 0.
    pub fn gap(&self) -> f64 {
        self.start.distance / self.length_scale
    }

    pub fn starts_inside(&self) -> bool {
        self.start.distance <= 0.0
    }

    fn in_world(&self, hit: Hit) -> Hit {
        // Exponents are added apart from the time, which the ratio of the scales could overflow.
        let exponent = |scale: f64| (scale.to_bits() >> 52) as i32;
        let time = libm::scalbn(hit.time, exponent(self.speed_scale) - exponent(self.length_scale));
        Hit { time, normal: self.pose.vector_to_world(&hit.normal) }
    }

    /// The first contact with approach: now if they overlap and are closing.
    pub fn entry(&self) -> Option<Hit> {
        // The distance to a convex shape is convex in time: if it is not falling, it never will.
        self.closing.then_some(())?;
        let now = Hit { time: 0.0, normal: self.start.normal };
        Some(self.in_world(if self.starts_inside() { now } else { self.line.first_hit(&self.shape)? }))
    }

    /// The last contact, given that there is any. It is the first of the reverse journey.
    pub fn exit(&self) -> Option<Hit> {
        let Line { from, velocity, radius, .. } = self.line;
        if let Core::HalfSpace { normal } = self.shape.core {
            let rate = normal.dot(&velocity);
            return (rate > 0.0).then(|| self.in_world(Hit { time: max(-self.start.distance / rate, 0.0), normal }));
        }
        let speed = Some(length(&velocity)).filter(|&speed| speed > 0.0)?;
        let clear_from = self.shape.core.bounding_radius(&Vec3::zeros()) + self.shape.radius + radius;
        let beyond = (2.0 * clear_from + 1e-9 * length(&from)) / speed - from.dot(&velocity) / (speed * speed);
        let back = Line { from: from + velocity * beyond, velocity: -velocity, radius, graze: Graze::Hits };
        let hit = match back.first_hit(&self.shape) {
            Some(hit) => Hit { time: max(beyond - hit.time, 0.0), ..hit },
            // A graze that rounding hides from this side leaves as it enters.
            None if self.starts_inside() => Hit { time: 0.0, normal: self.start.normal },
            None => self.line.first_hit(&self.shape)?,
        };
        Some(self.in_world(hit))
    }
}

fn earliest(hits: impl IntoIterator<Item = Option<Hit>>) -> Option<Hit> {
    hits.into_iter().flatten().reduce(|best, hit| if hit.time < best.time { hit } else { best })
}

impl Line {
    /// How far a line may pass from an edge or corner and still graze it: the most that rounding
    /// can be out. Without that, a ray in a triangle's plane could never meet its edge.
    fn lean(&self, core: &Core) -> f64 {
        if self.graze == Graze::Hits { 12.0 * f64::EPSILON * (max_norm(&self.from) + core.magnitude()) } else { 0.0 }
    }

    /// For a ball that starts outside and is closing.
    fn first_hit(&self, shape: &Convex) -> Option<Hit> {
        let (grown, lean) = (Self { radius: self.radius + shape.radius, ..*self }, self.lean(&shape.core));
        let origin = &Vec3::zeros();
        match &shape.core {
            Core::Point => grown.corner(origin, 0.0),
            Core::HalfSpace { normal } => Some(Hit {
                time: (normal.dot(&self.from) - grown.radius) / -normal.dot(&self.velocity),
                normal: *normal,
            }),
            Core::Segment { end } => {
                earliest([grown.edge(origin, end, lean), grown.corner(origin, lean), grown.corner(end, lean)])
            }
            Core::Triangle(vertices) => {
                let face = grown.face(vertices);
                // Nearly in the plane, where the line crosses it is noise, and an edge may come first.
                if face.is_some_and(|hit| grown.is_steep(&hit.normal)) {
                    return face;
                }
                let rim = edges(vertices).map(|(a, b)| earliest([grown.edge(a, b, lean), grown.corner(a, lean)]));
                earliest([face].into_iter().chain(rim))
            }
            Core::Cuboid { half_extents } => grown.cuboid(half_extents),
            Core::Cylinder { .. } | Core::Mapped { .. } => self.by_support(shape),
        }
    }

    #[inline(never)]
    fn by_support(&self, shape: &Convex) -> Option<Hit> {
        let (set, speed) = (Difference::with_ball(shape, self.radius, &self.from), length(&self.velocity));
        let arrival = cast(&set, &self.from, &self.velocity, [1e30 / speed; 2], &mut Simplex::default())?;
        let normal =
            direction(&arrival.normal).unwrap_or_else(|| point_distance(shape, &self.from, &self.velocity).normal);
        Some(Hit { time: arrival.time, normal })
    }

    /// At a shallower angle, rounding moves the crossing of a plane by over 1e-9 of the lengths.
    fn is_steep(&self, normal: &Vec3) -> bool {
        -normal.dot(&self.velocity) > 1e-7 * length(&self.velocity)
    }

    fn enter_ball(&self, offset: &Vec3, velocity: &Vec3, lean: f64) -> Option<Hit> {
        let quadratic = Quadratic::new(offset, velocity, self.radius);
        let leaning = || quadratic.closest_within(self.radius + lean).filter(|_| lean > 0.0);
        let time = quadratic.entry(self.graze).or_else(leaning)?;
        // Which side of something so thin the line passes is noise.
        let normal = if self.radius < lean { direction(&-velocity)? } else { quadratic.entry_normal(velocity) };
        Some(Hit { time, normal })
    }

    fn corner(&self, at: &Vec3, lean: f64) -> Option<Hit> {
        self.enter_ball(&(self.from - at), &self.velocity, lean)
    }

    /// The side of the cylinder. Its ends are inside the corners' balls.
    fn edge(&self, a: &Vec3, b: &Vec3, lean: f64) -> Option<Hit> {
        let (axis, offset) = (direction(&(b - a))?, self.from - a);
        let (along, speed) = (offset.dot(&axis), self.velocity.dot(&axis));
        let (aside, sideways) = (offset - axis * along, self.velocity - axis * speed);
        let hit = self.enter_ball(&aside, &sideways, lean)?;
        let (span, reached) = (axis.dot(&(b - a)), along + speed * hit.time);
        if (0.0..=span).contains(&reached) {
            return Some(hit);
        }
        // A line that runs almost along the edge can get in past an end, by a graze that rounding hides
        // from the corner's ball. It then counts from where it passes the end.
        let time = (if reached < 0.0 { -along } else { span - along }) / speed;
        let is_along = self.velocity.norm_squared() - speed * speed < 1e-4 * speed * speed;
        let across = aside + sideways * time;
        // `across` has a rounding along the axis, which times the whole velocity would decide the sign.
        let is_in = || time >= hit.time && across.dot(&sideways) < 0.0 && length(&across) >= 0.5 * self.radius;
        (is_along && is_in()).then(|| direction(&across))?.map(|normal| Hit { time, normal })
    }

    fn face(&self, vertices: &[Vec3; 3]) -> Option<Hit> {
        let up = triangle_normal(vertices)?;
        let height = up.dot(&(self.from - vertices[0]));
        let (side, speed) = (if height < 0.0 { -1.0 } else { 1.0 }, length(&self.velocity));
        let (normal, gap) = (up * side, height.abs() - self.radius);
        let closing = Some(-normal.dot(&self.velocity)).filter(|&closing| closing > 0.0)?;
        let time = max(gap / closing, 0.0);
        // Which side of each edge the line passes, leaning to a hit by the most that rounding can
        // be out. So neighbouring triangles leave no crack, even for a ball of no radius.
        let from = self.from - normal * self.radius;
        let passes_inside = |&(a, b): &(&Vec3, &Vec3)| {
            let slack = 16.0 * f64::EPSILON * speed * length(&(b - a)) * (length(&from) + length(a) + length(b));
            side * (b - a).cross(&(from - a)).dot(&self.velocity) <= slack
        };
        let arrival = self.from + self.velocity * time;
        let near = || {
            let slack =
                64.0 * f64::EPSILON * (length(&from) + length(&vertices[1]) + length(&vertices[2])) * speed / closing;
            length(&from_triangle(vertices, &(arrival - normal * self.radius))) <= slack
        };
        let pierces = || gap >= 0.0 && edges(vertices).iter().all(passes_inside) && near();
        if projects_inside(vertices, &up, &arrival) {
            return Some(Hit { time, normal });
        }
        if !self.is_steep(&normal) {
            return self.time_over_rim(vertices, &up, time, [gap, closing]).map(|time| Hit { time, normal });
        }
        // At a shallow angle the plane is crossed far from the edge that the line just clips.
        pierces().then(|| Self { from, ..*self }.clipping_time(vertices, time))?.map(|time| Hit { time, normal })
    }

    /// A line that is almost in the plane can get in past an edge, by a graze that rounding hides from the
    /// edge's cylinder. This is when, after `time`, it passes over the rim, if it goes on to sink into the face.
    #[cold]
    fn time_over_rim(&self, vertices: &[Vec3; 3], up: &Vec3, time: f64, [gap, closing]: [f64; 2]) -> Option<f64> {
        let (mut enter, mut exit) = (time, f64::MAX);
        for (a, b) in edges(vertices) {
            let (inside, rate) = (inward(up, a, b).dot(&(self.from - a)), inward(up, a, b).dot(&self.velocity));
            if rate > 0.0 {
                enter = max(-inside / rate, enter);
            } else if rate < 0.0 {
                exit = min(-inside / rate, exit);
            }
        }
        let slack = 12.0 * f64::EPSILON * (length(&self.from) + max(length(&vertices[1]), length(&vertices[2])));
        let touches = length(&from_triangle(vertices, &(self.from + self.velocity * enter))) <= self.radius + slack;
        (touches && enter <= exit && closing * exit - gap > slack).then_some(enter)
    }

    /// When the centre passes nearest to an edge or corner, unless it is nearer at `time`. `None`
    /// if it stays clear by more than rounding, as it may past a corner that it sees as sharp.
    fn clipping_time(&self, vertices: &[Vec3; 3], time: f64) -> Option<f64> {
        let passing = |point: &Vec3, axis: Vec3| {
            let across = self.velocity - axis * axis.dot(&self.velocity);
            let offset = point - self.from;
            max((offset - axis * axis.dot(&offset)).dot(&across) / across.norm_squared(), 0.0)
        };
        let distance = |time: f64| length(&from_triangle(vertices, &(self.from + self.velocity * time)));
        let times = edges(vertices)
            .map(|(a, b)| [passing(a, direction(&(b - a)).unwrap_or_default()), passing(a, Vec3::zeros())]);
        let nearer = |best, time| if distance(time) < distance(best) { time } else { best };
        let slack = 12.0 * f64::EPSILON * (length(&self.from) + max(length(&vertices[1]), length(&vertices[2])));
        Some(times.into_iter().flatten().fold(time, nearer)).filter(|&time| distance(time) <= slack)
    }

    fn cuboid(&self, half: &Vec3) -> Option<Hit> {
        let outer = self.sharp_cuboid(&half.add_scalar(self.radius))?;
        let arrival = self.from + self.velocity * outer.time;
        let on_face = outer.time > 0.0 && (0..3).all(|a| outer.normal[a] != 0.0 || arrival[a].abs() <= half[a]);
        if self.radius == 0.0 || on_face {
            return Some(outer);
        }
        let vertex = |k: usize| cuboid_vertex(half, k);
        let slabs = [0, 1, 2].map(|a| self.sharp_cuboid(&(half + Vec3::ith(a, self.radius))));
        let faces = (0..3).map(|a| slabs[a].filter(|hit| hit.normal[a] != 0.0));
        // A slab's rim lies in the edges' cylinders, so it counts only where rounding hides those, and
        // then with the true normal.
        let sharp = Convex::sharp(Core::Cuboid { half_extents: *half });
        let normal_at = |time: f64| point_distance(&sharp, &(self.from + self.velocity * time), &self.velocity).normal;
        let rims = (0..3)
            .map(|a| slabs[a].filter(|hit| hit.normal[a] == 0.0).map(|hit| Hit { normal: normal_at(hit.time), ..hit }));
        let sides = (0..8).flat_map(|k| {
            (0..3).filter(move |a| k >> a & 1 == 0).map(move |a| self.edge(&vertex(k), &vertex(k | 1 << a), 0.0))
        });
        earliest(faces.chain(sides).chain((0..8).map(|k| self.corner(&vertex(k), 0.0))).chain(rims))
    }

    /// The centre's entry into a box with sharp edges.
    fn sharp_cuboid(&self, half: &Vec3) -> Option<Hit> {
        let always = Interval { enter: f64::NEG_INFINITY, exit: f64::INFINITY };
        let crossing = slab_test(&Aabb::new(-half - self.from, half - self.from), &self.velocity, always);
        let (entered, time) = (crossing.entry_axis?, max(crossing.inside.enter, 0.0));
        // The entered axis is left out: a thin wall is entered and left at one rounded time.
        let stays = |a: usize| {
            let still = self.velocity[a] == 0.0;
            self.graze.admits(if still { half[a] - self.from[a].abs() } else { crossing.slabs[a].exit - time })
        };
        let hits = crossing.inside.exit >= time
            && time < f64::INFINITY
            && stays((entered + 1) % 3)
            && stays((entered + 2) % 3);
        hits.then(|| Hit { time, normal: Vec3::ith(entered, -self.velocity[entered].signum()) })
    }
}
