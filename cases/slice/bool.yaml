why: A misread bool is right half of the time. So behaviours that pick only a few indices are repeated here over many
  rows.
op: slice
dtype: bool
embed: r4a3
cases:
  - {name: size-minus-one-last-element, shape: [19], begin: [18], size: [-1]}
  - {name: windows-one-element, shape: [19], begin: [5], size: [1]}
  - {name: windows-first-element, shape: [19], begin: [0], size: [1]}
  - {name: windows-last-element, shape: [19], begin: [18], size: [1]}
  - {name: one-element, shape: [2, 3], embed: r2a0, begin: [1, 1], size: [1, 1], values: [0, 0, 0, 0, 1, 0]}
