# Self-Review V5.0.1

metrics:
  cron_name: "날씨_알림"
  timestamp: "2026-03-03T21:30:05Z"
  score: 6
  tokens_in: 210
  tokens_out: 40
  exit_status: "ok"

basis:
  score: "supplied"
  tokens_in: "supplied"
  tokens_out: "supplied"
  exit_status: "supplied"

self_reflection:
  what_went_wrong: "비 예보를 빠뜨려 우산 안내를 못 함"
  why: "기온만 조회함"
  next_action: "강수 확률을 먼저 조회"
  deadline: "2026-03-11"

bias_check:
  am_i_being_too_easy: false
  answered: true
  evidence: "오후에 실제로 비가 옴"
  user_flagged_before: false

targets:
  score:
    goal: 7.0
    actual: 6
    met: false
  tokens:
    budget: 500
    actual: 40
    usage_pct: 8.0

meta:
  version: "5.0.1"
  reviewed_by: null
  review_date: null
