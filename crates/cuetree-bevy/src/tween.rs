//! Tweens of a field of a component or a resource.

use std::any::type_name;
use std::fmt;
use std::time::Duration;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_math::TryStableInterpolate;
use cuetree::{Act, Cx, Progress, Step, Walk};

/// Moves a field of an entity's component from wherever it stands to `to`, as [`cuetree::tween`] does.
///
/// It takes whatever Bevy can interpolate, such as `f32`, `Vec3`, `Quat` and `Color`, and marks the
/// component as changed. It fails if the component is gone, so let the entity own the task.
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// fn pan(camera: Entity, to: Vec3) -> impl Act<World> {
///     tween_component(camera, |camera: &mut Transform| &mut camera.translation, to, Duration::from_secs(2))
///         .ease(ease::in_out_sine)
/// }
/// ```
pub fn tween_component<C: Component<Mutability = Mutable>, T: TryStableInterpolate>(
    entity: Entity,
    field: impl Fn(&mut C) -> &mut T + Clone + 'static,
    to: T,
    duration: Duration,
) -> FieldTween<T, impl Fn(&mut World) -> Result<&mut T, String> + Clone + 'static> {
    FieldTween::new(to, duration, move |world| match world.get_mut::<C>(entity) {
        Some(component) => Ok(field(component.into_inner())),
        None => Err(format!("entity {entity} is gone, or has no `{}` to tween", type_name::<C>())),
    })
}

/// As [`tween_component`], for a field of a resource.
pub fn tween_resource<R: Resource<Mutability = Mutable>, T: TryStableInterpolate>(
    field: impl Fn(&mut R) -> &mut T + Clone + 'static,
    to: T,
    duration: Duration,
) -> FieldTween<T, impl Fn(&mut World) -> Result<&mut T, String> + Clone + 'static> {
    FieldTween::new(to, duration, move |world| match world.get_resource_mut::<R>() {
        Some(resource) => Ok(field(resource.into_inner())),
        None => Err(format!("there is no resource `{}` to tween", type_name::<R>())),
    })
}

/// The act that [`tween_component`] and [`tween_resource`] give.
#[derive(Clone)]
#[must_use = "an act does nothing until it is started"]
pub struct FieldTween<T, F, C = fn(f64) -> f64> {
    field: F,
    from: Option<T>,
    to: T,
    duration: Duration,
    /// On the act's clock.
    began: Option<Duration>,
    curve: C,
}

impl<T, F: Fn(&mut World) -> Result<&mut T, String>> FieldTween<T, F> {
    fn new(to: T, duration: Duration, field: F) -> Self {
        Self { field, from: None, to, duration, began: None, curve: |time| time }
    }
}

impl<T, F, C> FieldTween<T, F, C> {
    /// Starts from `value`, not from wherever the field stands.
    pub fn from(self, value: T) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Follows one of the curves in [`cuetree::ease`], or any other function from time to distance.
    pub fn ease<E: Fn(f64) -> f64 + Clone + 'static>(self, curve: E) -> FieldTween<T, F, E> {
        let Self { field, from, to, duration, began, .. } = self;
        FieldTween { field, from, to, duration, began, curve }
    }
}

impl<T, F, C> Act<World> for FieldTween<T, F, C>
where
    T: TryStableInterpolate<Error: fmt::Display> + 'static,
    F: Fn(&mut World) -> Result<&mut T, String> + Clone + 'static,
    C: Fn(f64) -> f64 + Clone + 'static,
{
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        let value = match (self.field)(world) {
            Ok(value) => value,
            Err(missing) => return cx.fail(missing),
        };
        let is_first = self.began.is_none();
        let passed = cx.now() - *self.began.get_or_insert(cx.now());
        let from = self.from.get_or_insert_with(|| value.clone());
        let at_tick_end = passed.saturating_add(cx.dt());
        let share = if at_tick_end < self.duration { Some(at_tick_end.div_duration_f64(self.duration)) } else { None };
        // Tried even at the end, so that values with none between them fail at any frame rate.
        match from.try_interpolate_stable(&self.to, share.map_or(1.0, &self.curve) as f32) {
            Ok(between) => *value = if share.is_some() { between } else { self.to.clone() },
            Err(error) => return cx.fail(format!("a `{}` cannot be tweened: {error}", type_name::<T>())),
        }
        match is_first {
            _ if passed >= self.duration => Step::Done,
            true => cx.continue_for(self.duration),
            false => Step::Continue,
        }
    }

    fn walk(&self, walk: &mut Walk<'_, World>) -> Progress {
        let passed = self.began.map_or(Duration::ZERO, |began| walk.now().saturating_sub(began));
        Progress::of(passed.as_secs_f64(), self.duration.as_secs_f64())
    }
}

impl<T: fmt::Debug, F, C> fmt::Debug for FieldTween<T, F, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FieldTween").field("to", &self.to).field("duration", &self.duration).finish_non_exhaustive()
    }
}
