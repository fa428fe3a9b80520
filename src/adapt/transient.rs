//! Tasks that save files leave out.

use crate::act::persist::Identity;
use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place, forward_to};

pub(super) struct Transient<A>(pub(super) A);
clone_in_place!([A: Clone] Transient<A> { 0 });

impl<W, A: Act<W>> Act<W> for Transient<A> {
    forward_to!(0);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.identify(|| Identity::Transient)?;
        self.0.persist(place)
    }
}
