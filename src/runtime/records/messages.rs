//! The messages and requests that are on their way.

use super::{Codecs, Trouble, Value, record};
use crate::bus::{Backlog, Bus, Origin};
use crate::id::{Group, Name, Target, TaskId};
use crate::runtime::{Change, Command, Requests, Runtime};

record! {
    struct Message {
        value: Value,
        origin: Origin,
        to: Option<TaskId>,
    }

    /// The readers of one type of message, if any is ahead of its delivery or behind.
    struct Readers {
        kind: Name,
        /// Delivered, and still to be read.
        unread: Vec<Value>,
        /// Counted from the first of those.
        positions: Vec<u64>,
    }

    /// What a remote has asked for since the last tick.
    enum Request {
        Cancel(Target),
        Change(Target, Change),
        AddToGroup(Group, TaskId),
        JoinGroups(TaskId, Vec<Group>),
        Post(Value),
        AddressNext(TaskId),
        Skip(TaskId),
    }

    pub(crate) struct Messages {
        /// The serial of the first that is undelivered.
        delivered: u64,
        undelivered: Vec<Message>,
        readers: Vec<Readers>,
        requests: Vec<Request>,
    }
}

/// Takes the next undelivered message.
fn take_next(bus: &mut Bus, codecs: &Codecs) -> Result<(u64, Origin, Value), Trouble> {
    let turn = bus.advance(1);
    Ok((turn.serial, turn.origin, codecs.of_message(bus.kind(turn.channel))?.write(bus.untyped(turn))?))
}

impl Runtime {
    pub(crate) fn record_messages(&self, codecs: &Codecs) -> Result<Messages, Trouble> {
        let mut bus = self.bus.copy();
        let mut readers = Vec::new();
        for Backlog { channel, unread, readers: positions } in bus.backlogs() {
            let codec = codecs.of_message(bus.kind(channel))?;
            let unread = unread.map(|index| codec.write(bus.stored(channel, index))).collect::<Result<_, _>>()?;
            readers.push(Readers { kind: codec.name.clone(), unread, positions });
        }
        readers.sort_unstable_by(|a, b| a.kind.cmp(&b.kind));
        let (mut undelivered, mut addresses) = (Vec::new(), self.routes.addresses.iter().peekable());
        while bus.front().is_some() {
            let (serial, origin, value) = take_next(&mut bus, codecs)?;
            let to = addresses.next_if(|address| address.0 == serial).map(|address| address.1);
            undelivered.push(Message { value, origin, to });
        }
        let requests = self.record_requests(&mut bus, codecs)?;
        Ok(Messages { delivered: self.bus.undelivered().start, undelivered, readers, requests })
    }

    /// `spare` must have nothing to deliver.
    fn record_requests(&self, spare: &mut Bus, codecs: &Codecs) -> Result<Vec<Request>, Trouble> {
        let (asked, mut records) = (Requests::default(), Vec::new());
        asked.copy_from(&self.requests);
        while let Some(command) = asked.pop_command() {
            records.push(match command {
                Command::Cancel(target) => Request::Cancel(target),
                Command::Change(target, change) => Request::Change(target, change),
                Command::AddToGroup(group, id) => Request::AddToGroup(group, id),
                Command::JoinGroups(id) => Request::JoinGroups(
                    id,
                    self.endings.to_join.get(&id).map_or_else(Vec::new, |entry| entry.1.to_vec()),
                ),
                Command::Post(post) => {
                    asked.with_staged(|staged| post(staged, spare, Origin::Outside));
                    Request::Post(take_next(spare, codecs)?.2)
                }
                Command::AddressNext(id) => Request::AddressNext(id),
                Command::Skip(id) => Request::Skip(id),
                // Only an act asks for these, and it is served at once.
                Command::Abort(_) | Command::EndSkip | Command::TakeOver(..) => continue,
            });
        }
        Ok(records)
    }

    /// Fills a new runtime, which is then to be copied over the one that has the bus `live`.
    pub(crate) fn load_messages(&mut self, record: &Messages, live: &Bus, codecs: &Codecs) -> Result<(), Trouble> {
        if record.delivered > u64::MAX / 2 {
            return Err(Trouble::Damaged("too many messages have been delivered"));
        }
        self.bus = live.blank_copy(record.delivered);
        for Readers { kind, unread, positions } in &record.readers {
            let undelivered = record.undelivered.iter().filter(|message| message.value.0 == *kind).count();
            let is_sound = positions.iter().all(|&position| position <= (unread.len() + undelivered) as u64);
            if !is_sound || unread.iter().any(|value| value.0 != *kind) {
                return Err(Trouble::Damaged("a reader is not among its messages"));
            }
            let channel = (codecs.carrier(kind)?.channel)(&mut self.bus);
            for value in unread {
                self.bus.insert_unread(channel, codecs.decode(value)?);
            }
            self.bus.place_readers(channel, positions).map_err(|count| {
                let saved = positions.len();
                Trouble::Unfit(format!(
                    "it has {saved} readers of `{kind}`, and the scheduler {count}; make them first"
                ))
            })?;
        }
        for Message { value, origin, to } in &record.undelivered {
            let channel = (codecs.carrier(&value.0)?.channel)(&mut self.bus);
            to.inspect(|&task| self.address_next(task));
            self.bus.insert_undelivered(channel, codecs.decode(value)?, *origin);
        }
        for request in &record.requests {
            self.requests.push(match *request {
                Request::Cancel(target) => Command::Cancel(target),
                Request::Change(target, change) => Command::Change(target, change),
                Request::AddToGroup(group, id) => Command::AddToGroup(group, id),
                Request::JoinGroups(id, ref groups) => {
                    self.endings.to_join.insert(id, (None, groups.as_slice().into()));
                    Command::JoinGroups(id)
                }
                Request::Post(ref value) => {
                    (codecs.carrier(&value.0)?.request)(&self.requests, codecs.decode(value)?);
                    continue;
                }
                Request::AddressNext(id) => Command::AddressNext(id),
                Request::Skip(id) => Command::Skip(id),
            });
        }
        Ok(())
    }
}
