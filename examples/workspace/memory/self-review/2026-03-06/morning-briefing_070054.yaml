# Self-Review V5.0.1

metrics:
  cron_name: "morning-briefing"
  timestamp: "2026-03-05T22:00:54Z"
  score: 5
  duration_sec: 54
  tokens_in: 4600
  tokens_out: 1440
  exit_status: "ok"

basis:
  score: "supplied"
  duration_sec: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "Calendar events listed in UTC again, nine hours early"
  why: "Skipped the conversion for the shared calendar"
  next_action: "Convert every calendar time to Asia/Seoul before writing the briefing"
  deadline: "2026-03-13"

bias_check:
  am_i_being_too_easy: true
  answered: true
  evidence: "The reader noticed before I did"
  user_flagged_before: false

targets:
  score:
    goal: 7.0
    actual: 5
    met: false
  tokens:
    budget: 500
    actual: 1440
    usage_pct: 288.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
