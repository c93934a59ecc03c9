//! Whether a task is due, and why, as a record.

use chrono::TimeDelta;
use serde::Serialize;
use shared::clock::{Clock, Time};
use shared::record::{Kind, Record};
use shared::redact;

use crate::checklist::Task;
use crate::schedule::Hours;
use crate::state::Last;

/// Two machines' clocks may differ by this much. A recorded time further ahead is a mistake, and would stop the task.
const CLOCK_SKEW: TimeDelta = TimeDelta::minutes(10);

#[derive(Debug, Serialize)]
pub struct Verdict {
    kind: Kind,
    text: String,
    key: String,
    pub due: bool,
    why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cadence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Time>,
    #[serde(skip_serializing_if = "String::is_empty")]
    instructions: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    guidance: String,
    file: String,
    line: u64,
}

impl Record for Verdict {
    fn kind(&self) -> &str {
        self.kind.name()
    }
}

/// What all tasks of a checklist share.
pub struct Judge<'a> {
    pub file: &'a str,
    pub guidance: &'a str,
    pub active: Option<Hours>,
    pub clock: &'a Clock,
}

impl Judge<'_> {
    pub fn verdict(&self, task: &Task, key: &str, recorded: &Last) -> Verdict {
        let now = self.clock.now();
        let (last, history) = match recorded {
            Last::At(time) if *time > now + CLOCK_SKEW => {
                (None, format!("the recorded time, {time}, is in the future"))
            }
            Last::At(time) => (Some(*time), format!("last done {} ago", roughly(now - *time))),
            Last::Unreadable(text) => (None, format!("the recorded {} is not a time", redact::excerpt(text, 40))),
            Last::Never => (None, "never done".to_owned()),
        };
        let (turn, rule) = match task.cadence.as_ref().map(|cadence| (&cadence.schedule, &cadence.text)) {
            None => (Some(now), "no cadence, so every time".to_owned()),
            Some((None, text)) => (Some(now), format!("the cadence \"{text}\" is not understood, so every time")),
            Some((Some(schedule), text)) => {
                let doubt = schedule
                    .unknown_zone
                    .as_ref()
                    .map(|zone| format!(" (the zone {zone} is not understood, so local time)"));
                (schedule.next(last, self.active), format!("{text}{}", doubt.unwrap_or_default()))
            }
        };
        let next = turn.map(|turn| self.active.map_or(turn, |hours| hours.next(turn.max(now), self.clock)));
        let due = next.is_some_and(|next| next <= now);
        let waits = if !due && turn.is_some_and(|turn| turn <= now) { "; outside the active hours" } else { "" };
        let safe = |text: &str| redact::secrets(text).into_owned();
        Verdict {
            kind: Kind::Task,
            text: task.title.clone(),
            key: key.to_owned(),
            due,
            why: safe(&format!("{rule}; {history}{waits}")),
            cadence: task.cadence.as_ref().map(|cadence| safe(&cadence.text)),
            role: task.role.as_deref().map(safe),
            last,
            next: next.filter(|_| !due).map(|next| self.clock.local(next)),
            instructions: safe(&task.instructions),
            guidance: if due { self.guidance.to_owned() } else { String::new() },
            file: self.file.to_owned(),
            line: task.line,
        }
    }
}

