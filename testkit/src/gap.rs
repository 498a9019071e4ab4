//! Proven bounds on the signed distance from the origin to a convex set, from its support alone.
//!
//! Every direction proves a lower bound, every mean of real points an upper one, and a closed
//! surface of real points round the origin a depth. So a search that goes astray only leaves the
//! bounds wide, and cannot make them wrong by more than a few roundings of the set's coordinates.

use crate::outline::across;
use crate::random::Vec3;

const MOST_STEPS: usize = 150;

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub lower: f64,
    pub upper: f64,
    /// The direction that proves `lower`, from the set towards the origin.
    pub normal: Vec3,
}

impl Gap {
    /// `None` if the level is between the bounds.
    pub fn is_above(&self, level: f64) -> Option<bool> {
        (self.lower >= level || self.upper < level).then_some(self.lower >= level)
    }

    /// Narrows the bounds for the set grown by `radius`, until they are `enough` or within `noise`.
    pub fn measure(
        support: &dyn Fn(Vec3) -> Vec3,
        radius: f64,
        hint: Vec3,
        noise: f64,
        enough: &dyn Fn(&Gap) -> bool,
    ) -> Self {
        let gap = Self { lower: f64::MIN, upper: f64::MAX, normal: hint };
        let mut search = Search { support, radius, noise, enough, gap };
        let nearest = search.approach();
        if !search.is_done() && search.gap.lower + radius <= noise {
            search.inflate(&nearest.points[..nearest.len]);
        }
        search.gap
    }
}

struct Search<'a> {
    support: &'a dyn Fn(Vec3) -> Vec3,
    radius: f64,
    noise: f64,
    enough: &'a dyn Fn(&Gap) -> bool,
    gap: Gap,
}

impl Search<'_> {
    fn is_done(&self) -> bool {
        self.gap.upper - self.gap.lower <= self.noise || (self.enough)(&self.gap)
    }

    fn probe(&mut self, normal: Vec3) -> Vec3 {
        let point = (self.support)(normal);
        let lower = -normal.dot(&point) - self.radius;
        if lower > self.gap.lower {
            self.gap = Gap { lower, normal, ..self.gap };
        }
        point
    }

    /// Wolfe's method for the nearest point.
    fn approach(&mut self) -> Corral {
        let (mut corral, mut normal) = (Corral::default(), self.gap.normal);
        for _ in 0..MOST_STEPS {
            let point = self.probe(normal);
            if self.is_done() || corral.points[..corral.len].contains(&point) {
                break;
            }
            let onwards = corral.add(point);
            self.gap.upper = self.gap.upper.min(corral.mean().norm() - self.radius);
            match onwards {
                Some(next) if next != normal || corral.len == 1 => normal = next,
                _ => break,
            }
            if self.is_done() {
                break;
            }
        }
        corral
    }

    /// Grows a closed surface inside the set, at the face that is nearest the origin.
    fn inflate(&mut self, known: &[Vec3]) -> Option<()> {
        let first = self.gap.normal;
        let (a, b) = (self.probe(first), self.probe(-first));
        let mut farthest = |directions: &[Vec3]| {
            let found = directions.iter().flat_map(|&way| [way, -way]).map(|way| (way, self.probe(way)));
            found.map(|(way, point)| (way.dot(&(point - a)), point)).max_by(|p, q| p.0.total_cmp(&q.0)).map(|p| p.1)
        };
        let c = farthest(&across((b - a).try_normalize(0.0)?))?;
        let base = Face::new(&[a, b, c], [0, 1, 2])?.normal;
        let d = farthest(&[base])?;
        let mut points = if base.dot(&(d - a)) < 0.0 { vec![a, b, c, d] } else { vec![a, c, b, d] };
        let faces = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]].map(|corners| Face::new(&points, corners));
        let (mut faces, mut rim) = (faces.into_iter().collect::<Option<Vec<_>>>()?, Vec::new());
        for step in 0..MOST_STEPS {
            let nearest = *faces.iter().min_by(|p, q| p.height.total_cmp(&q.height))?;
            if nearest.height > 0.0 {
                self.gap.upper = self.gap.upper.min(-nearest.height - self.radius);
            }
            let point = known.get(step).copied().unwrap_or_else(|| self.probe(nearest.normal));
            let is_under = |face: &Face| face.normal.dot(&point) - face.height > 0.25 * self.noise;
            if self.is_done() || (step >= known.len() && !is_under(&nearest)) {
                break;
            }
            // Whichever faces go, a cone on their rim closes the surface again.
            for Face { corners: [i, j, k], .. } in faces.extract_if(.., |face| is_under(face)) {
                for (from, to) in [(i, j), (j, k), (k, i)] {
                    match rim.iter().position(|&edge| edge == (to, from)) {
                        Some(at) => drop(rim.swap_remove(at)),
                        None => rim.push((from, to)),
                    }
                }
            }
            points.push(point);
            for (from, to) in rim.drain(..) {
                faces.push(Face::new(&points, [from, to, points.len() - 1])?);
            }
            (faces.len() < 4 * MOST_STEPS).then_some(())?;
        }
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Face {
    corners: [usize; 3],
    normal: Vec3,
    height: f64,
}

