//! Passing Bevy's messages and observer events on to the acts.

use std::any::{TypeId, type_name};
use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use cuetree::{Act, Cx, Persist, Persisted, Progress, Step, WaitEvent, Walk, wait_event_if};

use crate::stage::{Stage, ask};

/// Lets acts hear Bevy's messages and events. Each is posted to the scheduler once, so every act that is
/// waiting hears it, and `wait_event`, `each_event`, machines and script files all work with it.
///
/// A type is named in advance because Bevy tells nobody of what was sent before they began to listen.
/// Naming one twice does no harm.
pub trait ForwardExt {
    /// Forwards the messages of type `M`, and adds that type to the app if it is new.
    fn forward_message<M: Message + Clone>(&mut self) -> &mut Self;

    /// As [`forward_message`](Self::forward_message), for what the player does: a paused task never hears
    /// it, and nor does any while virtual time is paused.
    fn forward_input<M: Message + Clone>(&mut self) -> &mut Self;

    /// Forwards the events of type `E` that a global observer sees.
    fn forward_event<E: Event + Clone>(&mut self) -> &mut Self;
}

impl ForwardExt for App {
    fn forward_message<M: Message + Clone>(&mut self) -> &mut Self {
        forward_messages::<M>(self, false)
    }

    fn forward_input<M: Message + Clone>(&mut self) -> &mut Self {
        forward_messages::<M>(self, true)
    }

    fn forward_event<E: Event + Clone>(&mut self) -> &mut Self {
        if self.world_mut().get_resource_or_init::<Forwarded>().events.insert(TypeId::of::<E>()) {
            self.add_observer(|event: On<E>, stage: NonSend<Stage>| ask!(stage, post(event.event().clone())));
        }
        self
    }
}

/// Posts the new messages of one type, as input or not.
type Pump = Box<dyn FnMut(&Stage, &World, bool) + Send + Sync>;

struct MessageRoute {
    message: TypeId,
    is_input: bool,
    pump: Pump,
}

#[derive(Resource, Default)]
struct Forwarded {
    messages: Vec<MessageRoute>,
    events: HashSet<TypeId>,
}

fn forward_messages<M: Message + Clone>(app: &mut App, is_input: bool) -> &mut App {
    let routes = &mut app.add_message::<M>().world_mut().get_resource_or_init::<Forwarded>().into_inner().messages;
    if let Some(route) = routes.iter_mut().find(|route| route.message == TypeId::of::<M>()) {
        route.is_input |= is_input;
        return app;
    }
    let mut cursor = MessageCursor::<M>::default();
    let pump = move |stage: &Stage, world: &World, is_input: bool| {
        let Some(messages) = world.get_resource::<Messages<M>>() else { return };
        for message in cursor.read(messages).cloned() {
            if is_input { post_input(stage, world, message) } else { ask!(stage, post(message)) }
        }
    };
    routes.push(MessageRoute { message: TypeId::of::<M>(), is_input, pump: Box::new(pump) });
    app
}

pub(crate) fn gather(world: &mut World) -> Result {
    let Some(mut forwarded) = world.get_resource_mut::<Forwarded>() else { return Ok(()) };
    let mut routes = std::mem::take(&mut forwarded.messages);
    let stage = Stage::of(world)?;
    for route in &mut routes {
        (route.pump)(&stage, world, route.is_input);
    }
    world.resource_mut::<Forwarded>().messages = routes;
    Ok(())
}

pub(crate) fn post_input<E: Clone + 'static>(stage: &Stage, world: &World, event: E) {
    // `was_paused` holds through the frame in which a key ends the pause.
    if world.get_resource::<Time<Virtual>>().is_some_and(|time| time.is_paused() || time.was_paused()) {
        return;
    }
    match stage.free_scheduler() {
        Ok(mut scheduler) => scheduler.post_input(event),
        // An act has set this off, not the player.
        Err(remote) => remote.post(event),
    }
}

/// Is done when the next Bevy message of type `M` arrives. It fails if `M` is not
/// [forwarded](ForwardExt::forward_message).
pub fn wait_message<M: Message + Clone>() -> WaitForwarded<M> {
    WaitForwarded::new(|forwarded| {
        let is_forwarded = forwarded.is_some_and(|all| all.messages.iter().any(|it| it.message == TypeId::of::<M>()));
        if is_forwarded { Ok(()) } else { Err("forward_message") }
    })
}

