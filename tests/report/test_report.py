import base64
import dataclasses
import io
import os
import shutil
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import jgdn
from jgdn import report
from jgdn.cli.findings import show_findings
from jgdn.detector import Findings
from jgdn.errors import printable
from tests.support import assert_close, plant, small_detector, split, unavailable

NAMES = ("<img src=x onerror=a()>", "=SUM(A1)", "[bold]x[/red]", r"$\frac{1$ & 5$", "流量\x1b[2J", "{{ 7*7 }}")


@pytest.fixture(scope="module")
def detector():
    schema = small_detector().schema
    schema = dataclasses.replace(schema, columns=(*NAMES, "<b>"), sensors=NAMES, dropped={"<b>": "constant"})
    return dataclasses.replace(small_detector(), schema=schema)


@pytest.fixture(scope="module")
def result(detector):
    frame = plant(900, seed=1).set_axis(["time", *NAMES, "label"], axis=1)
    frame.loc[300:339, NAMES[0]] += 200
    frame.loc[880:, NAMES[3]] += 15
    frame.loc[500:559, NAMES[1]] = np.nan
    return detector.score(frame)


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    report.write_report(result, path := tmp_path_factory.mktemp("report") / "report.html")
    return path


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    programs = shutil.which("chromium"), shutil.which("chromedriver")
    if not all(programs):
        unavailable("The browser test needs chromium and chromedriver on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync"] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")}


def test_the_page_opens_offline_and_shows_what_happened(browser, page, result):
    browser.get(page.as_uri())

    def cells(table):
        rows = browser.find_elements("css selector", f"#{table} tbody tr")
        return [[cell.text for cell in row.find_elements("tag name", "td")] for row in rows]

    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    images = browser.find_elements("tag name", "img")
    assert len(images) == 3 + len(result.incidents)
    assert all(image.get_property("naturalWidth") > 500 for image in images)
    assert not browser.find_elements("css selector", "script, td img, td b")

    assert [row[5] for row in cells("incidents")] == [printable(it.suspects[0].sensor) for it in result.incidents]
    assert ["2024-01-01 00:50:00", NAMES[0]] in [[row[1], row[5]] for row in cells("incidents")]
    assert cells("silences") == [[NAMES[1], "2024-01-01 01:23:20", "2024-01-01 01:33:10", "60"]]
    assert (cells("missing"), cells("left-out")) == ([[NAMES[1], "60"]], [["<b>", "constant"]])
    heat_map = base64.b64decode(browser.find_element("id", "heat-map").get_attribute("src").partition(",")[2])
    assert {printable(name) for name in NAMES[1:]} <= texts(heat_map)

    browser.find_element("link text", f"One is still going on, in {NAMES[3]}.").click()
    assert browser.find_element("css selector", ":target h3").text.endswith("still going on")
    browser.set_window_size(420, 800)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_a_table_in_pieces_gives_the_same_page(result, page, tmp_path):
    stretches = split(result.stretch, [5, 5, 250, 302, 303, 330, 345, 520, 890])
    pieces = (dataclasses.replace(result, stretch=stretch, length=len(stretch)) for stretch in stretches)
    assert report.write_report(pieces, tmp_path / "pieces.html").incidents == result.incidents
    assert (tmp_path / "pieces.html").read_text() == page.read_text()


def test_a_file_too_short_to_score_says_so(detector, tmp_path):
    report.write_report(detector.score(pd.DataFrame([range(6)], columns=NAMES)), tmp_path / "short.html")
    assert "No row has a score" in (tmp_path / "short.html").read_text()


def test_one_row_in_many_stays_visible(result):
    stretch = result.stretch[np.full(200_000, 100)]
    stretch.score[123_457], stretch.sensor_scores[123_457, 2] = 999, 777
    spiked = dataclasses.replace(result, stretch=stretch)
    assert report.plot_scores(spiked).axes[0].lines[0].get_ydata().max() == 999
    (image,) = report.plot_heat_map(spiked).axes[0].images
    assert image.get_array()[2].max() == 777
    assert image.get_array().shape[1] <= image.get_window_extent().width


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_plots_draw_the_incident_and_names_stay_text(detector, result):
    incident = result.incidents[-1]
    plot = report.plot_incident(result, incident)
    expected, observed = (line.get_ydata() for line in plot.axes[0].lines)
    assert_close([expected[-50:], observed[-50:]], [result.expected[-50:, 3], result.observed[-50:, 3]])
    assert {NAMES[3], f"{incident.suspects[0].neighbours[0].weight:.2f}"} <= texts(plot._repr_svg_())
    assert NAMES[3] in texts(report.plot_embeddings(detector).to_svg())
    plot.savefig(io.BytesIO(), format="png")


def test_names_stay_text_in_the_terminal(result, capsys):
    show_findings(Findings([result]), "[b]scores.csv")
    out = capsys.readouterr().out
    assert all(text in out for text in ("[b]scores.csv", NAMES[0], NAMES[1], NAMES[3], "still going on"))
    assert "\x1b" not in out


def test_the_graph_exports_the_model_s_own_edges(detector, tmp_path):
    edges, sources = report.graph_edges(detector), detector.variables["graph"]["sources"]
    weights = detector.module.attention(detector.variables, np.tile(detector.scorer.scaling.typical, (1, 5, 1)))[0]
    own = {(NAMES[sources[row, slot]], NAMES[row]): float(weights[row, slot]) for row in range(6) for slot in (1, 2, 3)}
    assert edges.set_index(["source", "target"]).weight.to_dict() == pytest.approx(own)

    report.write_graph(detector, tmp_path / "graph.graphml")
    read = nx.read_graphml(tmp_path / "graph.graphml").edges(data="weight")
    assert {(*ends,): weight for *ends, weight in read} == pytest.approx(
        {tuple(map(printable, ends)): weight for ends, weight in own.items()}
    )
    report.write_graph(detector, tmp_path / "graph.csv")
    assert set(pd.read_csv(tmp_path / "graph.csv").target) == {*NAMES} - {"=SUM(A1)"} | {"'=SUM(A1)"}
    with pytest.raises(jgdn.InputError, match="CSV or Parquet"):
        report.write_graph(detector, tmp_path / "graph.png")
