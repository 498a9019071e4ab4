//! Up to four points of a Minkowski difference, and the nearest point that they span.
//!
//! The weights come from Gram-Schmidt, which is backward stable where ratios of areas are not: however
//! thin the simplex, the distance is that to one of its real points. The direction is made square to
//! the edge or face itself, so it stays accurate as the distance goes to nothing.

use crate::support::math::Vec3;
use crate::support::simd::set_lanes;

/// A foot this little outside a triangle is on it. One on the diagonal of a face must get that
/// face's normal, as the direction from the diagonal is noise when it is near.
const LEAST_WEIGHT: f64 = -16.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    /// A point of the first shape, less one of the second.
    pub point: Vec3,
    pub on_first: Vec3,
}

/// Vertices stay in their slots, as moving them costs more than the arithmetic.
#[derive(Clone, Debug, Default)]
pub(crate) struct Simplex {
    slots: [Vertex; 4],
    /// A bit for each slot in use.
    used: u32,
    /// That of the last `reduce`.
    target: Vec3,
}

/// The nearest point of a vertex, an edge, a face or the solid.
#[derive(Clone, Copy)]
struct Foot {
    /// Towards the target, of any length.
    away: Vec3,
    squared: f64,
    /// The slots that span it, and their weights in order.
    used: u32,
    weights: [f64; 4],
}

/// Two edges from a corner made square to each other, and the target's shares of them.
struct Plane {
    first: Vec3,
    second: Vec3,
    /// One over their squares.
    inverses: [f64; 2],
    /// The share of the first that was taken off the second.
    lean: f64,
}

impl Plane {
    #[inline(always)]
    fn new(first: Vec3, second: Vec3) -> Self {
        let inverse = 1.0 / first.dot(&first);
        let lean = first.dot(&second) * inverse;
        let second = second - first * lean;
        Self { first, second, inverses: [inverse, 1.0 / second.dot(&second)], lean }
    }

    /// The offset's shares of the edges as they were given, and what is left of it.
    #[inline(always)]
    fn split(&self, offset: Vec3) -> ([f64; 2], Vec3) {
        let first = offset.dot(&self.first) * self.inverses[0];
        let rest = offset - self.first * first;
        let second = rest.dot(&self.second) * self.inverses[1];
        ([first - self.lean * second, second], rest - self.second * second)
    }
}

