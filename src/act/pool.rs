//! The tasks' acts, stored unboxed in one pool for each type.

use std::any::Any;
use std::mem::needs_drop;
use std::ops::{ControlFlow, Index, IndexMut, Range};

use slab::Slab;

use super::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::bus::Burst;
use crate::error::Outcome;
use crate::id::TaskId;
use crate::runtime::{Place, Requests, Runtime, Task, Terms};
use crate::store::{StrandId, TypeMap, counterpart, growth, try_each_bit};

pub(crate) trait AnyPool<W>: Any {
    /// Calls the tasks in `due` as long as they are of the first one's kind and make no request. They are busy,
    /// in the pass for that. Stops early at one that does more than stay busy.
    fn sweep(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, due: &Due) -> Unanswered;
    /// The same for tasks that are new or have been woken, and are not busy. It acts on all their answers.
    fn rouse(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, due: &Due);
    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step;
    fn pick<'a>(&self, key: u32, messages: Burst<'a>, index: usize) -> Option<&'a dyn Any>;
    fn hear(&mut self, key: u32, world: &mut W, message: &dyn Any);
    /// Delivers a whole burst, all of whose hearers are in this pool.
    fn hear_all(&mut self, world: &mut W, hearing: &mut Hearing<'_>);
    fn cancel(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>);
    fn walk(&self, key: u32, walk: &mut Walk<'_, W>) -> Progress;
    fn persist(&mut self, key: u32, place: &mut Persist<'_>) -> Persisted;
    fn blank(&self) -> Box<dyn AnyPool<W>>;
    fn copy_from(&mut self, source: Option<&dyn Any>);
    fn remove(&mut self, key: u32);
    /// Reads a word of the act, so that it is in the cache when it is called.
    fn touch(&self, key: u32) -> usize;
}

/// The tasks whose bits are set in the word at the start of `positions`. If all are, all of `positions`.
pub(crate) struct Due {
    pub(crate) positions: Range<usize>,
    pub(crate) bits: u64,
    /// What their clocks all read now, and at the end of the tick.
    pub(crate) span: (u64, u64),
}

impl Due {
    #[inline]
    pub(crate) fn first(&self) -> usize {
        self.positions.start + self.bits.trailing_zeros() as usize
    }
}

/// The step and the strand of the task that was called last, if they are still to be acted on.
type Unanswered = Option<(Step, StrandId)>;

/// The delivery of a burst. It stops at a request, and says how far it had come then, or at a panic.
pub(crate) struct Hearing<'a> {
    pub(crate) messages: Burst<'a>,
    /// With their positions, in spawn order.
    pub(crate) hearers: &'a [(usize, Task)],
    pub(crate) requests: &'a Requests,
    pub(crate) message: usize,
    /// How many tasks have been handed that message.
    pub(crate) heard: usize,
}

impl Hearing<'_> {
    /// `pool_of` finds a task's pool among `pools`.
    #[inline(always)]
    fn deliver<W, S, P: AnyPool<W> + ?Sized>(
        &mut self,
        world: &mut W,
        pools: &mut S,
        pool_of: impl for<'a> Fn(&'a mut S, &Task) -> &'a mut P,
    ) {
        let Self { messages, hearers, requests, .. } = *self;
        let (_, first) = hearers[0];
        for index in 0..messages.len {
            let Some(message) = pool_of(pools, &first).pick(first.key, messages, index) else { return };
            self.message = index;
            for (before, (_, task)) in hearers.iter().enumerate() {
                self.heard = before + 1;
                pool_of(pools, task).hear(task.key, world, message);
                if requests.is_pending() {
                    return;
                }
            }
        }
    }
}

struct Pool<A>(Slab<A>);

impl<A> Pool<A> {
    /// Calls the tasks in `due` while they are of the first one's kind and make no request. Hands `answered`
    /// each step, with the task as it stood, until that breaks.
    #[inline(always)]
    fn call_alike<W, B>(
        &mut self,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        due: &Due,
        mut answered: impl FnMut(&mut Self, &mut Cx<'_, W>, Task, Step) -> ControlFlow<B>,
    ) -> Option<B>
    where
        A: Act<W>,
    {
        let (kind, requests) = (cx.rt.tasks[due.first()].kind(), cx.requests);
        cx.scope.span = due.span;
        let stop = try_each_bit(
            due.positions.clone(),
            cx.rt.tasks.end(),
            due.bits,
            #[inline(always)]
            |position| {
                let task = cx.rt.tasks[position];
                if task.kind() != kind {
                    return ControlFlow::Break(None);
                }
                (cx.rt.line.passed, cx.position, cx.strand) = (position + 1, position, task.strand);
                let step = self.0[task.key as usize].run(world, cx);
                answered(self, cx, task, step).map_break(Some)?;
                if requests.is_pending() { ControlFlow::Break(None) } else { ControlFlow::Continue(()) }
            },
        );
        stop.break_value()?
    }
}

impl<W: 'static, A: Act<W>> AnyPool<W> for Pool<A> {
    fn sweep(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, due: &Due) -> Unanswered {
        // The loop makes no call of its own, so a small act keeps all that it needs in registers.
        let (step, new_strand) = self.call_alike(
            world,
            &mut Cx::plain(rt, requests, 0),
            due,
            #[inline(always)]
            |_, cx, task, step| match step {
                Step::Continue if cx.strand == task.strand => ControlFlow::Continue(()),
                step => ControlFlow::Break((step, (cx.strand != task.strand).then_some(cx.strand))),
            },
        )?;
        Some((step, new_strand.unwrap_or(rt.tasks[rt.line.passed - 1].strand)))
    }

    fn rouse(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, due: &Due) {
        self.call_alike::<W, ()>(
            world,
            &mut Cx::plain(rt, requests, 0),
            due,
            #[inline(always)]
            |pool, cx, task, step| {
                // The two answers of a new task are dealt with in line (the churn row).
                match step {
                    Step::Continue if cx.strand.is_none() => cx.rt.make_busy(cx.position),
                    Step::Done if cx.strand == task.strand && !requests.is_pending() => {
                        cx.rt.finish(cx.position, Outcome::Done);
                        pool.0.remove(task.key as usize);
                    }
                    step => {
                        if cx.rt.take_answer(cx.position, cx.strand, step) {
                            pool.0.remove(task.key as usize);
                        }
                    }
                }
                ControlFlow::Continue(())
            },
        );
    }

    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0[key as usize].run(world, cx)
    }

    #[inline]
    fn pick<'a>(&self, key: u32, messages: Burst<'a>, index: usize) -> Option<&'a dyn Any> {
        self.0[key as usize].pick(messages, index)
    }

    #[inline]
    fn hear(&mut self, key: u32, world: &mut W, message: &dyn Any) {
        self.0[key as usize].hear(world, message);
    }

    fn hear_all(&mut self, world: &mut W, hearing: &mut Hearing<'_>) {
        hearing.deliver(world, self, |pool, _| pool);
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

    pub(crate) fn hear(&mut self, world: &mut W, hearing: &mut Hearing<'_>) {
        let pool = hearing.hearers[0].1.pool;
        if hearing.hearers.iter().all(|(_, task)| task.pool == pool) {
            return self[pool].hear_all(world, hearing);
        }
        hearing.deliver(world, self, |pools, task| &mut pools[task.pool]);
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
