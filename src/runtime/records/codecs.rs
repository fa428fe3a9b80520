//! How to save the values of each type that the user has registered.

use std::any::{Any, TypeId};

use super::{Trouble, Value};
use crate::bus::Bus;
use crate::id::Name;
use crate::resource::ResourceHandle;
use crate::runtime::{Cause, Requests, Runtime};
use crate::store::Map;

type Watch = dyn FnOnce(&mut Runtime) -> Option<Cause>;

/// Begins a wait on a resource, unless that has settled.
pub(crate) struct Rewatch(pub(super) Box<Watch>);

impl Rewatch {
    pub(crate) fn new<T: 'static>(handle: ResourceHandle<T>) -> Self {
        Self(Box::new(move |runtime| runtime.resource_cause(&handle)))
    }
}

/// What a type needs besides, to be a message.
#[derive(Clone, Copy)]
pub(crate) struct Carrier {
    pub(super) channel: fn(&mut Bus) -> u32,
    pub(super) request: fn(&Requests, Box<dyn Any>),
}

impl Carrier {
    pub(crate) fn of<E: Clone + 'static>() -> Self {
        let request = |requests: &Requests, message: Box<dyn Any>| {
            requests.post(*message.downcast::<E>().expect("a message is decoded as its own type"));
        };
        Self { channel: Bus::channel_of::<E>, request }
    }
}

type Decode = Box<dyn Fn(&str) -> Result<Box<dyn Any>, String>>;

pub(crate) struct Codec {
    pub(crate) name: Name,
    pub(crate) encode: fn(&dyn Any) -> Result<String, String>,
    pub(crate) decode: Decode,
    pub(crate) carrier: Option<Carrier>,
    /// For the handles of resources, whose text is their name.
    pub(crate) watch: Option<fn(Box<dyn Any>) -> Rewatch>,
}

#[derive(Default)]
pub(crate) struct Codecs {
    by_type: Map<TypeId, Codec>,
    by_name: Map<Name, TypeId>,
}

impl Codecs {
    /// A type that is registered again goes by its new name, and is still read under the old.
    pub(crate) fn insert(&mut self, id: TypeId, mut codec: Codec) {
        let owner = *self.by_name.entry(codec.name.clone()).or_insert(id);
        assert!(owner == id, "two types are registered as `{}`", codec.name);
        codec.carrier = codec.carrier.or(self.by_type.get(&id).and_then(|earlier| earlier.carrier));
        self.by_type.insert(id, codec);
    }

    pub(crate) fn of_value(&self, (id, name): (TypeId, &str)) -> Result<&Codec, Trouble> {
        self.by_type.get(&id).ok_or_else(|| {
            let method = if name.contains("::ResourceHandle<") { "resources" } else { "value" };
            Trouble::Refused(format!("it holds a `{name}`; register that type with `Catalog::{method}`"))
        })
    }

    pub(crate) fn of_message(&self, (id, name): (TypeId, &str)) -> Result<&Codec, Trouble> {
        self.by_type.get(&id).filter(|codec| codec.carrier.is_some()).ok_or_else(|| {
            Trouble::Refused(format!("the message type `{name}` is not registered; use `Catalog::message`"))
        })
    }

    pub(super) fn named(&self, name: &Name) -> Result<&Codec, Trouble> {
        let codec = self.by_name.get(name).map(|id| &self.by_type[id]);
        codec.ok_or_else(|| Trouble::Unfit(format!("no type is registered as `{name}`")))
    }

    pub(super) fn carrier(&self, name: &Name) -> Result<Carrier, Trouble> {
        self.named(name)?.carrier.ok_or_else(|| Trouble::Unfit(format!("`{name}` is not registered as a message")))
    }

    pub(crate) fn decode(&self, Value(name, text): &Value) -> Result<Box<dyn Any>, Trouble> {
        (self.named(name)?.decode)(text).map_err(|why| Trouble::Unfit(format!("a `{name}` cannot be read: {why}")))
    }
}

impl Codec {
    pub(crate) fn write(&self, value: &dyn Any) -> Result<Value, Trouble> {
        let refused = |why| Trouble::Refused(format!("a `{}` cannot be written: {why}", self.name));
        Ok(Value(self.name.clone(), (self.encode)(value).map_err(refused)?))
    }
}
