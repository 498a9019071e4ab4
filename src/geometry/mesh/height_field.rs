//! Height fields.

use super::surface::{Heights, Surface};
use super::triangle_mesh::check_len;
use crate::error::{Fault, Result};
use crate::geometry::scalar::{Scalar, narrow3};
use alloc::sync::Arc;
use core::marker::PhantomData;
use nalgebra::Point3;

/// A terrain of heights along y over a regular grid, for [`RigidBody::height_field`](crate::RigidBody::height_field).
/// It behaves as the [`TriangleMesh`](crate::TriangleMesh) of its triangles, in a third of the memory. Clones
/// and bodies share its data.
///
/// Each cell is cut from its corner of high x and low z to the opposite one. The cell in row `r` and column
/// `c` has the triangles `2 (r (columns - 1) + c)`, at its low corner, and the next.
///
/// ```
/// use sweptgrid::{HeightField, Ray, RigidBody};
///
/// let field = HeightField::new(&[0.0, 0.0, 2.0, 0.0, 0.0, 2.0], 3, [4.0, 4.0])?;
/// let hit = Ray::new([5.0, 9.0, 1.0], [0.0, -1.0, 0.0]).hit(&RigidBody::height_field([0.0; 3], &field)).unwrap();
/// assert_eq!((hit.point.y, hit.triangle()), (0.5, Some(2)));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct HeightField<T: Scalar> {
    pub(crate) surface: Arc<Surface>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> HeightField<T> {
    /// `heights` is row after row, each of `columns` samples. The one in row `r` and column `c` is at
    /// `x = c * spacing[0]` and `z = r * spacing[1]` in the frame of the body.
    ///
    /// # Errors
    /// If there are under two rows or columns, the last row is short, a spacing isn't positive, or a
    /// coordinate isn't finite or is out of range. A bad height names the first triangle that has it.
    pub fn new(heights: &[T], columns: usize, spacing: [T; 2]) -> Result<Self> {
        let (len, spacing) = (heights.len(), spacing.map(T::widen));
        let check_grid = || {
            Fault::unless(columns >= 2, "the number of columns", columns as f64, "at least 2")?;
            let is_whole = len.is_multiple_of(columns) && len / columns >= 2;
            Fault::unless(is_whole, "the number of heights", len as f64, "that of two or more whole rows")?;
            spacing.into_iter().zip([columns, len / columns]).try_for_each(|(spacing, samples)| {
                Fault::unless_positive("the spacing", spacing)?;
                let side = spacing * (samples - 1) as f64;
                Fault::unless(side <= T::RANGE.widen(), "the side of the field", side, T::IN_RANGE)
            })
        };
        check_grid().map_err(Fault::argument)?;
        check_len(2 * (columns - 1) * (len / columns - 1))?;
        for (at, height) in heights.iter().enumerate() {
            Fault::unless(height.abs() <= T::RANGE, "a height", height.widen(), T::IN_RANGE).map_err(|fault| {
                let (row, column) = (at / columns, at % columns);
                let cell = row.saturating_sub(1) * (columns - 1) + column.saturating_sub(1);
                fault.in_face(2 * cell + usize::from(row > 0 && column > 0))
            })?;
        }
        let heights =
            Heights { heights: heights.iter().map(|y| y.widen()).collect(), columns: columns as u32, spacing };
        Ok(Self { surface: Surface::of_heights(heights, T::ROUNDOFF).into(), scalar: PhantomData })
    }

    /// Two for each cell.
    pub fn triangle_count(&self) -> usize {
        self.surface.len()
    }

    /// The corners of the triangle with this index, in the frame of the body. They wind about +y.
    pub fn triangle(&self, index: usize) -> Option<[Point3<T>; 3]> {
        self.surface.triangle(index).map(|corners| corners.map(narrow3))
    }
}
