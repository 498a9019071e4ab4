//! The caller's memory: values, structs that grow, columns and buffers.
//!
//! Each constructor is `unsafe`, as it takes the caller's word for a pointer until the call ends. Nothing here needs
//! alignment, so packed structs do.

use super::status::{Failure, Result, SWG_BUFFER_TOO_SMALL, SWG_UNSUPPORTED};
use super::types::{swg_column, swg_out_column};
use std::marker::PhantomData;

/// A struct that starts with its size as a `u32`, and in which any bits are a value.
///
/// None has grown yet. When one does, `check_size` accepts its earlier sizes too, `read_sized` lays so many bytes
/// over its defaults, and `Out` and `Buffer` write only so many.
pub(crate) trait Grows: Copy {
    const NAME: &str;
    const SIZE: u32 = size_of::<Self>() as u32;
}

/// Implements `Grows`, given the struct's last field. A new field must change the size, so no padding may follow that.
macro_rules! grows {
    ($name:ident, $last:ident) => {
        impl $crate::boundary::memory::Grows for $name {
            const NAME: &str = stringify!($name);
        }
        #[cfg(target_pointer_width = "64")]
        const _: () = {
            const fn size_of_field<F>(_: fn(&$name) -> &F) -> usize {
                size_of::<F>()
            }
            assert!(std::mem::offset_of!($name, $last) + size_of_field(|it| &it.$last) == size_of::<$name>());
        };
    };
}
pub(crate) use grows;

#[inline(always)]
fn check_size<S: Grows>(size: usize) -> Result {
    if size == size_of::<S>() { Ok(()) } else { Err(wrong_size(S::NAME, size, size_of::<S>())) }
}

#[cold]
fn wrong_size(name: &str, size: usize, known: usize) -> Failure {
    if size < known {
        return Failure::argument(&format!("the size of {name}"), size, format_args!("its sizeof, {known}"));
    }
    let cause = "it wasn't set, or the program was built with a later header";
    Failure::new(SWG_UNSUPPORTED, format_args!("the size of {name} is {size}, but this library knows {known}: {cause}"))
}

#[inline(always)]
pub(crate) unsafe fn read_optional<V: Copy>(value: *const V) -> Option<V> {
    (!value.is_null()).then(|| unsafe { value.read_unaligned() })
}

#[inline(always)]
pub(crate) unsafe fn read_sized<S: Grows>(value: *const S, name: &str) -> Result<S> {
    let size = unsafe { read_optional(value.cast::<u32>()) }.ok_or_else(|| Failure::null(name))?;
    check_size::<S>(size as usize)?;
    Ok(unsafe { value.read_unaligned() })
}

/// `None` for null.
#[inline(always)]
pub(crate) unsafe fn read_options<S: Grows>(options: *const S) -> Result<Option<S>> {
    (!options.is_null()).then(|| unsafe { read_sized(options, S::NAME) }).transpose()
}

/// A place for one result. It is checked before the work, so that a refused call has changed nothing.
pub(crate) struct Out<V>(*mut V);

impl<V> Out<V> {
    #[inline(always)]
    pub unsafe fn new(place: *mut V, name: &str) -> Result<Self> {
        if place.is_null() { Err(Failure::null(name)) } else { Ok(Self(place)) }
    }

    #[inline(always)]
    pub unsafe fn sized(place: *mut V, size: usize, name: &str) -> Result<Self>
    where
        V: Grows,
    {
        let out = unsafe { Self::new(place, name) }?;
        check_size::<V>(size).map(|()| out)
    }

    #[inline(always)]
    pub fn set(&self, value: V) {
        unsafe { self.0.write_unaligned(value) }
    }

    /// Ends a call with its result.
    #[inline(always)]
    pub fn give(self, value: V) -> Result {
        self.set(value);
        Ok(())
    }
}

/// Room for a list of results, and a place for how many there are.
pub(crate) struct Buffer<V> {
    items: *mut V,
    capacity: usize,
    len: usize,
    count: Out<usize>,
}

impl<V> Buffer<V> {
    /// With no capacity, `items` may be null.
    #[inline(always)]
    pub unsafe fn new(items: *mut V, capacity: usize, count: *mut usize) -> Result<Self> {
        let count = unsafe { Out::new(count, "count") }?;
        count.set(0);
        if items.is_null() && capacity > 0 {
            return Err(Failure::null("the buffer"));
        }
        Ok(Self { items, capacity, len: 0, count })
    }

    pub unsafe fn sized(items: *mut V, size: usize, capacity: usize, count: *mut usize) -> Result<Self>
    where
        V: Grows,
    {
        let buffer = unsafe { Self::new(items, capacity, count) }?;
        check_size::<V>(size).map(|()| buffer)
    }

