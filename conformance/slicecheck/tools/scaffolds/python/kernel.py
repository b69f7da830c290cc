"""A NumPy kernel that knows nothing of slicecheck. Each function returns its outputs, or raises ValueError."""

import numpy as np


def require(holds, otherwise):
    if not holds:
        raise ValueError(otherwise)


def slice_(x, p):
    require(len(p.begin) == len(p.size) == x.ndim, "begin and size need one entry per axis")
    index = []
    for begin, size, length in zip(p.begin, p.size, x.shape, strict=True):
        require(0 <= begin <= length and -1 <= size <= length - begin, "the slice is outside the axis")
        index.append(slice(begin, None if size == -1 else begin + size))
    return [x[(*index, ...)]]


def strided_slice(x, p):
    require(len(p.begin) == len(p.end) == len(p.strides) < 32, "unequal or too many entries")
    require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "there is more than one ellipsis")
    index = []
    for i, (begin, end, stride) in enumerate(zip(p.begin, p.end, p.strides, strict=True)):
        if p.ellipsis_mask >> i & 1:
            index.append(...)
        elif p.new_axis_mask >> i & 1:
            index.append(None)
        elif p.shrink_axis_mask >> i & 1:
            require(stride > 0, "a shrunk axis needs a positive stride")
            index.append(begin)
        else:
            stop = begin + end if p.offset else end
            index.append(slice(None if p.begin_mask >> i & 1 else begin, None if p.end_mask >> i & 1 else stop, stride))
    try:
        return [x[tuple(index) if ... in index else (*index, ...)]]
    except IndexError as error:
        raise ValueError(error) from None


def axis_length(x, axis):
    require(-x.ndim <= axis < x.ndim, "the axis is out of range")
    return x.shape[axis]


def split(x, p):
    length = axis_length(x, p.axis)
    require(p.index_dtype == "int32", "the axis must be int32")
    require(p.num_splits > 0 and length % p.num_splits == 0, "num_splits must be positive and divide the axis")
    return np.split(x, p.num_splits, p.axis)


def split_v(x, p):
    length, sizes = axis_length(x, p.axis), list(p.size_splits)
    if -1 in sizes:
        sizes[sizes.index(-1)] = length - sum(size for size in sizes if size != -1)
    require(sizes and min(sizes) >= 0 and sum(sizes) == length, "the sizes must add up to the axis")
    return np.split(x, np.cumsum(sizes)[:-1], p.axis)


OPERATORS = {"slice": slice_, "strided_slice": strided_slice, "split": split, "split_v": split_v}
