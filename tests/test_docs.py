import re
from pathlib import Path

import pytest

from jgdn.detector import PRESETS, Recipe

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "\n".join(blocks)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile(EXAMPLES[page], page, "exec"), {"__name__": "example"})
    assert capsys.readouterr().out


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_is_documented(preset):
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in [preset, *Recipe.from_preset(preset, {}).settings] if f"`{name}`" not in page] == []
