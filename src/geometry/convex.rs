//! Convex shapes in their own frames, in `f64`, with their support maps.

use super::mapped::Mapped;
use crate::support::math::{Vec3, length, max, max_norm, sqrt};
use alloc::{borrow::Cow, sync::Arc};
use core::hint::select_unpredictable;

/// A sharp convex set. The origin of its frame is within its box.
#[derive(Clone, Debug)]
pub(crate) enum Core<'a> {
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
    /// Along y.
    Cylinder {
        half_height: f64,
        radius: f64,
    },
    /// It is borrowed from the body, as threads would contend for the count of an `Arc`.
    Mapped {
        mapped: Cow<'a, Arc<Mapped>>,
        scale: f64,
    },
}

/// Everything within `radius` of a core: a ball around a point, a capsule around a segment.
#[derive(Clone, Debug)]
pub(crate) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: f64,
}

impl Core<'_> {
    /// A point that lies farthest along `toward`, whose squares must be in range. A half-space
    /// answers with the origin.
    #[inline(always)]
    pub fn support(&self, toward: &Vec3) -> Vec3 {
        match self {
            Self::Point | Self::HalfSpace { .. } => Vec3::zeros(),
            Self::Cuboid { half_extents: half } => {
                Vec3::new(half.x.copysign(toward.x), half.y.copysign(toward.y), half.z.copysign(toward.z))
            }
            Self::Segment { end } => end * f64::from(u8::from(end.dot(toward) > 0.0)),
            Self::Triangle(vertices) => {
                let (second, third) = (vertices[1].dot(toward), vertices[2].dot(toward));
                vertices[select_unpredictable(third > max(second, 0.0), 2, usize::from(second > 0.0))]
            }
            Self::Cylinder { half_height, radius } => {
                let across = sqrt(toward.x * toward.x + toward.z * toward.z);
                let stretch = if across > 1e-150 { radius / across } else { 0.0 };
                Vec3::new(toward.x * stretch, half_height.copysign(toward.y), toward.z * stretch)
            }
            Self::Mapped { mapped, scale } => mapped.support(toward) * *scale,
        }
    }

    /// Like `support`, where a face or an edge of a cuboid or cylinder that is square to the
    /// direction answers with its middle.
    #[inline]
    pub fn central_support(&self, toward: &Vec3) -> Vec3 {
        let point = self.support(toward);
        match self {
            Self::Cuboid { .. } | Self::Cylinder { .. } => {
                point.zip_map(toward, |x, way| if way == 0.0 { 0.0 } else { x })
            }
            _ => point,
        }
    }

    /// A point well within it, or at least within its box.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        match self {
            Self::Segment { end } => end * 0.5,
            Self::Triangle([_, b, c]) => (b + c) * (1.0 / 3.0),
            _ => Vec3::zeros(),
        }
    }

    /// The radius of a ball around `centre` that holds it.
    #[inline]
    pub fn bounding_radius(&self, centre: &Vec3) -> f64 {
        let farthest = |points: &[Vec3]| points.iter().fold(0.0, |far, point| max(length(&(point - centre)), far));
        match self {
            Self::Point => length(centre),
            Self::HalfSpace { .. } => f64::INFINITY,
            Self::Cuboid { half_extents } => length(&(centre.abs() + half_extents)),
            Self::Segment { end } => farthest(&[Vec3::zeros(), *end]),
            Self::Triangle(vertices) => farthest(vertices),
            Self::Cylinder { half_height, radius } => {
                let across = length(&Vec3::new(centre.x, 0.0, centre.z));
                length(&Vec3::new(across + radius, centre.y.abs() + half_height, 0.0))
            }
            Self::Mapped { mapped, scale } => length(centre) + mapped.radius * scale,
        }
    }

    /// The largest coordinate that defines it, which its rounding errors are relative to.
    #[inline(always)]
    pub fn magnitude(&self) -> f64 {
        match self {
            Self::Point | Self::HalfSpace { .. } => 0.0,
            Self::Cuboid { half_extents: corner } | Self::Segment { end: corner } => max_norm(corner),
            Self::Triangle([_, b, c]) => max(max_norm(b), max_norm(c)),
            Self::Cylinder { half_height, radius } => max(*half_height, *radius),
            Self::Mapped { mapped, scale } => max_norm(&mapped.half_extents) * scale,
        }
    }

    /// Whether a ball has a closed form against it.
    #[inline(always)]
    pub fn is_simple(&self) -> bool {
        !matches!(self, Self::Cylinder { .. } | Self::Mapped { .. })
    }

    /// Whether it may have no end of support points, so that a search of them only converges.
    #[inline(always)]
    pub fn is_curved(&self) -> bool {
        match self {
            Self::Mapped { mapped, .. } => mapped.is_curved(),
            _ => matches!(self, Self::Cylinder { .. }),
        }
    }

    /// How far a support point can be out, beyond the rounding of an `f64`.
    #[inline(always)]
    pub fn noise(&self) -> f64 {
        if let Self::Mapped { mapped, scale } = self { mapped.noise * scale } else { 0.0 }
    }
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn sharp(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }

    /// About half its greatest width: what tolerances are shares of. A half-space has none.
    pub fn size(&self) -> f64 {
        let core = match &self.core {
            Core::HalfSpace { .. } => f64::INFINITY,
            Core::Segment { end } => 0.5 * length(end),
            Core::Triangle([_, b, c]) => 0.5 * max(max(length(b), length(c)), length(&(b - c))),
            core => core.magnitude(),
        };
        core + self.radius
    }

    /// With every length times `scale`.
    #[inline]
    pub fn scaled(&self, scale: f64) -> Convex<'_> {
        self.scaled_holding(scale, Cow::Borrowed)
    }

    /// One that doesn't borrow from its body.
    pub fn detached(&self) -> Convex<'static> {
        self.scaled_holding(1.0, |mapped| Cow::Owned(mapped.clone()))
    }

    #[inline(always)]
    fn scaled_holding<'s, 'b>(
        &'s self,
        by: f64,
        hold: impl FnOnce(&'s Arc<Mapped>) -> Cow<'b, Arc<Mapped>>,
    ) -> Convex<'b> {
        let core = match &self.core {
            Core::Point => Core::Point,
            &Core::HalfSpace { normal } => Core::HalfSpace { normal },
            Core::Cuboid { half_extents } => Core::Cuboid { half_extents: half_extents * by },
            Core::Segment { end } => Core::Segment { end: end * by },
            Core::Triangle([a, b, c]) => Core::Triangle([*a, b * by, c * by]),
            Core::Cylinder { half_height, radius } => {
                Core::Cylinder { half_height: half_height * by, radius: radius * by }
            }
            Core::Mapped { mapped, scale } => Core::Mapped { mapped: hold(mapped), scale: scale * by },
        };
        Convex { core, radius: self.radius * by }
    }
}
