"""Hypothesis strategies for calls, legal and not."""

from hypothesis import strategies as st

from slicecheck.corpus.case import Case
from sliceoracle.ops import Slice, Split, SplitV, StridedSlice

shapes = st.lists(st.sampled_from([0, 1, 2, 2, 3, 3, 4, 5, 6]), max_size=5).map(tuple)
indices = st.one_of(st.integers(-7, 7), st.integers(-3, 3), st.sampled_from([-(2**31) + 1, 2**31 - 1]))


@st.composite
def strided_slices(draw, shape, offset=False):
    count = draw(st.integers(0, len(shape) + 1))
    vector = st.lists(indices, min_size=count, max_size=count).map(tuple)
    strides = st.lists(
        st.sampled_from([1, 1, 1, 1, 2, 3, -1, -2, -3, 2**31 - 1] * 3 + [0]), min_size=count, max_size=count
    )
    bits = st.integers(0, 2 ** (count + 1) - 1)
    sparse = st.builds(int.__and__, bits, bits)
    ellipsis = st.sampled_from([0, 0, 0, 0, 3, *(1 << i for i in range(count + 1))])
    masks = (draw(bits), draw(bits), draw(ellipsis), draw(sparse), draw(sparse))
    return StridedSlice(draw(vector), draw(vector), tuple(draw(strides)), *masks, offset and draw(st.booleans()))


@st.composite
def slices(draw, shape):
    slack = draw(st.sampled_from([0, 0, 1]))
    begin = tuple(draw(st.integers(-slack, n + slack)) for n in shape)
    size = tuple(draw(st.integers(-1 - slack, n - b + slack)) for b, n in zip(begin, shape, strict=True))
    return Slice(begin, size)


@st.composite
def splits(draw, shape):
    axis = draw(st.integers(-len(shape) - 1, len(shape)))
    if draw(st.booleans()):
        return Split(axis, draw(st.integers(1, 4)))
    sizes = draw(st.lists(st.integers(0, 3), max_size=3))
    rest = (shape[axis] if -len(shape) <= axis < len(shape) else 2) - sum(sizes)
    sizes.insert(draw(st.integers(0, len(sizes))), draw(st.sampled_from([rest, rest, -1, -1, rest + 1])))
    return SplitV(axis, tuple(sizes))


@st.composite
def cases(draw, dtypes=("float32", "int8", "int64"), offset=False):
    shape = draw(shapes)
    params = draw(st.one_of(strided_slices(shape, offset), strided_slices(shape), slices(shape), splits(shape)))
    mode = draw(st.sampled_from(["constant", "runtime"]))
    return Case("random/case", shape, draw(st.sampled_from(dtypes)), params, mode, expect="any")


def draw_many(strategy, count):
    """Seeded examples as a list, for tests that hand them to worker processes."""
    from hypothesis import Phase, given, settings

    drawn = []

    @settings(max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(example):
        drawn.append(example)

    collect()
    return drawn
