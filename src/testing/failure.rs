//! What a check found.

use std::fmt::{self, Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::inspect::LiveTree;
use crate::resource::panic_message;

/// Lines shown on each side of the first difference between two worlds.
const CONTEXT: usize = 3;

/// Why a check failed. `Debug` prints the message too, so `unwrap` and `?` in a test read well.
#[derive(Clone)]
pub struct Failure {
    message: String,
    tree: Option<Box<LiveTree>>,
    schedule: Option<String>,
}

impl Failure {
    pub(super) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), tree: None, schedule: None }
    }

    /// Says in which of a check's runs it came about.
    pub(super) fn when(mut self, run: impl Display) -> Self {
        self.message = format!("{run}, {}", self.message);
        self
    }

    pub(super) fn with_tree(mut self, tree: LiveTree) -> Self {
        self.tree.get_or_insert_with(|| Box::new(tree));
        self
    }

    pub(super) fn with_schedule(self, schedule: impl Display) -> Self {
        Self { schedule: Some(schedule.to_string()), ..self }
    }

    /// The tasks when the script was stuck, or else just before it was skipped, cancelled or saved.
    pub fn tree(&self) -> Option<&LiveTree> {
        self.tree.as_deref()
    }

    /// After an exploration, what to hand to [`replay`](super::Rehearsal::replay).
    pub fn schedule(&self) -> Option<&str> {
        self.schedule.as_deref()
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.schedule.iter().try_for_each(|schedule| write!(f, "\nto see it again: .replay({schedule:?}, check)"))?;
        self.tree.iter().try_for_each(|tree| write!(f, "\n\n{tree}"))
    }
}

impl Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// What an invariant may return: a `bool`, a `Result`, or nothing if it uses `assert!`.
pub trait Verdict {
    /// What is wrong, if anything.
    fn fault(self) -> Option<String>;
}

impl Verdict for () {
    fn fault(self) -> Option<String> {
        None
    }
}

impl Verdict for bool {
    fn fault(self) -> Option<String> {
        (!self).then(|| "it gave `false`".to_owned())
    }
}

impl<E: Display> Verdict for Result<(), E> {
    fn fault(self) -> Option<String> {
        self.err().map(|error| error.to_string())
    }
}

/// Gives the message of a panic.
pub(super) fn caught<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|panic| panic_message(&*panic).to_owned())
}

pub(super) fn judge<V: Verdict>(invariant: impl FnOnce() -> V) -> Result<(), Failure> {
    let fault = caught(|| invariant().fault()).unwrap_or_else(Some);
    fault.map_or(Ok(()), |fault| Err(Failure::new(format!("the check failed: {fault}"))))
}

/// `plain` is from the run that nothing disturbed.
pub(super) fn compare<T: PartialEq + Debug>(plain: &T, other: &T) -> Result<(), Failure> {
    if plain == other {
        return Ok(());
    }
    let texts = [plain, other].map(|value| format!("{value:#?}"));
    if texts[0] == texts[1] {
        return Err(Failure::new(format!("the end state prints alike but is not equal, as with a NaN: {other:?}")));
    }
    let alike = texts[0].lines().zip(texts[1].lines()).take_while(|(a, b)| a == b).count();
    let [plain, other] = texts.each_ref().map(|text| {
        let lines = text.lines().enumerate().skip(alike.saturating_sub(CONTEXT)).take(2 * CONTEXT + 1);
        lines.map(|(number, line)| format!("\n{} {line}", if number == alike { '>' } else { ' ' })).collect::<String>()
    });
    Err(Failure::new(format!("the script ends in another state\nexpected:{plain}\nfound:{other}")))
}
