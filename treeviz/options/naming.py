"""The options for opening a model: which of its trees, and under what names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Protocol

from msgspec import Struct

from treeviz.options.declarations import Option
from treeviz.options.values import CommaList, File, Number, Repeated, refusal, several


class Encoder(Protocol):
    """A fitted `LabelEncoder`."""

    classes_: Any


NewNames = Iterable[Any] | Mapping[Any, Any] | Encoder
Model = Annotated[
    object, Option("A Tree, a model's path, a fitted estimator, a nested dict or DOT text.", File("MODEL"))
]


class MemberList(CommaList):
    def parse(self, name: str, texts: Sequence[str]) -> str:
        return texts[-1]


Members = Annotated[
    int | str | Sequence[int] | None,
    Option("The member of an ensemble, from 0. A figure also takes several: 0-4, 0,7 or all.", MemberList("K")),
]


class CodeNames(Repeated):
    def parse(self, name: str, texts: Sequence[str]) -> dict[str, list[str]]:
        parts = [text.partition("=") for text in texts]
        if not all(sign for _, sign, _ in parts):
            raise refusal(
                name, texts[-1], "the feature, then its categories in code order: outlook=overcast,rain,sunny"
            )
        return {feature.strip(): CommaList().parse(name, [names]) for feature, _, names in parts}

    def check(self, name: str, value: Any) -> Any:
        return self.parse(name, [value]) if isinstance(value, str) else value


class Opening(Struct, frozen=True, kw_only=True):
    """Which of a model's trees is meant, and under what names."""

    feature_names: Annotated[
        NewNames | None,
        Option(
            "Names for the model's features: a list in its order, or a dict from old to new.",
            CommaList("A,B,..."),
            topic="names",
        ),
    ] = None
    class_names: Annotated[
        NewNames | None,
        Option(
            "Names to show for the model's classes: a list in its order, or a dict from label to name.",
            CommaList("A,B,..."),
            topic="names",
        ),
    ] = None
    categories: Annotated[
        Mapping[Any, NewNames] | str | None,
        Option("For a coded feature, the names of its codes 0, 1 and so on.", CodeNames("COL=A,B,..."), topic="names"),
    ] = None
    output_index: Annotated[
        int | None, Option("The output of a multi-output model, from 0.", Number(whole=True), topic="names")
    ] = None
    trust_pickle: Annotated[
        bool | None,
        Option(
            "Open a pickle or joblib file, which can run any code. Only if you trust whoever made it.", topic="names"
        ),
    ] = None
    tree: Members = None


def member_pair(members: Any) -> tuple[Any, Any]:
    """The member of each of two models, from one for both or one for each."""
    picked = members.split(",") if isinstance(members, str) else several(members)
    if len(picked) not in (1, 2):
        raise refusal("tree", members, "one member for both models, or one for each, as in 0,1")
    return picked[0], picked[-1]
