//! Where in the source each task was spawned.
//!
//! The tasks of one type mostly come from one line, and then that line is all that is stored.

use std::panic::Location;

use super::{Place, Task};
use crate::store::{Map, clone_in_place, push_tight};

pub(crate) type Site = &'static Location<'static>;

#[derive(Default)]
pub(crate) struct Sites {
    /// By pool, the site of all its tasks, unless they have come from several.
    only: Vec<Option<Site>>,
    /// For the other pools, the first site, and the site of each key as far as they differ from that.
    several: Map<u16, (Site, Vec<Site>)>,
}
clone_in_place!([] Sites { only, several });

impl Sites {
    #[inline]
    pub(crate) fn note(&mut self, place: Place, site: Site) {
        if !matches!(self.only.get(usize::from(place.pool)), Some(&Some(only)) if std::ptr::eq(only, site)) {
            self.note_other(place, site);
        }
    }

    #[inline(never)]
    fn note_other(&mut self, Place { pool, key }: Place, site: Site) {
        if let Some((first, by_key)) = self.several.get_mut(&pool) {
            (by_key.len()..=key as usize).for_each(|_| push_tight(by_key, *first));
            return by_key[key as usize] = site;
        }
        self.only.resize(self.only.len().max(usize::from(pool) + 1), None);
        // One line can have several copies of its location.
        if let Some(first) = self.only[usize::from(pool)].replace(site).filter(|&first| first != site) {
            self.only[usize::from(pool)] = None;
            self.several.insert(pool, (first, Vec::new()));
            self.note_other(Place { pool, key }, site);
        }
    }

    pub(crate) fn of(&self, task: &Task) -> Option<Site> {
        match self.several.get(&task.pool) {
            Some((first, by_key)) => Some(by_key.get(task.key as usize).unwrap_or(first)),
            None => *self.only.get(usize::from(task.pool))?,
        }
    }
}
