# Self-Review V5.0.1

metrics:
  cron_name: "nightly-backup"
  timestamp: "2026-03-07T18:10:22Z"
  score: 9
  tokens_in: 330
  tokens_out: 80
  exit_status: "ok"

basis:
  score: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "none"
  why: "N/A"
  next_action: "none"
  deadline: "2026-03-15"

bias_check:
  am_i_being_too_easy: true
  answered: false
  evidence: "to be checked in the weekly review"
  user_flagged_before: false

targets:
  score:
    goal: 7.0
    actual: 9
    met: true
  tokens:
    budget: 500
    actual: 80
    usage_pct: 16.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
