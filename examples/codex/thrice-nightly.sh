#!/bin/sh
# Turns Codex's repeated mistakes into lessons, and writes the day's report.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/usr/local/bin
agent=${CODEX_HOME:-$HOME/.codex}

log-extract --journal "$agent" |
  pattern-find |
  recurrence-count |
  promote --memory "$agent/AGENTS.md" |
  render-md -o "$HOME/thrice-reports/codex-{date}.md"
