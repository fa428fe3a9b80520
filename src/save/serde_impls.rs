//! Serde for the types that a derive would get wrong.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Fault, Group, Name, Speed, TaskId};

impl Serialize for Speed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.numerator, self.denominator).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Speed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(u32, NonZeroU32)>::deserialize(deserializer)
            .map(|(numerator, denominator)| Self::ratio(numerator, denominator.get()))
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.0, self.1).serialize(serializer)
    }
}

/// A group's name is `'static`, so each distinct one that a thread reads stays in memory.
impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        thread_local!(static NAMES: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) });
        let (name, owner) = <(String, Option<u64>)>::deserialize(deserializer)?;
        Ok(NAMES.with_borrow_mut(|names| {
            let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
            names.insert(name);
            Self(name, owner)
        }))
    }
}

#[derive(Serialize, Deserialize)]
enum Cause {
    Fault(Fault),
    Text(String),
}

/// A [`Fault`] is kept whole, and any other cause as its text. So it fails for an error in which
/// [`downcast_ref`](Error::downcast_ref) has found another type: what was built from that could differ.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(name) = self.found_type() {
            let why = format!("a step was chosen by its `{name}`, and only its text can be saved; choose by that");
            return Err(S::Error::custom(why));
        }
        let fault = self.cause().downcast_ref().cloned();
        (self.path(), self.task(), fault.map_or_else(|| Cause::Text(self.cause().to_string()), Cause::Fault))
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (path, task, cause) = <(Vec<Name>, Option<TaskId>, Cause)>::deserialize(deserializer)?;
        let error = match cause {
            Cause::Fault(fault) => Self::new(fault),
            Cause::Text(text) => Self::new(text),
        };
        Ok(task.into_iter().fold(path.iter().rev().fold(error, Self::within), Self::ending))
    }
}
