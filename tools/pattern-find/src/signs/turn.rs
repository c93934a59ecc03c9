//! The facts of one turn or run that signs rest on.

use shared::clock::Time;
use shared::record::{Call, CallOutcome, Deed, Event, Evidence, Kind, Source};
use shared::text::{clip, one_line};

/// A turn with more calls is not judged, since each failure is compared with the calls after it.
const MAX_CALLS: usize = 2000;
const QUOTE_CHARS: usize = 120;

#[derive(Default)]
pub struct Turn {
    /// What the transcript says.
    pub exchange: Option<Box<Exchange>>,
    /// In the order in which they were made.
    pub claims: Vec<Claim>,
    /// Its run, if that is recorded as a success, and whether only a text log says so.
    pub ok_run: Option<(bool, Evidence)>,
}

pub struct Exchange {
    pub request: Evidence,
    pub calls: Vec<Call>,
    pub reply: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub moment: Moment,
    pub evidence: Evidence,
    pub deeds: Vec<Deed>,
}

/// When something happened, as far as that orders the events of one turn.
pub type Moment = (Option<Time>, Option<u64>);

impl Turn {
    /// Of two records of one thing the fuller or the smaller is kept, so that their order does not matter.
    pub fn add(&mut self, event: Event) {
        let evidence = event.evidence();
        match event.kind {
            Kind::Claim => self.claims.push(Claim { moment: (event.time, event.line), evidence, deeds: event.claims }),
            Kind::Run => {
                let run = (event.source == Some(Source::Log), evidence);
                self.ok_run = self.ok_run.take().into_iter().chain([run]).min();
            }
            Kind::Turn => {
                let exchange =
                    Exchange { request: evidence, calls: event.calls, reply: event.reply.unwrap_or_default() };
                let fullness =
                    |exchange: &Exchange| (exchange.calls.len(), exchange.reply.len(), exchange.request.clone());
                self.exchange = self
                    .exchange
                    .take()
                    .into_iter()
                    .chain([Box::new(exchange)])
                    .max_by_key(|exchange| fullness(exchange));
            }
            _ => {}
        }
    }

    pub fn sort(&mut self) {
        self.claims.sort_unstable();
        self.claims.dedup();
    }

    pub fn calls(&self) -> &[Call] {
        self.exchange
            .as_ref()
            .map(|exchange| &exchange.calls[..])
            .filter(|calls| calls.len() <= MAX_CALLS)
            .unwrap_or_default()
    }

    /// The number of the call that caused an event. A call that was repeated points at one of its events only.
    pub fn call_of(&self, event: &Event) -> Option<usize> {
        let is_like =
            |call: &Call| has_failed(call) && event.tool.as_ref() == Some(&call.tool) && event.command == call.command;
        let pointing = self.calls().iter().position(|call| call.event.is_some() && call.event == event.id);
        pointing.or_else(|| self.calls().iter().position(is_like))
    }

    /// A citation of the turn, for something that its calls show.
    pub fn cite(&self, text: String) -> Option<Evidence> {
        self.exchange.as_ref().map(|exchange| Evidence { text, ..exchange.request.clone() })
    }
}

pub fn has_failed(call: &Call) -> bool {
    matches!(call.outcome, CallOutcome::Failed | CallOutcome::Masked)
}

pub fn is_same(a: &Call, b: &Call) -> bool {
    a.tool == b.tool && a.command == b.command
}

pub fn only_looks(call: &Call) -> bool {
    call.does == [Deed::Look]
}

/// A call as a person would name it.
pub fn name(call: &Call) -> String {
    quote(call.command.as_deref().unwrap_or(&call.tool))
}

/// Someone's words, short and on one line, for use in a sentence.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", clip(&one_line(text), QUOTE_CHARS))
}
