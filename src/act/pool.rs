//! The tasks' acts, stored unboxed in one pool for each type.

use std::any::Any;
use std::mem::needs_drop;
use std::ops::{ControlFlow, Index, IndexMut};

use slab::Slab;

use super::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::error::Outcome;
use crate::id::TaskId;
use crate::runtime::{Place, Requests, Runtime, Terms};
use crate::store::{StrandId, TypeMap, counterpart, growth, try_each_bit};

pub(crate) trait AnyPool<W>: Any {
    /// Calls the tasks whose bits are set in `due`, counted from position `base`, as long as they are
    /// of the first one's kind, which must be only busy and on the timeline's clock. Stops early at
    /// one that does more than stay busy.
    fn sweep(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, due: u64) -> Unrecorded;
    /// The same for tasks that are new and plain. Stops early at one that is neither done nor busy.
    fn start(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, due: u64) -> Unrecorded;
    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step;
    fn hear(&mut self, key: u32, world: &mut W, message: Option<&dyn Any>) -> bool;
    fn cancel(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>);
    fn walk(&self, key: u32, walk: &mut Walk<'_, W>) -> Progress;
    fn persist(&mut self, key: u32, place: &mut Persist<'_>) -> Persisted;
    fn blank(&self) -> Box<dyn AnyPool<W>>;
    fn copy_from(&mut self, source: Option<&dyn Any>);
    fn remove(&mut self, key: u32);
    /// Reads a word of the act, so that it is in the cache when it is called.
    fn touch(&self, key: u32) -> usize;
}

/// The step and the strand of the task that was called last, if they are still to be acted on.
type Unrecorded = Option<(Step, StrandId)>;

struct Pool<A>(Slab<A>);

impl<A> Pool<A> {
    #[inline(always)]
    fn call_alike<W, const NEW: bool>(
        &mut self,
        world: &mut W,
        rt: &mut Runtime,
        requests: &Requests,
        base: usize,
        due: u64,
    ) -> Unrecorded
    where
        A: Act<W>,
    {
        let kind = rt.tasks[base + due.trailing_zeros() as usize].kind();
        let mut cx = Cx::plain(rt, requests, base);
        let stop = try_each_bit(
            base,
            due,
            #[inline(always)]
            |position| {
                let task = cx.rt.tasks[position];
                if task.kind() != kind {
                    return ControlFlow::Break(None);
                }
                let known = if NEW { StrandId::NONE } else { task.strand };
                (cx.rt.line.passed, cx.position, cx.strand) = (position + 1, position, known);
                let step = self.0[task.key as usize].run(world, &mut cx);
                match step {
                    Step::Continue if cx.strand == known && !requests.is_pending() => {
                        if NEW {
                            cx.rt.make_busy(position);
                        }
                    }
                    Step::Done if NEW && cx.strand == known && !requests.is_pending() && !needs_drop::<A>() => {
                        cx.rt.finish(position, Outcome::Done);
                        self.0.remove(task.key as usize);
                    }
                    step => return ControlFlow::Break(Some((step, (cx.strand != known).then_some(cx.strand)))),
                }
                ControlFlow::Continue(())
            },
        );
        let (step, new_strand) = stop.break_value()??;
        Some((step, new_strand.unwrap_or(rt.tasks[rt.line.passed - 1].strand)))
    }
}

impl<W: 'static, A: Act<W>> AnyPool<W> for Pool<A> {
    fn sweep(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, due: u64) -> Unrecorded {
        self.call_alike::<W, false>(world, rt, requests, base, due)
    }

    fn start(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, due: u64) -> Unrecorded {
        self.call_alike::<W, true>(world, rt, requests, base, due)
    }

    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0[key as usize].run(world, cx)
    }

    fn hear(&mut self, key: u32, world: &mut W, message: Option<&dyn Any>) -> bool {
        self.0[key as usize].hear(world, message)
    }

    fn cancel(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0[key as usize].cancel(world, cx);
    }

    fn walk(&self, key: u32, walk: &mut Walk<'_, W>) -> Progress {
        self.0[key as usize].walk(walk)
    }

    fn persist(&mut self, key: u32, place: &mut Persist<'_>) -> Persisted {
        self.0[key as usize].persist(place)
    }

    fn blank(&self) -> Box<dyn AnyPool<W>> {
        Box::new(Self(Slab::new()))
    }

    fn copy_from(&mut self, source: Option<&dyn Any>) {
        let none = Slab::new();
        let source = counterpart::<Self>(source).map_or(&none, |source| &source.0);
        // A slab copies by `clone`, which allocates again for all that a tree owns.
        if needs_drop::<A>() && self.0.iter().map(|(key, _)| key).eq(source.iter().map(|(key, _)| key)) {
            self.0.iter_mut().zip(source).for_each(|((_, act), (_, source))| act.clone_from(source));
        } else {
            self.0.clone_from(source);
        }
    }

    fn remove(&mut self, key: u32) {
        self.0.remove(key as usize);
    }

    fn touch(&self, key: u32) -> usize {
        self.0.get(key as usize).map_or(usize::MAX, A::touch)
    }
}

pub(crate) struct Pools<W>(TypeMap<dyn AnyPool<W>>);

impl<W: 'static> Pools<W> {
    pub(crate) fn new() -> Self {
        Self(TypeMap::default())
    }

    #[inline]
    pub(crate) fn insert<A: Act<W>>(&mut self, act: A) -> Place {
        let number = self.0.number::<A>(|| Box::new(Pool::<A>(Slab::new())));
        let pool: &mut dyn Any = &mut self.0[number];
        let Pool(acts) = pool.downcast_mut::<Pool<A>>().expect("pools are filed by type");
        if acts.len() == acts.capacity() {
            assert!(number < u16::MAX.into(), "a scheduler holds at most 65,535 types of task; box some");
            acts.reserve_exact(growth(acts.len()));
        }
        Place { pool: number as u16, key: acts.insert(act) as u32 }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        for (pool, source) in self.0.align(&source.0, |pool| pool.blank()) {
            pool.copy_from(source.map(|source| source as _));
        }
    }

    /// Asks the scheduler to take `act` as a task.
    pub(crate) fn request<A: Act<W>>(requests: &Requests, act: A, terms: Terms) -> TaskId {
        requests.spawn(
            act,
            |staged, pools| pools.downcast_mut::<Self>().expect("a request keeps its world").insert(staged.pop::<A>()),
            terms,
        )
    }
}

impl<W> Index<u16> for Pools<W> {
    type Output = dyn AnyPool<W>;

    #[inline]
    fn index(&self, pool: u16) -> &Self::Output {
        &self.0[pool.into()]
    }
}

impl<W> IndexMut<u16> for Pools<W> {
    #[inline]
    fn index_mut(&mut self, pool: u16) -> &mut Self::Output {
        &mut self.0[pool.into()]
    }
}
