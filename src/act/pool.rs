//! The tasks' acts, stored unboxed in one pool for each type.

use std::any::Any;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::{Act, Cx, Progress, Step, Walk};
use crate::id::TaskId;
use crate::runtime::{Flags, Pass, Place, Requests, Runtime, Terms};
use crate::store::{TypeMap, growth};

pub(crate) trait AnyPool<W>: Any {
    /// Calls the tasks whose bits are set in `due`, counted from position `base`, until one is of
    /// another pool or makes a request. Gives the bits that are left.
    fn run_due(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, due: u64) -> u64;
    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step;
    fn cancel(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>);
    fn walk(&self, key: u32, walk: &mut Walk<'_, W>) -> Progress;
    fn remove(&mut self, key: u32);
}

struct Pool<A>(Slab<A>);

impl<W: 'static, A: Act<W>> AnyPool<W> for Pool<A> {
    fn run_due(&mut self, world: &mut W, rt: &mut Runtime, requests: &Requests, base: usize, mut due: u64) -> u64 {
        let pool = rt.tasks[base + due.trailing_zeros() as usize].pool;
        let is_frame = rt.line.pass == Pass::Frame;
        while due != 0 {
            let position = base + due.trailing_zeros() as usize;
            let task = rt.tasks[position];
            if task.pool != pool {
                break;
            }
            due &= due - 1;
            let act = &mut self.0[task.key as usize];
            let mut cx = Cx::new(rt, requests, position);
            let step = match task.flags.has(Flags::YIELDED) && cx.rt.is_held(task.strand) {
                true => cx.rt.take_held(task.strand).into(),
                false => cx.call(|cx| act.run(world, cx)),
            };
            let (mut strand, interrupted) = (cx.strand, requests.is_pending());
            let was_busy = is_frame && task.flags.only(Flags::BUSY | Flags::YIELDED) == Flags::BUSY;
            if matches!(step, Step::Continue) && was_busy && strand == task.strand && !interrupted {
                continue;
            }
            let rest = rt.rest(position, &mut strand, step, interrupted);
            if rt.settle(position, strand, rest) {
                rt.contain(position, |_| drop(self.0.remove(task.key as usize)));
            }
            if requests.is_pending() {
                break;
            }
        }
        due
    }

    fn run(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0[key as usize].run(world, cx)
    }

    fn cancel(&mut self, key: u32, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0[key as usize].cancel(world, cx);
    }

    fn walk(&self, key: u32, walk: &mut Walk<'_, W>) -> Progress {
        self.0[key as usize].walk(walk)
    }

    fn remove(&mut self, key: u32) {
        self.0.remove(key as usize);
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
