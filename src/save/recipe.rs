//! Tasks that can be built again from a key and arguments.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use crate::act::persist::Identity;
use crate::act::{Act, BoxAct, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place, forward_to};
use crate::id::Name;

type Build<W, Args> = Rc<dyn Fn(&Args) -> BoxAct<W>>;

/// How to build one kind of task from its arguments. Clones are cheap.
///
/// The builder is called again for each load, so it must give the same tree for the same arguments,
/// and have no effect on the game.
pub struct Recipe<W: 'static, Args> {
    pub(super) key: Name,
    build: Build<W, Args>,
}

impl<W, Args: 'static> Recipe<W, Args> {
    /// Saves know the recipe by `key`, so that must stay the same from release to release.
    pub fn new<A: Act<W>>(key: impl AsRef<str>, build: impl Fn(&Args) -> A + 'static) -> Self {
        Self { key: Name::new(key), build: Rc::new(move |args| BoxAct::new(build(args))) }
    }

    /// The act for these arguments. A task that is just this act, with nothing around it, can be saved.
    pub fn start(&self, args: Args) -> impl Act<W> + use<W, Args> {
        self.keyed(args)
    }

    pub(super) fn keyed(&self, args: Args) -> Keyed<W> {
        Keyed { act: (self.build)(&args), key: self.key.clone(), args: Rc::new(args), from: None }
    }
}

impl<W, Args> Clone for Recipe<W, Args> {
    fn clone(&self) -> Self {
        Self { key: self.key.clone(), build: self.build.clone() }
    }
}

impl<W, Args> fmt::Debug for Recipe<W, Args> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recipe").field(&self.key).finish()
    }
}

pub(super) struct Keyed<W: 'static> {
    act: BoxAct<W>,
    key: Name,
    args: Rc<dyn Any>,
    /// The checkpoint that it was moved to, which the recipe knows nothing of.
    from: Option<Name>,
}
clone_in_place!([W] Keyed<W> { act, key, args, from });

impl<W> Act<W> for Keyed<W> {
    forward_to!(act);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.identify(|| Identity::Keyed(self.key.clone(), self.args.clone(), self.from.clone()))?;
        place.sought().inspect(|&name| self.from = Some(name.clone()));
        self.act.persist(place)
    }
}
