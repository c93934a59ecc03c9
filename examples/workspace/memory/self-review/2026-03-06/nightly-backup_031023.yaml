# Self-Review V5.0.1

metrics:
  cron_name: "nightly-backup"
  timestamp: "2026-03-05T18:10:23Z"
  score: 9
  tokens_in: 320
  tokens_out: 70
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
  deadline: "2026-03-13"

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
    actual: 70
    usage_pct: 14.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
