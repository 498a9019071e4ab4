//! The signed distance between two shapes, and how deep a straight course goes.

use super::difference::Difference;
use super::epa::{Depth, depth};
use super::gjk::{Bounds, Goal, distance};
use super::simplex::{Simplex, Vertex};
use crate::support::math::{Vec3, direction, length, max, max_norm, min};

/// A motion whose part across a plane is under this share of it stays in the plane.
const IN_PLANE: f64 = 1e-12;

/// A shallow overlap takes two or three.
const MOST_DESCENTS: usize = 8;

/// How the second shape moves, in the frame of the first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Heading {
    pub velocity: Vec3,
    pub spins: [Vec3; 2],
}

impl Heading {
    pub fn straight(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    fn keeps_to(&self, normal: &Vec3) -> bool {
        normal.dot(&self.velocity).abs() <= IN_PLANE * max_norm(&self.velocity)
            && self.spins.iter().all(|spin| max_norm(&spin.cross(normal)) <= IN_PLANE * max_norm(spin))
    }
}

/// A difference that is drawn out along up to three segments.
struct Extruded<'a> {
    set: &'a Difference<'a>,
    segments: [[Vec3; 2]; 3],
    len: usize,
    /// A course may meet a shape end on, in one line. Shapes by themselves are kept to a plane at most.
    most: usize,
}

impl Extruded<'_> {
    #[inline(always)]
    fn support(&self, toward: &Vec3) -> Vertex {
        let mut vertex = self.set.support(toward);
        for ends in &self.segments[..self.len] {
            vertex.point += ends[usize::from((ends[1] - ends[0]).dot(toward) > 0.0)];
        }
        vertex
    }

    /// Bounds on the distance from the cores, negative inside. `simplex` is left with the nearest
    /// point if the target is outside.
    ///
    /// Flat shapes in one plane overlap by no depth at all, across the plane. While their motion keeps
    /// to it, as in a 2D game, they are drawn out across it, which leaves the depth within the plane.
    #[inline(never)]
    fn bounds(
        &mut self,
        target: &Vec3,
        heading: &Heading,
        simplex: &mut Simplex,
        goal: Goal,
        enough: [f64; 2],
    ) -> Bounds {
        let set = self.set;
        let guess = direction(&(target - set.centre())).unwrap_or_else(Vec3::x);
        let rounding = 16.0 * f64::EPSILON * (set.magnitude + max_norm(target)) + 1e-40;
        let outside = distance(
            #[inline(always)]
            |toward| self.support(toward),
            target,
            &guess,
            simplex,
            goal,
        );
        if outside.upper > goal.precision && outside.lower > 0.0 {
            return outside;
        }
        // Of normals that are equally deep, the one that the motion leaves by gives the true rate
        // of change. A step too short to matter otherwise picks it out.
        let nudge = direction(&heading.velocity).unwrap_or_default() * (32.0 * rounding);
        let found = depth(
            #[inline(always)]
            |toward| self.support(toward),
            &(target + nudge),
            simplex,
            (goal, rounding),
            enough,
        );
        match found {
            Depth::Found(Bounds { lower, upper, normal }, of_face) => {
                let lower = lower - normal.dot(&nudge);
                let upper = if upper < 0.0 { upper - normal.dot(&nudge) } else { outside.upper };
                let bounds = Bounds { lower, upper: max(upper, lower), normal };
                let is_known = goal.is_met(lower + goal.precision, upper) || -upper > enough[1] || -lower <= enough[0];
                if is_known { bounds } else { self.improve(target, bounds, [of_face, -nudge], goal) }
            }
            Depth::Flat(normal) => {
                let height = normal.dot(&(target - self.support(&normal).point));
                let is_in_plane = height.abs() <= 8.0 * rounding;
                if is_in_plane && set.radius <= rounding && self.len < self.most && heading.keeps_to(&normal) {
                    self.segments[self.len] = [-2.0, 2.0].map(|side| normal * (side * set.span()));
                    self.len += 1;
                    return self.bounds(target, heading, &mut Simplex::default(), goal, enough);
                }
                let side = 1f64.copysign(if is_in_plane { normal.dot(&heading.velocity) } else { height });
                Bounds { lower: side * height, upper: max(outside.upper, side * height), normal: normal * side }
            }
        }
    }

    /// Where the polytope ran out of vertices or digits, as it can on a curved set, planes far apart may be
    /// almost equally deep. So the search goes on from the best of them, and then from the `others`: the
    /// nearest face, and the plane that the motion runs into, which is the one that gives an impact.
    #[cold]
    fn improve(&self, target: &Vec3, bounds: Bounds, others: [Vec3; 2], goal: Goal) -> Bounds {
        let mut best = self.descend(target, bounds, goal);
        for normal in others.iter().filter_map(direction).filter(|normal| normal.dot(&bounds.normal) < 0.999) {
            if goal.is_met(best.lower + goal.precision, best.upper) {
                break;
            }
            let lower = normal.dot(&(target - self.support(&normal).point));
            let found = self.descend(target, Bounds { lower, normal, ..bounds }, goal);
            if found.lower > best.lower + goal.precision {
                best = found;
            }
        }
        best
    }

    /// Improves a plane from outside: the point just over it has a nearest plane that is no deeper.
    fn descend(&self, target: &Vec3, mut bounds: Bounds, goal: Goal) -> Bounds {
        for _ in 0..MOST_DESCENTS {
            let (Bounds { lower, normal, .. }, exactly) = (bounds, Goal { level: f64::INFINITY, ..goal });
            let lift = normal * (64.0 * goal.precision - 1.01 * min(lower, 0.0));
            let found =
                distance(|toward| self.support(toward), &(target + lift), &normal, &mut Simplex::default(), exactly);
            let height = found.lower - found.normal.dot(&lift);
            if height <= lower + goal.precision {
                break;
            }
            bounds = Bounds { lower: height, upper: max(bounds.upper, height), normal: found.normal };
        }
        bounds
    }
}

