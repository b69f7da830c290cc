#version 310 es
// Copies one window of a tensor. SLICE and STRIDED_SLICE run it once, SPLIT and SPLIT_V once per output:
//
//   dst[b, h, w, c] = src[start + stride * (b, h, w, c)]
//
// Both tensors are stored as [batch][channel / 4][height][width][channel % 4].
// There is one invocation per group of four channels in dst, rounded up to whole work groups.
layout(local_size_x = 4, local_size_y = 2, local_size_z = 4) in;

// vec4 works too, but a GPU may then flush subnormal numbers and rewrite NaNs.
layout(std430, binding = 0) readonly buffer Source { highp uvec4 src[]; };
layout(std430, binding = 1) writeonly buffer Destination { highp uvec4 dst[]; };

// Each holds (batch, height, width, channels).
uniform highp ivec4 src_size;
uniform highp ivec4 dst_size;
uniform highp ivec4 start;   // always inside src
uniform highp ivec4 stride;  // may be negative
// Not zero only where a tensor is too large for one dispatch.
uniform highp ivec3 grid_offset;

int groups(ivec4 size) { return (size.w + 3) / 4; }

// Where the group that holds element `at` is stored.
int place(ivec4 size, ivec4 at) { return ((at.x * groups(size) + at.w / 4) * size.y + at.y) * size.z + at.z; }

void main() {
  ivec3 id = ivec3(gl_GlobalInvocationID) + grid_offset;
  ivec4 to = ivec4(id.z / groups(dst_size), id.y, id.x, id.z % groups(dst_size) * 4);
  if (any(greaterThanEqual(to, dst_size))) return;

  uvec4 value = uvec4(0);
  // Each channel may come from another group of src, and the last group of dst may be partial.
  for (int lane = 0; lane < 4 && to.w + lane < dst_size.w; ++lane) {
    ivec4 from = start + stride * (to + ivec4(0, 0, 0, lane));
    value[lane] = src[place(src_size, from)][from.w % 4];
  }
  dst[place(dst_size, to)] = value;
}
