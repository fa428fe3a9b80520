//! Copying a bus for a snapshot, and taking one apart and filling one for a save file.

use std::any::{Any, TypeId};

use super::{Bus, Origin, Stored, Turn};

/// A channel some of whose readers are not at its next message to deliver.
pub(crate) struct Backlog {
    pub(crate) channel: u32,
    /// The messages that have been delivered and that a reader has not read.
    pub(crate) unread: std::ops::Range<usize>,
    /// Where each reader stands, oldest first, counted from the first of those.
    pub(crate) readers: Vec<u64>,
}

impl Bus {
    /// The two must number their channels alike, as a bus and its copies do.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.cursors.clone_from(&source.cursors);
        for (number, (channel, source)) in self.channels.align(&source.channels, |channel| channel.blank()).enumerate()
        {
            let undelivered = self.cursors.get(number).map_or(0, |cursor| cursor.next);
            channel.copy_from(source.map(|source| source as _), undelivered);
        }
        self.runs.clone_from(&source.runs);
        self.holding.clone_from(&source.holding);
        (self.open, self.queued, self.delivered) = (source.open, source.queued, source.delivered);
    }

    pub(crate) fn copy(&self) -> Self {
        let mut copy = Self::default();
        copy.copy_from(self);
        copy
    }

    /// A copy with no messages, whose next one has the serial `delivered`.
    pub(crate) fn blank_copy(&self, delivered: u64) -> Self {
        let mut channels = self.copy().channels;
        channels.values_mut().for_each(|channel| channel.clear());
        Self { channels, delivered, ..Self::default() }
    }

    /// The type of a channel's messages, and that type's name.
    pub(crate) fn kind(&self, channel: u32) -> (TypeId, &'static str) {
        self.channels[channel].kind()
    }

    pub(crate) fn stored(&self, channel: u32, index: usize) -> &dyn Any {
        self.channels[channel].untyped(Stored::Arena(index))
    }

    /// Of a copy.
    pub(crate) fn backlogs(&mut self) -> Vec<Backlog> {
        let channels = (0..).zip(self.channels.values_mut()).zip(&self.cursors);
        let backlogs = channels.filter_map(|((channel, messages), cursor)| {
            let positions = messages.marks().iter().map(|mark| mark.1);
            let first = positions.clone().fold(cursor.next, usize::min);
            let readers = positions.clone().map(|position| (position - first) as u64).collect();
            let is_astray = positions.clone().any(|position| position != cursor.next);
            is_astray.then_some(Backlog { channel, unread: first..cursor.next, readers })
        });
        backlogs.collect()
    }

    /// Stores a message in a blank copy as one that has been delivered.
    pub(crate) fn insert_unread(&mut self, channel: u32, message: Box<dyn Any>) {
        self.channels[channel].push(message);
        self.open_run(channel, Origin::Outside);
        self.cursors[channel as usize].next += 1;
    }

    pub(crate) fn insert_undelivered(&mut self, channel: u32, message: Box<dyn Any>, origin: Origin) {
        self.channels[channel].push(message);
        self.enqueue(channel, origin, 1);
    }

    pub(crate) fn insert_kept(&mut self, channel: u32, message: Box<dyn Any>, serial: u64, origin: Origin) -> Turn {
        Turn { channel, stored: Stored::Kept(self.channels[channel].insert_kept(message)), serial, origin }
    }

    /// In a copy, sets where a channel's readers are to stand. Gives how many there are if that is
    /// another number.
    pub(crate) fn place_readers(&mut self, channel: u32, positions: &[u64]) -> Result<(), usize> {
        let marks = self.channels[channel].marks();
        marks.iter_mut().zip(positions).for_each(|(mark, &position)| mark.1 = position as usize);
        if marks.len() == positions.len() { Ok(()) } else { Err(marks.len()) }
    }
}
