//! The one model of a conversation: requests, calls with their results, and replies. Only the open turn is in memory.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashSet;
use shared::clock::Time;
use shared::id;
use shared::record::{CallOutcome, Origin};

use super::judge::{self, Ending};
use super::turn::{Earlier, Step, Turn};
use crate::sink::Sink;

/// A turn with more calls is written in parts, which bounds memory and the length of its record.
const MAX_CALLS: usize = 2000;
const MAX_BACKGROUND_CALLS: usize = 64;
const MAX_REMEMBERED_ENTRIES: usize = 200_000;

/// Where and when an entry was written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub line: u64,
    pub time: Option<Time>,
    /// Identifies the entry, also in a fork or an archive.
    pub key: u64,
}

/// What starts a turn.
pub struct Request<'t> {
    /// The words alone, without what the agent's runtime wrapped around them.
    pub text: &'t str,
    pub origin: Origin,
    pub job: Option<&'t str>,
    /// The id by which a scheduler's run refers to this turn.
    pub run: Option<u64>,
}

impl<'t> Request<'t> {
    pub fn new(text: &'t str, origin: Origin) -> Self {
        Self { text, origin, job: None, run: None }
    }
}

pub struct Conversation<'s, 'a> {
    pub sink: &'s mut Sink<'a>,
    /// For a database: the path and the conversation.
    file: Option<String>,
    project: Option<String>,
    turn: Option<Turn>,
    earlier: Earlier,
    /// Calls of earlier turns whose results are still to come.
    background: VecDeque<Step>,
    seen: HashSet<u64>,
    has_begun: bool,
}

impl<'s, 'a> Conversation<'s, 'a> {
    pub fn new(sink: &'s mut Sink<'a>, file: Option<String>) -> Self {
        let (earlier, background, seen) = Default::default();
        Self { sink, file, project: None, turn: None, earlier, background, seen, has_begun: false }
    }

    /// Whether any message has been understood.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Whether this message is new, and not history that was written again.
    pub fn is_new(&mut self, place: Place) -> bool {
        self.has_begun = true;
        if self.seen.len() >= MAX_REMEMBERED_ENTRIES {
            self.seen.clear();
        }
        self.seen.insert(place.key)
    }

    /// Names the project after the first working folder. Later ones are only where the agent went with `cd`.
    pub fn works_in(&mut self, folder: &str) {
        if self.project.is_none() {
            let checkout = folder.split("/.claude/worktrees/").next().unwrap_or(folder);
            self.project = checkout.rsplit(['/', '\\']).find(|name| !name.is_empty()).map(str::to_owned);
        }
    }

    pub fn request(&mut self, place: Place, request: &Request<'_>) {
        self.end_turn();
        self.has_begun = true;
        let mut turn = Turn::new(place, request);
        turn.hear(place, request, &self.earlier);
        self.turn = Some(turn);
    }

    /// What a person said in refusing a call, which does not end the turn.
    pub fn objection(&mut self, place: Place, text: &str) {
        let turn = self.turn(place);
        turn.hear(place, &Request::new(text, Origin::Human), &turn.as_earlier(None));
    }

    /// A call. `subject` is its command, path or address.
    pub fn call(&mut self, place: Place, id: &str, tool: &str, subject: Option<&str>) {
        let turn = self.turn_with_room(place);
        turn.is_unanswered = false;
        turn.reply = None;
        turn.steps.push(Step::new(id, tool, subject));
    }

    /// The result of the call, or the background process, with this id. `tool` names a call that was never seen.
    /// Agents record some results twice, and then the first stands.
    pub fn result<'t>(
        &mut self,
        place: Place,
        id: &str,
        tool: &str,
        ending: Ending,
        output: impl FnOnce() -> Cow<'t, str>,
    ) {
        let id = id::hash([id]);
        let index = self.turn(place).steps.iter().rposition(|step| step.answers_to(id)).unwrap_or_else(|| {
            let waiting = self.background.iter().position(|step| step.answers_to(id));
            let step = waiting.and_then(|index| self.background.remove(index));
            let steps = &mut self.turn_with_room(place).steps;
            steps.push(step.unwrap_or_else(|| Step::unannounced(id, tool)));
            steps.len() - 1
        });
        let options = self.sink.options;
        let turn = self.turn(place);
        let step = &mut turn.steps[index];
        if step.is_settled {
            return;
        }
        if let Ending::Background(process) = &ending {
            return step.process = Some(id::hash([process]));
        }
        let verdict = judge::outcome(&step.intent, &ending, output, options);
        turn.settle(index, place, verdict);
    }

    /// Whether a call or a background process has this id.
    pub fn knows(&self, id: &str) -> bool {
        self.step(id).is_some()
    }

    /// Whether it has yet to end.
    pub fn awaits(&self, id: &str) -> bool {
        self.step(id).is_some_and(|step| !step.is_settled)
    }

    fn step(&self, id: &str) -> Option<&Step> {
        let id = id::hash([id]);
        let steps = self.turn.iter().flat_map(|turn| turn.steps.iter().rev());
        steps.chain(&self.background).find(|step| step.answers_to(id))
    }

    /// The agent's words. Only the last in a turn are its reply.
    pub fn says(&mut self, place: Place, text: Cow<'_, str>) {
        if !text.trim().is_empty() {
            let turn = self.turn(place);
            turn.is_unanswered = false;
            turn.reply = Some((place, text.into_owned()));
        }
    }

    /// The model's provider refused, or could not be reached.
    pub fn provider_error(&mut self, place: Place, message: &str) {
        self.turn(place).provider_failed(place, &judge::provider_cause(message));
    }

    /// A person stopped the turn.
    pub fn interrupt(&mut self, place: Place) {
        let turn = self.turn(place);
        let running = turn.steps.iter().rposition(|step| !step.is_settled && step.process.is_none());
        match running {
            Some(index) => turn.settle(index, place, judge::Verdict::plain(CallOutcome::Stopped)),
            None => turn.stopped(place, None),
        }
    }

    /// Whether a person started the open turn.
    pub fn is_attended(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| matches!(turn.origin, Origin::Human | Origin::Guest))
    }

    /// Adds one model call's tokens; `input` includes the cached ones.
    pub fn tokens(&mut self, input: u64, output: u64) {
        if let Some(turn) = &mut self.turn {
            turn.tokens = (turn.tokens.0.saturating_add(input), turn.tokens.1.saturating_add(output));
        }
    }

    /// Writes the open turn's events.
    pub fn end_turn(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        self.background.extend(turn.steps.iter().filter(|step| !step.is_settled && step.process.is_some()).cloned());
        self.background.drain(..self.background.len().saturating_sub(MAX_BACKGROUND_CALLS));
        for (id, mut event) in turn.into_events(&mut self.earlier) {
            (event.file, event.project) = (self.file.clone(), self.project.clone());
            self.sink.emit(id, event);
        }
    }

    fn turn_with_room(&mut self, place: Place) -> &mut Turn {
        let turn = self.turn(place);
        if turn.steps.len() >= MAX_CALLS {
            let rest = turn.rest(place);
            self.end_turn();
            self.turn = Some(rest);
        }
        self.turn(place)
    }

    /// The open turn. A transcript may start in the middle of one.
    fn turn(&mut self, place: Place) -> &mut Turn {
        self.has_begun = true;
        let turn = self.turn.get_or_insert_with(|| Turn::new(place, &Request::new("", Origin::Tool)));
        turn.end = place;
        turn
    }
}
