//! The types, constants and calls that are the same for both scalars.

use super::memory::{Grows, grows};
use super::status::{Failure, Result, SWG_BUSY, guard, swg_status};
use std::ffi::c_void;
use std::ops::ControlFlow;
use sweptgrid::Tolerances;

/// C's `bool`, as a byte: whatever a careless caller leaves in it is still a value.
pub type Flag = u8;

/// Counts the releases that added to this interface. See `swg_version`.
pub const SWG_VERSION: u32 = 1;

/// In place of a triangle, a pair's id or an owner.
pub const SWG_NONE: u32 = 0xFFFF_FFFF;

/// Which shape a body has, and so which of its fields are read.
pub type swg_shape = u32;
/// A ball of `radius`.
pub const SWG_SHAPE_SPHERE: swg_shape = 0;
/// Everything behind the plane through `position` with the outward `normal`.
pub const SWG_SHAPE_HALF_SPACE: swg_shape = 1;
/// A box of `half_extents`.
pub const SWG_SHAPE_CUBOID: swg_shape = 2;
/// Everything within `radius` of the segment between the first two `points`.
pub const SWG_SHAPE_CAPSULE: swg_shape = 3;
/// A cylinder of `radius`, whose flat caps have their centres at the first two `points`.
pub const SWG_SHAPE_CYLINDER: swg_shape = 4;
/// A two-sided triangle of the three `points`.
pub const SWG_SHAPE_TRIANGLE: swg_shape = 5;
/// The hull, support function, mesh or height field in `geometry`, with its origin at `position`.
pub const SWG_SHAPE_GEOMETRY: swg_shape = 6;
/// A shape of your own, known only by the box in the world from `points[0]` to `points[1]`. It has a velocity, a
/// margin and a filter but no pose, and may be fixed or a sensor. Its events are those of the box: `conservative`.
pub const SWG_SHAPE_AABB: swg_shape = 7;

/// How a body responds to a collision.
pub type swg_body_kind = u32;
/// It moves, and is pushed.
pub const SWG_BODY_DYNAMIC: swg_body_kind = 0;
/// It moves, and nothing pushes it.
pub const SWG_BODY_KINEMATIC: swg_body_kind = 1;
/// It never moves. Two fixed bodies never pair.
pub const SWG_BODY_FIXED: swg_body_kind = 2;

/// What happens at an event.
pub type swg_event_kind = u32;
/// Two solid bodies touch.
pub const SWG_EVENT_IMPACT: swg_event_kind = 0;
/// A body enters a sensor.
pub const SWG_EVENT_ENTER: swg_event_kind = 1;
/// A body leaves a sensor.
pub const SWG_EVENT_LEAVE: swg_event_kind = 2;

/// Which pairs a broadphase has.
pub type swg_pairing = u32;
/// Exactly those of a swept grid.
pub const SWG_PAIRS_EXACT: swg_pairing = 0;
/// Those of fat boxes: a superset that changes seldom, and is faster where bodies move little.
pub const SWG_PAIRS_FAT_BOXES: swg_pairing = 1;
/// Those of the boxes as you give them, for an engine that fattens its own and sets one only when it is left.
pub const SWG_PAIRS_OWN_FAT_BOXES: swg_pairing = 2;

/// What a debug box outlines.
pub type swg_debug_kind = u32;
/// An occupied cell.
pub const SWG_DEBUG_CELL: swg_debug_kind = 0;
/// A node of a tree.
pub const SWG_DEBUG_NODE: swg_debug_kind = 1;
/// A body's fat box.
pub const SWG_DEBUG_FAT_BOX: swg_debug_kind = 2;

/// One value in each row of an array: a member of your own structs, or a plain array.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_column {
    /// The value in the first row. It needn't be aligned.
    pub data: *const c_void,
    /// The bytes from one row to the next, or 0 if the values are packed.
    pub stride: usize,
}

/// A column that the library writes to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_out_column {
    /// The value in the first row, or null if it isn't wanted.
    pub data: *mut c_void,
    /// The bytes from one row to the next, or 0 if the values are packed.
    pub stride: usize,
}

/// Two indices into the input.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_pair {
    /// The smaller, or that of the first grid.
    pub a: u32,
    /// The other.
    pub b: u32,
}

/// A pair of a broadphase.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_keyed_pair {
    /// The smaller key.
    pub a: u64,
    /// The larger.
    pub b: u64,
    /// A small number that names the pair for as long as it lasts, fit to index your own table of contacts. It isn't
    /// reused before the update after the one that ended it.
    pub id: u32,
    /// Zero.
    pub reserved: u32,
}

/// The slop and the tolerance of impacts. Both are lengths, and all zeros are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swg_tolerances {
    /// The impact of a pair that gets no deeper than this is dropped, so that the seams between tiles are silent.
    pub slop: f64,
    /// How far from touching a spinning pair may be at its event. 0 is 1e-4 of the smaller shape's size.
    pub tolerance: f64,
}

impl swg_tolerances {
    pub(crate) fn checked(self) -> Result<Tolerances> {
        let tolerances = Tolerances::new().with_slop(self.slop)?;
        Ok(if self.tolerance == 0.0 { tolerances } else { tolerances.with_tolerance(self.tolerance)? })
    }
}

