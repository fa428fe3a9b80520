//! What tasks, steps and resources are called.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use smol_str::SmolStr;

/// Names one task of one scheduler.
///
/// Ids count up in spawn order and are never reused, so a stale id names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TaskId(pub(crate) u64);

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {}", self.0)
    }
}

/// The name of a step or a resource: a string that is cheap to clone.
///
/// Names of up to 23 bytes need no allocation.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Name(SmolStr);

impl Name {
    /// Copies `text`.
    #[inline]
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(SmolStr::new(text))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

/// Names a set of tasks that are cancelled, paused or sped up together.
///
/// A group is only a key, so it needs no setting up: use a name, or a number such as an entity's id.
/// A task that a member starts with `cx.spawn` joins the same groups. A group's pause and speed hold
/// until they are set back, even while it has no members, so set them back when its owner goes.
///
/// ```
/// use cuetree::prelude::*;
///
/// const ENEMIES: Group = Group::named("enemies");
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn_in(ENEMIES, forever(call(|steps: &mut u32| *steps += 1)));
/// scheduler.pause(ENEMIES);
///
/// let mut steps = 0;
/// scheduler.tick(&mut steps, Duration::from_millis(16))?;
/// assert_eq!(steps, 0);
/// # Ok::<(), TickError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group(pub(crate) &'static str, pub(crate) Option<u64>);

impl Group {
    /// The group with this name.
    pub const fn named(name: &'static str) -> Self {
        Self(name, None)
    }

    /// The group of the owner with this number, among the owners of one `kind`.
    pub const fn of(kind: &'static str, owner: u64) -> Self {
        Self(kind, Some(owner))
    }
}

/// `enemies` or `guard 7`.
impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)?;
        self.1.map_or(Ok(()), |owner| write!(f, " {owner}"))
    }
}

/// One task or a whole group. Methods that take it accept a [`TaskId`] or a [`Group`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Target {
    /// This task.
    Task(TaskId),
    /// Every task in this group.
    Group(Group),
}

impl From<TaskId> for Target {
    fn from(id: TaskId) -> Self {
        Self::Task(id)
    }
}

impl From<Group> for Target {
    fn from(group: Group) -> Self {
        Self::Group(group)
    }
}
