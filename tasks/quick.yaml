# Four guides on the three reference learners. It needs no key and no GPU, and takes a few minutes.
models: [inquiry/ideal, inquiry/systematic, inquiry/novice]
guides: [il_matched, il, il_ver, gil]
count: 42
