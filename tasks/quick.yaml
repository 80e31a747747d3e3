# Four guides on the three reference learners. It needs no key and no GPU, and takes about a minute.
models: [inquiry/ideal, inquiry/systematic, inquiry/novice]
guides: [il_matched, il, il_ver, gil]
count: 42
