//! A ball in straight motion against a still solid, exactly.
//!
//! The solid grown by the ball's radius is a union of balls at its corners, cylinders on its edges
//! and slabs on its faces. Each gets its own root, and the earliest wins.

use super::nearest::{Nearest, edges, from_triangle, nearest, projects_inside, triangle_normal};
use super::quadratic::{Graze, Passage};
use crate::geometry::{Cuboid, Solid};
use crate::support::math::{Vec3, direction, length, max, max_norm, min, unit_scale};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub time: f64,
    /// From the solid to the ball, or zero if there is no such direction.
    pub normal: Vec3,
}

/// The problem is moved to the solid and scaled by powers of two, so that no product overflows.
pub(crate) struct Cast {
    solid: Solid,
    line: Line,
    length_scale: f64,
    speed_scale: f64,
    /// At time 0, with the distance between the surfaces.
    start: Nearest,
}

#[derive(Clone, Copy)]
struct Line {
    from: Vec3,
    velocity: Vec3,
    radius: f64,
    graze: Graze,
}

impl Cast {
    pub fn new(solid: &Solid, centre: &Vec3, radius: f64, velocity: &Vec3, graze: Graze) -> Self {
        let length_scale = unit_scale(solid.magnitude_from(centre) + radius);
        let speed_scale = unit_scale(max_norm(velocity));
        let (from, velocity, radius) =
            ((centre - solid.anchor()) * length_scale, velocity * speed_scale, radius * length_scale);
        let solid = solid.relative_to(&solid.anchor(), length_scale);
        let start = nearest(&solid, &from, &velocity);
        let start = Nearest { distance: start.distance - radius, ..start };
        Self { solid, line: Line { from, velocity, radius, graze }, length_scale, speed_scale, start }
    }

    /// The distance between the surfaces at time 0.
    pub fn gap(&self) -> f64 {
        self.start.distance / self.length_scale
    }

    pub fn starts_inside(&self) -> bool {
        self.start.distance <= 0.0
    }

    fn unscaled(&self, hit: Hit) -> Hit {
        // Exponents are added apart from the time, which the ratio of the scales could overflow.
        let exponent = |scale: f64| (scale.to_bits() >> 52) as i32;
        Hit { time: libm::scalbn(hit.time, exponent(self.speed_scale) - exponent(self.length_scale)), ..hit }
    }

    /// The first contact with approach: now if they overlap and are closing.
    pub fn entry(&self) -> Option<Hit> {
        // The distance to a convex solid is convex in time: if it is not falling, it never will.
        if self.start.normal.dot(&self.line.velocity) >= 0.0 {
            None
        } else if self.starts_inside() {
            Some(Hit { time: 0.0, normal: self.start.normal })
        } else {
            self.line.first_hit(&self.solid).map(|hit| self.unscaled(hit))
        }
    }

    /// The last contact, given that there is any. It is the first of the reverse journey.
    pub fn exit(&self) -> Option<Hit> {
        let Line { from, velocity, radius, .. } = self.line;
        if let Solid::HalfSpace { normal, .. } = self.solid {
            let rate = normal.dot(&velocity);
            return (rate > 0.0).then(|| self.unscaled(Hit { time: max(-self.start.distance / rate, 0.0), normal }));
        }
        let speed = Some(length(&velocity)).filter(|&speed| speed > 0.0)?;
        let reach = self.solid.core_reach(&Vec3::zeros()) + self.solid.rounding() + radius;
        let beyond = (2.0 * reach + 1e-9 * length(&from)) / speed - from.dot(&velocity) / (speed * speed);
        let back = Line { from: from + velocity * beyond, velocity: -velocity, radius, graze: Graze::Hits };
        let hit = match back.first_hit(&self.solid) {
            Some(hit) => Hit { time: max(beyond - hit.time, 0.0), ..hit },
            // A graze that rounding hides from this side leaves as it enters.
            None if self.starts_inside() => Hit { time: 0.0, normal: self.start.normal },
            None => self.line.first_hit(&self.solid)?,
        };
        Some(self.unscaled(hit))
    }
}

fn earliest(hits: impl IntoIterator<Item = Option<Hit>>) -> Option<Hit> {
    hits.into_iter().flatten().reduce(|best, hit| if hit.time < best.time { hit } else { best })
}

