# Self-Review V5.0.1

metrics:
  cron_name: "morning-briefing"
  timestamp: "2026-03-02T22:00:52Z"
  score: 6
  duration_sec: 52
  tokens_in: 4300
  tokens_out: 1300
  exit_status: "ok"

basis:
  score: "supplied"
  duration_sec: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "Calendar events were listed in UTC, nine hours early"
  why: "The calendar API returns UTC and I printed it as is"
  next_action: "Convert every calendar time to Asia/Seoul before writing the briefing"
  deadline: "2026-03-10"

bias_check:
  am_i_being_too_easy: true
  answered: true
  evidence: "The reader noticed before I did"
  user_flagged_before: false

targets:
  score:
    goal: 7.0
    actual: 6
    met: false
  tokens:
    budget: 500
    actual: 1300
    usage_pct: 260.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
