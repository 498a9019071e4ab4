//! The objects that C owns, and the borrows of them.
//!
//! C can call back into an object from a callback, which Rust's borrows rule out. So a writer marks the object, and
//! a reader marks its own thread. Readers then share no written memory, and scale to any number of threads. What
//! goes unseen is a write that starts while another thread reads, which is the caller's data race.

use super::memory::Out;
use super::status::{Failure, Result, SWG_BUSY, SWG_INTERNAL_ERROR};
use std::cell::{Cell, UnsafeCell};
use std::ptr;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};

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

impl Drop for Reader {
    #[inline(always)]
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
    }
}

fn is_being_read(object: *const ()) -> bool {
    // SAFETY: a reader takes itself off the list before its frame ends.
    let linked = |reader: *const Reader| unsafe { reader.as_ref() };
    std::iter::successors(linked(INNERMOST.get()), |reader| linked(reader.outer)).any(|reader| reader.object == object)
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
    out.set(Box::into_raw(Box::new(Handle { state: AtomicU8::new(IDLE), object: UnsafeCell::new(make()?) })).cast());
    Ok(())
}

#[inline(always)]
pub(crate) unsafe fn read<O: Object, R>(object: *const O, call: impl FnOnce(&O) -> Result<R>) -> Result<R> {
    let handle = unsafe { handle(object) }?;
    let state = handle.state.load(Acquire);
    if state != IDLE {
        return Err(refusal(O::NAME, state));
    }
    let reader = Reader { object: object.cast(), outer: INNERMOST.get() };
    INNERMOST.set(&reader);
    // SAFETY: there is no writer, and none can start on this thread while `reader` is listed.
    call(unsafe { &*handle.object.get() })
}

#[inline(always)]
pub(crate) unsafe fn write<O: Object, R>(object: *mut O, call: impl FnOnce(&mut O) -> Result<R>) -> Result<R> {
    let handle = unsafe { handle(object) }?;
    if is_being_read(object.cast()) {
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
    } else if unsafe { handle(object) }?.state.load(Acquire) == WRITING || is_being_read(object.cast()) {
        return Err(refusal(O::NAME, WRITING));
    }
    drop(unsafe { Box::from_raw(object.cast::<Handle<O>>()) });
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
