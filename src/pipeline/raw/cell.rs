//! A value whose borrows the plan keeps apart, in place of a lock.

use crate::sync::stealing::UnsafeCell;

#[expect(missing_debug_implementations, reason = "it is not exported, and only its user may look inside")]
pub struct Guarded<T>(UnsafeCell<T>);

// SAFETY: as for a lock. `write` hands the value to another thread, and `read` asks for `Sync`.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    pub(super) fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// Each `write` borrow must end before this call, or begin after the reference's last use.
    #[inline]
    pub(super) unsafe fn read(&self) -> &T
    where
        T: Sync,
    {
        // SAFETY: the caller's promise.
        self.0.with(|value| unsafe { &*value })
    }

    /// # Safety
    ///
    /// Each other borrow must end before this call, or begin after the reference's last use.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "the caller promises to be alone")]
    pub(super) unsafe fn write(&self) -> &mut T {
        // SAFETY: the caller's promise.
        self.0.with_mut(|value| unsafe { &mut *value })
    }
}
