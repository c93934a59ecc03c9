//! One turn of a conversation, and the events that it gives.

use std::rc::Rc;

use foldhash::HashSet;
use shared::record::{Call, CallOutcome, Event, Kind, Origin, Source, Status};
use shared::{id, redact, text};

use super::conversation::{Place, Request};
use super::judge::{self, Claim, Intent, Situation, Verdict};
use super::memo::Memo;

/// How many characters a turn keeps of its request and its reply, and of each command.
const WORDS_LIMIT: usize = 300;
const COMMAND_LIMIT: usize = 200;
/// How many of the last calls a correction is compared with.
const RECENT_CALLS: usize = 20;

thread_local! {
    /// Each call's intent, and its record before it has a result.
    static CALLS: Memo<(Rc<Intent>, Call)> = Memo::new();
    static REQUESTS: Memo<String> = Memo::new();
    /// Each reply in brief, and its claim.
    static REPLIES: Memo<(String, Option<Claim>)> = Memo::new();
}

/// A call, as the turn follows it.
#[derive(Clone)]
pub struct Step {
    id: u64,
    /// The handle under which it went to the background.
    pub process: Option<u64>,
    pub is_settled: bool,
    pub intent: Rc<Intent>,
    call: Call,
}

impl Step {
    pub fn new(id: &str, tool: &str, subject: Option<&str>) -> Self {
        let judge = || {
            let intent = Intent::of(tool, subject);
            let command = subject.map(|subject| brief(subject, COMMAND_LIMIT));
            let (tool, does) = (tool.to_owned(), intent.does.clone());
            (Rc::new(intent), Call { tool, command, outcome: CallOutcome::Unknown, does, event: None, repeats: 0 })
        };
        let texts = [tool, subject.unwrap_or_default()];
        let (intent, call) = CALLS.with(|memo| memo.get(&texts[..=usize::from(subject.is_some())], judge));
        Self { id: id::hash([id]), process: None, is_settled: false, intent, call }
    }

    /// One that is known only by its result.
    pub fn unannounced(id: u64, tool: &str) -> Self {
        Self { id, ..Self::new("", tool, None) }
    }

    pub fn answers_to(&self, id: u64) -> bool {
        self.id == id || self.process == Some(id)
    }

    fn name(&self) -> &str {
        self.call.command.as_deref().unwrap_or(&self.call.tool)
    }

    fn description(&self) -> String {
        match &self.call.command {
            Some(command) if !self.intent.is_shell => format!("{} {command}", self.call.tool),
            _ => self.name().to_owned(),
        }
    }
}

/// What the turns so far mean for the next one.
#[derive(Default)]
pub struct Earlier {
    /// The turn that a correction would be about.
    link: Option<u64>,
    request: String,
    /// Its last call and its reply.
    context: Option<String>,
    /// Its last commands that did more than look, the latest first.
    commands: Vec<String>,
    situation: Situation,
}

impl Earlier {
    /// The command that a correction is about: the last one that it names, or the only one that there was.
    fn corrected_command(&self, words: &str) -> Option<String> {
        let words = text::clip(words, WORDS_LIMIT);
        let only = || self.commands.first().filter(|first| self.commands.iter().all(|command| command == *first));
        self.commands.iter().find(|command| judge::is_about(&words, command)).or_else(only).cloned()
    }
}

pub struct Turn {
    start: Place,
    pub end: Place,
    /// The value of `turn` in its events.
    link: u64,
    request: String,
    pub origin: Origin,
    job: Option<String>,
    pub steps: Vec<Step>,
    pub reply: Option<(Place, String)>,
    pub tokens: (u64, u64),
    /// Whether the model's provider failed, and no retry has got through since.
    pub is_unanswered: bool,
    was_stopped: bool,
    events: Vec<(u64, Event)>,
    event_ids: HashSet<u64>,
}

impl Turn {
    pub fn new(start: Place, request: &Request<'_>) -> Self {
        Self {
            start,
            end: start,
            link: request.run.unwrap_or(start.key),
            request: REQUESTS.with(|memo| memo.get(&[request.text], || brief(request.text, WORDS_LIMIT))),
            origin: request.origin,
            job: request.job.map(str::to_owned),
            steps: Vec::new(),
            reply: None,
            tokens: (0, 0),
            is_unanswered: false,
            was_stopped: false,
            events: Vec::new(),
            event_ids: HashSet::default(),
        }
    }

