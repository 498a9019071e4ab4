//! What a visitor may return.

use core::ops::ControlFlow;

/// The return type of a visitor closure: `()` to see everything, or [`ControlFlow`] to stop early.
pub trait Flow: sealed::Sealed {}

impl Flow for () {}
impl Flow for ControlFlow<()> {}

pub(crate) mod sealed {
    use super::ControlFlow;

    pub trait Sealed {
        fn flow(self) -> ControlFlow<()>;
    }

    impl Sealed for () {
        #[inline(always)]
        fn flow(self) -> ControlFlow<()> {
            ControlFlow::Continue(())
        }
    }

    impl Sealed for ControlFlow<()> {
        #[inline(always)]
        fn flow(self) -> ControlFlow<()> {
            self
        }
    }
}
