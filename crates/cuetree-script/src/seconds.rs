//! Times as scripts write them.

use std::time::Duration;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// A time that a script writes as a number of seconds, for the arguments of verbs.
///
/// One that is negative or not finite is refused when the file is read.
///
/// ```
/// use cuetree_script::Seconds;
///
/// assert_eq!(ron::from_str::<Seconds>("1.5")?.0.as_millis(), 1500);
/// assert!(ron::from_str::<Seconds>("-1").is_err());
/// # Ok::<(), cuetree::BoxError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seconds(pub Duration);

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A scheduler's clock stops after 584 years.
        let number = Number { what: "a time in seconds", max: 1e10 };
        deserializer.deserialize_f64(number).map(|seconds| Self(Duration::from_secs_f64(seconds)))
    }
}

/// Reads a number from 0 to `max`.
pub(crate) struct Number {
    pub(crate) what: &'static str,
    pub(crate) max: f64,
}

impl Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.what)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        let Self { what, max } = self;
        match number {
            _ if !number.is_finite() => Err(E::custom(format_args!("{what} must be a finite number"))),
            ..0.0 => Err(E::custom(format_args!("{what} cannot be negative"))),
            _ if number > max => Err(E::custom(format_args!("{what} cannot be more than {max}"))),
            _ => Ok(number.abs()),
        }
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }
}

impl<'de> serde::de::DeserializeSeed<'de> for Number {
    type Value = f64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<f64, D::Error> {
        deserializer.deserialize_f64(self)
    }
}
