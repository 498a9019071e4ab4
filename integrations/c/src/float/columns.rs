//! Many bodies, read from the caller's own arrays.

use super::Real;
use super::body::swgf_body;
use super::collider::{Collider, PlainBox};
use super::values::{swgf_quat, swgf_vec3};
use crate::boundary::memory::{Column, check_count, grows, read_sized};
use crate::boundary::status::{Failure, Result, SWG_INVALID_ARGUMENT};
use crate::boundary::types::{SWG_SHAPE_CAPSULE, SWG_SHAPE_CYLINDER, SWG_SHAPE_SPHERE, swg_column};
use sweptgrid::{Aabb, RigidBody};

/// Many bodies, as columns of your own arrays. Start from all zeros, and set the size, the count and what you have.
///
/// Each body starts as its row of `bodies`, or else as the `prototype`. Without either it is a plain box if there are
/// `mins`, and else a sphere, which needs `positions` and `radii`. The other columns then replace its fields.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_bodies {
    /// `sizeof(swgf_bodies)`.
    pub size: u32,
    /// The rows in each column.
    pub count: usize,
    /// Of `swgf_body`.
    pub bodies: swg_column,
    /// What all the bodies have in common.
    pub prototype: *const swgf_body,
    /// Of `swgf_vec3`.
    pub positions: swg_column,
    /// Of `swgf_vec3`.
    pub velocities: swg_column,
    /// Of `swgf_quat`.
    pub rotations: swg_column,
    /// Of `swgf_vec3`.
    pub angular_velocities: swg_column,
    /// Of scalars, for spheres, capsules and cylinders.
    pub radii: swg_column,
    /// Of `swgf_vec3`: the lowest corners of plain boxes, which take velocities but none of the other four above.
    pub mins: swg_column,
    /// Of `swgf_vec3`: their highest corners.
    pub maxs: swg_column,
}

grows!(swgf_bodies, maxs);

/// A checked `swgf_bodies`. It lasts no longer than the call.
pub(super) struct Columns {
    pub count: usize,
    /// The bodies, or the prototype in every row.
    bases: Option<Column<swgf_body>>,
    positions: Option<Column<swgf_vec3>>,
    pub velocities: Option<Column<swgf_vec3>>,
    rotations: Option<Column<swgf_quat>>,
    angular_velocities: Option<Column<swgf_vec3>>,
    radii: Option<Column<Real>>,
    corners: Option<[Column<swgf_vec3>; 2]>,
}

#[cold]
fn misfit(message: &str) -> Failure {
    Failure::new(SWG_INVALID_ARGUMENT, message)
}

impl Columns {
    unsafe fn read(bodies: *const swgf_bodies) -> Result<Self> {
        unsafe {
            let given = read_sized(bodies, "bodies")?;
            let count = given.count;
            check_count(count, "bodies")?;
            let has_corners = !(given.mins.data.is_null() && given.maxs.data.is_null());
            let corners = || -> Result<_> {
                Ok([Column::new(given.mins, count, "mins")?, Column::new(given.maxs, count, "maxs")?])
            };
            let bases = match (given.bodies.data.is_null(), given.prototype.is_null()) {
                (_, true) => Column::optional_sized(given.bodies, count, "bodies")?,
                (true, false) => Some(Column::repeating(given.prototype, count)?),
                _ => return Err(misfit("there are both bodies and a prototype, but a body can start from only one")),
            };
            Ok(Self {
                count,
                bases,
                positions: Column::optional(given.positions, count, "positions")?,
                velocities: Column::optional(given.velocities, count, "velocities")?,
                rotations: Column::optional(given.rotations, count, "rotations")?,
                angular_velocities: Column::optional(given.angular_velocities, count, "angular_velocities")?,
                radii: Column::optional(given.radii, count, "radii")?,
                corners: has_corners.then(corners).transpose()?,
            })
        }
    }

    /// Columns that describe whole bodies.
    pub unsafe fn of_bodies(bodies: *const swgf_bodies) -> Result<Self> {
        let columns = unsafe { Self::read(bodies) }?;
        if columns.count > 0 && !columns.has_base() && columns.corners.is_none() {
            columns.positions.ok_or_else(|| Failure::null("each of bodies, prototype, mins and positions"))?;
            columns.radii.ok_or_else(|| Failure::null("each of bodies, prototype and radii"))?;
        }
        Ok(columns)
    }

