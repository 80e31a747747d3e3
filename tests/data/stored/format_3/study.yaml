models: [inquiry/systematic]
guides: [gil]
variables: 3
schedule: 3-1
limit: 2
