//! Saving and loading what a strand waits for. Its owner does that, after the acts on it have said
//! what only they can rebuild.

use std::any::{TypeId, type_name};

use super::{Inside, Mode, Persist, Persisted, Stopped, Token};
use crate::bus::FilterId;
use crate::id::Name;
use crate::resource::ResourceHandle;
use crate::runtime::Cause;
use crate::runtime::records::{Listener, Rewatch, Tip, Trouble};
use crate::store::StrandId;

impl Persist<'_> {
    /// In a save or a load, visits the acts on a strand, and then its wait.
    pub(crate) fn on_strand(&mut self, strand: StrandId, acts: Inside<'_>) -> Persisted {
        let tip = Tip { strand, clock: self.tip.clock, lane: self.tip.lane, ..Tip::default() };
        let (outer, path) = (std::mem::replace(&mut self.tip, tip), self.path.len());
        let mut has_ended = self.rt.is_held(strand);
        let result = self.number(&mut has_ended).and_then(|()| if has_ended { Ok(()) } else { acts(self) });
        let tip = std::mem::replace(&mut self.tip, outer);
        let result = result.and_then(|()| self.wait(tip, has_ended));
        self.path.truncate(path);
        result
    }

    fn wait(&mut self, tip: Tip, has_ended: bool) -> Persisted {
        let strand = tip.strand;
        let result = if self.is_loading() {
            let Token::Wait(record) = self.next()? else { return self.changed() };
            self.rt.load_wait(self.task, tip, record, self.codecs, &mut self.arrivals).and_then(|()| {
                let is_sound = self.rt.is_held(strand) == has_ended;
                is_sound.then_some(()).ok_or(Trouble::Damaged("a step both has and has not ended"))
            })
        } else {
            let record = self.rt.record_wait(&tip, self.codecs, &self.ranks, &mut self.resources);
            if self.is_handing_over() {
                self.rt.forget_held(strand);
            }
            record.map(|record| self.written.push(Token::Wait(Box::new(record))))
        };
        result.or_else(|trouble| self.report(trouble))
    }

    /// Says that the act's waits for messages are for those of type `E`.
    ///
    /// Without this, a save that finds the act waiting needs `E` to be registered. With it, only one
    /// in which a pause has kept an `E` for the act.
    pub fn waits_for_event<E: Clone + 'static>(&mut self) -> Persisted {
        let channel = self.rt.bus.channel_of::<E>();
        self.listens((TypeId::of::<E>(), type_name::<E>()), Listener::To(channel, FilterId::NONE))
    }

    /// The same for waits with a filter, which cannot be saved without this.
    pub fn waits_for_event_if<E: Clone + 'static>(
        &mut self,
        filter: impl Fn(&E) -> bool + Clone + 'static,
    ) -> Persisted {
        self.waits_for_keyed_event(filter, None)
    }

    pub(crate) fn waits_for_keyed_event<E: Clone + 'static>(
        &mut self,
        filter: impl Fn(&E) -> bool + Clone + 'static,
        key: Option<crate::runtime::Key<E>>,
    ) -> Persisted {
        self.waits_for_event::<E>()?;
        if self.is_loading()
            && let Cause::Message { channel, filter, .. } = self.rt.filtered_cause(filter, key)
        {
            self.tip.listener = Some(Listener::To(channel, filter));
        }
        Ok(())
    }

    pub(crate) fn listens(&mut self, kind: (TypeId, &str), listener: Listener) -> Persisted {
        match self.mode {
            Mode::Check => return self.codecs.of_message(kind).map(drop).or_else(|trouble| self.report(trouble)),
            Mode::Save | Mode::Load => self.tip.listener = Some(listener),
            _ => {}
        }
        Ok(())
    }

    /// Says that the act's waits for a resource are for this one.
    pub fn waits_for<T: 'static>(&mut self, handle: &ResourceHandle<T>) {
        if self.transfers() {
            self.tip.resource = Some(Rewatch::new(handle.clone()));
        }
    }

    /// Says that a loaded copy of the act is to be called at the first instant of the next tick, whatever
    /// this one waits for. That suits work which can simply be begun again.
    pub fn starts_over(&mut self) {
        self.tip.starts_over |= self.transfers();
    }

    /// Says that a load must find this resource ready.
    pub(crate) fn needs_ready<T>(&mut self, handle: &ResourceHandle<T>) -> Persisted {
        match self.mode {
            Mode::Save => self.resources.push(Name::new(handle.name())),
            Mode::Load if handle.get().is_none() => return self.report(Trouble::NotReady(Name::new(handle.name()))),
            _ => {}
        }
        Ok(())
    }

    /// Says how long the act's timer was set for. If an edit has changed that, it moves by the difference.
    pub(crate) fn length(&mut self, nanos: u64) -> Persisted {
        let mut saved = nanos;
        self.number(&mut saved)?;
        if self.is_loading() {
            self.tip.shift = i128::from(nanos) - i128::from(saved);
        }
        Ok(())
    }

    /// As `length`, for an act that also knows its deadline, which is zero until it starts.
    pub(crate) fn span(&mut self, length: u64, deadline: &mut u64) -> Result<(), Stopped> {
        self.length(length)?;
        self.number(deadline)?;
        if self.is_loading() && *deadline != 0 {
            *deadline = self.tip.shifted(*deadline);
        }
        Ok(())
    }
}
