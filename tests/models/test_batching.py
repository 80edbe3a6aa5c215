from narrkit.models.batching import in_batches


def test_batches_are_sorted_by_length_and_results_keep_their_order():
    batches = []
    results = in_batches(lambda batch: batches.append(batch) or [-n for n in batch], [2, 9, 3, 20, 8], int, budget=18)
    assert batches == [[20], [9, 8], [3, 2]]
    assert results == [-2, -9, -3, -20, -8]
