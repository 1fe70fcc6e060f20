import numpy as np
import pytest
from scipy import sparse

from onrecord.models.linear import Linear


def test_one_vector_of_coefficients_scores_the_second_of_two_classes():
    inputs, coefficients = sparse.csr_array(np.eye(3)), np.array([0.5, -2.0, 1.0])
    scores = Linear.of(coefficients, 0.25).scores(inputs)
    assert scores == pytest.approx(np.column_stack([np.zeros(3), coefficients + 0.25]), abs=1e-3)
