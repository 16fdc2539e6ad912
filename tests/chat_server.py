"""A scripted OpenAI-compatible server on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """``answer(body)`` gives a text, a dict to send as JSON, (status, text[, headers]), or None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda body: "Hello"
        self.bodies, self.keys, self.heads = [], [], []
        self.lock, self.busy, self.busiest = threading.Lock(), 0, 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *answers):
        """Give these answers in turn, and then the last one for ever."""
        waiting = list(answers)
        self.answer = lambda body: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.bodies.append(body)
            server.keys.append(self.headers["Authorization"])
            server.heads.append(f"{self.path}\n{self.headers}")
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        answer = server.answer(body)
        with server.lock:
            server.busy -= 1
        if answer is None:
            return
        if not isinstance(answer, tuple):
            message = {"content": answer if isinstance(answer, str) else json.dumps(answer)}
            usage = {"prompt_tokens": 10, "completion_tokens": 5}
            answer = 200, json.dumps({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})
        self.send_response(answer[0])
        for name, value in (answer[2] if len(answer) > 2 else {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer[1].encode())

    def log_message(self, *_):
        pass