impl Simplex {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline(always)]
    pub fn vertices(&self) -> impl Iterator<Item = &Vertex> {
        set_lanes(self.used).map(|slot| &self.slots[slot % 4])
    }

    /// Those that are not in use too.
    #[inline(always)]
    pub fn slots_mut(&mut self) -> &mut [Vertex] {
        &mut self.slots
    }

    /// Four vertices are what is left around a target inside. One of them makes room.
    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex) {
        let slot = self.used.trailing_ones() % 4;
        self.slots[slot as usize] = vertex;
        self.used |= 1 << slot;
    }

    /// Keeps the vertices that span the point nearest `target`. Gives the direction from there to the
    /// target, of any length, and the squared distance. All four stay only if they hold the target.
    #[inline(always)]
    pub fn reduce(&mut self, target: &Vec3) -> (Vec3, f64) {
        let Foot { away, squared, used, .. } = self.foot(target);
        (self.used, self.target) = (used, *target);
        (away, squared)
    }

    /// After `reduce`, the nearest point, and how many vertices have a weight over `least` in it.
    #[inline(never)]
    pub fn nearest(&self, least: f64) -> (Vertex, usize) {
        let (Foot { used, weights, .. }, mut sum) = (self.foot(&self.target), Vertex::default());
        for (slot, weight) in set_lanes(used).zip(weights) {
            sum.point += self.slots[slot % 4].point * weight;
            sum.on_first += self.slots[slot % 4].on_first * weight;
        }
        (sum, weights.iter().filter(|&&weight| weight > least).count())
    }

    #[inline(always)]
    fn foot(&self, target: &Vec3) -> Foot {
        // The number of bits in each four, without an instruction that x86-64 may lack.
        match 0x4332_3221_3221_2110u64 >> (4 * self.used) & 15 {
            ..=1 => self.on_vertex(self.used, target),
            2 => self.on_edge(self.used, target),
            3 => self.on_face(self.used, target),
            _ => self.on_solid(target),
        }
    }

    /// The point in the lowest of these slots.
    #[inline(always)]
    fn at(&self, slots: u32) -> Vec3 {
        self.slots[slots.trailing_zeros() as usize % 4].point
    }

    #[inline(always)]
    fn on_vertex(&self, used: u32, target: &Vec3) -> Foot {
        let away = target - self.at(used);
        Foot { away, squared: away.dot(&away), used, weights: [1.0, 0.0, 0.0, 0.0] }
    }

    #[inline(always)]
    fn on_edge(&self, used: u32, target: &Vec3) -> Foot {
        let last = used & (used - 1);
        let (edge, offset) = (self.at(last) - self.at(used), target - self.at(used));
        let (along, squared) = (offset.dot(&edge), edge.dot(&edge));
        if !(along > 0.0 && along < squared) {
            return self.on_vertex(if along > 0.0 { last } else { used ^ last }, target);
        }
        let (share, inverse) = (along / squared, 1.0 / squared);
        let rest = offset - edge * share;
        let away = rest - edge * (rest.dot(&edge) * inverse);
        Foot { away, squared: rest.dot(&rest), used, weights: [1.0 - share, share, 0.0, 0.0] }
    }

    #[inline(always)]
    fn on_face(&self, used: u32, target: &Vec3) -> Foot {
        let later = used & (used - 1);
        let (origin, last) = (self.at(used), later & (later - 1));
        let plane = Plane::new(self.at(later) - origin, self.at(last) - origin);
        let ([second, third], rest) = plane.split(target - origin);
        let first = 1.0 - second - third;
        let beyond = beyond([(first, used ^ later), (second, later ^ last), (third, last)]);
        if beyond == 0 {
            let normal = plane.first.cross(&plane.second);
            let away = normal * 1f64.copysign(normal.dot(&rest));
            return Foot { away, squared: rest.dot(&rest), used, weights: [first, second, third, 0.0] };
        }
        nearest_side(
            used,
            beyond,
            #[inline(always)]
            |side| self.on_edge(side, target),
        )
    }

    #[inline(always)]
    fn on_solid(&self, target: &Vec3) -> Foot {
        let (origin, offset) = (self.at(1), target - self.at(1));
        let plane = Plane::new(self.at(2) - origin, self.at(4) - origin);
        let ((shares, rest), (leans, up)) = (plane.split(offset), plane.split(self.at(8) - origin));
        let fourth = rest.dot(&up) / up.dot(&up);
        let [second, third] = [shares[0] - leans[0] * fourth, shares[1] - leans[1] * fourth];
        let first = 1.0 - second - third - fourth;
        let mut beyond = beyond([(first, 1), (second, 2), (third, 4), (fourth, 8)]);
        if beyond == 0 {
            // If the four are in one plane, `up` is noise, and leaves much of the offset unexplained.
            let error = rest - up * fourth;
            if error.dot(&error) <= 1e-29 * (offset.dot(&offset) + plane.first.dot(&plane.first)) {
                return Foot { away: Vec3::zeros(), squared: 0.0, used: 15, weights: [first, second, third, fourth] };
            }
            beyond = 15;
        }
        nearest_side(
            15,
            beyond,
            #[inline(always)]
            |side| self.on_face(side, target),
        )
    }
}

/// The slots whose weight is negative or NaN. The target is beyond the side opposite each.
#[inline(always)]
fn beyond<const N: usize>(weights: [(f64, u32); N]) -> u32 {
    weights.iter().fold(0, |slots, &(weight, slot)| slots | if weight >= LEAST_WEIGHT { 0 } else { slot })
}

/// The nearest point is on a side that the target is beyond, and is any foot that is within one.
#[inline(always)]
fn nearest_side(used: u32, mut beyond: u32, foot_on: impl Fn(u32) -> Foot) -> Foot {
    let mut best = Foot { away: Vec3::zeros(), squared: f64::INFINITY, used, weights: [0.0; 4] };
    while beyond != 0 {
        let side = used ^ (beyond & beyond.wrapping_neg());
        let foot = foot_on(side);
        best = if foot.squared <= best.squared { foot } else { best };
        beyond = if foot.used == side { 0 } else { beyond & (beyond - 1) };
    }
    best
}
