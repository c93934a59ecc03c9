"""Stand-ins for Ollama and Telegram on a free loopback port. usage: services.py FOLDER

The port goes to FOLDER/port, and the path of each request to FOLDER/requests.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

FOLDER: Path = Path(sys.argv[1])
ADVICE: str = json.dumps({"type": "code_fix", "action": "Quote every CSV field in export-orders.sh."})
REPLIES: dict[str, object] = {
    "tags": {"models": [{"name": "gemma3:12b", "model": "gemma3:12b"}]},
    "chat": {"message": {"role": "assistant", "content": ADVICE}, "done": True, "done_reason": "stop"},
    "sendMessage": {"ok": True, "result": {"message_id": 1}},
}


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", "0")))
        route = self.path.rsplit("/", 1)[-1]
        body = json.dumps(REPLIES.get(route, {})).encode()
        self.send_response(200 if route in REPLIES else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer

    def log_message(self, format: str, *args: object) -> None:
        with (FOLDER / "requests").open("a") as requests:
            print(self.path, file=requests)


server = HTTPServer(("127.0.0.1", 0), Handler)
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()
