"""Whatever bytes a worker sends, the judge gets a value or an error, and stays in bounds."""

import socket
import struct
from contextlib import suppress
from multiprocessing.connection import Connection
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pengrade.grading.judge.classes import loaded_class
from pengrade.grading.judge.handles import referent_of
from pengrade.grading.judge.link import Link
from pengrade.grading.judge.workers import Worker, WorkerLost
from pengrade.sandbox.wire.codec import SUBCLASS, is_plain_type
from pengrade.sandbox.wire.messages import CLASS, COPY, MAX_REPLY_BYTES, OBJECT, Raised, Reply

NO_SEEDS = SimpleNamespace(news=lambda: None, follow=lambda upcoming: True)
CLASS_NAMES = [
    *("builtins:list", "builtins:type", "builtins:KeyError", "builtins:ExceptionGroup"),
    *("builtins:eval", "subprocess:Popen", "os:system", "numpy:ndarray", "__main__:Mine", ":", "x"),
    "pengrade.grading.judge.workers:WorkerLost",
]

numbers = st.integers(-2, 3)
classes = st.builds(
    lambda number, names: [CLASS, number, *names], numbers, st.lists(st.sampled_from(CLASS_NAMES))
)
trees = st.recursive(
    st.none() | numbers | st.text(max_size=2) | classes,
    lambda inner: (
        st.tuples(st.just(OBJECT), numbers, st.integers(-1, 99), inner).map(list)
        | st.tuples(
            st.sampled_from([SUBCLASS, "python.list", "python.dict", COPY]), inner, inner
        ).map(list)
    ),
    max_leaves=5,
)
replies = st.builds(
    Reply,
    value=trees,
    raised=st.none() | st.builds(Raised, trees, st.text(max_size=2)),
    callback=st.none() | numbers,
    changes=st.dictionaries(numbers, trees, max_size=2),
    held=st.lists(numbers, max_size=2),
)


def worker_that_sent(*frames):
    """A real `Worker` whose other end has written these bytes, and will write no more."""
    ours, theirs = socket.socketpair()
    theirs.sendall(b"".join(frames))
    theirs.shutdown(socket.SHUT_WR)
    worker = Worker.__new__(Worker)
    vars(worker).update(_connection=Connection(ours.detach()), lost=None, other_end=theirs)
    return worker


def framed(data):
    return struct.pack("!i", len(data)) + data


def answer_to(*messages):
    """What the judge makes of these replies to one call."""
    worker = worker_that_sent(*map(framed, messages))
    with worker.other_end:
        try:
            return Link(worker, NO_SEEDS).ask("call", [1], {"a": 1})
        except WorkerLost:
            if not worker.lost:
                # Not an assertion, which a caller that expects any exception would swallow.
                pytest.fail("A reply passed itself off as the loss of its worker.")
            raise


def test_well_formed_replies_give_what_they_say():
    def said(**fields):
        return answer_to(msgspec.msgpack.encode(Reply(**fields)))

    assert said(value=["python.list", 1, "a"]) == [1, "a"]
    assert said(argument=1) == {"a": 1}
    assert referent_of(said(value=[OBJECT, 1, 0, [CLASS, 2, "__main__:Mine"]])).number == 1
    with pytest.raises(KeyError, match="mass"):
        said(raised=Raised([CLASS, 1, "builtins:KeyError"], "mass"))


def test_any_replies_give_plain_data_a_handle_or_an_error():
    values = []

    @settings(max_examples=300)
    @given(st.lists(replies.map(msgspec.msgpack.encode) | st.binary(max_size=20), max_size=3))
    def reply_with(messages):
        # A reply may name any class of exception.
        with suppress(WorkerLost, Exception):
            values.append(answer_to(*messages))

    reply_with()
    assert len(values) >= 10
    for value in values:
        check_harmless(value)


def check_harmless(value):
    if isinstance(value, type) and referent_of(value) is None:
        assert value is list or issubclass(value, BaseException)
    else:
        assert referent_of(value) is not None or is_plain_type(type(value))


@pytest.mark.parametrize(
    "sent",
    [struct.pack("!i", MAX_REPLY_BYTES + 1), framed(b"\x91" * 100_000 + b"\xc0")],
    ids=["too large", "too deep"],
)
def test_a_reply_past_the_limits_loses_the_worker_without_being_awaited(sent):
    worker = worker_that_sent(sent)
    worker.hung_up = False
    with worker.other_end, pytest.raises(WorkerLost):
        worker.exchange(b"")
    assert (worker.lost, worker.hung_up) == ("crash", False)


@pytest.mark.parametrize(
    "name", ["subprocess:Popen", "builtins:eval", "builtins:code", "wave:Error"]
)
def test_a_class_name_finds_nothing_dangerous_or_unloaded(name):
    assert loaded_class(name) is None
