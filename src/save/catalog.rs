//! The recipes and types that a game's saves may mention.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Recipe;
use super::recipe::Keyed;
use crate::act::persist::Mode;
use crate::act::{Act, Persist};
use crate::id::{Group, Name, TaskId};
use crate::resource::{ResourceHandle, ResourceSettled};
use crate::runtime::Runtime;
use crate::runtime::records::text::{self, read};
use crate::runtime::records::{Carrier, Codec, Codecs, Rewatch};
use crate::store::Map;
use crate::time::{LocalClock, Speed};
use crate::{Error, Outcome, SaveError, SkipReport};

type Rebuild<W> = Box<dyn Fn(&str) -> Result<Keyed<W>, String>>;

pub(super) struct Kind<W: 'static> {
    pub(super) write_args: fn(&dyn Any) -> Result<String, String>,
    pub(super) rebuild: Rebuild<W>,
}

/// The recipes of a game, and the types that its tasks hold and post. Saving and loading both need it.
///
/// It starts with `()`, `bool`, `char`, the numbers, `String`, `Duration`, arrays and tuples of two to
/// four floats, glam's types if that feature is on, and this crate's own plain types.
pub struct Catalog<W: 'static> {
    pub(super) kinds: Map<Name, Kind<W>>,
    pub(super) codecs: Codecs,
}

fn write<T: Serialize + DeserializeOwned + 'static>(value: &dyn Any) -> Result<String, String> {
    let value: &T = value.downcast_ref().ok_or_else(|| format!("it is not the registered `{}`", type_name::<T>()))?;
    text::write(value)
}

impl<W> Catalog<W> {
    /// A catalog with no recipes.
    pub fn new() -> Self {
        let mut catalog = Self { kinds: Map::default(), codecs: Codecs::default() };
        macro_rules! messages {
            ($($name:literal: $type:ty),* $(,)?) => { $(catalog.message::<$type>($name);)* };
            ($($type:ident)*) => { $(catalog.message::<$type>(stringify!($type));)* };
        }
        messages!(bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 String Duration);
        messages!(Name TaskId Group Speed Outcome Error SkipReport ResourceSettled LocalClock);
        messages!("()": (), "[f32; 2]": [f32; 2], "[f32; 3]": [f32; 3], "[f32; 4]": [f32; 4]);
        messages!("[f64; 2]": [f64; 2], "[f64; 3]": [f64; 3], "[f64; 4]": [f64; 4]);
        messages!("(f32, f32)": (f32, f32), "(f32, f32, f32)": (f32, f32, f32), "(f32, f32, f32, f32)": (f32, f32, f32, f32));
        messages!("(f64, f64)": (f64, f64), "(f64, f64, f64)": (f64, f64, f64), "(f64, f64, f64, f64)": (f64, f64, f64, f64));
        #[cfg(feature = "glam")]
        {
            messages!("glam::Vec2": glam::Vec2, "glam::Vec3": glam::Vec3, "glam::Vec3A": glam::Vec3A);
            messages!("glam::Vec4": glam::Vec4, "glam::Quat": glam::Quat, "glam::DVec2": glam::DVec2);
            messages!("glam::DVec3": glam::DVec3, "glam::DVec4": glam::DVec4, "glam::DQuat": glam::DQuat);
        }
        catalog
    }

    /// Adds a recipe, in place of any with the same key.
    pub fn task<Args: Serialize + DeserializeOwned + 'static>(&mut self, recipe: &Recipe<W, Args>) -> &mut Self {
        let (key, recipe) = (recipe.key.clone(), recipe.clone());
        let rebuild = Box::new(move |args: &str| read(args).map(|args| recipe.keyed(args)));
        self.kinds.insert(key, Kind { write_args: write::<Args>, rebuild });
        self
    }

    /// Adds a type that a running step may hold: where a tween started, the value of a `with` or of
    /// a `load` that went on with `then`, or a machine's data. Saves know it by `name`.
    ///
    /// # Panics
    ///
    /// If another type has that name.
    pub fn value<T: Serialize + DeserializeOwned + 'static>(&mut self, name: &str) -> &mut Self {
        self.add::<T>(name, None)
    }

    /// As [`value`](Self::value), for a type of message too. A save holds the messages that are not
    /// delivered or read yet, and those that a pause has kept.
    ///
    /// # Panics
    ///
    /// If another type has that name.
    pub fn message<E: Serialize + DeserializeOwned + Clone + 'static>(&mut self, name: &str) -> &mut Self {
        self.add::<E>(name, Some(Carrier::of::<E>()))
    }

    fn add<T: Serialize + DeserializeOwned + 'static>(&mut self, name: &str, carrier: Option<Carrier>) -> &mut Self {
        let decode = Box::new(|text: &str| read::<T>(text).map(|value| Box::new(value) as _));
        let codec = Codec { name: Name::new(name), encode: write::<T>, decode, carrier, watch: None };
        self.codecs.insert(TypeId::of::<T>(), codec);
        self
    }

    /// Adds the handles of one type of resource, which a `with` may hold or a closure wait on. A save
    /// has only a resource's name, and a load asks `find` for it again.
    ///
    /// # Panics
    ///
    /// If another type has that name.
    pub fn resource<T: 'static>(
        &mut self,
        name: &str,
        find: impl Fn(&str) -> Option<ResourceHandle<T>> + 'static,
    ) -> &mut Self {
        const OWN: &str = "a codec is given its own type";
        let codec = Codec {
            name: Name::new(name),
            encode: |handle| Ok(handle.downcast_ref::<ResourceHandle<T>>().expect(OWN).name().to_owned()),
            decode: Box::new(move |name| Ok(Box::new(find(name).ok_or_else(|| format!("there is no `{name}`"))?))),
            carrier: None,
            watch: Some(|handle| Rewatch::new(*handle.downcast::<ResourceHandle<T>>().expect(OWN))),
        };
        self.codecs.insert(TypeId::of::<ResourceHandle<T>>(), codec);
        self
    }

    /// Lists the steps of a tree that would refuse a save while they run.
    ///
    /// It cannot see what `with`, `then` and `or_else` will build, nor what a closure will wait for.
    /// To cover those, save at every tick in a test.
    ///
    /// ```
    /// use cuetree::prelude::*;
    /// use cuetree::save::Catalog;
    ///
    /// let mut patience = 3;
    /// let sulk = until(move |_: &()| {
    ///     patience -= 1;
    ///     patience == 0
    /// });
    /// let refusals = Catalog::new().check(seq((wait_ticks(2), sulk.named("sulk"))));
    /// assert_eq!(refusals[0].path(), ["sulk"]);
    /// ```
    pub fn check(&self, mut act: impl Act<W>) -> Vec<SaveError> {
        let mut runtime = Runtime::new(Rc::default());
        let mut place = Persist::new(Mode::Check, &mut runtime, &self.codecs);
        // A check is never stopped.
        let _ = act.persist(&mut place);
        place.problems.into_iter().map(|problem| SaveError::new(None, problem)).collect()
    }
}

impl<W> Default for Catalog<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W> fmt::Debug for Catalog<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").field("recipes", &self.kinds.len()).finish_non_exhaustive()
    }
}