impl Face {
    /// The sides are made square first, so that even a sliver's corners lie in its plane.
    fn new(points: &[Vec3], corners: [usize; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(|at| points[at]);
        let (u, v) = (b - a, c - a);
        let normal = u.cross(&(v - u * (u.dot(&v) / u.norm_squared()))).normalize();
        normal.x.is_finite().then(|| Self { corners, normal, height: normal.dot(&a) })
    }
}

/// Points of the set, with weights that add up to 1.
#[derive(Default)]
struct Corral {
    points: [Vec3; 4],
    weights: [f64; 4],
    len: usize,
}

impl Corral {
    fn mean(&self) -> Vec3 {
        (1..self.len).fold(self.points[0], |sum, k| sum + (self.points[k] - self.points[0]) * self.weights[k])
    }

    /// Moves the mean as near the origin as it goes, and gives the direction from there, if any.
    fn add(&mut self, point: Vec3) -> Option<Vec3> {
        (self.points[self.len], self.weights[self.len]) = (point, 0.0);
        self.len += 1;
        loop {
            let (aim, rest) = self.foot()?;
            let blocked = (0..self.len).filter(|&k| aim[k] < 0.0);
            let shares = blocked.map(|k| (self.weights[k] / (self.weights[k] - aim[k]), k));
            let Some((share, dropped)) = shares.min_by(|p, q| p.0.total_cmp(&q.0)) else {
                self.weights = aim;
                return rest.try_normalize(1e-140).filter(|_| self.len < 4);
            };
            self.weights = std::array::from_fn(|k| (self.weights[k] + share * (aim[k] - self.weights[k])).max(0.0));
            self.len -= 1;
            (self.points[dropped], self.weights[dropped]) = (self.points[self.len], self.weights[self.len]);
        }
    }

    /// The weights of the origin's foot on the points' span, and the way from there to the origin.
    /// Projecting twice keeps that square to the span, however short it is.
    fn foot(&self) -> Option<([f64; 4], Vec3)> {
        let (mut axes, mut inverses, mut leans) = ([Vec3::zeros(); 4], [0.0; 4], [[0.0; 4]; 4]);
        for i in 1..=self.len {
            // The origin comes last, in the place of the first point.
            let (at, mut rest) = if i < self.len { (i, self.points[i] - self.points[0]) } else { (0, -self.points[0]) };
            for j in (1..i).chain(1..i) {
                let lean = rest.dot(&axes[j]) * inverses[j];
                leans[at][j] += lean;
                rest -= axes[j] * lean;
            }
            (axes[at], inverses[at]) = (rest, 1.0 / rest.norm_squared());
        }
        let mut weights = [1.0, 0.0, 0.0, 0.0];
        for i in (1..self.len).rev() {
            weights[i] = leans[0][i] - (i + 1..self.len).map(|j| leans[j][i] * weights[j]).sum::<f64>();
            weights[0] -= weights[i];
        }
        weights[0].is_finite().then_some((weights, axes[0]))
    }
}
