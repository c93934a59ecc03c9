# Self-Review V5.0.1

metrics:
  cron_name: "morning-briefing"
  timestamp: "2026-03-06T22:00:48Z"
  score: 8
  duration_sec: 48
  tokens_in: 4000
  tokens_out: 1190
  exit_status: "ok"

basis:
  score: "supplied"
  duration_sec: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "none"
  why: "N/A"
  next_action: "none"
  deadline: "2026-03-14"

bias_check:
  am_i_being_too_easy: true
  answered: false
  evidence: "to be checked in the weekly review"
  user_flagged_before: false

targets:
  score:
    goal: 7.0
    actual: 8
    met: true
  tokens:
    budget: 500
    actual: 1190
    usage_pct: 238.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
