"""Figures quoted from the three papers. Nothing here was measured by us, and nothing is computed from it."""

from typing import NamedTuple


class Paper(NamedTuple):
    """`protocol` starts the names of those of our figures that come nearest to the paper's.

    `figures` has precision, recall and F1 for each of `datasets` in turn, under our name for the method if we run it.
    """

    title: str
    datasets: tuple[str, ...]
    protocol: str
    remark: str
    figures: dict[str, list[float]]

    def on(self, dataset: str) -> dict[str, dict[str, float]]:
        if dataset not in self.datasets:
            return {}
        first = 3 * self.datasets.index(dataset)
        return {
            method: dict(zip(("precision", "recall", "f1"), row[first : first + 3], strict=True))
            for method, row in self.figures.items()
        }


def _rows(lines: str) -> dict[str, list[float]]:
    rows = (line.split("|") for line in lines.strip().splitlines())
    return {method.strip(): [float(cell) for cell in cells.split()] for method, cells in rows}


PAPERS = {
    "gdn": Paper(
        "Deng and Hooi, 2021",
        ("swat", "wadi"),
        "gdn_protocol",
        "The paper takes its threshold from validation, but its code by default takes the best on test labels.",
        _rows("""
            pca                    | .2492 .2163 .23   .3953 .0563 .10
            nearest-neighbour      | .0783 .0783 .08   .0776 .0775 .08
            feature-bagging        | .1017 .1017 .10   .0860 .0860 .09
            autoencoder            | .7263 .5263 .61   .3435 .3435 .34
            DAGMM                  | .2746 .6952 .39   .5444 .2699 .36
            LSTM-VAE               | .9624 .5991 .74   .8779 .1445 .25
            MAD-GAN                | .9897 .6374 .77   .4144 .3392 .37
            gdn                    | .9935 .6812 .81   .9750 .4019 .57
            gdn, no top-k          | .9741 .6470 .78   .9221 .3512 .51
            gdn, no embedding      | .9231 .6125 .76   .9186 .3349 .49
            gdn, no attention      | .7105 .6506 .68   .6133 .3885 .48
        """),
    ),
    "conv-gdn": Paper(
        "Li et al., 2023",
        ("swat",),
        "best",
        "The paper gives neither its level of noise nor its threshold.",
        _rows("""
            hbos, clean                         | .7740 .2731 .4037
            hbos + mining, clean                | .7313 .3366 .4610
            hbos, noisy                         | .8443 .1842 .3024
            hbos + mining, noisy                | .6860 .4728 .5598
            pca, clean                          | .9065 .1521 .2605
            pca + mining, clean                 | .8383 .2994 .4412
            pca, noisy                          | .8991 .1521 .2602
            pca + mining, noisy                 | .7021 .4811 .5710
            nearest-neighbour, clean            | 1.000 .1214 .2166
            nearest-neighbour + mining, clean   | .9965 .1266 .2246
            nearest-neighbour, noisy            | .9092 .1495 .2567
            nearest-neighbour + mining, noisy   | .7732 .2240 .3473
            gdn, noisy                          | .1619 .8239 .2706
            gdn + convolution, noisy            | .9320 .5681 .7059
            gdn + mining, noisy                 | .9767 .6397 .7732
            gdn + both, noisy                   | .9914 .6518 .7865
        """),
    ),
    "pgat": Paper(
        "the PGAT-BiGRU-NRA paper",
        ("smd", "smap", "msl"),
        "best_adjusted",
        "The paper takes the best threshold on test labels, very likely with point adjustment. Many of its F1 values "
        "do not follow from their precision and recall: its own on SMD would be 0.819.",
        _rows("""
            oc-svm                    | .432 .362 .415   .452 .236 .761   .524 .423 .520
            lof                       | .600 .761 .671   .435 .999 .607   .854 .925 .886
            BeatGAN                   | .694 .712 .806   .832 .926 .724   .903 .853 .921
            CAE-AD                    | .639 .626 .741   .821 .812 .746   .756 .645 .861
            isolation-forest          | .602 .505 .549   .302 .999 .465   .668 .931 .775
            OmniAnomaly               | .701 .731 .696   .758 .976 .853   .883 .900 .901
            deep-svdd                 | .778 .334 .479   .456 .276 .376   .981 .742 .837
            MAD-GAN                   | .731 .409 .527   .608 .999 .765   .935 .944 .940
            pgat-bigru-nra            | .764 .883 .887   .980 .997 .988   .905 .982 .942
            pgat, no time attention   | .763 .889 .876   .953 .972 .956   .916 .947 .932
            pgat, no sensor attention | .759 .872 .865   .983 .976 .961   .909 .953 .919
            pgat, no attention        | .696 .743 .739   .937 .944 .963   .856 .966 .908
            pgat, one-way GRU         | .732 .865 .884   .974 .982 .961   .879 .952 .914
            pgat, no adversary        | .702 .814 .793   .936 .892 .829   .883 .894 .889
        """),
    ),
}
