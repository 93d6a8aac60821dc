//! What a phrase of the vocabulary can mean.

/// The part of a brief that a section fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Goal,
    /// What the project is, which stands in for a goal.
    Overview,
    Success,
    Done,
    State,
    Next,
    /// Work that remains, and comes after the next steps.
    Later,
    Decisions,
    Files,
    Risks,
    Questions,
    Verify,
    DoNotRedo,
    /// What must not be done.
    Barred,
    Notes,
    KeptSections,
    Quotes,
}

impl Topic {
    pub(crate) fn holds_steps(self) -> bool {
        matches!(self, Self::Next | Self::Later)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    /// A whole heading, but for padding at either end.
    Names(Topic),
    /// Leaves a heading's meaning as it is.
    Padding,
    /// Starts a phrase that only qualifies what stands before it: "steps *for* Codex".
    Link,
    /// Makes next steps of [`Sense::Work`].
    Ahead,
    /// Makes later steps of [`Sense::Work`].
    Left,
    /// Ends a heading such as "Next backend *tasks*".
    Work,
    /// Says when or how urgently, and so heads a group of steps.
    Rank,
    /// Makes what follows depend on something: "*if* it fails", "*once* it is green".
    Condition,
    /// Comes before the number of a step or a group: "*Phase* 2".
    Counter,
    /// Starts a heading over what only explains a step.
    Explains,
    /// Says that an item is finished.
    Finished,
    /// The same, unless more follows: "*Complete* the form".
    FinishedAlone,
    /// The same as the last word of an item.
    FinishedEnding,
    /// The same as its first word.
    FinishedOpening,
    /// A word for finished that may be why a step is due: "Deploy the fix (*merged*)".
    Delivered,
    /// Ends a report that something is finished, or a request to see that it is.
    Reported,
    /// Starts a statement, and no order: "*The* importer".
    Subject,
    /// Makes a report of such a statement: "The importer *now* skips empty rows".
    Changed,
    /// Makes an order of it again: "The importer *must* now skip them".
    Duty,
    /// Starts such a request: "*Make sure* that it is done".
    Request,
    /// Makes a word or a tick after it part of the sentence: "set it *to* DONE", "show *a* ✅".
    Governs,
    /// May stand before a word for finished: "*already* done".
    BeforeFinished,
    /// May follow one: "done *in* #12".
    AfterFinished,
    /// May say that a part of an item is not finished.
    Unfinished,
    /// Says so for certain, at the end of a remark.
    StillOpen,
    /// Takes back what follows: "*no* longer pending", "*no* next steps".
    Denial,
    /// Starts a prohibition.
    BanOpening,
    /// Ends one.
    BanEnding,
    /// Looks like a prohibition, and asks for something.
    Reminder,
    /// Says that no step is left.
    Nothing,
    /// Says that the items need an answer, and no work.
    Waiting,
    /// Marks a section as history.
    Past,
    /// Marks a section as added later.
    Update,
    /// Comes with the number of a log's entry: "*Session* 4".
    Sitting,
    /// What a note of this kind is called.
    Handoff,
    /// May stand before that: "*session* handoff".
    Owner,
    /// Names the note, its writer or its time, and not the work.
    Generic,
    /// A heading whose first paragraph is the last resort for a goal.
    Background,
    /// Starts a paragraph about the note itself.
    AboutTheNote,
    /// The key of a line that gives the branch.
    Branch,
    /// The key of a line that gives the commit.
    Commit,
}

/// The phrases of a language, separated by commas.
pub(super) type Language = &'static [(Sense, &'static str)];
