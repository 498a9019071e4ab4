//! Convex shapes in their own frames, in `f64`, with their support maps.

use crate::support::math::{Vec3, length, max, max_norm};

/// A sharp convex set. The origin of its frame is one of its points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Core {
    Point,
    /// With a unit normal.
    HalfSpace {
        normal: Vec3,
    },
    Cuboid {
        half_extents: Vec3,
    },
    /// From the origin.
    Segment {
        end: Vec3,
    },
    /// The first vertex is the origin.
    Triangle([Vec3; 3]),
}

/// Everything within `radius` of a core: a ball around a point, a capsule around a segment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Convex {
    pub core: Core,
    pub radius: f64,
}

impl Core {
    /// The point that lies farthest along `toward`. A half-space answers with the origin.
    pub fn support(&self, toward: &Vec3) -> Vec3 {
        let farther = |best: Vec3, point: &Vec3| if (point - best).dot(toward) > 0.0 { *point } else { best };
        match self {
            Self::Point | Self::HalfSpace { .. } => Vec3::zeros(),
            // A face or edge square to the direction answers with its middle.
            Self::Cuboid { half_extents } => {
                toward.zip_map(half_extents, |x, half| half * f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)))
            }
            Self::Segment { end } => farther(Vec3::zeros(), end),
            Self::Triangle(vertices) => vertices.iter().fold(Vec3::zeros(), farther),
        }
    }

    /// The radius of a ball around `centre` that holds it.
    pub fn bounding_radius(&self, centre: &Vec3) -> f64 {
        let farthest = |points: &[Vec3]| points.iter().fold(0.0, |far, point| max(length(&(point - centre)), far));
        match self {
            Self::Point => length(centre),
            Self::HalfSpace { .. } => f64::INFINITY,
            Self::Cuboid { half_extents } => length(&(centre.abs() + half_extents)),
            Self::Segment { end } => farthest(&[Vec3::zeros(), *end]),
            Self::Triangle(vertices) => farthest(vertices),
        }
    }

    /// The largest coordinate that defines it, which its rounding errors are relative to.
    #[inline]
    pub fn magnitude(&self) -> f64 {
        match self {
            Self::Point | Self::HalfSpace { .. } => 0.0,
            Self::Cuboid { half_extents: corner } | Self::Segment { end: corner } => max_norm(corner),
            Self::Triangle([_, b, c]) => max(max_norm(b), max_norm(c)),
        }
    }
}

impl Convex {
    #[inline]
    pub fn sharp(core: Core) -> Self {
        Self { core, radius: 0.0 }
    }

    /// With every length times `scale`.
    #[inline]
    pub fn scaled(&self, scale: f64) -> Self {
        let core = match &self.core {
            Core::Point | Core::HalfSpace { .. } => self.core.clone(),
            Core::Cuboid { half_extents } => Core::Cuboid { half_extents: half_extents * scale },
            Core::Segment { end } => Core::Segment { end: end * scale },
            Core::Triangle([a, b, c]) => Core::Triangle([*a, b * scale, c * scale]),
        };
        Self { core, radius: self.radius * scale }
    }
}
