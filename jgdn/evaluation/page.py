"""A page of headings, paragraphs and tables, for the terminal and for Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    """A heading has a line break where a narrow table may break it."""

    headings: list[str]
    rows: list[list[str]]


Block = Heading | Table | str


def to_markdown(blocks: Sequence[Block]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\|*`<\[]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(words))

    def written(block: Block) -> str:
        if isinstance(block, Table):
            lines = [block.headings, ["---"] * len(block.headings), *block.rows]
            return "\n".join(f"| {' | '.join(map(text, line))} |" for line in lines)
        return f"## {text(block.text)}" if isinstance(block, Heading) else text(block)

    return "\n\n".join(map(written, blocks)) + "\n"


def one_line(heading: str) -> str:
    return " ".join(heading.splitlines())