    /// The next part of a very long turn.
    pub fn rest(&self, place: Place) -> Self {
        let request =
            Request { text: &self.request, origin: self.origin, job: self.job.as_deref(), run: Some(self.link) };
        Self::new(place, &request)
    }

    /// Looks in a person's words for a correction of the `earlier` turn, and for work left for later.
    pub fn hear(&mut self, place: Place, request: &Request<'_>, earlier: &Earlier) {
        if !matches!(request.origin, Origin::Human | Origin::Guest) {
            return;
        }
        let is_owner = request.origin == Origin::Human;
        let heard = judge::hear(request.text, &earlier.situation, &earlier.request);
        if let Some(correction) = heard.correction {
            let fix = correction.instruction.filter(|_| is_owner);
            let event = Event {
                rule: Some(fix.is_some()),
                fix,
                undone: correction.undone,
                command: earlier.corrected_command(request.text),
                context: earlier.context.clone(),
                turn: Some(id::event(earlier.link.unwrap_or(self.link))),
                ..self.event(Kind::Correction, request.origin, place, request.text.trim())
            };
            self.add(derived(place.key, &["correction"]), event);
        }
        for task in heard.tasks.into_iter().filter(|_| is_owner) {
            let context = Some(earlier.request.clone()).filter(|request| !request.is_empty());
            let event = Event { done: Some(false), context, ..self.event(Kind::Task, Origin::Human, place, &task) };
            self.add(derived(place.key, &["task", &task]), event);
        }
    }

    pub fn settle(&mut self, index: usize, place: Place, verdict: Verdict) {
        self.steps[index].is_settled = true;
        self.steps[index].call.outcome = verdict.outcome;
        if verdict.outcome == CallOutcome::Stopped {
            return self.stopped(place, Some(index));
        }
        let Some(cause) = verdict.cause else { return };
        let step = &self.steps[index];
        // One turn can repeat a failing call hundreds of times, and that is one event.
        let id = derived(self.start.key, &["failure", step.name(), &cause]);
        let event = Event {
            tool: Some(step.call.tool.clone()),
            command: step.call.command.clone(),
            exit_code: verdict.exit_code,
            routine: self.job.is_none() && step.intent.is_routine(),
            ..self.event(Kind::Failure, Origin::Tool, place, &cause)
        };
        self.steps[index].call.event = Some(id::event(id));
        self.add(id, event);
    }

    /// A refusal is followed by an interrupt marker, and stops every parallel call, so a turn has one `interrupt`.
    pub fn stopped(&mut self, place: Place, index: Option<usize>) {
        let id = derived(self.start.key, &["interrupt"]);
        let step = index.map(|index| &self.steps[index]);
        let origin = if self.origin == Origin::Guest { Origin::Guest } else { Origin::Human };
        let what = step.map_or_else(|| self.request.clone(), Step::description);
        let event = Event {
            tool: step.map(|step| step.call.tool.clone()),
            command: step.and_then(|step| step.call.command.clone()),
            context: step.map(|_| self.request.clone()),
            ..self.event(Kind::Interrupt, origin, place, &format!("Stopped: {what}"))
        };
        if let Some(index) = index {
            self.steps[index].call.event = Some(id::event(id));
        }
        (self.was_stopped, self.reply) = (true, None);
        self.add(id, event);
    }

    pub fn provider_failed(&mut self, place: Place, cause: &str) {
        (self.is_unanswered, self.reply) = (true, None);
        let event = self.event(Kind::Failure, Origin::Tool, place, cause);
        self.add(derived(self.start.key, &["failure", cause]), event);
    }

