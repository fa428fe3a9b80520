//! Acts that spread a change over a span of time.

pub mod ease;
mod lerp;

use std::fmt;
use std::time::Duration;

pub use lerp::Lerp;

use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::time::nanos;

/// A span of time on an act's clock, which begins when the act is first called.
#[derive(Clone, Copy, Debug)]
struct Span {
    length: u64,
    /// Zero until it has begun.
    end: u64,
}

impl Span {
    #[inline]
    fn new(duration: Duration) -> Self {
        Self { length: nanos(duration), end: 0 }
    }

    /// How much of the span is left at the end of this tick, if it has begun and any is.
    #[inline(always)]
    fn left_after<W>(&self, cx: &Cx<'_, W>) -> Option<u64> {
        let tick_end = cx.span().end;
        (tick_end < self.end).then(|| self.end - tick_end)
    }

    /// Begins the span if it has not begun, and gives the step to return. The act ends on an alarm,
    /// so that what follows it starts at that instant.
    #[inline(always)]
    fn step<W>(&mut self, cx: &mut Cx<'_, W>) -> Step {
        let (now, is_first) = (cx.span().start, self.end == 0);
        if is_first {
            self.end = now.saturating_add(self.length);
        }
        match is_first {
            _ if now >= self.end => Step::Done,
            true => cx.continue_for(Duration::from_nanos(self.length)),
            false => Step::Continue,
        }
    }

    fn progress<W>(&self, walk: &Walk<'_, W>) -> Progress {
        let left = if self.end == 0 { self.length } else { self.end.saturating_sub(nanos(walk.now())) };
        Progress::of(self.length.saturating_sub(left) as f64, self.length as f64)
    }
}

/// Calls `each` once a tick for `duration`, with the part of the tick that falls within it. The
/// parts add up to exactly `duration` at any frame rate, and none is zero.
///
/// ```
/// use cuetree::prelude::*;
///
/// let leg = during(Duration::from_millis(110), |x: &mut u128, dt| *x += 600 * dt.as_nanos());
/// let (mut scheduler, mut x) = (Scheduler::new(), 0);
/// scheduler.spawn(repeat(10, leg));
/// while !scheduler.is_empty() {
///     scheduler.tick(&mut x, Duration::from_secs(1) / 30)?;
/// }
/// assert_eq!(x, 660 * 1_000_000_000);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn during<W>(duration: Duration, each: impl FnMut(&mut W, Duration) + Clone + 'static) -> impl Act<W> {
    During { span: Span::new(duration), handed_out: 0, each }
}

#[derive(Clone)]
struct During<F> {
    span: Span,
    handed_out: u64,
    each: F,
}

impl<W, F: FnMut(&mut W, Duration) + Clone + 'static> Act<W> for During<F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.span.step(cx);
        let passed = self.span.length.saturating_sub(self.span.left_after(cx).unwrap_or(0));
        if passed > self.handed_out {
            (self.each)(world, Duration::from_nanos(passed - std::mem::replace(&mut self.handed_out, passed)));
        }
        step
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.span.progress(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("during")?;
        place.closure::<F>("`save::during`")?;
        place.span(self.span.length, &mut self.span.end)?;
        place.number(&mut self.handed_out)
    }
}

/// Moves the value that `target` picks from wherever it stands to `to`, in `duration`.
///
/// After each tick the value is where it should be at that tick's end. The tween lands exactly on
/// `to`, at its own instant, so what follows gets the rest of the tick. Cancelling it leaves the
/// value where it is.
///
/// ```
/// use cuetree::prelude::*;
///
/// struct Camera { position: [f32; 2] }
///
/// let pan = tween(|camera: &mut Camera| &mut camera.position, [100.0, 40.0], Duration::from_secs(2));
/// let (mut scheduler, mut camera) = (Scheduler::new(), Camera { position: [0.0, 0.0] });
/// scheduler.spawn(pan.ease(ease::in_quad));
/// scheduler.tick(&mut camera, Duration::from_secs(1))?;
/// assert_eq!(camera.position, [25.0, 10.0]);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn tween<W, T: Lerp, F>(target: F, to: T, duration: Duration) -> Tween<T, F>
where
    F: Fn(&mut W) -> &mut T + Clone + 'static,
{
    let span = Span::new(duration.min(Duration::from_nanos(i64::MAX as u64)));
    Tween { target, from: to.clone(), to, reads_from: true, span, length: span.length as f64, curve: Linear }
}

/// The act that [`tween`] gives.
#[derive(Clone)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Tween<T, F, C = Linear> {
    target: F,
    from: T,
    to: T,
    /// `from` is still to be read from the world.
    reads_from: bool,
    span: Span,
    /// The span's, converted once.
    length: f64,
    curve: C,
}

/// The curve of a [`Tween`] that has been given none.
#[derive(Clone, Copy, Debug)]
pub struct Linear;

pub trait Curve: Clone + 'static {
    fn at(&self, time: f64) -> f64;
}

impl Curve for Linear {
    #[inline]
    fn at(&self, time: f64) -> f64 {
        time
    }
}

impl<C: Fn(f64) -> f64 + Clone + 'static> Curve for C {
    #[inline]
    fn at(&self, time: f64) -> f64 {
        self(time)
    }
}

impl<T, F, C> Tween<T, F, C> {
    /// Starts from `value`, not from wherever the target stands.
    #[inline]
    pub fn from(self, value: T) -> Self {
        Self { from: value, reads_from: false, ..self }
    }

    /// Follows one of the curves in [`ease`], or any other function from time to distance, both 0 to 1.
    #[inline]
    pub fn ease<E: Fn(f64) -> f64 + Clone + 'static>(self, curve: E) -> Tween<T, F, E> {
        let Self { target, from, to, reads_from, span, length, .. } = self;
        Tween { target, from, to, reads_from, span, length, curve }
    }
}

impl<T: fmt::Debug, F, C> fmt::Debug for Tween<T, F, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tween").field("to", &self.to).field("span", &self.span).finish_non_exhaustive()
    }
}

impl<T: Lerp, F, C: Curve> Tween<T, F, C> {
    #[inline(always)]
    fn value_with(&self, left: u64) -> T {
        // Through `i64`, the conversion is one instruction. `tween` keeps the length within that.
        let passed = self.span.length.wrapping_sub(left) as i64;
        self.from.lerp(&self.to, self.curve.at(passed as f64 / self.length))
    }
}

impl<W, T: Lerp, F: Fn(&mut W) -> &mut T + Clone + 'static, C: Curve> Act<W> for Tween<T, F, C> {
    #[inline(always)]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let value = (self.target)(world);
        if let Some(left) = self.span.left_after(cx) {
            *value = self.value_with(left);
            return Step::Continue;
        }
        // It starts or ends in this tick.
        std::hint::cold_path();
        if std::mem::take(&mut self.reads_from) {
            self.from = value.clone();
        }
        let step = self.span.step(cx);
        *value = self.span.left_after(cx).map_or_else(|| self.to.clone(), |left| self.value_with(left));
        step
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.span.progress(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("tween")?;
        place.span(self.span.length, &mut self.span.end)?;
        if let Some(from) = place.registered(Some(&self.from))?
            && std::mem::take(&mut self.reads_from)
        {
            self.from = from;
        }
        Ok(())
    }
}
