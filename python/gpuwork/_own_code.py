"""The user's own frame of each stack, by the rule of reports/model/own_code. A test holds the two together."""

from fnmatch import fnmatchcase
from typing import Any


def own_frames(report: dict[str, Any]) -> list[int | None]:
    """For each row of `stacks`, a position in `frames`."""
    frames, stacks = report["timeline"]["frames"], report["timeline"]["stacks"]

    def is_named(frame: dict[str, Any], setting: str) -> bool:
        parts = report["settings"].get(setting, "").replace("[", "[[]").split(", ")
        return any(fnmatchcase(frame["file"] or "", f"*{part}*") for part in parts if part)

    is_own = [
        (not each["library"] or is_named(each, "code.own")) and not is_named(each, "code.library") for each in frames
    ]
    own: list[int | None] = []
    for frame, parent in zip(stacks["frame"], stacks["parent"], strict=True):
        outer = None if parent is None else own[parent]
        takes_over = is_own[frame] and (frames[frame]["line"] > 0 or outer is None or frames[outer]["line"] <= 0)
        own.append(frame if takes_over else outer)
    return own
