# Self-Review V5.0.1

metrics:
  cron_name: "morning-briefing"
  timestamp: "2026-03-13T22:00:57Z"
  score: 8
  duration_sec: 57
  tokens_in: 4700
  tokens_out: 1180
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
  deadline: "2026-03-21"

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
    actual: 1180
    usage_pct: 236.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