    /// Past the end it only counts.
    #[inline(always)]
    pub fn push(&mut self, item: V) {
        if self.len < self.capacity {
            unsafe { self.items.add(self.len).write_unaligned(item) };
        }
        self.len += 1;
    }

    #[inline(always)]
    pub fn finish(self) -> Result {
        self.count.set(self.len);
        check_room(self.len, self.capacity)
    }

    pub fn fill(mut self, items: impl IntoIterator<Item = V>) -> Result {
        items.into_iter().for_each(|item| self.push(item));
        self.finish()
    }
}

#[inline(always)]
pub(crate) fn check_room(needed: usize, capacity: usize) -> Result {
    #[cold]
    fn too_small(needed: usize, capacity: usize) -> Failure {
        Failure::new(
            SWG_BUFFER_TOO_SMALL,
            format_args!("the buffer has room for {capacity}, but needs it for {needed}"),
        )
    }
    if needed <= capacity { Ok(()) } else { Err(too_small(needed, capacity)) }
}

/// Refuses a count such as -1 before any memory is read or set aside for it.
pub(crate) fn check_count(count: usize, name: &str) -> Result {
    if count <= 1 << 30 {
        return Ok(());
    }
    Err(Failure::argument(&format!("the number of {name}"), count, "within the limit of 2^30"))
}

/// The bytes from one row to the next.
pub(crate) fn checked_stride(stride: usize, item: usize, count: usize, name: &str) -> Result<usize> {
    check_count(count, name)?;
    let stride = if stride == 0 { item } else { stride };
    if stride >= item && stride.checked_mul(count).is_some_and(|bytes| isize::try_from(bytes).is_ok()) {
        return Ok(stride);
    }
    let expected = format_args!("0, or at least the {item} bytes of one and small enough for all to fit in memory");
    Err(Failure::argument(&format!("the stride of {name}"), stride, expected))
}

/// A checked column. Any bits must be a `V`.
#[derive(Clone, Copy)]
pub(crate) struct Column<V> {
    data: *const u8,
    stride: usize,
    len: usize,
    item: PhantomData<V>,
}

// SAFETY: it only reads, and the caller doesn't write there during the call.
unsafe impl<V> Sync for Column<V> {}

impl<V: Copy> Column<V> {
    /// With no rows it may be null.
    pub unsafe fn new(column: swg_column, len: usize, name: &str) -> Result<Self> {
        if column.data.is_null() && len > 0 {
            return Err(Failure::null(name));
        }
        let stride = checked_stride(column.stride, size_of::<V>(), len, name)?;
        Ok(Self { data: column.data.cast(), stride, len, item: PhantomData })
    }

    pub unsafe fn optional(column: swg_column, len: usize, name: &str) -> Result<Option<Self>> {
        (!column.data.is_null()).then(|| unsafe { Self::new(column, len, name) }).transpose()
    }

    /// A column of structs that grow, whose first row says how large they are.
    pub unsafe fn optional_sized(column: swg_column, len: usize, name: &str) -> Result<Option<Self>>
    where
        V: Grows,
    {
        if len > 0 && !column.data.is_null() {
            unsafe { read_sized(column.data.cast::<V>(), name) }.map_err(|failure| failure.of_body(0))?;
        }
        unsafe { Self::optional(column, len, name) }
    }

    /// The same struct in every row.
    pub unsafe fn repeating(value: *const V, len: usize) -> Result<Self>
    where
        V: Grows,
    {
        unsafe { read_sized(value, V::NAME) }?;
        Ok(Self { data: value.cast(), stride: 0, len, item: PhantomData })
    }

    #[inline(always)]
    fn row(&self, at: usize) -> *const V {
        assert!(at < self.len);
        self.data.wrapping_add(at * self.stride).cast()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> V {
        unsafe { self.row(at).read_unaligned() }
    }

    #[inline(always)]
    pub fn get_sized(&self, at: usize) -> Result<V>
    where
        V: Grows,
    {
        unsafe { read_sized(self.row(at), V::NAME) }
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = V> {
        (0..self.len).map(move |at| self.get(at))
    }
}

/// A checked column to write to, or none.
pub(crate) struct OutColumn<V> {
    data: *mut u8,
    stride: usize,
    len: usize,
    item: PhantomData<V>,
}

impl<V> OutColumn<V> {
    pub unsafe fn new(column: swg_out_column, len: usize, name: &str) -> Result<Self> {
        let stride = checked_stride(column.stride, size_of::<V>(), len, name)?;
        Ok(Self { data: column.data.cast(), stride, len, item: PhantomData })
    }

    #[inline(always)]
    pub fn set(&self, at: usize, value: impl FnOnce() -> V) {
        assert!(at < self.len);
        if !self.data.is_null() {
            unsafe { self.data.add(at * self.stride).cast::<V>().write_unaligned(value()) }
        }
    }
}
