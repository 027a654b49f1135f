"""Outside packages' scores: lap|localisation TRUTH ESTIMATE [REPETITIONS] [once]."""

import os
import sys

from peer_scores import lap_scores, localisation_scores

from .serving import serve_or_run_once


def scores(kind, truth, estimate, repetitions=None):
    if kind == "lap":
        return lap_scores(truth, estimate)
    return localisation_scores(truth, estimate, int(repetitions))


if __name__ == "__main__":
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    serve_or_run_once(scores)
