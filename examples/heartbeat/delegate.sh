#!/bin/sh
# Hands each due task that names a role to an isolated OpenClaw run, and prints the others for the lead agent.
# Usage: delegate.sh HEARTBEAT.md [task-due flags]. Needs jq and a running gateway. Exits 1 when nothing is due.
set -eu

due=$(task-due "$@")

printf '%s\n' "$due" | jq -c 'select(.role)' | while IFS= read -r task; do
    key=$(printf '%s' "$task" | jq -r .key)
    name=$(printf '%s' "$task" | jq -r '"\(.role): \(.key)"')
    message=$(printf '%s' "$task" | jq -r '
        "Your role is \(.role). Do this one task, and add what you found to the daily note in memory/.",
        "", "# \(.text)", .instructions // empty, "", .guidance // empty')
    # The text is only ever an argument, so nothing in the checklist is run by this shell.
    # OpenClaw deletes a one-shot job when it has succeeded.
    openclaw cron add --name "$name" --at "$(jq -nr 'now + 60 | todate')" \
        --session isolated --message "$message" --no-deliver --json </dev/null >/dev/null
    # Recorded on handing over, so that the next heartbeat does not start a second run beside a slow one.
    task-due "$@" --done "$key"
done

printf '%s\n' "$due" | jq -c 'select(.role | not)'
