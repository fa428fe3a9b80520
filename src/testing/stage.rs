//! What comes to a script from outside, in the kit's hands.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use crate::error::Error;
use crate::id::Name;
use crate::resource::ResourceHandle;
use crate::scheduler::Scheduler;

/// The scheduler of one run, and what is to come to it from outside. See [`Rehearsal::new`](super::Rehearsal::new).
///
/// [`explore`](super::Rehearsal::explore) tries these things in every order. In other runs a resource arrives
/// after the tick in which it was made. A message or an input is sent only when the script needs it: an act
/// waits for its type, and no task can move on by itself, or the script has not for ten seconds. To time
/// out is not to move on, so it comes before a timeout of the script would.
pub struct Stage<W: 'static> {
    pub(super) scheduler: Scheduler<W>,
    pub(super) supplier: Supplier,
    pub(super) cues: Vec<Cue<W>>,
}

/// A message or an input.
pub(super) struct Cue<W> {
    pub(super) name: Name,
    pub(super) type_name: &'static str,
    pub(super) is_input: bool,
    pub(super) times_sent: u32,
    pub(super) post: Box<Post<W>>,
}

type Post<W> = dyn Fn(&mut Scheduler<W>);

impl<W> Stage<W> {
    pub(super) fn new() -> Self {
        let mut stage = Self { scheduler: Scheduler::new(), supplier: Supplier(Rc::default()), cues: Vec::new() };
        stage.hold_loads();
        stage
    }

    pub(super) fn hold_loads(&mut self) {
        self.scheduler.rt.loaders.max_threads = 0;
    }

    /// To spawn tasks beside the script, or to get a [`Remote`](crate::Remote).
    pub fn scheduler(&mut self) -> &mut Scheduler<W> {
        &mut self.scheduler
    }

    /// A pending resource, which the kit resolves with `value` or fails. A [`load`](crate::load) needs no declaring.
    pub fn resource<T: 'static>(&mut self, name: impl AsRef<str>, value: T) -> ResourceHandle<T> {
        self.supplier.resource(name, value)
    }

    /// For a world that asks for resources while the script runs.
    pub fn supplier(&self) -> Supplier {
        self.supplier.clone()
    }

    /// A message that is [posted](Scheduler::post) at most once, such as a server's answer.
    pub fn message<E: Clone + 'static>(&mut self, name: impl AsRef<str>, message: E) {
        self.cue::<E>(name.as_ref(), false, Box::new(move |scheduler| scheduler.post(message.clone())));
    }

    /// Something that the player [does](Scheduler::post_input), and does again whenever the script needs it.
    pub fn input<E: Clone + 'static>(&mut self, name: impl AsRef<str>, input: E) {
        self.cue::<E>(name.as_ref(), true, Box::new(move |scheduler| scheduler.post_input(input.clone())));
    }

    fn cue<E>(&mut self, name: &str, is_input: bool, post: Box<Post<W>>) {
        let type_name = std::any::type_name::<E>();
        self.cues.push(Cue { name: Name::new(name), type_name, is_input, times_sent: 0, post });
    }
}

impl<W> fmt::Debug for Stage<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stage").field("scheduler", &self.scheduler).finish_non_exhaustive()
    }
}

/// Given an error, it fails its resource.
type Settle = Box<dyn FnOnce(Option<Error>)>;

/// Stands in for an asset server: the kit settles the resources that it makes. Clones are one supplier.
#[derive(Clone)]
pub struct Supplier(pub(super) Rc<RefCell<Vec<(Name, Settle)>>>);

impl Supplier {
    /// As [`Stage::resource`].
    pub fn resource<T: 'static>(&self, name: impl AsRef<str>, value: T) -> ResourceHandle<T> {
        let (handle, resolver) = ResourceHandle::pending(&name);
        let settle = move |failure| match failure {
            Some(error) => resolver.fail(error),
            None => resolver.resolve(value),
        };
        self.0.borrow_mut().push((Name::new(name), Box::new(settle)));
        handle
    }
}

impl fmt::Debug for Supplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.borrow().iter().map(|(name, _)| name)).finish()
    }
}