    /// Columns that only move bodies.
    pub unsafe fn of_moves(bodies: *const swgf_bodies) -> Result<Self> {
        let columns = unsafe { Self::read(bodies) }?;
        if columns.has_base() || columns.radii.is_some() {
            return Err(misfit("a move cannot change a shape, so it takes no bodies, prototype or radii"));
        } else if columns.count > 0 && !columns.has_poses() && columns.velocities.is_none() && columns.corners.is_none()
        {
            return Err(Failure::null("each column of the moves"));
        }
        Ok(columns)
    }

    #[inline(always)]
    fn has_base(&self) -> bool {
        self.bases.is_some()
    }

    #[inline(always)]
    fn turns(&self) -> bool {
        self.rotations.is_some() || self.angular_velocities.is_some()
    }

    #[inline(always)]
    pub fn has_corners(&self) -> bool {
        self.corners.is_some()
    }

    #[inline(always)]
    pub fn has_poses(&self) -> bool {
        self.positions.is_some() || self.turns()
    }

    /// The corners, if that is all there is.
    pub fn bare_boxes(&self) -> Option<[Column<swgf_vec3>; 2]> {
        self.corners
            .filter(|_| !self.has_base() && !self.has_poses() && self.velocities.is_none() && self.radii.is_none())
    }

    /// The positions and radii, if that is all there is but for velocities.
    pub fn bare_spheres(&self) -> Option<(Column<swgf_vec3>, Column<Real>)> {
        self.positions.zip(self.radii).filter(|_| !self.has_base() && !self.turns() && self.corners.is_none())
    }

    /// Writes the body of a row.
    #[inline(always)]
    pub fn write(&self, at: usize, place: &mut Collider) -> Result {
        let radius = self.radii.map(|radii| radii.get(at));
        match (&self.bases, radius) {
            (Some(bases), _) => {
                let mut body = bases.get_sized(at)?;
                if radius.is_some() && !matches!(body.shape, SWG_SHAPE_SPHERE | SWG_SHAPE_CAPSULE | SWG_SHAPE_CYLINDER)
                {
                    return Err(misfit("there are radii, but its shape has none"));
                }
                body.radius = radius.unwrap_or(body.radius);
                // SAFETY: the caller vouched for its geometry when these columns were read.
                unsafe { body.write_to(place) }?;
            }
            (None, Some(radius)) => *place = Collider::Rigid(RigidBody::sphere([0.0; 3], radius)),
            (None, None) => *place = Collider::default(),
        }
        self.place(at, place)
    }

    /// Replaces the fields that say where the body is and how it moves.
    #[inline(always)]
    fn place(&self, at: usize, collider: &mut Collider) -> Result {
        match collider {
            Collider::Rigid(body) if !self.has_corners() => self.move_body(at, body),
            Collider::Plain(plain) if !self.has_poses() => *plain = self.moved_box(at, *plain),
            other => return Err(self.misfit_of(other)),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn move_body(&self, at: usize, body: &mut RigidBody<Real>) {
        self.positions.inspect(|column| body.set_position(column.get(at)));
        self.velocities.inspect(|column| body.set_velocity(column.get(at)));
        self.rotations.inspect(|column| body.set_rotation(column.get(at)));
        self.angular_velocities.inspect(|column| body.set_angular_velocity(column.get(at)));
    }

    #[inline(always)]
    pub fn moved_box(&self, at: usize, plain: PlainBox) -> PlainBox {
        let aabb = self.corners.map_or(plain.aabb, |[mins, maxs]| Aabb::new(mins.get(at), maxs.get(at)));
        PlainBox { aabb, velocity: self.velocities.map_or(plain.velocity, |column| column.get(at).into()), ..plain }
    }

    /// Why a body of this kind cannot take these columns.
    #[cold]
    pub fn misfit_of(&self, body: &Collider) -> Failure {
        misfit(match body {
            Collider::Rigid(_) => "there are mins and maxs, but it is no plain box",
            Collider::Plain(_) => "it is a plain box, which takes no positions, rotations or angular_velocities",
        })
    }
}