    /// This turn, as the one that the next words are about. `said` is its reply in brief.
    pub fn as_earlier(&self, said: Option<&str>) -> Earlier {
        let parts: Vec<String> =
            self.steps.last().map(Step::description).into_iter().chain(said.map(str::to_owned)).collect();
        let recent = self.steps.iter().rev().take(RECENT_CALLS).map(Step::name).chain(said);
        let situation = Situation {
            agent_did: recent.collect::<Vec<_>>().join("\n"),
            agent_asked: self.reply.as_ref().is_some_and(|(_, reply)| judge::asks(reply.trim_end())),
            was_stopped: self.was_stopped,
        };
        let context = (!parts.is_empty()).then(|| parts.join(" → "));
        let working = self.steps.iter().rev().take(RECENT_CALLS).filter(|step| step.intent.runs_program());
        let commands = working.filter_map(|step| step.call.command.clone()).collect();
        Earlier { link: Some(self.link), request: self.request.clone(), context, commands, situation }
    }

    /// Its events, the `turn` first. `earlier` moves on to this turn.
    pub fn into_events(mut self, earlier: &mut Earlier) -> Vec<(u64, Event)> {
        let said = self.weigh_reply();
        // People answer the last thing that they saw, and they do not see a quiet heartbeat.
        let was_seen = self.reply.as_ref().map_or(!self.steps.is_empty(), |(_, reply)| !judge::is_silence(reply));
        if was_seen || self.was_stopped {
            *earlier = self.as_earlier(said.as_deref());
        }
        let is_empty = self.steps.is_empty() && self.reply.is_none() && self.events.is_empty();
        if is_empty && self.origin == Origin::Tool && self.tokens == (0, 0) {
            return Vec::new();
        }
        let measured = |tokens: u64| (self.tokens != (0, 0)).then_some(tokens);
        let took = self.end.time.zip(self.start.time).map(|(end, start)| (end - start).num_milliseconds());
        let event = Event {
            end_line: Some(self.end.line).filter(|&line| line != self.start.line),
            status: Some(match (self.is_unanswered, &self.reply) {
                (true, _) => Status::Error,
                (false, Some(_)) => Status::Ok,
                (false, None) => Status::Unknown,
            }),
            duration_ms: took.and_then(|millis| millis.try_into().ok()),
            tokens_in: measured(self.tokens.0),
            tokens_out: measured(self.tokens.1),
            reply: said,
            ..self.event(Kind::Turn, self.origin, self.start, &self.request)
        };
        let calls = folded(self.steps.into_iter().map(|step| step.call));
        self.events.insert(0, (derived(self.start.key, &["turn"]), Event { calls, ..event }));
        self.events
    }

    /// Adds the reply's claim, if it makes one, and gives the reply in brief.
    fn weigh_reply(&mut self) -> Option<String> {
        let (place, reply) = self.reply.as_ref()?;
        let judge = || {
            let reply = redact::secrets(reply.trim());
            (text::one_line(&text::clip(&reply, WORDS_LIMIT)), judge::claim(&reply))
        };
        let (said, claim) = REPLIES.with(|memo| memo.get(&[reply], judge));
        if let Some(claim) = claim {
            let event = Event { claims: claim.deeds, ..self.event(Kind::Claim, Origin::Agent, *place, &claim.text) };
            self.add(derived(self.start.key, &["claim"]), event);
        }
        Some(said)
    }

    fn event(&self, kind: Kind, origin: Origin, place: Place, text: &str) -> Event {
        Event {
            time: place.time.or(self.start.time),
            line: Some(place.line),
            source: Some(Source::Transcript),
            origin: Some(origin),
            job: self.job.clone(),
            turn: Some(id::event(self.link)),
            ..Event::new(kind, text)
        }
    }

    fn add(&mut self, id: u64, event: Event) {
        if self.event_ids.insert(id) {
            self.events.push((id, event));
        }
    }
}

/// Identical calls in a row, as one with `repeats`.
fn folded(calls: impl Iterator<Item = Call>) -> Vec<Call> {
    let mut calls: Vec<Call> = calls.collect();
    calls.dedup_by(|next, kept| {
        next.repeats = kept.repeats;
        let is_same = next == kept;
        next.repeats = 0;
        kept.repeats += u32::from(is_same);
        is_same
    });
    calls
}

fn derived(key: u64, parts: &[&str]) -> u64 {
    id::hash(std::iter::once(&key.to_le_bytes()[..]).chain(parts.iter().map(|part| part.as_bytes())))
}

/// Redacted, short and on one line.
pub fn brief(words: &str, limit: usize) -> String {
    text::one_line(&redact::excerpt(words.trim(), limit))
}
