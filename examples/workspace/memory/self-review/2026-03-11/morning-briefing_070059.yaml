# Self-Review V5.0.1

metrics:
  cron_name: "morning-briefing"
  timestamp: "2026-03-10T22:00:59Z"
  score: 5
  duration_sec: 59
  tokens_in: 4500
  tokens_out: 1250
  exit_status: "ok"

basis:
  score: "supplied"
  duration_sec: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "Two calendar events were listed in UTC, nine hours early"
  why: "Invitations from outside carry no zone"
  next_action: "Convert every calendar time to Asia/Seoul before writing the briefing"
  deadline: "2026-03-18"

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
    actual: 1250
    usage_pct: 250.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
