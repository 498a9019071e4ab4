//! The objects that C owns, and the borrows of them.
//!
//! C can call back into an object from a callback, which Rust's borrows rule out. So a writer marks the object, and
//! a reader marks its own thread. Readers then share no written memory, and scale to any number of threads. What
//! goes unseen is a write that starts while another thread reads, which is the caller's data race.

use super::memory::Out;
use super::status::{Failure, Result, SWG_BUSY, SWG_INTERNAL_ERROR};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

/// A type that is opaque to C. A pointer to one really points to its `Handle`.
pub(crate) trait Object: Send + Sync {
    const NAME: &str;
}

const IDLE: u8 = 0;
const WRITING: u8 = 1;
/// A panic left it half changed.
const BROKEN: u8 = 2;

struct Handle<O> {
    state: AtomicU8,
    /// How many reads are running callbacks on the pool's threads, which the readers didn't mark.
    pins: AtomicU32,
    object: UnsafeCell<O>,
}

/// A link in the list of what this thread is reading. It lives on the reader's stack.
struct Reader {
    object: *const (),
    outer: *const Reader,
}

thread_local! {
    static INNERMOST: Cell<*const Reader> = const { Cell::new(ptr::null()) };
}

/// Puts the list back as it was.
struct Listed<'a>(&'a Cell<*const Reader>, *const Reader);

impl Drop for Listed<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

impl<O> Handle<O> {
    fn is_being_read(&self) -> bool {
        // SAFETY: a reader is taken off the list before its frame ends.
        let linked = |reader: *const Reader| unsafe { reader.as_ref() };
        let mut readers = std::iter::successors(linked(INNERMOST.get()), |reader| linked(reader.outer));
        self.pins.load(Acquire) > 0 || readers.any(|reader| ptr::addr_eq(reader.object, self))
    }
}

/// Keeps writers out on every thread, for as long as it lasts.
pub(crate) struct Pin<'a>(&'a AtomicU32);

impl Drop for Pin<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Release);
    }
}

/// `None` for null.
pub(crate) unsafe fn pin<'a, O: Object + 'a>(object: *const O) -> Option<Pin<'a>> {
    let pins = &unsafe { object.cast::<Handle<O>>().as_ref() }?.pins;
    pins.fetch_add(1, Acquire);
    Some(Pin(pins))
}

struct Writer<'a>(&'a AtomicU8, u8);

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.0.store(self.1, Release);
    }
}

#[cold]
fn refusal(name: &str, state: u8) -> Failure {
    match state {
        BROKEN => Failure::new(SWG_INTERNAL_ERROR, format_args!("{name} was broken by an earlier internal error")),
        _ => Failure::new(SWG_BUSY, format_args!("{name} is in use by a call that hasn't returned")),
    }
}

#[inline(always)]
unsafe fn handle<'a, O: Object>(object: *const O) -> Result<&'a Handle<O>> {
    unsafe { object.cast::<Handle<O>>().as_ref() }.ok_or_else(|| Failure::null(O::NAME))
}

/// Hands a new object to C, or null if it can't be made.
pub(crate) unsafe fn create<O: Object>(out: *mut *mut O, make: impl FnOnce() -> Result<O>) -> Result {
    let out = unsafe { Out::new(out, "the place for the new object") }?;
    out.set(ptr::null_mut());
    let handle = Handle { state: AtomicU8::new(IDLE), pins: AtomicU32::new(0), object: UnsafeCell::new(make()?) };
    out.set(Box::into_raw(Box::new(handle)).cast());
    Ok(())
}

#[inline(always)]
pub(crate) unsafe fn read<O: Object, R>(object: *const O, call: impl FnOnce(&O) -> Result<R>) -> Result<R> {
    let handle = unsafe { handle(object) }?;
    let state = handle.state.load(Acquire);
    if state != IDLE {
        return Err(refusal(O::NAME, state));
    }
    // In a shared library each use of a thread-local is a call, so its address is taken once.
    let list = INNERMOST.with(ptr::from_ref);
    // SAFETY: it has no destructor, and so lasts as long as the thread.
    let list = unsafe { &*list };
    let reader = Reader { object: object.cast(), outer: list.get() };
    let _listed = Listed(list, reader.outer);
    list.set(&reader);
    // SAFETY: there is no writer, and none can start on this thread while `reader` is listed.
    call(unsafe { &*handle.object.get() })
}

#[inline(always)]
pub(crate) unsafe fn write<O: Object, R>(object: *mut O, call: impl FnOnce(&mut O) -> Result<R>) -> Result<R> {
    let handle = unsafe { handle(object) }?;
    if handle.is_being_read() {
        return Err(refusal(O::NAME, WRITING));
    }
    handle.state.compare_exchange(IDLE, WRITING, Acquire, Acquire).map_err(|state| refusal(O::NAME, state))?;
    let mut writer = Writer(&handle.state, BROKEN);
    // SAFETY: this thread has no reader, and the state keeps out any later borrow.
    let result = call(unsafe { &mut *handle.object.get() });
    writer.1 = IDLE;
    drop(writer);
    result
}

/// Null is no error, as for C's `free`.
pub(crate) unsafe fn free<O: Object>(object: *mut O) -> Result {
    if object.is_null() {
        return Ok(());
    }
    let handle = unsafe { handle(object) }?;
    if handle.is_being_read() || handle.state.swap(WRITING, Acquire) == WRITING {
        return Err(refusal(O::NAME, WRITING));
    }
    // SAFETY: there is no borrow. Dropping may run a `release` callback, which finds the handle there and busy.
    unsafe {
        handle.object.get().drop_in_place();
        drop(Box::from_raw(object.cast::<MaybeUninit<Handle<O>>>()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::boundary::status::{SWG_OK, guard, swg_error_message};
    use std::ffi::CStr;

    impl Object for u32 {
        const NAME: &str = "the number";
    }

    #[test]
    fn a_panic_becomes_a_status_and_retires_only_what_was_being_changed() {
        let mut number = ptr::null_mut::<u32>();
        unsafe {
            assert_eq!(guard(|| create(&mut number, || Ok(7))), SWG_OK);
            assert_eq!(guard(|| read(number, |number| panic!("read {number}"))), SWG_INTERNAL_ERROR);
            assert_eq!(CStr::from_ptr(swg_error_message()), c"a bug in sweptgrid: read 7");
            assert_eq!(guard(|| write(number, |_| Ok(()))), SWG_OK);

            assert_eq!(guard(|| write(number, |_| panic!("half\0way"))), SWG_INTERNAL_ERROR);
            assert_eq!(CStr::from_ptr(swg_error_message()), c"a bug in sweptgrid: half way");
            assert_eq!(guard(|| read(number, |_| Ok(()))), SWG_INTERNAL_ERROR);
            assert_eq!(guard(|| write(number, |_| Ok(()))), SWG_INTERNAL_ERROR);
            assert_eq!(guard(|| free(number)), SWG_OK);
        }
    }
}