/// The settings of a sweep. All zeros after the size are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swg_sweep_options {
    /// `sizeof(swg_sweep_options)`.
    pub size: u32,
    /// How many events one run may hold. 0 is 2^25.
    pub cap: usize,
    /// Of its events.
    pub tolerances: swg_tolerances,
}

grows!(swg_sweep_options, tolerances);

/// The settings of a broadphase. All zeros after the size are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swg_broad_phase_options {
    /// `sizeof(swg_broad_phase_options)`.
    pub size: u32,
    /// Events and queries don't depend on it.
    pub pairing: swg_pairing,
    /// Whether it takes only plain boxes, which it then sets several times as fast.
    pub only_boxes: Flag,
    /// How many pairs it may hold. 0 is 2^25, and the most is 2^30.
    pub cap: usize,
    /// Of its events and shape casts.
    pub tolerances: swg_tolerances,
}

grows!(swg_broad_phase_options, tolerances);

/// How a broadphase holds its bodies, and what its last update cost.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_broad_phase_stats {
    /// The bytes that the library filled.
    pub size: u32,
    /// Whether it puts all bodies that aren't fixed through a grid, as it does when many are new or move briskly.
    pub rebuilt: Flag,
    /// The bodies that are fixed and still.
    pub fixed_bodies: u64,
    /// Those that took part in the last update.
    pub awake_bodies: u64,
    /// Those that were new, or had left their fat box.
    pub escaped_bodies: u64,
    /// Those that are too fast for a fat box.
    pub fast_bodies: u64,
    /// How many pairs there are.
    pub pairs: u64,
    /// The heap memory of its structures and bodies.
    pub bytes: u64,
}

grows!(swg_broad_phase_stats, bytes);

/// A stepper's sums over a stretch of time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_report {
    /// The bytes that the library filled.
    pub size: u32,
    /// The time that passed.
    pub elapsed: f64,
    /// How many impacts there were.
    pub collisions: u64,
    /// How many times a sensor was entered or left.
    pub sensor_events: u64,
    /// The sum, over contacts between dynamic spheres, of impulse times centre distance.
    pub virial: f64,
    /// The energy that kinematic bodies gave, or took if it is negative.
    pub kinematic_work: f64,
    /// The energy that the guards added, or took from elastic contacts if it is negative.
    pub guard_energy: f64,
}

grows!(swg_report, guard_energy);

impl From<sweptgrid::Report> for swg_report {
    fn from(report: sweptgrid::Report) -> Self {
        let sweptgrid::Report { elapsed, collisions, sensor_events, virial, kinematic_work, guard_energy, .. } = report;
        Self { size: Self::SIZE, elapsed, collisions, sensor_events, virial, kinematic_work, guard_energy }
    }
}

/// Sums over a stepper's dynamic spheres.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swg_energy {
    /// The bytes that the library filled.
    pub size: u32,
    /// Of their motion, spin aside.
    pub kinetic: f64,
    /// Of their spins.
    pub rotational: f64,
    /// Their momentum.
    pub momentum: [f64; 3],
}

grows!(swg_energy, momentum);

/// Is shown a body's index or key, or a triangle's index. It returns false to stop.
pub type swg_visitor = Option<unsafe extern "C" fn(user: *mut c_void, id: u64) -> bool>;

/// Is shown two indices. It returns false to stop.
pub type swg_pair_visitor = Option<unsafe extern "C" fn(user: *mut c_void, a: u32, b: u32) -> bool>;

/// Says whether a body with this index or key counts.
pub type swg_predicate = Option<unsafe extern "C" fn(user: *mut c_void, id: u64) -> bool>;

/// Says whether the bodies with these keys may pair. The smaller is first.
pub type swg_pair_predicate = Option<unsafe extern "C" fn(user: *mut c_void, a: u64, b: u64) -> bool>;

/// What the caller wants handed to a callback that the library may call on any thread.
#[derive(Clone, Copy)]
pub(crate) struct SharedUser(*mut c_void);

// SAFETY: the header tells which callbacks must be safe to call from many threads.
unsafe impl Send for SharedUser {}
unsafe impl Sync for SharedUser {}

impl SharedUser {
    pub fn new(user: *mut c_void) -> Self {
        Self(user)
    }

    pub fn get(&self) -> *mut c_void {
        self.0
    }
}

#[inline(always)]
pub(crate) fn required<F>(callback: Option<F>, name: &str) -> Result<F> {
    callback.ok_or_else(|| Failure::null(name))
}

#[inline(always)]
pub(crate) fn flow(go_on: bool) -> ControlFlow<()> {
    if go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

pub(crate) fn index_or_none(index: Option<usize>) -> u32 {
    index.map_or(SWG_NONE, |index| index as u32)
}

/// The `SWG_VERSION` of the library. A program needs one that is no lower than that of its header.
#[unsafe(no_mangle)]
pub extern "C" fn swg_version() -> u32 {
    SWG_VERSION
}

/// Sets how many threads share the work of a large call: 1 keeps it all on the caller's, and 0 is one for each core,
/// as without this call. It fails after the first such work, and when called again. No answer depends on it.
#[unsafe(no_mangle)]
pub extern "C" fn swg_set_thread_count(count: u32) -> swg_status {
    guard(|| {
        if count > 4096 {
            return Err(Failure::argument("the number of threads", count, "at most 4096"));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count as usize).build_global();
        pool.map_err(|error| Failure::new(SWG_BUSY, format_args!("cannot start the threads: {error}")))
    })
}
