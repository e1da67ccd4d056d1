"""Where an imported tree came from."""

from treeviz.model.splits import Record


class Member(Record, frozen=True):
    """A tree's place in an ensemble."""

    index: int  # counted from 0, as `--tree` is
    count: int
    # The class whose score this tree adds to, in a multi-class booster.
    for_class: str | None = None


class Origin(Record, frozen=True):
    library: str
    # What the library calls the model, such as "RandomForestClassifier".
    model: str | None = None
    # The library's split criterion; "gini" makes cards show Gini.
    criterion: str | None = None
    member: Member | None = None
