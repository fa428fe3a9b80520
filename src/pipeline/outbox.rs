//! One node's messages, of any types, in the order posted. It allocates nothing once warm.

use std::any::Any;
use std::collections::VecDeque;

use crate::runtime::Requests;

/// The messages of one type.
trait Lane: Any + Send {
    fn deliver_next(&mut self, requests: &Requests);
    fn clear(&mut self);
}

impl<E: Clone + Send + 'static> Lane for VecDeque<E> {
    fn deliver_next(&mut self, requests: &Requests) {
        self.pop_front().into_iter().for_each(|event| requests.post(event));
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    /// A node posts few types, so these are searched.
    lanes: Vec<Box<dyn Lane>>,
    /// The lane of each message.
    order: Vec<u32>,
}

impl Outbox {
    fn lane<E: 'static>(&mut self) -> Option<(usize, &mut VecDeque<E>)> {
        let lanes = self.lanes.iter_mut().map(|lane| &mut **lane as &mut dyn Any);
        lanes.enumerate().find_map(|(number, lane)| Some((number, lane.downcast_mut()?)))
    }

    pub(super) fn push<E: Clone + Send + 'static>(&mut self, event: E) {
        let number = match self.lane() {
            Some((number, lane)) => {
                lane.push_back(event);
                number
            }
            None => {
                self.lanes.push(Box::new(VecDeque::from([event])));
                self.lanes.len() - 1
            }
        };
        self.order.push(number as u32);
    }

    pub(super) fn take<E: 'static>(&mut self) -> impl Iterator<Item = E> {
        self.lane().into_iter().flat_map(|(_, lane)| std::iter::from_fn(|| lane.pop_front()))
    }

    /// `Cx::post` is generic over the act's world as well as the message, so a lane cannot call it.
    pub(super) fn deliver(&mut self, requests: &Requests) {
        self.order.drain(..).for_each(|lane| self.lanes[lane as usize].deliver_next(requests));
    }

    pub(super) fn clear(&mut self) {
        self.order.clear();
        self.lanes.iter_mut().for_each(|lane| lane.clear());
    }
}
