//! Running an act on one of Bevy's resources.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use cuetree::{Act, ActExt};

/// Runs an act whose world is the resource `R`, such as one that was written without Bevy.
///
/// The resource is looked up, and marked as changed, once for each call into the act and not by each leaf.
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// #[derive(Resource)]
/// struct Purse(u32);
///
/// fn wages() -> impl Act<World> {
///     on_resource(forever(seq((wait(Duration::from_secs(60)), call(|purse: &mut Purse| purse.0 += 5)))))
/// }
/// ```
///
/// If the resource is missing when the act is called or cancelled, the act's cleanups cannot run, and the whole task
/// fails with an error that names the resource.
#[inline]
pub fn on_resource<R: Resource<Mutability = Mutable>>(act: impl Act<R>) -> impl Act<World> {
    act.try_on_part(|world: &mut World| world.get_resource_mut::<R>().map(Mut::into_inner))
}
