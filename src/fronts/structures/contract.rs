//! What every structure does.

use crate::error::{Result, check_count};
use crate::geometry::{Aabb, Scalar};
use crate::support::flow::Flow;
#[cfg(feature = "internals")]
use crate::support::trace;
use core::fmt::Debug;
use core::ops::ControlFlow;

pub trait Sealed {}

/// A way to find overlapping boxes. The trait is sealed.
pub trait Structure<T: Scalar>: Clone + Debug + Default + Send + Sync + Sealed {
    /// A short name, for tables.
    fn name(&self) -> &'static str;

    /// Replaces the boxes. Some structures are faster if each is near where it was, and the order
    /// of their results then depends on earlier updates.
    ///
    /// # Errors
    /// Names the first bad box, and leaves the structure as it was.
    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()>;

    /// Visits each `i < j` whose closed boxes overlap, once and on the calling thread. Gives the
    /// number of times that one box was tested against another, nodes aside.
    fn find_pairs<R: Flow>(&self, visit: impl FnMut(usize, usize) -> R) -> u64;

    /// Visits each box that overlaps `aabb`, once. Gives the number of boxes tested. An inverted
    /// box or a NaN matches nothing.
    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) -> u64;

    /// The heap memory that it holds, spare room included.
    fn bytes(&self) -> usize;
}

pub(super) fn check<T: Scalar>(boxes: &[Aabb<T>]) -> Result<()> {
    check_count(boxes.len())?;
    match boxes.iter().position(|aabb| !aabb.is_valid()) {
        Some(at) => boxes[at].check().map_err(|fault| fault.at(at)),
        None => Ok(()),
    }
}

/// Runs a search that counts its tests, and gives the count.
pub(super) fn counting(search: impl FnOnce(&mut u64) -> ControlFlow<()>) -> u64 {
    let mut tested = 0;
    let _ = search(&mut tested);
    tested
}

/// A box and its index.
pub(super) type Entry<T> = (Aabb<T>, u32);

/// Visits the indices of the entries that overlap `aabb`.
#[inline]
pub(super) fn test_each<T: Scalar, R: Flow>(
    aabb: &Aabb<T>,
    entries: &[Entry<T>],
    tested: &mut u64,
    mut visit: impl FnMut(usize) -> R,
) -> ControlFlow<()> {
    *tested += entries.len() as u64;
    #[cfg(feature = "internals")]
    trace::tests(entries.iter().map(|&(_, index)| index));
    entries.iter().filter(|(other, _)| aabb.overlaps(other)).try_for_each(|&(_, index)| visit(index as usize).flow())
}

/// The visitor for the turn of box `own` in a search for pairs.
#[inline]
pub(super) fn in_order<R>(own: u32, visit: &mut impl FnMut(usize, usize) -> R) -> impl FnMut(usize) -> R {
    #[cfg(feature = "internals")]
    trace::seeker(own);
    move |other| visit(other.min(own as usize), other.max(own as usize))
}
