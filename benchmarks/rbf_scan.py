"""An RBF model over the E. coli genome, beside scikit-learn's `decision_function` on the same model.

scikit-learn's time is estimated from 5,000 windows and leaves out building their feature vectors. sitesmith's is the
whole call: reading the genome, estimating p-values, scanning both strands and making the table.
"""

import numpy as np
from common import GENES, GENOME, SITES, published_tables, require_data, row, timed
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import sitesmith
from sitesmith.models.form import end_to_end

SAMPLE = 5000


def as_scikit_learn(form):
    """An SVC that holds the support vectors and coefficients of a one-run form."""
    order = np.argsort(form.betas[0] > 0, kind="stable")
    vectors, betas = form.features.transform(form.support[order]), form.betas[:, order]
    svc = SVC(gamma=form.gammas[0]).fit(vectors[[0, -1]], [0, 1])
    svc.support_, svc.support_vectors_ = np.arange(len(vectors), dtype=np.int32), np.ascontiguousarray(vectors)
    svc._n_support = np.bincount(betas[0] > 0).astype(np.int32)
    svc._dual_coef_, svc._intercept_ = np.ascontiguousarray(-betas), -form.biases
    return svc


def main():
    require_data()
    genome = sitesmith.Genome(GENOME)
    row("Model", "Vectors", "Features", "One thread s", "Two s", "Gain", "scikit-learn s", "Speed-up", "Largest gap")
    for label, tables in [("shipped", None), ("imported", published_tables())]:
        options = {"annotation": GENES, "tf": ["CRP", "Fis"], "method": "svmr-pmm-fs", "tables": tables}
        for model in sitesmith.train_sites(SITES, genome, **options):
            form = model.form
            sitesmith.scan(model, "ACGT" * 100)  # load the compiled kernels
            one, two = (timed(lambda m=model, t=t: sitesmith.scan(m, GENOME, threads=t))[0] for t in (1, 2))
            windows = genome.read(0, SAMPLE * form.support.shape[1]).reshape(SAMPLE, -1)
            svc, vectors = as_scikit_learn(form), form.features.transform(windows)
            with threadpool_limits(1):
                sample, expected = timed(lambda svc=svc, vectors=vectors: svc.decision_function(vectors))
            gap = np.abs(form.scorer().scores(*end_to_end(windows, form.flank)) - expected).max()
            peer = sample / SAMPLE * 2 * genome.count_windows(form.width)
            row(
                f"{model.name}, {label} tables",
                *svc.support_vectors_.shape,
                one,
                two,
                one / two,
                round(peer),
                peer / one,
                gap,
            )


if __name__ == "__main__":
    main()