/// Is done when the next observer event of type `E` is triggered. It fails if `E` is not
/// [forwarded](ForwardExt::forward_event).
pub fn wait_observed<E: Event + Clone>() -> WaitForwarded<E> {
    WaitForwarded::new(|forwarded| {
        if forwarded.is_some_and(|all| all.events.contains(&TypeId::of::<E>())) { Ok(()) } else { Err("forward_event") }
    })
}

type EntityOf<E> = fn(&E) -> u64;

/// Gives the method that the app has yet to call.
type Check = fn(Option<&Forwarded>) -> Result<(), &'static str>;

/// The act that [`wait_message`] and [`wait_observed`] give.
#[derive(Clone)]
#[must_use = "an act does nothing until it is started"]
pub struct WaitForwarded<E, F = fn(&E) -> bool> {
    check: Check,
    filter: Option<F>,
    /// How to read an event's entity, and the one that is waited for.
    entity: Option<(EntityOf<E>, u64)>,
}

impl<E: Clone + 'static> WaitForwarded<E> {
    fn new(check: Check) -> Self {
        Self { check, filter: None, entity: None }
    }
}

impl<E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static> WaitForwarded<E, F> {
    /// Waits for the next one that passes `filter`, and any earlier filter. The others do not wake the task.
    pub fn matching(
        self,
        filter: impl Fn(&E) -> bool + Clone + 'static,
    ) -> WaitForwarded<E, impl Fn(&E) -> bool + Clone + 'static> {
        let Self { check, filter: earlier, entity } = self;
        let both = move |event: &E| earlier.as_ref().is_none_or(|earlier| earlier(event)) && filter(event);
        WaitForwarded { check, filter: Some(both), entity }
    }

    /// Waits for the next one whose target is `entity`. Those for other entities cost it nothing.
    pub fn on_entity(self, entity: Entity) -> WaitForwarded<E, impl Fn(&E) -> bool + Clone + 'static>
    where
        E: EntityEvent,
    {
        let wait = self.matching(move |event| event.event_target() == entity);
        WaitForwarded { entity: Some((|event| event.event_target().to_bits(), entity.to_bits())), ..wait }
    }

    /// Goes on, at the same instant, with an act built from what arrived.
    pub fn then<A: Act<World>>(self, build: impl FnOnce(&E) -> A + Clone + 'static) -> impl Act<World> {
        cuetree::seq((Checked::<E>(self.check, PhantomData), self.filtered().then(build)))
    }

    fn filtered(&self) -> WaitEvent<E, impl Fn(&E) -> bool + Clone + use<E, F>> {
        let filter = self.filter.clone();
        let wait = wait_event_if(move |event| filter.as_ref().is_none_or(|filter| filter(event)));
        self.entity.into_iter().fold(wait, |wait, (entity_of, entity)| wait.keyed(entity_of, entity))
    }
}

impl<E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static> Act<World> for WaitForwarded<E, F> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        if cx.event::<E>().is_some() {
            return Step::Done;
        }
        match (Checked::<E>(self.check, PhantomData).run(world, cx), &self.filter) {
            (Step::Done, Some(_)) => self.filtered().run(world, cx),
            (Step::Done, None) => cuetree::wait_event::<E>().run(world, cx),
            (failed, _) => failed,
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        match self.filter {
            Some(_) => Act::<World>::persist(&mut self.filtered(), place),
            None => Act::<World>::persist(&mut cuetree::wait_event::<E>(), place),
        }
    }
}

impl<E, F> fmt::Debug for WaitForwarded<E, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WaitForwarded").field(&type_name::<E>()).finish()
    }
}

/// Fails where a wait would never end.
#[derive(Clone)]
struct Checked<E>(Check, PhantomData<fn(&E)>);

impl<E: Clone + 'static> Act<World> for Checked<E> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        match self.0(world.get_resource()) {
            Ok(()) => Step::Done,
            Err(method) => cx.fail(format!("acts cannot hear `{0}`: call `app.{method}::<{0}>()`", type_name::<E>())),
        }
    }

    fn walk(&self, _: &mut Walk<'_, World>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("is_forwarded")
    }
}
