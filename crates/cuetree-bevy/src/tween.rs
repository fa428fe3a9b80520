//! Tweens of a field of a component or a resource.

use std::any::type_name;
use std::fmt;
use std::time::Duration;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_math::TryStableInterpolate;
use cuetree::{Act, Cx, Persist, Persisted, Progress, Step, Walk};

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
    /// How far along the curve `from` is, and the field. The first is 0 unless the tween has been reloaded.
    shares: [f64; 2],
    has_alarm: bool,
    curve: C,
}

impl<T, F: Fn(&mut World) -> Result<&mut T, String>> FieldTween<T, F> {
    fn new(to: T, duration: Duration, field: F) -> Self {
        Self { field, from: None, to, duration, began: None, shares: [0.0; 2], has_alarm: false, curve: |time| time }
    }
}

impl<T, F, C> FieldTween<T, F, C> {
    /// Starts from `value`, not from wherever the field stands.
    pub fn from(self, value: T) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Follows one of the curves in [`cuetree::ease`], or any other function from time to distance.
    pub fn ease<E: Fn(f64) -> f64 + Clone + 'static>(self, curve: E) -> FieldTween<T, F, E> {
        let Self { field, from, to, duration, began, shares, has_alarm, .. } = self;
        FieldTween { field, from, to, duration, began, shares, has_alarm, curve }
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
        let passed = cx.now().saturating_sub(*self.began.get_or_insert(cx.now()));
        let from = self.from.get_or_insert_with(|| value.clone());
        let at_tick_end = passed.saturating_add(cx.dt());
        let is_over = at_tick_end >= self.duration;
        let share = if is_over { 1.0 } else { (self.curve)(at_tick_end.div_duration_f64(self.duration)) };
        let origin = self.shares[0];
        self.shares[1] = share;
        let way = if origin == 1.0 { 1.0 } else { (share - origin) / (1.0 - origin) };
        // Tried even at the end, so that values with none between them fail at any frame rate.
        match from.try_interpolate_stable(&self.to, way as f32) {
            Ok(between) => *value = if is_over { self.to.clone() } else { between },
            Err(error) => return cx.fail(format!("a `{}` cannot be tweened: {error}", type_name::<T>())),
        }
        match std::mem::replace(&mut self.has_alarm, true) {
            _ if passed >= self.duration => Step::Done,
            false => cx.continue_for(self.duration - passed),
            true => Step::Continue,
        }
    }

    /// A loaded tween goes the rest of the way from where the field stands, so its type needs no registering.
    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("tween_field")?;
        let (mut began, mut share) = (self.began.unwrap_or_default(), self.shares[1]);
        place.value(&mut began)?;
        place.value(&mut share)?;
        if place.is_loading() {
            (self.began, self.shares, self.from) = (Some(began), [share; 2], None);
        }
        place.starts_over();
        Ok(())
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
