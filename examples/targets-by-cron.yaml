# What one run of each job should take: `review-score --targets` judges a week's means against these.
#
# A key is the job's name. Letter case, spaces, `-` and `_` do not matter. `tokens` counts output tokens.
#
#   Kind of job     duration_sec   tokens
#   analysis        120 to 180     2,000 to 3,000
#   briefing        60             1,200
#   monitoring      10 to 20       200 to 400
#   simple run      10             100
#   notification    5              50

market-analysis:
  duration_sec: 120
  tokens: 2000
  description: "Analysis of one source"

weekly-trend-analysis:
  duration_sec: 180
  tokens: 3000
  description: "Analysis across several sources"

morning-briefing:
  duration_sec: 60
  tokens: 1200
  description: "Briefing"

gateway-health:
  duration_sec: 10
  tokens: 200
  description: "Monitoring of one service"

api-usage-monitor:
  duration_sec: 20
  tokens: 400
  description: "Monitoring with a short report"

nightly-backup:
  duration_sec: 60
  tokens: 100
  description: "Simple run, but the copy takes time"

log-rotation:
  duration_sec: 10
  tokens: 100
  description: "Simple run of a script"

날씨_알림:
  duration_sec: 5
  tokens: 50
  description: "Notification"

_default:
  duration_sec: 15
  tokens: 500
  description: "Any other job"
