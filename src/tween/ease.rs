//! The 30 standard easing curves, after Robert Penner, for [`Tween::ease`](crate::Tween::ease).
//!
//! Each maps time from 0 to 1 onto distance from 0 to 1. They use `libm`, not the platform's sine
//! and powers, so they give the same bits everywhere.
//!
//! ```
//! use cuetree::ease;
//!
//! assert_eq!((ease::in_quad(0.5), ease::out_quad(0.5), ease::in_out_quad(0.5)), (0.25, 0.75, 0.5));
//! ```

use std::f64::consts::{FRAC_PI_2, TAU};

/// Makes `back` overshoot by a tenth.
const OVERSHOOT: f64 = 1.70158;

fn back(time: f64, overshoot: f64) -> f64 {
    time * time * ((overshoot + 1.0) * time - overshoot)
}

fn expo(time: f64) -> f64 {
    if time <= 0.0 { 0.0 } else { libm::exp2(10.0 * (time - 1.0)) }
}

fn elastic(time: f64, period: f64) -> f64 {
    expo(time) * libm::cos((time - 1.0) * TAU / period)
}

fn bounce(time: f64) -> f64 {
    // Four parabolas of one shape, each a quarter as high as the one before.
    let fall = (1.0 - time) * 2.75;
    let (middle, height) = match fall {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.25),
        ..2.5 => (2.25, 0.0625),
        _ => (2.625, 0.015625),
    };
    height - (fall - middle) * (fall - middle)
}

/// Derives a family from its `in` curve: `out` is that turned round, and `in_out` joins the two at
/// half size. Two families use a curve with other constants for that.
macro_rules! family {
    ($shape:literal, $in:ident $out:ident $in_out:ident, $curve:expr) => {
        family!($shape, $in $out $in_out, $curve, $in);
    };
    ($shape:literal, $in:ident $out:ident $in_out:ident, $curve:expr, $half:expr) => {
        #[doc = concat!($shape, ", at the start.")]
        #[inline]
        pub fn $in(time: f64) -> f64 {
            $curve(time)
        }

        #[doc = concat!($shape, ", at the end.")]
        #[inline]
        pub fn $out(time: f64) -> f64 {
            1.0 - $in(1.0 - time)
        }

        #[doc = concat!($shape, ", at both ends.")]
        #[inline]
        pub fn $in_out(time: f64) -> f64 {
            if time < 0.5 { $half(2.0 * time) / 2.0 } else { 1.0 - $half(2.0 - 2.0 * time) / 2.0 }
        }
    };
}

family!("Slow as a sine wave", in_sine out_sine in_out_sine, |t: f64| 1.0 - libm::cos(t * FRAC_PI_2));
family!("Slow as a square", in_quad out_quad in_out_quad, |t: f64| t * t);
family!("Slow as a cube", in_cubic out_cubic in_out_cubic, |t: f64| t * t * t);
family!("Slow as a fourth power", in_quart out_quart in_out_quart, |t: f64| t * t * (t * t));
family!("Slow as a fifth power", in_quint out_quint in_out_quint, |t: f64| t * t * (t * t) * t);
family!("Slow as an exponential", in_expo out_expo in_out_expo, expo);
family!("Slow as a quarter circle", in_circ out_circ in_out_circ, |t: f64| 1.0 - (1.0 - t * t).sqrt());
family!("Overshoots", in_back out_back in_out_back, |t| back(t, OVERSHOOT), |t| back(t, OVERSHOOT * 1.525));
family!("Swings like a spring", in_elastic out_elastic in_out_elastic, |t| elastic(t, 0.3), |t| elastic(t, 0.45));
family!("Bounces", in_bounce out_bounce in_out_bounce, bounce);