impl Line {
    /// For a ball that starts outside and is closing.
    fn first_hit(&self, solid: &Solid) -> Option<Hit> {
        let grown = Self { radius: self.radius + solid.rounding(), ..*self };
        match solid {
            Solid::Ball { centre, .. } => grown.corner(centre),
            Solid::HalfSpace { point, normal } => {
                let time = (normal.dot(&(self.from - point)) - self.radius) / -normal.dot(&self.velocity);
                Some(Hit { time, normal: *normal })
            }
            Solid::Capsule { ends: [a, b], .. } => earliest([grown.edge(a, b), grown.corner(a), grown.corner(b)]),
            Solid::Triangle(vertices) => self
                .face(vertices)
                .or_else(|| earliest(edges(vertices).into_iter().flat_map(|(a, b)| [self.edge(a, b), self.corner(a)]))),
            Solid::Cuboid(Cuboid { centre, axes, half }) => {
                let local =
                    Self { from: axes.tr_mul(&(self.from - centre)), velocity: axes.tr_mul(&self.velocity), ..*self };
                local.upright_cuboid(half).map(|hit| Hit { normal: axes * hit.normal, ..hit })
            }
        }
    }

    fn enter_ball(&self, offset: &Vec3, velocity: &Vec3) -> Option<Hit> {
        let passage = Passage::new(offset, velocity, self.radius);
        passage.entry(self.graze).map(|time| Hit { time, normal: passage.normal(velocity, -1.0) })
    }

    fn corner(&self, at: &Vec3) -> Option<Hit> {
        self.enter_ball(&(self.from - at), &self.velocity)
    }

    /// The side of the cylinder. Its ends are inside the corners' balls.
    fn edge(&self, a: &Vec3, b: &Vec3) -> Option<Hit> {
        let (axis, offset) = (direction(&(b - a))?, self.from - a);
        let (along, speed) = (offset.dot(&axis), self.velocity.dot(&axis));
        let hit = self.enter_ball(&(offset - axis * along), &(self.velocity - axis * speed))?;
        (0.0..=axis.dot(&(b - a))).contains(&(along + speed * hit.time)).then_some(hit)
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
        let pierces = || gap >= 0.0 && closing > 1e-7 * speed && edges(vertices).iter().all(passes_inside) && near();
        if projects_inside(vertices, &up, &arrival) {
            return Some(Hit { time, normal });
        }
        // At a shallow angle the plane is crossed far from the edge that the line just clips.
        pierces().then(|| Self { from, ..*self }.clipping_time(vertices, time))?.map(|time| Hit { time, normal })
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
        let slack = 32.0 * f64::EPSILON * (length(&self.from) + length(&vertices[1]) + length(&vertices[2]));
        Some(times.into_iter().flatten().fold(time, nearer)).filter(|&time| distance(time) <= slack)
    }

    fn upright_cuboid(&self, half: &Vec3) -> Option<Hit> {
        let outer = self.upright_box(&half.add_scalar(self.radius))?;
        let arrival = self.from + self.velocity * outer.time;
        let on_face = outer.time > 0.0 && (0..3).all(|a| outer.normal[a] != 0.0 || arrival[a].abs() <= half[a]);
        if self.radius == 0.0 || on_face {
            return Some(outer);
        }
        let vertex = |k: usize| Vec3::from_fn(|a, _| if k >> a & 1 == 0 { -half[a] } else { half[a] });
        let slabs = (0..3).map(|a| self.upright_box(&(half + Vec3::ith(a, self.radius))));
        let sides = (0..8).flat_map(|k| {
            (0..3).filter(move |a| k >> a & 1 == 0).map(move |a| self.edge(&vertex(k), &vertex(k | 1 << a)))
        });
        earliest(slabs.chain(sides).chain((0..8).map(|k| self.corner(&vertex(k)))))
    }

    /// The centre's entry into a sharp box.
    fn upright_box(&self, half: &Vec3) -> Option<Hit> {
        let (mut entry, mut entered, mut exits) = (f64::NEG_INFINITY, 0, [f64::INFINITY; 3]);
        for a in 0..3 {
            let speed = self.velocity[a].abs();
            if speed == 0.0 {
                self.graze.admits(half[a] - self.from[a].abs()).then_some(())?;
                continue;
            }
            let behind = if self.velocity[a] > 0.0 { -self.from[a] } else { self.from[a] };
            exits[a] = (behind + half[a]) / speed;
            if (behind - half[a]) / speed > entry {
                (entry, entered) = ((behind - half[a]) / speed, a);
            }
        }
        // The entered axis is left out: a thin wall is entered and left at one rounded time.
        let time = max(entry, 0.0);
        let stays = min(exits[(entered + 1) % 3], exits[(entered + 2) % 3]) - time;
        let normal = Vec3::ith(entered, if self.velocity[entered] > 0.0 { -1.0 } else { 1.0 });
        (self.graze.admits(stays) && exits[entered] >= 0.0).then_some(Hit { time, normal })
    }
}