impl Difference<'_> {
    fn extruded(&self, segment: Option<[Vec3; 2]>) -> Extruded<'_> {
        Extruded {
            set: self,
            segments: [segment.unwrap_or_default(); 3],
            len: segment.is_some().into(),
            most: segment.map_or(1, |_| 3),
        }
    }

    /// The gap between the surfaces when the second shape is at `offset`, and the normal to it.
    /// `simplex` may hold points of the set to start from. Only the height over `level` is wanted.
    pub fn gap(&self, offset: &Vec3, heading: &Heading, simplex: &mut Simplex, level: f64) -> Bounds {
        let goal = Goal { precision: self.precision, level: level + self.radius };
        let Bounds { lower, upper, normal } =
            self.extruded(None).bounds(offset, heading, simplex, goal, [f64::MIN, f64::MAX]);
        Bounds { lower: lower - self.radius, upper: upper - self.radius, normal }
    }

    /// The bound that is the more accurate: a real point's from outside, and a plane's from inside.
    pub fn estimate(&self, gap: &Bounds) -> f64 {
        if gap.lower + self.radius > 0.0 { gap.upper } else { gap.lower }
    }

    /// After `gap`, leaves `simplex` with the nearest points where the cores overlap too: those that
    /// would touch if the second were drawn back along the normal.
    pub fn find_witness(&self, offset: &Vec3, gap: &Bounds, simplex: &mut Simplex) {
        if gap.lower + self.radius <= self.precision {
            let (surface, goal) = (
                offset - gap.normal * (gap.lower + self.radius),
                Goal { precision: self.precision, level: f64::INFINITY },
            );
            distance(|toward| self.support(toward), &surface, &gap.normal, simplex, goal);
        }
    }

    /// After `find_witness`, the points of the two surfaces, given the radius around the first core.
    pub fn surface_points(&self, offset: &Vec3, normal: &Vec3, simplex: &Simplex, radius: f64) -> [Vec3; 2] {
        let Vertex { point, on_first } = simplex.nearest(0.0).0;
        // Between cores that are apart, the line through the two points is surer than the normal.
        let between = offset - point;
        let way = direction(&between).filter(|_| between.dot(normal) > 1e4 * self.precision).unwrap_or(*normal);
        [on_first + way * radius, on_first + between - way * (self.radius - radius)]
    }

    /// Whether a course through `at`, for so long before and after it, would have to be shifted by over
    /// `depth` to stay clear. So to cross something thin is to go deep.
    pub fn goes_deeper(&self, at: &Vec3, velocity: &Vec3, [before, after]: [f64; 2], depth: f64) -> bool {
        let (heading, across) = (direction(velocity).unwrap_or_default(), self.span() + 2.0 * depth);
        let course = [-after, before].map(|time| heading * (length(velocity) * time).clamp(-across, across));
        let (goal, of_cores) = (Goal { precision: self.precision, level: f64::INFINITY }, depth - self.radius);
        let found = self.extruded(Some(course)).bounds(
            at,
            &Heading::straight(*velocity),
            &mut Simplex::default(),
            goal,
            [of_cores; 2],
        );
        -found.lower > of_cores
    }
}
