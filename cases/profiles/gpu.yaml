why: What a GPU kernel that packs float32 channels in groups of four is meant to handle. That includes negative
  strides and channel counts that leave a partial group.
include:
  - dtype: float32
    min_rank: 1
    max_rank: 4
    class: valid
    without: [runtime-indices, int64-indices, empty-input, empty-output]
