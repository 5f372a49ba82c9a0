import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """Serves OpenAI's two protocols from a queue of replies. A reply is a text, or the `output` items of a response."""

    def __init__(self):
        self.url = None
        self.replies = []
        self.requests = []

    def answer(self, path, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        head = {"id": f"reply_{len(self.requests)}", "model": "scripted"}
        if path.endswith("/responses"):
            return {**head, "object": "response", "created_at": 1, "status": "completed", "output": reply}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        return {**head, "object": "chat.completion", "created": 1, "choices": [choice]}


@contextmanager
def serving_model():
    model = ScriptedModel()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(model.answer(self.path, request)).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        model.url = f"http://127.0.0.1:{http.server_port}/v1"
        try:
            yield model
        finally:
            http.shutdown()
