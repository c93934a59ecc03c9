//! An HTTP server on a free loopback port, which stands in for Ollama, its registry, llama.cpp and Telegram.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// In lower case, one a line.
    pub headers: String,
    pub body: Value,
}

#[derive(Clone)]
pub enum Reply {
    /// A status, more header lines, and a body.
    Http(u16, &'static str, String),
    HangUp,
    /// Nothing, until the client gives up.
    Silence,
}

pub fn reply(status: u16, body: impl ToString) -> Reply {
    Reply::Http(status, "", body.to_string())
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn new(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                requests.lock().unwrap().push(request.clone());
                let _ = match answer(&request) {
                    Reply::Http(status, headers, body) => write!(
                        stream,
                        "HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
                        body.len()
                    ),
                    Reply::HangUp => Ok(()),
                    Reply::Silence => stream.read(&mut [0]).map(drop),
                };
            }
        });
        mock
    }

    /// Gives these replies in turn, and then the last again and again.
    pub fn scripted(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut next = in_turn(replies.into_iter().collect());
        Self::new(move |_| next())
    }

    /// The requests so far whose path ends so.
    pub fn requests(&self, path: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|request| request.path.ends_with(path)).cloned().collect()
    }
}

pub fn in_turn(mut replies: Vec<Reply>) -> impl FnMut() -> Reply {
    move || if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers = head[1..].join("\n").to_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let path = head[0].split(' ').nth(1).unwrap().to_owned();
    Request { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() }
}
