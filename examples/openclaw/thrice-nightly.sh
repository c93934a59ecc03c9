#!/bin/sh
# Turns OpenClaw's repeated mistakes into lessons, and writes the day's report.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/usr/local/bin
agent=${OPENCLAW_STATE_DIR:-$HOME/.openclaw}

log-extract --journal "$agent" |
  pattern-find |
  recurrence-count |
  promote --memory "$agent/workspace/AGENTS.md" |
  render-md -o "$HOME/thrice-reports/openclaw-{date}.md"
