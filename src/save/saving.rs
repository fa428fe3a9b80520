//! Writing where each task stands.

use super::file::{SavedTask, State};
use super::{Catalog, Save};
use crate::act::persist::{Identity, Mode, Problem, Token};
use crate::act::{Persist, Pools};
use crate::id::Name;
use crate::limits::SAVED_ENTRIES;
use crate::runtime::records::Trouble;
use crate::runtime::{Flags, Task};
use crate::{SaveError, Scheduler};

/// Save files.
impl<W: 'static> Scheduler<W> {
    /// Records where each task stands, with the clocks, pauses, groups, messages and requests on their
    /// way. It changes nothing. Save the world beside it.
    ///
    /// # Errors
    ///
    /// If a task is neither a [`Recipe`](super::Recipe)'s nor [`transient`](crate::ActExt::transient), a
    /// running step may hide state, or a recipe or type is missing from the catalog.
    pub fn save(&mut self, catalog: &Catalog<W>) -> Result<Save, SaveError> {
        self.admit_asked();
        let (live, ranks) = (self.rt.tasks.live().collect::<Vec<_>>(), self.rt.lane_ranks());
        let mut place = Persist::new(Mode::Identify, &mut self.rt, &catalog.codecs);
        place.ranks = ranks;
        let mut tasks: Vec<SavedTask> = Vec::new();
        let parents = place.rt.parents();
        let is_among = |tasks: &[SavedTask], id| tasks.binary_search_by_key(&id, |saved| saved.task.id).is_ok();
        for (position, task) in live {
            let mut save = || {
                let Some((key, args, from)) = identify(&mut self.pools, task, catalog, &mut place)? else {
                    return Ok(None);
                };
                let record = place.rt.record_task(position, &parents, |id| is_among(&tasks, id))?;
                let mut steps = record_steps(&mut self.pools, task, &mut place)?;
                steps.extend(from.filter(|_| !record.started).map(Token::Text));
                if steps.len().max(tasks.len() + 1) > SAVED_ENTRIES {
                    return Err(Trouble::Refused(format!(
                        "a save holds at most {SAVED_ENTRIES} tasks, or records in one"
                    ))
                    .into());
                }
                Ok(Some(SavedTask { key, args, task: record, steps }))
            };
            let saved = save().map_err(|problem: Problem| SaveError::new(Some(task.id), problem))?;
            tasks.extend(saved);
        }
        let mut resources = place.resources;
        resources.sort_unstable();
        resources.dedup();
        let refused = |trouble| SaveError::new(None, trouble);
        Ok(Save::new(State {
            common: self.rt.record_common(|id| is_among(&tasks, id), &catalog.codecs).map_err(refused)?,
            messages: self.rt.record_messages(&catalog.codecs).map_err(refused)?,
            later_skips: self.later_skips.iter().copied().collect(),
            resources,
            tasks,
        }))
    }
}

/// The key, arguments and first checkpoint of a task, or `None` if it is transient.
fn identify<W: 'static>(
    pools: &mut Pools<W>,
    task: Task,
    catalog: &Catalog<W>,
    place: &mut Persist<'_>,
) -> Result<Option<(Name, String, Option<Name>)>, Trouble> {
    place.begin(Mode::Identify, task.id, &[]);
    // It stops as soon as it knows.
    let _ = pools[task.pool].persist(task.key, place);
    let refused = |why: String| Err(Trouble::Refused(why));
    match place.identity.take() {
        Some(Identity::Transient) => Ok(None),
        Some(Identity::Keyed(key, args, from)) => match catalog.kinds.get(&key).map(|kind| (kind.write_args)(&*args)) {
            Some(Ok(args)) => Ok(Some((key, args, from))),
            Some(Err(why)) => refused(format!("the argument of `{key}` cannot be written: {why}")),
            None => refused(format!("its recipe `{key}` is not in the catalog; add it with `Catalog::task`")),
        },
        None => {
            let name = place.outermost_name().map(|name| format!("`{name}`")).unwrap_or("it".into());
            refused(format!(
                "{name} has no key; spawn it as `recipe.start(args)` with nothing around that, or mark it `.transient()`"
            ))
        }
    }
}

pub(super) fn record_steps<W: 'static>(
    pools: &mut Pools<W>,
    task: Task,
    place: &mut Persist<'_>,
) -> Result<Vec<Token>, Problem> {
    place.begin(Mode::Save, task.id, &[]);
    let result = match task.flags.has(Flags::STARTED) {
        true => place.on_strand(task.strand, &mut |place| pools[task.pool].persist(task.key, place)),
        false => Ok(()),
    };
    let steps = std::mem::take(&mut place.written);
    place.conclude(result).map(|()| steps)
}
