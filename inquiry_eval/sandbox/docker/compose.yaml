# The runner sets the limits of each call. These stand behind them, and so are a little wider.
services:
  default:
    build: .
    command: tail -f /dev/null
    init: true
    network_mode: none
    read_only: true
    tmpfs: ["/tmp:size=64m,mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2560m
    pids_limit: 300
    stop_grace_period: 1s
