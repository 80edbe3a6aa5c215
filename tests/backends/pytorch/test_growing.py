import pytest
import torch
from transformers import DynamicCache

from narrkit import Decoding, Model
from narrkit.backends.pytorch.growing import make_room


def filled():
    cache = DynamicCache()
    cache.update(torch.arange(24.0).view(2, 1, 3, 4), -torch.arange(24.0).view(2, 1, 3, 4), 0)
    return cache


def test_the_cache_stays_in_place_while_it_has_room_and_holds_what_transformers_would():
    ours, theirs, places = filled(), filled(), []
    make_room(ours, 2)
    for token in range(6):
        if token == 4:
            for cache in (ours, theirs):
                cache.reorder_cache(torch.tensor([1, 0]))
        new = torch.full((2, 1, 1, 4), float(token))
        found, expected = (cache.update(new, -new, 0) for cache in (ours, theirs))
        assert all(map(torch.equal, found, expected))
        places.append(found[0])
    assert len({keys.data_ptr() for keys in places[:3]}) == 1


@pytest.mark.parametrize("decoding", [Decoding(8, count=3, temperature=1.0), Decoding(8, count=2, beams=3)])
def test_growing_in_place_changes_no_reply(tiny, monkeypatch, decoding):
    def written():
        replies = Model(tiny("llama")).generate(["Petra owned the mill. A flood", "Petra owned the bell"], decoding)
        return [[reply.text for reply in group] for group in replies]

    grown, copied = written(), []
    monkeypatch.setattr("narrkit.backends.pytorch.writing.make_room", lambda cache, _: copied.append(cache))
    assert written() == grown
    assert copied
