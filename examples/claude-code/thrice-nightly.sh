#!/bin/sh
# Turns Claude Code's repeated mistakes into lessons, and writes the day's report.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/usr/local/bin
agent=${CLAUDE_CONFIG_DIR:-$HOME/.claude}

log-extract --journal "$agent/projects" |
  pattern-find |
  recurrence-count |
  promote --memory "$agent/rules/thrice.md" |
  render-md -o "$HOME/thrice-reports/claude-code-{date}.md"
