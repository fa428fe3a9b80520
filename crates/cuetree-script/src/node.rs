//! The types of a script's acts. The commonest need no box, and no type holds itself, so that running
//! a list of them is one function.

use cuetree::{Act, BoxAct, Cx, Para, Persist, Persisted, Progress, Race, Seq, Step, Wait, WaitTicks, Walk};

use crate::tree::Word;
use crate::vocabulary::Vocabulary;

/// Declares the enum, which only forwards to the act that it holds.
macro_rules! one_of {
    ($name:ident { $($variant:ident($act:ty),)* }) => {
        pub(crate) enum $name<V: Vocabulary> {
            $($variant($act),)*
        }

        impl<V: Vocabulary> Clone for $name<V> {
            fn clone(&self) -> Self {
                match self {
                    $(Self::$variant(act) => Self::$variant(act.clone()),)*
                }
            }

            /// Each round of a loop, and each snapshot, reuses the storage of the one before.
            fn clone_from(&mut self, source: &Self) {
                match (self, source) {
                    $((Self::$variant(act), Self::$variant(source)) => act.clone_from(source),)*
                    (other, source) => *other = source.clone(),
                }
            }
        }

        impl<V: Vocabulary> Act<V::World> for $name<V> {
            #[inline(always)]
            fn run(&mut self, world: &mut V::World, cx: &mut Cx<'_, V::World>) -> Step {
                match self {
                    $(Self::$variant(act) => act.run(world, cx),)*
                }
            }

            fn cancel(&mut self, world: &mut V::World, cx: &mut Cx<'_, V::World>) {
                match self {
                    $(Self::$variant(act) => act.cancel(world, cx),)*
                }
            }

            fn walk(&self, walk: &mut Walk<'_, V::World>) -> Progress {
                match self {
                    $(Self::$variant(act) => act.walk(walk),)*
                }
            }

            fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
                match self {
                    $(Self::$variant(act) => Act::<V::World>::persist(act, place),)*
                }
            }
        }
    };
}

one_of!(Leaf {
    Verb(Located<V::Act>),
    Wait(Wait),
    WaitTicks(WaitTicks),
    Boxed(BoxAct<V::World>),
});

// A fork of two is the commonest kind. As a tuple it needs no allocation, and its loop is unrolled.
one_of!(Node {
    Leaf(Leaf<V>),
    Para(Para<(Leaf<V>, Leaf<V>)>),
    Race(Race<(Leaf<V>, Leaf<V>)>),
});

one_of!(Root {
    Plain(Seq<Vec<Node<V>>>),
    WithClauses(BoxAct<V::World>),
});

/// Adds a step's word and line to the path of its failure. It is not a name, so a save does not
/// depend on lines.
pub(crate) struct Located<A> {
    act: A,
    word: &'static &'static str,
    line: u32,
}

impl<A> Located<A> {
    #[inline]
    pub(crate) fn new(act: A, word: Word) -> Self {
        Self { act, word: word.text, line: word.line }
    }
}

impl<A: Clone> Clone for Located<A> {
    fn clone(&self) -> Self {
        Self { act: self.act.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.act.clone_from(&source.act);
        (self.word, self.line) = (source.word, source.line);
    }
}

impl<W, A: Act<W>> Act<W> for Located<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match self.act.run(world, cx) {
            Step::Failed(error) => Step::Failed(locate(error, self.word, self.line)),
            step => step,
        }
    }

    #[inline]
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    /// Two verbs may have acts of one shape, and only the word tells them apart.
    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper(self.word)?;
        self.act.persist(place)
    }
}

/// Tells a save which of a timeline's entries this is, as they are written. The timeline has them in
/// order of time, so new times could otherwise make two that look alike change places unseen.
#[derive(Clone)]
pub(crate) struct Numbered<A>(pub(crate) A, pub(crate) u32);

impl<W, A: Act<W>> Act<W> for Numbered<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper(&format!("At {}", self.1))?;
        self.0.persist(place)
    }
}

#[cold]
fn locate(error: cuetree::Error, word: &str, line: u32) -> cuetree::Error {
    error.within(format!("{word} at line {line}"))
}