fn roughly(time: TimeDelta) -> String {
    match time.num_minutes().max(0) {
        minutes @ ..120 => shared::text::counted(minutes, "minute"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{cadence, checklist};

    /// The local times at which a task runs in a week of half-hourly heartbeats, each run taking two minutes.
    fn week(cadence: &str, zone: &str, monday: &str, active: Option<&str>) -> Vec<String> {
        let clock_at = |time: Time| Clock::new(Some(&time.to_rfc3339()), Some(zone)).unwrap();
        let local = Clock::new(None, Some(zone)).unwrap();
        let monday: chrono::NaiveDate = monday.parse().unwrap();
        let (mut now, end) = (local.start_of(monday), local.start_of(monday + TimeDelta::days(7)));
        let (mut last, mut runs) = (Last::Never, Vec::new());
        while now < end {
            let clock = clock_at(now);
            let task = &checklist::parse(&format!("## Task x ({cadence})"), &clock).unwrap().tasks[0];
            assert!(task.cadence.as_ref().is_some_and(|cadence| cadence.schedule.is_some()), "{cadence}");
            let active = active.map(|hours| cadence::hours(hours).unwrap());
            if (Judge { file: "", guidance: "", active, clock: &clock }).verdict(task, "", &last).due {
                runs.push(clock.now().format("%a %H:%M").to_string());
                last = Last::At(now + TimeDelta::minutes(2));
            }
            now += TimeDelta::minutes(30);
        }
        runs
    }

    #[test]
    fn a_week_of_heartbeats_runs_each_task_as_often_as_it_says() {
        let expected = [
            (336, "every heartbeat | every 30 minutes | 매번 | 每次心跳 | 毎回 | каждый heartbeat | every half hour"),
            (168, "hourly | every 60m | 每小时 | 1時間ごと | 매시간 | каждый час"),
            (112, "every 1.5 hours | 1시간 30분마다 | every 90 minutes"),
            (42, "every 4 hours | 每4小时 | 每隔四个小时 | ４時間おき | 4시간마다 | каждые 4 часа | every 4-6h"),
            (
                21,
                "3 times a day | 하루 세 번 | 每天3次 | 1日3回 | 3 раза в день | 3x/day | daily at 8, 13 and 19 | 매일 8, 13, 19시",
            ),
            (14, "twice daily | daily at 08:00 and 16:00 | 前回から12時間以上 | 매일 오전 9시, 오후 6시 | 每十二小时"),
            (
                7,
                "once a day | daily at 07:00 | 매일 1회 | 每日检查1次 | 1日1回 | 毎朝 | раз в день | At 22:30 Asia/Tokyo every day",
            ),
            (6, ">30h since last run | daily except Sunday"),
            (
                5,
                "weekdays | Mon-Fri 9am | 工作日 16:00 | 평일 9시 | 平日 | по будням | 周一至周五 17:30 | 매일, 주말 제외",
            ),
            (4, "1日おき | 每隔一天 | 하루 걸러"),
            (1, "每周一次 | 每星期一次 | 매주 일회 | 每周三一次 | 1週間おき"),
            (3, "每周三次 | 주 삼회"),
            (5, "月曜から金曜まで | 월요일부터 금요일까지 9시 | Monday through Friday"),
            (42, "hourly until 06:00"),
            (4, "every 2 days | every other day | 이틀마다 | 每 2 天 | 2日ごと | раз в 2 дня"),
            (3, "every 3-5 days | раз в 3 дня | Mon/Wed/Fri | 周一、三、五 | 월·수·금 | 毎週月・水・金"),
            (2, "每周二、周五 8:30 | twice a week | weekends | 주 2회"),
            (
                1,
                "weekly | monthly | 매주 1회 | 매주 토요일 21:00 | 每季度 | раз в неделю | 每月（4号） | first Tuesday of the month",
            ),
            (0, "monthly on the 15th | 매월 말일 | 毎月20日"),
        ];
        for (count, cadence) in expected.iter().flat_map(|(count, all)| all.split(" | ").map(move |one| (*count, one)))
        {
            let cadence = cadence.replace(['（', '）'], " ");
            assert_eq!(week(&cadence, "Asia/Seoul", "2026-03-02", None).len(), count, "{cadence}");
        }
    }

    #[test]
    fn daylight_saving_neither_skips_nor_doubles_a_task() {
        for (monday, hours) in [("2026-03-02", 167), ("2026-10-26", 169)] {
            let runs = |cadence| week(cadence, "America/New_York", monday, None);
            for cadence in ["daily at 01:30", "daily at 02:30", "once a day"] {
                assert_eq!(runs(cadence).len(), 7, "{cadence} in the week of {monday}");
            }
            assert_eq!(runs("daily at 07:00")[6], "Sun 07:00");
            assert_eq!(runs("hourly").len(), hours);
        }
    }

    #[test]
    fn active_hours_put_a_task_off_and_do_not_lose_it() {
        let runs = |cadence| week(cadence, "Europe/Berlin", "2026-03-02", Some("08:00-22:00"));
        assert_eq!(runs("every heartbeat").len(), 7 * 28);
        assert_eq!(runs("3 times a day").len(), 21);
        for cadence in ["daily at 07:00", "daily at 23:00", "once a day"] {
            assert_eq!(runs(cadence).iter().filter(|run| run.ends_with("08:00")).count(), 7, "{cadence}");
        }
    }
}
