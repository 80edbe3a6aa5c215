import pytest

import narrkit


@pytest.fixture
def pairwise(story_runs):
    """Four sheets, each with two of the four pairs. The last two repeat the pairs of the first two."""
    return narrkit.create_study("pairwise", *story_runs, out="study", raters=2)
