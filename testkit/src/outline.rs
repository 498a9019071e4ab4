//! A convex set whose support is known in closed form.

use crate::random::Vec3;

/// An ellipsoid, by its half axes, which are at right angles. With one of them zero it is a disc.
#[derive(Clone, Copy, Debug)]
pub struct Lobe {
    pub centre: Vec3,
    pub axes: [Vec3; 3],
}

impl Lobe {
    pub fn disc(centre: Vec3, axis: Vec3, radius: f64) -> Self {
        let [u, v] = across(axis);
        Self { centre, axes: [u * radius, v * radius, Vec3::zeros()] }
    }

    fn shares(&self, direction: Vec3) -> Vec3 {
        self.axes.map(|axis| axis.dot(&direction)).into()
    }

    pub fn radius(&self) -> f64 {
        self.axes.iter().map(Vec3::norm_squared).fold(0.0, f64::max).sqrt()
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        let (shares, [u, v, w]) = (self.shares(direction), self.axes);
        let norm = shares.norm();
        if norm > 1e-140 { self.centre + (u * shares.x + v * shares.y + w * shares.z) / norm } else { self.centre }
    }
}

/// Two unit vectors at right angles to each other and to `axis`.
pub fn across(axis: Vec3) -> [Vec3; 2] {
    let u = axis.cross(&Vec3::ith(axis.iamin(), 1.0)).normalize();
    [u, axis.cross(&u).normalize()]
}

/// The hull of some points and lobes. A cylinder is two discs, and a cone a disc and a point.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub points: Vec<Vec3>,
    pub lobes: Vec<Lobe>,
}

impl Outline {
    pub fn of(points: Vec<Vec3>) -> Self {
        Self { points, lobes: Vec::new() }
    }

    /// The farthest point in a direction.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let mut best = (f64::MIN, Vec3::zeros());
        let mut offer = |point: Vec3| {
            let height = point.dot(&direction);
            best = if height > best.0 { (height, point) } else { best };
        };
        self.points.iter().for_each(|&point| offer(point));
        self.lobes.iter().for_each(|lobe| offer(lobe.support(direction)));
        best.1
    }

    /// No less than the height in a direction, however it is turned about a unit axis through the origin.
    pub fn spun_height(&self, axis: Vec3, direction: Vec3) -> f64 {
        let (along, aside) = (axis.dot(&direction), axis.cross(&direction).norm());
        let ring = |point: &Vec3| along * axis.dot(point) + aside * axis.cross(point).norm();
        let lobe = |lobe: &Lobe| ring(&lobe.centre) + along.abs() * lobe.shares(axis).norm() + aside * lobe.radius();
        self.points.iter().map(ring).chain(self.lobes.iter().map(lobe)).fold(f64::MIN, f64::max)
    }

    /// No less than its greatest distance from the origin.
    pub fn reach(&self) -> f64 {
        let lobes = self.lobes.iter().map(|lobe| lobe.centre.norm() + lobe.radius());
        self.points.iter().map(Vec3::norm).chain(lobes).fold(0.0, f64::max)
    }

    /// Half the longest side of its box.
    pub fn size(&self) -> f64 {
        let side = |a: usize| self.support(Vec3::ith(a, 1.0))[a] - self.support(Vec3::ith(a, -1.0))[a];
        0.5 * side(0).max(side(1)).max(side(2))
    }

    /// Shifted, and then turned.
    pub fn placed(mut self, shift: Vec3, turn: impl Fn(Vec3) -> Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point = turn(*point + shift));
        for lobe in &mut self.lobes {
            *lobe = Lobe { centre: turn(lobe.centre + shift), axes: lobe.axes.map(&turn) };
        }
        self
    }
}
