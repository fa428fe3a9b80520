//! The checks that need every file: cycles of calls, nesting and expansion.

use crate::error::{ErrorKind, Problem, ScriptError};
use crate::limits;
use crate::tree::{Block, Clause, File, Head, Kind, Step, Word};
use crate::vocabulary::Vocabulary;

pub(crate) fn check<V: Vocabulary>(files: &[File<V>]) -> Result<(), ScriptError> {
    Measure { files, sizes: vec![None; files.len()], callers: Vec::new() }.file(0, 0).map(drop)
}

pub(crate) fn too_deep(word: Word) -> Problem {
    Problem::new(ErrorKind::Limit, word.span(), format!("this is nested more than {} deep", limits::NESTING))
        .help("each block, clause and call around it counts as a level")
}

#[derive(Clone, Copy)]
struct Size {
    levels: u32,
    steps: u64,
    /// Of the files that it calls.
    bytes: u64,
}

impl Size {
    const LEAF: Self = Self { steps: 1, ..Self::NONE };
    const NONE: Self = Self { levels: 0, steps: 0, bytes: 0 };

    fn beside(self, other: Self) -> Self {
        Self { levels: self.levels.max(other.levels), steps: self.steps + other.steps, bytes: self.bytes + other.bytes }
    }
}

/// Each file is measured once, however often it is called, so a refusal is quick.
struct Measure<'a, V: Vocabulary> {
    files: &'a [File<V>],
    sizes: Vec<Option<Size>>,
    /// The files being measured, outermost first.
    callers: Vec<usize>,
}

impl<'a, V: Vocabulary> Measure<'a, V> {
    fn current(&self) -> &'a File<V> {
        &self.files[self.callers.last().copied().unwrap_or(0)]
    }

    /// `depth` is the number of levels around the file's steps.
    fn file(&mut self, file: usize, depth: u32) -> Result<Size, ScriptError> {
        // One that does not fit here is gone through again, to find the place.
        if let Some(size) = self.sizes[file].filter(|size| depth + size.levels <= limits::NESTING) {
            return Ok(size);
        }
        self.callers.push(file);
        let mut size = self.contents(Word::START, &self.files[file].body, depth)?;
        size.bytes += self.files[file].source.text.len() as u64;
        self.callers.pop();
        Ok(*self.sizes[file].insert(size))
    }

    fn step(&mut self, step: &Step<V>, depth: u32) -> Result<Size, ScriptError> {
        match &step.kind {
            Kind::Block(block) => self.level(step.word, depth, |this, depth| this.contents(step.word, block, depth)),
            Kind::Call(call) => {
                let file = self.current().calls[*call].file;
                if let Some(first) = self.callers.iter().position(|&caller| caller == file) {
                    let ring = self.callers[first..].iter().chain([&file]);
                    let ring: Vec<_> = ring.map(|&file| &*self.files[file].source.name).collect();
                    let message = format!("these calls go round for ever: {}", ring.join(" -> "));
                    let problem = Problem::new(ErrorKind::CallCycle, step.word.span(), message);
                    return Err(problem
                        .help("to play steps again, use `Repeat`, `While` or `Forever`")
                        .within(&self.current().source));
                }
                self.level(step.word, depth, |this, depth| this.file(file, depth))
            }
            _ => Ok(Size::LEAF),
        }
    }

    fn level(
        &mut self,
        word: Word,
        depth: u32,
        inside: impl FnOnce(&mut Self, u32) -> Result<Size, ScriptError>,
    ) -> Result<Size, ScriptError> {
        if depth >= limits::NESTING {
            return Err(too_deep(word).within(&self.current().source));
        }
        inside(self, depth + 1).map(|size| Size { levels: size.levels + 1, steps: size.steps + 1, ..size })
    }

    fn contents(&mut self, word: Word, block: &Block<V>, depth: u32) -> Result<Size, ScriptError> {
        // Each clause wraps all that is before it.
        let clauses = block.clauses.len() as u32;
        if let Some((excess, _)) = block.clauses.get((limits::NESTING - depth) as usize) {
            return Err(too_deep(*excess).within(&self.current().source));
        }
        let depth = depth + clauses;

        let mut size = Size::NONE;
        for step in &block.steps {
            size = size.beside(self.step(step, depth)?);
            self.fit(size, step.word)?;
        }
        match &block.head {
            Head::Repeat(rounds) | Head::Retry(rounds, _) => size.steps = size.steps.max(1) * u64::from(*rounds).max(1),
            Head::On(trigger) => size = size.beside(self.step(trigger, depth)?),
            Head::If(_, Some(otherwise)) => {
                size = size.beside(self.level(word, depth, |this, depth| this.contents(word, otherwise, depth))?);
            }
            _ => {}
        }
        for (word, clause) in &block.clauses {
            size = size.beside(match clause {
                Clause::OnFail(block) | Clause::OnSkip(block) | Clause::Meanwhile(block) => {
                    self.contents(*word, block, depth)?
                }
                Clause::Interrupt(trigger, block) => {
                    self.step(trigger, depth)?.beside(self.contents(*word, block, depth)?)
                }
                Clause::Finally(cleanups) => Size { steps: cleanups.len() as u64, ..Size::NONE },
                Clause::Weight(_) => Size::NONE,
            });
        }
        let size = Size { levels: size.levels + clauses, steps: size.steps + u64::from(clauses), ..size };
        self.fit(size, word).map(|()| size)
    }

    fn fit(&self, size: Size, word: Word) -> Result<(), ScriptError> {
        let (limit, help) = if size.steps > limits::STEPS {
            let help = "each `Call`, and each round of a `Repeat` or a `Retry`, counts in full; `While` and `Forever` count once";
            (format!("{} steps", limits::STEPS), help)
        } else if size.bytes + self.current().source.text.len() as u64 > limits::EXPANDED_BYTES {
            (format!("{} MiB", limits::EXPANDED_BYTES >> 20), "each `Call` counts as the whole text of its file")
        } else {
            return Ok(());
        };
        let message = format!("this takes the script past the limit of {limit}");
        Err(Problem::new(ErrorKind::Limit, word.span(), message).help(help).within(&self.current().source))
    }
}
