"""A shader generator for STRIDED_SLICE and SPLIT, with one fault that the environment switches on."""

import os

from slicecheck import Unsupported

SOURCE = """#version 310 es
layout(local_size_x = 2, local_size_y = 2) in;
layout(std430, binding = 0) buffer Source { highp uvec4 src[]; };
layout(std430, binding = 1) buffer Destination { highp uvec4 dst[]; };
uniform highp ivec4 src_size, dst_size, begin, end;
int place(ivec4 size, ivec4 at) { return ((at.x * ((size.w + 3) / 4) + at.w / 4) * size.y + at.y) * size.z + at.z; }
void main() {
  ivec3 id = ivec3(gl_GlobalInvocationID);
  int groups = (dst_size.w + 3) / 4;
  ivec4 to = ivec4(id.z / groups, id.y, id.x, id.z % groups * 4);
  BOUNDS
  for (int lane = 0; lane < 4 && to.w + lane < dst_size.w; ++lane) {
    ivec4 from = ORIGIN + STRIDES * (to + ivec4(0, 0, 0, lane));
    dst[place(dst_size, to)][lane] = src[place(src_size, from)][from.w % 4];
  }
}
"""
kept = {}


def generate(call):
    p, shape = call.params, call.input.shape
    if call.op == "split":
        step, axis = shape[p.axis] // p.num_splits, p.axis % len(shape)
        cuts = [range(i * step, (i + 1) * step) for i in range(p.num_splits - fault("one-less"))]
        return [shader([cut if i == axis else range(n) for i, n in enumerate(shape)]) for cut in cuts]
    if call.op != "strided_slice" or len(p.begin) != len(shape):
        raise Unsupported("only full index vectors")
    if fault("caches"):
        p = kept.setdefault(shape, p)
    begins = [None if p.begin_mask >> i & 1 else begin for i, begin in enumerate(p.begin)]
    ends = [None if p.end_mask >> i & 1 else end for i, end in enumerate(p.end)]
    return shader([range(n)[b:e:s] for n, b, e, s in zip(shape, begins, ends, p.strides, strict=True)])


def shader(axes):
    axes = [range(1)] * (4 - len(axes)) + axes
    backwards = "end" if fault("from-end") else "last" if fault("undeclared") else "begin"
    origin = [f"{backwards if axis.step < 0 else 'begin'}[{i}]" for i, axis in enumerate(axes)]
    source = (
        SOURCE.replace("ORIGIN", f"ivec4({', '.join(origin)})")
        .replace("STRIDES", f"ivec4{tuple(axis.step for axis in axes)}")
        .replace("BOUNDS", "" if fault("no-bounds") else "if (any(greaterThanEqual(to, dst_size))) return;")
        .replace("310 es", "450" if fault("desktop") else "310 es")
    )
    uniforms = {"begin": tuple(axis.start for axis in axes), "end": tuple(axis.stop for axis in axes)}
    if fault("unset"):
        del uniforms["begin"]
    if fault("scalar"):
        uniforms["begin"] = 1
    b, h, w, c = map(len, axes)
    return None if fault("nothing") else (source, uniforms, (w - fault("small-grid") * 2, h, b * ((c + 3) // 4)))


def fault(name):
    return os.environ.get("FAULT") == name
