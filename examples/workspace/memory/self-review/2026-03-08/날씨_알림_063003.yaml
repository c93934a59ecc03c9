# Self-Review V5.0.1

metrics:
  cron_name: "날씨_알림"
  timestamp: "2026-03-07T21:30:03Z"
  score: 9
  tokens_in: 240
  tokens_out: 42
  exit_status: "ok"

basis:
  score: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "없음"
  why: "정상 실행"
  next_action: "없음"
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
    actual: 42
    usage_pct: 8.4

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
