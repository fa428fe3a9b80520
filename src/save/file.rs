//! The top of a save file: its version, its checksum and its limits.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::{Deserializer, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::LoadError;
use crate::act::persist::Token;
use crate::id::{Name, TaskId};
use crate::limits::SAVED_ENTRIES;
use crate::runtime::records::{Common, Messages, TaskRecord};

/// The version of the format that this release writes. It reads this one and all before it.
pub const FORMAT_VERSION: u32 = 1;

/// Where a scheduler's tasks stood. Write and read it with any serde format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Save {
    // The fields are in the order of their names too, so that the version is read first in any format.
    #[serde(deserialize_with = "known_version")]
    format: u32,
    state: State,
    sum: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) common: Common,
    pub(super) messages: Messages,
    pub(super) later_skips: Vec<TaskId>,
    pub(super) resources: Vec<Name>,
    #[serde(deserialize_with = "limited")]
    pub(super) tasks: Vec<SavedTask>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedTask {
    pub(super) key: Name,
    pub(super) args: String,
    pub(super) task: TaskRecord,
    #[serde(deserialize_with = "limited")]
    pub(super) steps: Vec<Token>,
}

impl State {
    /// Over postcard's encoding, which is fixed by a specification, whatever format the file is in.
    fn checksum(&self) -> u32 {
        crc32fast::hash(&postcard::to_allocvec(self).expect("every record has a known length"))
    }
}

impl Save {
    pub(super) fn new(state: State) -> Self {
        Self { format: FORMAT_VERSION, sum: state.checksum(), state }
    }

    pub(super) fn state(&self) -> Result<&State, LoadError> {
        let is_whole = self.state.checksum() == self.sum;
        is_whole.then_some(&self.state).ok_or_else(|| LoadError::Damaged("its checksum is wrong".into()))
    }

    /// What [`Scheduler::now`](crate::Scheduler::now) was.
    pub fn now(&self) -> Duration {
        self.state.common.now()
    }

    /// The id and the recipe's key of each task, in spawn order.
    pub fn tasks(&self) -> impl Iterator<Item = (TaskId, &str)> {
        self.state.tasks.iter().map(|saved| (saved.task.id, saved.key.as_str()))
    }

    /// The names of the resources that tasks wait for, or have built a step from. Those of the second
    /// kind must be ready before the save is loaded.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.state.resources.iter().map(Name::as_str)
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save").field("now", &self.now()).field("tasks", &self.state.tasks.len()).finish()
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        0 => Err(D::Error::custom("the save is damaged: there is no format version 0")),
        version @ ..=FORMAT_VERSION => Ok(version),
        version => Err(D::Error::custom(format_args!(
            "the save is from a newer release: its format is version {version}, and this one reads up to {FORMAT_VERSION}"
        ))),
    }
}

fn limited<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_seq(AtMost(SAVED_ENTRIES, PhantomData))
}

struct AtMost<T>(usize, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for AtMost<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Vec<T>, A::Error> {
        let mut list = Vec::new();
        while list.len().max(entries.size_hint().unwrap_or(0)) <= self.0 {
            let Some(entry) = entries.next_element()? else { return Ok(list) };
            list.push(entry);
        }
        Err(A::Error::custom(format_args!("the save is too large: a list has more than {} entries", self.0)))
    }
}
