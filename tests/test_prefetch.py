import threading

import pytest

from vlparse_core.prefetch import ahead


def test_the_next_items_load_while_the_first_is_in_use_and_no_more():
    started, has_third = [], threading.Event()

    def load(item):
        started.append(item)
        if item == 2:
            has_third.set()
        return item * 10

    loaded = ahead(load, range(6), depth=2)
    assert next(loaded) == 0
    assert has_third.wait(30)
    assert started == [0, 1, 2]
    assert list(loaded) == [10, 20, 30, 40, 50]


def test_a_failure_reaches_the_caller_in_its_turn():
    loaded = ahead(lambda item: 1 / item, [1, 0, 2], threads=3)
    assert next(loaded) == 1
    with pytest.raises(ZeroDivisionError):
        next(loaded)
